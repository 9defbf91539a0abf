"""Runs a workload's contenders in turn, each time in a fresh process tree."""

import contextlib
import functools
import os
import pickle
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .model import Result, Run, Setting, Trial, Workload
from .tasks import Task

# tf.data service binds every interface and takes any graph from anyone, so it gets a network of its own.
_ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# Peers that many machines cannot install or run.
_OPTIONAL = ("dali", "grain", "turbo")
_PATIENCE = 180


class TrialFailed(Exception):
    pass


@functools.cache
def can_isolate() -> bool:
    try:
        return subprocess.run([*_ISOLATED, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def prepare(task: Task, root: Path) -> None:
    folder = root / task.folder
    if not folder.exists():
        folder.mkdir()
        task.write(folder)
        os.sync()  # Or the kernel writes the files out during the first trial.


@dataclass(frozen=True)
class Runner:
    root: Path
    seconds: float
    rounds: int
    open_ports: bool

    def compare(self, workload: Workload) -> list[Result]:
        """The first round tries every tuning, and later ones repeat each contender's best."""
        prepare(workload.task, self.root)
        results = [Result(contender) for contender in workload.contenders]
        for result in results:
            if result.contender.opens_ports and not (can_isolate() or self.open_ports):
                result.skipped = "it listens on every interface, and `unshare` fails here; see --open-ports"
                continue
            for tuning in result.contender.tunings:
                self._add_run(workload, result, tuning)
        for _ in range(self.rounds - 1):
            for result in results:
                if result.runs:
                    self._add_run(workload, result, result.best.tuning)
        return results

    def _add_run(self, workload: Workload, result: Result, tuning: Setting) -> None:
        contender = result.contender
        try:
            result.runs.append(self._run(Trial(workload, contender, tuning, self.root, self.seconds)))
            outcome = f"{result.runs[-1].records_per_second:,.0f} records/s"
        except TrialFailed as failure:
            outcome = str(failure)
            reason = outcome.splitlines()[-1]
            if contender.function.startswith(_OPTIONAL):
                result.skipped = reason
            else:
                result.failures.append(reason)
        print(f"{workload.name}: {contender.name} {tuning or ''}: {outcome}", file=sys.stderr)

    def _run(self, trial: Trial) -> Run:
        exchange, log = self.root / "trial", self.root / "trial.log"
        exchange.write_bytes(pickle.dumps(trial))
        command = [sys.executable, "-m", "bench.trial", str(exchange)]
        if trial.contender.opens_ports and can_isolate():
            command = _ISOLATED + command
        # Without cached bytecode, every trial would compile its framework again.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        with log.open("w") as sink:
            process = subprocess.Popen(
                command, stdout=sink, stderr=sink, env=environment, start_new_session=True
            )
        try:
            status = process.wait(_PATIENCE + 2 * self.seconds)
        except subprocess.TimeoutExpired:
            raise TrialFailed("it did not finish") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if status:
            raise TrialFailed(log.read_text().strip()[-3000:] or f"exit status {status}")
        run: Run = pickle.loads(exchange.read_bytes())
        return run
