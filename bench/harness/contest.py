"""Runs the contenders of one job on one table: each in its own process, one at a time, in turns."""

import multiprocessing
import pickle
import statistics
import tempfile
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path

from .job import OURS, PEAK_MEMORY, find_jobs
from .simd import hold_to_avx2
from .tables import Table
from .trial import Findings, SkippedError, Timing, Trial

# Trials fork from a server that has imported these and run nothing, which saves each of them a second.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["harness.contest", "sklearn.ensemble"])


@dataclass(frozen=True)
class Rules:
    threads: int
    repeats: int
    patience: float  # a contender that has used this many seconds gets no further turn
    full: bool
    store: Path  # where trials keep things for later jobs on the same table
    avx2: bool  # Hornbeam is held to its AVX2 kernels
    cpu_time: bool  # in place of the time on the wall


@dataclass
class Result:
    turns: list[float] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)

    @property
    def seconds(self) -> float:
        # The least would favour whoever had most turns.
        return statistics.median(self.turns)

    @property
    def measured(self) -> bool:
        return bool(self.turns) and not (self.findings.skipped or self.findings.failed)


def _run_trial(job: str, contender: str, folder: Path, rules: Rules, harness) -> None:
    table = pickle.loads((folder / "table.pickle").read_bytes())
    clock = time.process_time if rules.cpu_time else time.perf_counter
    trial = Trial(table, rules.threads, folder, rules.full, rules.store, harness, clock)
    excuses = SkippedError if contender == OURS else (SkippedError, ModuleNotFoundError)
    try:
        if rules.avx2 and contender == OURS:
            hold_to_avx2()
        find_jobs()[job].contenders[contender](trial)
    except excuses as reason:
        trial.findings.skipped = str(reason)
    except Exception as error:
        traceback.print_exc()
        trial.findings.failed = repr(error)[:200]
    harness.send(trial.findings)


class _Runner:
    """The harness's end of a trial. Each method returns once the trial's process is idle again."""

    def __init__(self, job: str, contender: str, folder: Path, rules: Rules):
        self.result = Result()
        self.peak_bytes = None
        self.waiting = True
        self.pipe, far_end = PROCESSES.Pipe()
        self.process = PROCESSES.Process(target=_run_trial, args=(job, contender, folder, rules, far_end))
        self.process.start()
        far_end.close()
        self._listen()

    def take_turn(self) -> None:
        self.pipe.send(True)
        self._listen()

    def finish(self) -> Result:
        if self.waiting:
            self.pipe.send(False)
            self._listen()
        if self.peak_bytes is not None:
            self.result.findings.figures.setdefault(PEAK_MEMORY, self.peak_bytes / 1e6)
        return self.result

    def _listen(self) -> None:
        try:
            message = self.pipe.recv()
        except EOFError:
            self.process.join()
            message = Findings(failed=f"its process ended with status {self.process.exitcode}")
        if isinstance(message, Timing):
            if not self.result.turns:
                self.peak_bytes = message.peak_bytes
            self.result.turns.append(message.seconds)
        elif isinstance(message, Findings):
            self.result.findings, self.waiting = message, False
            self.process.join()


def run_contest(job: str, contenders: list[str], table: Table, rules: Rules) -> dict[str, Result]:
    with tempfile.TemporaryDirectory(prefix="hornbeam-bench-") as name:
        folder = Path(name)
        (folder / "table.pickle").write_bytes(pickle.dumps(table))
        runners = {contender: _Runner(job, contender, folder, rules) for contender in contenders}
        for _ in range(rules.repeats):
            for runner in runners.values():
                if runner.waiting and sum(runner.result.turns) < rules.patience:
                    runner.take_turn()
        return {contender: runner.finish() for contender, runner in runners.items()}
