"""Results as JSON and Markdown."""

import importlib.metadata
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from . import server
from .model import CORES, Result, Workload
from .tasks.photos import pool

Data = dict[str, Any]

_PEERS = re.compile(
    r"tensorflow([-_]cpu)?|torch|torchvision|grain|pyarrow|datasets|albumentations|turboloader|nvidia[-_]dali.*"
)


def conditions(root: Path, generated: bool) -> Data:
    sizes = [path.stat().st_size for path in pool(root, "photo")]
    packages = {
        f"{p.name} {p.version}" for p in importlib.metadata.distributions() if _PEERS.fullmatch(p.name)
    }
    kind = "generated" if generated else "given"
    return {
        "Machine": f"{CORES} cores of {_processor()}, {psutil.virtual_memory().total / 2**30:.0f} GiB",
        "Server": server.version(),
        "Peers": ", ".join(sorted(packages)),
        "Photos": f"{len(sizes)} {kind} JPEGs of {sum(sizes) / len(sizes) / 1e3:.0f} kB on average",
    }


def _processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) if psutil.LINUX else None
    return name[1] if name else platform.machine()


def summarize(workload: Workload, results: list[Result]) -> Data:
    rates = {r.contender.name: r.best.records_per_second for r in results if r.runs}
    ours = (
        rates.get(workload.contenders[0].name) if workload.contenders[0].function.startswith("ours") else None
    )
    # A peer with no goal that outruns all those with one inherits the goal of their fastest.
    rivals = [(rates[c.name], c.goal) for c in workload.contenders if c.goal and c.name in rates]
    to_beat, its_goal = max(rivals, default=(float("inf"), None))
    rows = []
    for result in results:
        contender = result.contender
        row: Data = {"name": contender.name, "skipped": result.skipped, "failures": result.failures}
        if result.runs:
            rate = rates[contender.name]
            is_peer = bool(contender.goal) or not contender.function.startswith("ours")
            row |= asdict(result.best) | {
                "ratio": ours / rate if ours and result is not results[0] else None,
                "goal": contender.goal or (its_goal if is_peer and rate > to_beat else None),
                "runs": [asdict(run) for run in result.runs],
            }
        rows.append(row)
    return {"name": workload.name, "title": workload.title, "contenders": rows}


def markdown(results: Data) -> str:
    parts = ["\n".join(f"- {name}: {value}" for name, value in results["conditions"].items())]
    for workload in results["workloads"]:
        parts.append(f"### {workload['title']}")
        parts.append(table([_cells(row) for row in workload["contenders"] if "runs" in row]))
        for row in workload["contenders"]:
            parts += [f"{row['name']} failed: {failure}" for failure in row["failures"]]
            if row["skipped"]:
                parts.append(f"{row['name']} skipped{' a run' if 'runs' in row else ''}: {row['skipped']}")
    for study in results["studies"]:
        parts += [f"### {study['title']}", table(study["rows"])]
    return "\n\n".join(part for part in parts if part) + "\n"


def _cells(row: Data) -> Data:
    ratio, goal = row["ratio"], row["goal"]
    repeats = [run["records_per_second"] for run in row["runs"] if run["tuning"] == row["tuning"]]
    return {
        "Loader": row["name"],
        "Records/s": round(row["records_per_second"]),
        "Spread": f"{1 - min(repeats) / max(repeats):.0%}" if len(repeats) > 1 else "",
        "Ratio": f"{ratio:.2f}x" if ratio else "",
        "Goal": f"{goal:g}x, {'met' if ratio >= goal else 'missed'}" if ratio and goal else "",
        "CPU µs/record": float(f"{row['cpu_seconds_per_record'] * 1e6:.3g}"),
        "Peak MiB": row["peak_bytes"] >> 20,
        "First batch, ms": round(row["first_batch_seconds"] * 1e3),
        "Best setting": ", ".join(f"{name}={value}" for name, value in row["tuning"].items()),
    }


def table(rows: Sequence[Data]) -> str:
    """A Markdown table that also lines up in a terminal."""
    if not rows:
        return ""
    columns = []
    for title, first in rows[0].items():
        cells = [cell if isinstance(cell := row[title], str) else f"{cell:,.10g}" for row in rows]
        width = max(len(title), *map(len, cells))
        align, rule = ("<", "-" * width) if isinstance(first, str) else (">", "-" * (width - 1) + ":")
        columns.append([f"{cell:{align}{width}}" for cell in (title, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
