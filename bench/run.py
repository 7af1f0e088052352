"""Times Hornbeam and its peers side by side, and prints Markdown as the results come.

python bench/run.py                                     every job, on generated tables
python bench/run.py --data generated path/to/tables     and on a folder of CSV files, target last
python bench/run.py --job forest --table small 'cov*' --contender hornbeam oneDAL
"""

import argparse
import fnmatch
import os
import shelve
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Job, Table, report
from harness.contest import Rules, run_contest
from harness.job import OURS, find_jobs
from harness.tables import GENERATED, tables_in


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--list", action="store_true", help="name the jobs and their contenders, and stop")
    add("--data", nargs="+", default=["generated"], help="folders of tables, or the word 'generated'")
    for kind in ("job", "table", "contender"):
        add(
            f"--{kind}",
            nargs="+",
            default=["*"],
            metavar="PATTERN",
            help=f"only the {kind}s with these names",
        )
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--repeats", type=int, default=3, help="the most turns that a contender takes")
    add("--patience", type=float, default=1.0, help="seconds after which a contender takes no further turn")
    add("--full", action="store_true", help="cap no table, and skip no peer for being slow")
    add(
        "--cache", metavar="FOLDER", help="for tuning: keep the peers' results and kept models for later runs"
    )
    add("--avx2", action="store_true", help="hold Hornbeam, but not its peers, to AVX2")
    add("--cpu-time", action="store_true", help="for tuning on a busy machine, with --threads 1")
    return parser.parse_args()


def matching(names, patterns: list[str]) -> list[str]:
    return [name for name in names if any(fnmatch.fnmatch(name, pattern) for pattern in patterns)]


def tables_for(job: Job, arguments: argparse.Namespace) -> Iterator[tuple[str, Table]]:
    generated = GENERATED if job.generated is None else job.generated
    for source in arguments.data:
        makers = generated if source == "generated" else tables_in(Path(source))
        for name in matching(makers, arguments.table):
            if table := job.prepare(makers[name]()):
                yield name, table.capped(job.max_cells) if job.max_cells and not arguments.full else table


def contest(job: Job, name: str, table: Table, arguments: argparse.Namespace, cache: Path) -> report.Outcome:
    store = cache / f"{name}-{table.shape[0]}x{table.shape[1]}-{arguments.threads}"
    rules = Rules(
        arguments.threads,
        arguments.repeats,
        arguments.patience,
        arguments.full,
        store,
        arguments.avx2,
        arguments.cpu_time,
    )
    contenders = matching(job.contenders, arguments.contender)
    store.mkdir(parents=True, exist_ok=True)
    with shelve.open(str(store / f"results-{job.name}")) as earlier:
        results = run_contest(job.name, [c for c in contenders if c not in earlier], table, rules)
        earlier.update({c: result for c, result in results.items() if c != OURS and result.measured})
        return report.Outcome(job, name, table.shape, {c: results.get(c) or earlier[c] for c in contenders})


def say(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)


def run_job(job: Job, arguments: argparse.Namespace, cache: Path) -> bool:
    say(*report.heading(job))
    outcomes = []
    for name, table in tables_for(job, arguments):
        outcomes.append(contest(job, name, table, arguments, cache))
        say(*report.table_lines(outcomes[-1]))
    say("", *report.summary(job, outcomes), "")
    return not any(result.findings.failed for outcome in outcomes for result in outcome.results.values())


def conditions(arguments: argparse.Namespace) -> str:
    sentences = {
        f"Threads: {arguments.threads}. A time is the median of a contender's turns.": True,
        "Hornbeam is held to AVX2.": arguments.avx2,
        "Times are processor time, except those of other programs.": arguments.cpu_time,
        "The peers' results may be from an earlier run.": arguments.cache,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def main() -> int:
    arguments = parse_arguments()
    jobs = find_jobs()
    chosen = [jobs[name] for name in matching(jobs, arguments.job)]
    if not chosen:
        sys.exit(f"no such job; there are {', '.join(jobs)}")
    if arguments.list:
        say(*(f"{job.name}: {', '.join(job.contenders)}" for job in chosen))
        return 0
    say(conditions(arguments), "")
    with tempfile.TemporaryDirectory(prefix="hornbeam-bench-") as scratch:
        succeeded = [run_job(job, arguments, Path(arguments.cache or scratch)) for job in chosen]
    return 0 if all(succeeded) else 1


if __name__ == "__main__":
    sys.exit(main())
