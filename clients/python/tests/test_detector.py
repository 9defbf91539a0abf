import math
import subprocess
import sys

import pytest
from harness import ROOT


def test_the_detector_example_learns(start_server):
    pytest.importorskip("torchvision")
    script = ROOT / "examples" / "train_detector.py"
    command = [sys.executable, script, "--url", start_server().url, "--steps", "6"]
    lines = subprocess.check_output(command, text=True, timeout=300).splitlines()
    losses = [float(line.split()[-1]) for line in lines]
    assert len(losses) == 6
    assert all(map(math.isfinite, losses))
    assert min(losses[3:]) < losses[0]
