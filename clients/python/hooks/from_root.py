"""The build backend of the repository's root: hatchling, run in the package's folder."""

import os
from pathlib import Path

from hatchling.build import *  # noqa: F403

os.chdir(Path(__file__).resolve().parents[1])
