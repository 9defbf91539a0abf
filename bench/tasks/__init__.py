"""The work to be timed. A task writes its files, gives Batchwell's spec, and verifies anyone's batch."""

from .images import Images
from .packing import Packed
from .table import Table
from .tokens import Tokens

Task = Images | Packed | Tokens | Table

__all__ = ["Images", "Table", "Task", "Tokens"]
