"""Notices from the core, as warnings that point at the user's own line."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class HornbeamWarning(UserWarning):
    """Something that stops nothing but that you should know, such as a level that training never saw."""


def warn(notices: Iterable[str], category: type[Warning] = HornbeamWarning) -> None:
    """Issue each notice from the nearest caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and str(frame.f_globals.get("__package__")).partition(".")[0] == "hornbeam":
        frame = frame.f_back
        level += 1
    for notice in notices:
        warnings.warn(notice, category, stacklevel=level)
