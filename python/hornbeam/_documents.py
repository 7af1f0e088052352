"""Strings that know how to show themselves in a notebook, and how to be saved."""

import html
import os
from pathlib import PurePath
from typing import ClassVar

from hornbeam import _core

# A name that promises one of these to other programs must not get another format's bytes.
_FORMATS = {
    ".svg",
    ".html",
    ".htm",
    ".png",
    ".jpg",
    ".jpeg",
    ".pdf",
    ".hb",
    ".csv",
    ".tsv",
    ".parquet",
    ".xlsx",
}


def check_ending(path: str | os.PathLike[str], endings: tuple[str, ...]) -> None:
    """Refuse a name that ends like a well-known format other than these."""
    ending = PurePath(path).suffix.lower()
    if ending in _FORMATS and ending not in endings:
        raise ValueError(f"This cannot be saved as {ending}. Use a name that ends in {endings[0]}.")


class Text(str):
    """A string that shows as it prints, without quotes and escapes."""

    __slots__ = ()
    _endings: ClassVar[tuple[str, ...]] = (".txt",)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as UTF-8. An earlier file at `path` is replaced whole or not at all."""
        check_ending(path, self._endings)
        _core.write_file(os.fspath(path), self)

    def __repr__(self) -> str:
        return str(self).rstrip("\n")


class Picture(Text):
    """The text of an SVG picture, which a notebook draws."""

    __slots__ = ()
    _endings = (".svg",)

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<Picture: an SVG string; write it with .save('name.svg')>"


class Report(Text):
    """The text of a self-contained HTML page, which a notebook shows inline."""

    __slots__ = ()
    _endings = (".html", ".htm")

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and the notebook's leave each other alone.
        style = "width:100%;height:760px;border:1px solid #e6e9ec;resize:vertical"
        return (
            f'<iframe title="Hornbeam report" sandbox style="{style}" srcdoc="{html.escape(self)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<Report: an HTML string; write it with .save('name.html')>"
