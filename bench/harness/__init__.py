"""Times Hornbeam and its peers side by side.

A *job* is one piece of work, a *contender* is one program's way of doing it, and a *trial* is one contender
on one table, in a process of its own. Each file in bench/jobs defines `JOBS`, a list of `Job`.
"""

from .job import PEAK_MEMORY, Job, Limit
from .tables import Rows, Table, generate, generate_sparse, only_generated
from .trial import Timing, Trial

__all__ = [
    "PEAK_MEMORY",
    "Job",
    "Limit",
    "Rows",
    "Table",
    "Timing",
    "Trial",
    "generate",
    "generate_sparse",
    "only_generated",
]
