"""Strings that know how to show themselves in a notebook, and how to be saved."""

import html
import os
from typing import ClassVar

from hornbeam import _core


class Text(str):
    """A string that shows as it prints, without quotes and escapes."""

    __slots__ = ()
    _ending: ClassVar[str] = ".txt"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as UTF-8. An earlier file at `path` is replaced whole or not at all."""
        _core.check_ending(os.fspath(path), self._ending)
        _core.write_file(os.fspath(path), self)

    def __repr__(self) -> str:
        return str(self).rstrip("\n")


class Picture(Text):
    """The text of an SVG picture, which a notebook draws."""

    __slots__ = ()
    _ending = ".svg"

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<Picture: an SVG string; write it with .save('name.svg')>"


class Report(Text):
    """The text of a self-contained HTML page, which a notebook shows inline."""

    __slots__ = ()
    _ending = ".html"

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and the notebook's leave each other alone.
        style = "width:100%;height:760px;border:1px solid #e6e9ec;resize:vertical"
        return (
            f'<iframe title="Hornbeam report" sandbox style="{style}" srcdoc="{html.escape(self)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<Report: an HTML string; write it with .save('name.html')>"
