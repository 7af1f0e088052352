"""Turns results into ratios, and prints them as Markdown."""

import math
import statistics
from dataclasses import dataclass

from .contest import Result
from .job import OURS, Job, Limit

LOSS_TOLERANCE = 1.02


@dataclass(frozen=True)
class Outcome:
    """One job on one table."""

    job: Job
    table: str
    shape: tuple[int, int]
    results: dict[str, Result]

    def result(self, contender: str) -> Result | None:
        result = self.results.get(contender)
        return result if result and result.measured else None

    @property
    def fastest_peer(self) -> str | None:
        measured = [peer for peer in self.job.peers if self.result(peer)]
        return min(measured, key=lambda peer: self.results[peer].seconds, default=None)

    @property
    def ratio(self) -> float | None:
        if not self.result(OURS) or not self.fastest_peer:
            return None
        return self.results[self.fastest_peer].seconds / self.results[OURS].seconds

    @property
    def counts(self) -> bool:
        """Whether there is a ratio, and it was not bought with a higher loss."""
        if self.ratio is None:
            return False
        if self.job.loss_target:
            return True
        ours, theirs = (self.results[name].findings.loss for name in (OURS, self.fastest_peer))
        return theirs is None or (ours is not None and ours <= LOSS_TOLERANCE * theirs)

    def loss_share(self, peer: str) -> float | None:
        ours, theirs = self.result(OURS), self.result(peer)
        return ours.findings.loss / theirs.findings.loss if ours and theirs else None

    def share(self, limit: Limit) -> float | None:
        results = [self.result(OURS), self.result(limit.peer)]
        ours, theirs = (result and result.findings.figures.get(limit.figure) for result in results)
        return ours / theirs if ours is not None and theirs else None


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, but never with an exponent."""
    if value == 0 or not math.isfinite(value):
        return str(value)
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def duration(seconds: float) -> str:
    for scale, unit in ((1, "s"), (1e3, "ms")):
        if seconds * scale >= 1:
            return f"{number(seconds * scale)} {unit}"
    return f"{number(seconds * 1e6)} µs"


def _line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def heading(job: Job) -> list[str]:
    columns = ("Table", "Contender", "Time", "Turns", "Held-out loss", "Other figures", "Ratio")
    return [f"### {job.name}", "", job.title, "", _line(*columns), "|---|---|--:|--:|--:|---|--:|"]


def _ratio_cell(outcome: Outcome) -> str:
    if outcome.ratio is None:
        return ""
    text = f"{outcome.ratio:.1f}× {outcome.fastest_peer}"
    return f"**{text}**" if outcome.counts else f"({text}; higher loss)"


def _result_cells(result: Result) -> tuple[str, ...]:
    found = result.findings
    if not result.measured:
        return "", "", "", f"FAILED: {found.failed}" if found.failed else f"skipped: {found.skipped}"
    loss = "" if found.loss is None else f"{number(found.loss, 4)} {found.metric}"
    figures = (f"{name} {f'{v:,}' if isinstance(v, int) else number(v)}" for name, v in found.figures.items())
    return duration(result.seconds), str(len(result.turns)), loss, "; ".join(figures)


def table_lines(outcome: Outcome) -> list[str]:
    rows, columns = outcome.shape
    label = f"{outcome.table} ({rows:,} × {columns})"
    return [
        _line("" if i else label, name, *_result_cells(result), _ratio_cell(outcome) if name == OURS else "")
        for i, (name, result) in enumerate(outcome.results.items())
    ]


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _speed_summary(job: Job, ratios: dict[str, float]) -> str:
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.get)
    return (
        f"- Over {len(ratios)} tables: geometric mean **{mean:.1f}×** "
        f"(target {job.target[0]:g}×: {_verdict(mean >= job.target[0])}), "
        f"worst case **{ratios[worst]:.1f}×** on {worst} "
        f"(target {job.target[1]:g}×: {_verdict(ratios[worst] >= job.target[1])})."
    )


def _limit_summary(limit: Limit, shares: dict[str, float]) -> str:
    worst = max(shares, key=shares.get)
    return (
        f"- {limit.figure}, as a share of {limit.peer}'s: median {statistics.median(shares.values()):.2f}, "
        f"worst case {shares[worst]:.2f} on {worst} "
        f"(target {limit.at_most:g}: {_verdict(shares[worst] <= limit.at_most)})."
    )


def _loss_summary(peer: str, target: float, shares: dict[str, float]) -> str:
    mean, worst = statistics.geometric_mean(shares.values()), max(shares, key=shares.get)
    return (
        f"- Loss as a share of {peer}'s, over {len(shares)} tables: geometric mean **{mean:.3f}** "
        f"(target {target:g}: {_verdict(mean <= target)}), worst case {shares[worst]:.3f} on {worst}."
    )


def summary(job: Job, outcomes: list[Outcome]) -> list[str]:
    lines = []
    for peer in job.peers if job.loss_target else ():
        if shares := {o.table: share for o in outcomes if (share := o.loss_share(peer)) is not None}:
            lines.append(_loss_summary(peer, job.loss_target, shares))
    ratios = {outcome.table: outcome.ratio for outcome in outcomes if outcome.counts}
    if ratios and job.target:
        lines.append(_speed_summary(job, ratios))
    if worse := [outcome.table for outcome in outcomes if outcome.ratio and not outcome.counts]:
        lines.append(f"- Not counted, as our loss is over 2% above that peer's: {', '.join(worse)}.")
    if absent := [outcome.table for outcome in outcomes if outcome.ratio is None]:
        lines.append(f"- No ratio, as a side did not run: {', '.join(absent)}.")
    for limit in job.limits:
        if shares := {o.table: share for o in outcomes if (share := o.share(limit)) is not None}:
            lines.append(_limit_summary(limit, shares))
    return lines
