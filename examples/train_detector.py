"""Train torchvision's Mask R-CNN for a few steps on the demo's COCO files, as they are.

bin/batchwell serve &
python examples/train_detector.py
"""

import argparse
from pathlib import Path

import torch
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

import batchwell

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--url", default="http://127.0.0.1:8080")
parser.add_argument("--steps", type=int, default=20)
parser.add_argument("--weights", help='the backbone\'s, such as "DEFAULT" to download and fine-tune those')
args = parser.parse_args()

spec = Path(__file__).with_name("coco.json")
loader = batchwell.Loader(args.url, spec, shuffle=True, limit=args.steps, tensors="torch")
classes = 1 + max(loader.vocabularies["labels"].values())  # 0 is the background

torch.manual_seed(0)
backbone = resnet_fpn_backbone(
    backbone_name="resnet18", weights=args.weights, norm_layer=torch.nn.BatchNorm2d, trainable_layers=5
)
model = MaskRCNN(backbone, classes, min_size=128, max_size=288, box_batch_size_per_image=16)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)

for batch in loader:
    # Each record has the keys that torchvision asks of a target: boxes, labels and masks.
    targets = batch.unpad()
    losses = model([target["image"] for target in targets], targets)
    loss = torch.stack(list(losses.values())).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"step {batch.index}: loss {loss.item():.3f}")
