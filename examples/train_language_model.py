"""Pretrain a tiny language model on two packed, weighted corpora. Kill it at any time: its losses stay the same.

bin/batchwell serve &
python examples/train_language_model.py
"""

import argparse
from pathlib import Path

import torch
from torch import nn

import batchwell

LENGTH = 128
WIDTH = 32
# The ids are bytes, and one more ends each document.
END = 256
SPEC = {
    "mix": [
        {"files": "corpora/stories.jsonl", "weight": 2},
        {"files": "corpora/sums.jsonl", "weight": 1},
    ],
    "features": {"ids": {"dtype": "int64", "shape": [-1], "append": END}},
    "batch": {"mode": "packed", "size": 16, "length": LENGTH, "packing": "best_fit"},
}


class LanguageModel(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.token = nn.Embedding(END + 1, WIDTH)
        self.position = nn.Embedding(LENGTH, WIDTH)
        self.layer = nn.TransformerEncoderLayer(WIDTH, 1, 4 * WIDTH, dropout=0, batch_first=True)
        self.head = nn.Linear(WIDTH, END + 1)

    def forward(self, ids: torch.Tensor, positions: torch.Tensor, segments: torch.Tensor) -> torch.Tensor:
        # A token attends to the earlier ones of its own document.
        visible = (segments[:, :, None] == segments[:, None, :]).tril()
        states = self.layer(self.token(ids) + self.position(positions), src_mask=~visible)
        logits: torch.Tensor = self.head(states)
        return logits


def loss_of(model: LanguageModel, batch: batchwell.Batch) -> torch.Tensor:
    ids = batch["ids"]
    positions = batch.positions()
    logits = model(ids, positions, batch.segment_ids())
    # Nothing predicts padding or a document's first token, which both have position 0.
    predicted = positions[:, 1:] > 0
    return nn.functional.cross_entropy(logits[:, :-1][predicted], ids[:, 1:][predicted])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--url", default="http://127.0.0.1:8080")
parser.add_argument("--checkpoint", type=Path, default=Path("language_model.pt"))
parser.add_argument("--epochs", type=int, default=3)
args = parser.parse_args()

torch.manual_seed(0)
loader = batchwell.Loader(args.url, SPEC, shuffle=True, seed=0, tensors="torch")
model = LanguageModel()
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
parts = {"model": model, "optimizer": optimizer, "loader": loader}

if args.checkpoint.exists():
    saved = torch.load(args.checkpoint)
    for name, part in parts.items():
        part.load_state_dict(saved[name])

for epoch in range(loader.epoch, args.epochs):
    for batch in loader:
        loss = loss_of(model, batch)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"epoch {epoch} step {batch.index}: loss {loss.item():.6f}", flush=True)

        draft = args.checkpoint.with_suffix(".draft")
        torch.save({name: part.state_dict() for name, part in parts.items()}, draft)
        draft.replace(args.checkpoint)
