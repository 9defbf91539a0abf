"""Learn the demo's ships with PyTorch DDP. Kill it at any time: it resumes on any number of ranks.

bin/batchwell serve &
torchrun --nproc-per-node 2 examples/train_ddp.py
"""

import argparse
import json
import os
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn

import batchwell

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--url", default="http://127.0.0.1:8080")
parser.add_argument("--checkpoint", type=Path, default=Path("ships.pt"))
parser.add_argument("--epochs", type=int, default=3)
parser.add_argument("--rendezvous", default="env://")
args = parser.parse_args()

rank = int(os.environ["RANK"])
world = int(os.environ["WORLD_SIZE"])
dist.init_process_group("gloo", init_method=args.rendezvous, rank=rank, world_size=world)

spec = json.loads(Path(__file__).with_name("manifest.json").read_text())
spec["features"]["image"]["image"]["layout"] = "chw"
loader = batchwell.Loader(args.url, spec, batch_size=8, shuffle=True, seed=0, tensors="torch")

torch.manual_seed(0)
network = nn.Sequential(
    nn.Conv2d(3, 16, 4, stride=4), nn.AdaptiveMaxPool2d(1), nn.Flatten(), nn.Linear(16, 2)
)
model = nn.parallel.DistributedDataParallel(network)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
parts = {"model": model, "optimizer": optimizer, "loader": loader}
# For each record, how often it was seen in this epoch and how often the model was right.
tally = torch.zeros(2, loader.records)

if args.checkpoint.exists():
    saved = torch.load(args.checkpoint)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    tally = saved["tally"]

for epoch in range(loader.epoch, args.epochs):
    for batch in loader:
        logits = model(batch["image"])
        loss = nn.functional.cross_entropy(logits, batch["label"])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

        step = torch.zeros_like(tally)
        step[0, batch.records] = 1
        step[1, batch.records] = (logits.argmax(1) == batch["label"]).float()
        dist.all_reduce(step)
        tally += step
        if rank == 0:
            draft = args.checkpoint.with_suffix(".draft")
            torch.save({"tally": tally} | {name: part.state_dict() for name, part in parts.items()}, draft)
            draft.replace(args.checkpoint)
            print(f"epoch {epoch} step {batch.index}: loss {loss.item():.3f}", flush=True)
    if rank == 0:
        once = int((tally[0] == 1).sum())
        print(f"epoch {epoch}: {once} of {loader.records} records seen once, accuracy {tally[1].mean():.2f}")
    tally.zero_()

dist.destroy_process_group()
