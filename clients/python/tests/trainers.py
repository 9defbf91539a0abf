"""Small real trainers that note the records they are given. Run as a script, this is one of several ranks."""

import json
import os
import sys
from pathlib import Path

from batchwell import BatchwellError, Loader

# 52 records, which two ranks take in 4 steps.
SPEC = {"files": "table.csv", "split": [0, 0.5], "features": {"id": {"dtype": "int64"}}, "batch": {"size": 8}}


def loader(url, **options):
    return Loader(url, SPEC, shuffle=True, seed=3, tensors="torch", **options)


def undisturbed(url, epochs, **options):
    plain = Loader(url, SPEC, shuffle=True, seed=3, **options)
    return [batch["id"].tolist() for _ in range(epochs) for batch in plain]


def wrapped(batches, **options):
    import torch

    return torch.utils.data.DataLoader(batches, batch_size=None, **options)


def fit_lightning(batches, folder, resume=None, validation=None, **options):
    """Trains for 3 epochs, and saves a checkpoint after each step and each epoch."""
    import lightning
    import torch
    from lightning.pytorch.callbacks import ModelCheckpoint

    seen = []

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def training_step(self, batch):
            assert batch.records.tolist() == batch["id"].tolist()
            seen.append(batch["id"].tolist())
            return (self.weight * batch["id"]).mean()

        def validation_step(self, batch):
            assert batch.count

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    class AtSteps(ModelCheckpoint):
        """A subclass, since a trainer's callbacks must differ in their keys."""

    saves = [
        AtSteps(folder, "batch-{step}", every_n_train_steps=1, save_top_k=-1),
        ModelCheckpoint(folder, "end-{step}", save_top_k=-1),
    ]
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = lightning.Trainer(max_epochs=3, accelerator="cpu", callbacks=saves, **quiet, **options)
    trainer.fit(Model(), batches, validation, ckpt_path=resume)
    return seen


def fit_trainer(batches, folder, resume=None, subclass=True, collator=None, **options):
    """Trains for 3 epochs with the Hugging Face Trainer, and saves a checkpoint after each step."""
    import torch
    import transformers

    seen = []

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def forward(self, id):
            seen.append(id.tolist())
            return {"loss": (self.weight * id).mean()}

    class Trainer(transformers.Trainer):
        def get_train_dataloader(self):
            return self.train_dataset

    quiet = {"report_to": "none", "disable_tqdm": True}
    arguments = transformers.TrainingArguments(
        str(folder), num_train_epochs=3, save_steps=1, use_cpu=True, **quiet, **options
    )
    kind = Trainer if subclass else transformers.Trainer
    kind(Model(), arguments, collator, batches).train(resume and str(resume))
    return seen


def outcome(run):
    try:
        return run()
    except BatchwellError as error:
        return str(error)


def lightning_rank(url, folder):
    """Lightning's own launcher starts the second rank, and both make their loader before `fit`."""
    batches = loader(url)
    results = {"length": len(batches), "records": batches.records}
    ranks = {"devices": 2, "strategy": "ddp"}
    results["whole"] = fit_lightning(batches, folder / "whole", **ranks)
    for name in ("batch-step=5", "batch-step=8", "end-step=8"):
        results[name] = fit_lightning(loader(url), folder / name, folder / "whole" / f"{name}.ckpt", **ranks)
    in_workers = wrapped(loader(url), num_workers=2, persistent_workers=True)
    results["limited"] = fit_lightning(in_workers, folder / "limited", limit_train_batches=3, **ranks)
    return results


def hugging_face_rank(url, folder):
    import accelerate
    import torch

    early = loader(url)
    rank = int(os.environ.pop("RANK"))
    del os.environ["WORLD_SIZE"]
    torch.distributed.init_process_group("gloo", (folder / "meet").as_uri(), rank=rank, world_size=2)
    spawned = wrapped(early, num_workers=1, multiprocessing_context="spawn")
    results = {"spawned": [batch["id"].tolist() for batch in spawned]}

    os.environ.update(RANK=str(rank), WORLD_SIZE="2")
    accelerator = accelerate.Accelerator(cpu=True)
    assert accelerator.num_processes == 2

    def prepared(batches, dispatch=None):
        accelerator.dataloader_config.dispatch_batches = dispatch
        return outcome(lambda: [batch["id"].tolist() for batch in accelerator.prepare(batches)])

    results["bare"] = prepared(loader(url))
    results["dispatched"] = prepared(wrapped(loader(url)))
    results["dispatched by workers"] = prepared(wrapped(loader(url), num_workers=1))
    results["sharded"] = prepared(torch.utils.data.DataLoader(loader(url)), dispatch=False)
    results["as a dataset"] = outcome(lambda: fit_trainer(loader(url), folder / "plain", subclass=False))
    results["whole"] = fit_trainer(loader(url), folder / "whole")
    for step in (5, 8):
        results[step] = fit_trainer(loader(url), folder / str(step), folder / "whole" / f"checkpoint-{step}")
    return results


def jax_rank(url, folder):
    import jax

    batches = Loader(url, SPEC, shuffle=True, seed=3)
    coordinator = os.environ["COORDINATOR"]
    jax.distributed.initialize(
        coordinator, 2, int(os.environ["LOCAL_RANK"]), coordinator_bind_address=coordinator
    )
    return [batch["id"].tolist() for batch in batches]


if __name__ == "__main__":
    _, name, url, folder = sys.argv
    results = globals()[name](url, Path(folder))
    Path(folder, f"{os.environ.get('LOCAL_RANK', 0)}.json").write_text(json.dumps(results))
