"""The `batchwell` command."""

import os
import sys

from ._binary import find_binary
from ._errors import BatchwellError


def main() -> None:
    try:
        binary = find_binary()
    except BatchwellError as error:
        sys.exit(f"batchwell: {error}")
    os.execv(binary, [str(binary), *sys.argv[1:]])


if __name__ == "__main__":
    main()
