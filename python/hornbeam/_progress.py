"""A one-line progress bar, redrawn in place."""

import shutil
import sys
import time

_BAR_CELLS = 24
_QUIET_SECONDS = 0.5


def _someone_is_watching() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """Drawn on standard error if `verbose` is true or, if it is None, on long work that someone watches."""

    def __init__(self, verbose: bool | None) -> None:
        self._shown = _someone_is_watching() if verbose is None else verbose
        self._first_drawing = time.monotonic() + (0 if verbose else _QUIET_SECONDS)
        self._drawn_width = 0

    def update(self, stage: str, done: int, total: int, detail: str) -> None:
        """Show that `done` of `total` steps are finished. A total of zero is an unknown one."""
        if not self._shown or time.monotonic() < self._first_drawing:
            return
        line = stage
        if total > 0:
            filled = _BAR_CELLS * min(done, total) // total
            line += f" [{'#' * filled:-<{_BAR_CELLS}}] {done:,}/{total:,}"
        self._draw(f"{line}  {detail}".rstrip()[: shutil.get_terminal_size((100, 24)).columns - 1])

    def close(self) -> None:
        """Rub the bar out."""
        if self._drawn_width > 0:
            self._draw("", end="\r")

    def _draw(self, line: str, end: str = "") -> None:
        # Spaces, because notebooks know the carriage return but not the code that clears a line.
        print("\r" + line.ljust(self._drawn_width), end=end, file=sys.stderr, flush=True)
        self._drawn_width = len(line)
