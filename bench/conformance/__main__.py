"""Compares Batchwell with TensorFlow, Pillow, pandas and tarfile, on generated files and on any given."""

import argparse
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from tqdm import tqdm

from bench.server import serve

from . import (
    archives,
    categories,
    detection,
    detection_samples,
    draws,
    examples,
    followers,
    lines,
    migration,
    parquet,
    parquet_samples,
    pixels,
    samples,
    tables,
    transforms,
)
from .session import Session


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text).resolve()


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.conformance", description=__doc__)
    parser.add_argument("paths", nargs="*", type=_existing, metavar="PATH", help="more files and folders")
    parser.add_argument(
        "--resnet",
        nargs=2,
        type=_existing,
        metavar=("PHOTOS", "LABELS.csv"),
        help="download ResNet-18 and compare its answers; each row is a file name and an ImageNet-1k class",
    )
    return parser.parse_args()


def _files(path: Path) -> list[Path]:
    found = (file for file in path.rglob("*") if not any(p[0] == "." for p in file.relative_to(path).parts))
    return sorted(filter(Path.is_file, found)) if path.is_dir() else [path]


def _compare(session: Session, files: list[Path]) -> None:
    """The first library that can read a file judges it. A file that none can must be refused."""
    albums = defaultdict(list)
    for path in tqdm(files, "Files", leave=False, disable=None):
        if detection.compare(session, path):
            continue
        if path.suffix.lower() in tables.SUFFIXES:
            tables.compare(session, path)
        elif path.suffix == ".names":  # Darknet's list of classes, a table with no header.
            session.expect_records(path, len(path.read_text().strip().splitlines()))
        elif parquet.is_parquet(path):
            parquet.compare(session, path)
        elif objects := lines.read(path):
            lines.compare(session, path, objects)
        elif pixels.is_image(path.read_bytes()):
            session.expect_records(path, 1)
            albums[path.parent].append(path)
        elif tarfile.is_tarfile(path):
            archives.compare(session, path)
        elif records := examples.read(path):
            examples.compare(session, path, records)
        else:
            session.expect_refusal(path)
    for paths in tqdm(albums.values(), "Image folders", leave=False, disable=None):
        pixels.compare(session, pixels.Album(paths, {"from": "image"}, [path.read_bytes() for path in paths]))


def main() -> int:
    args = _arguments()
    with tempfile.TemporaryDirectory(prefix="batchwell-conformance-") as folder:
        generated = Path(folder).resolve()
        samples.write(generated)
        parquet_samples.write(generated / "parquet")
        detection_samples.write(generated / "detection")
        lines.write(generated / "lines")
        paths = [generated, *args.paths]
        roots = sorted({path if path.is_dir() else path.parent for path in [*paths, *(args.resnet or [])]})
        with serve("--cache-size=0", *(f"--data=data{n}={root}" for n, root in enumerate(roots))) as server:
            session = Session(server)
            _compare(session, [file for path in paths for file in _files(path)])
            transforms.compare(session, generated / "transforms")
            draws.compare(session, generated / "draws")
            categories.compare(session, generated)
            followers.compare(session, generated / "detection/annotations/instances_train.json")
            lines.compare_tokens(session, generated / "tokens")
            migration.compare(session.ledger)
            notes = []
            if args.resnet:
                from . import resnet

                notes.append(resnet.compare(session, *args.resnet))
    failures = session.ledger.failures()
    print(session.ledger.table(), *notes, *failures, sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
