"""Checks the shape of the source: includes point down the layers only, and no file outgrows its one job."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. Layers on one line may include each other.
LAYERS = [
    ["base"],
    ["data"],
    ["model"],
    ["criterion", "loss"],
    ["split"],
    ["grow"],
    ["refine"],
    ["predict"],
    ["explain"],
    ["learn"],
    ["assess"],
    ["io"],
    ["render"],
]
HEIGHT = {layer: height for height, layers in enumerate(LAYERS) for layer in layers}
FRONT_ENDS = ["cli", "python"]

# A public header that is not listed belongs to the layer that has a source or a folder of its name.
HEADER_LAYERS = {
    "error": "base",
    "monitor": "base",
    "task": "base",
    "schema": "data",
    "table": "data",
    "prune": "refine",
    "fit": "learn",
    "csv": "io",
    "explain": "explain",
    "render": "render",
}

LONGEST_FILE = 400


def layer_of(path: Path, root: Path) -> str | None:
    top, below, *_ = path.relative_to(root).parts
    if top == "src":
        return below if below in HEIGHT else None
    if path.stem in HEADER_LAYERS:
        return HEADER_LAYERS[path.stem]
    sources = [*root.glob(f"src/**/{path.stem}.cpp"), *root.glob(f"src/**/{path.stem}/*.cpp")]
    return min(filter(None, (layer_of(source, root) for source in sources)), key=HEIGHT.get, default=None)


def files_in(root: Path, folders: list[str], suffixes=(".h", ".cpp")) -> list[Path]:
    return sorted(
        path for folder in folders for path in (root / folder).rglob("*") if path.suffix in suffixes
    )


def includes(path: Path, root: Path) -> Iterator[Path]:
    """The library's own headers that the file includes."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        candidates = ((folder / name).resolve() for folder in (path.parent, root / "include", root / "src"))
        header = next((candidate for candidate in candidates if candidate.is_file()), None)
        if header and (header.is_relative_to(root / "src") or header.is_relative_to(root / "include")):
            yield header


def faults(root: Path) -> Iterator[tuple[Path, str]]:
    for path in files_in(root, ["src", "include"]):
        if not (layer := layer_of(path, root)):
            yield path, "belongs to no layer; see .ci/check_structure.py"
            continue
        for header in includes(path, root):
            if (other := layer_of(header, root)) and HEIGHT[other] > HEIGHT[layer]:
                yield path, f"is in {layer}, but includes {header.name} from {other}, which is above it"
    for path in files_in(root, ["include", *FRONT_ENDS]):
        for header in includes(path, root):
            if header.is_relative_to(root / "src"):
                yield path, f"includes the private header {header.relative_to(root)}"
    for path in files_in(root, ["src", "include", "bench", "tests", *FRONT_ENDS], (".h", ".cpp", ".py")):
        lines = path.read_text().splitlines()
        if len(lines) > LONGEST_FILE and not re.search(r"\b(Generated|Written) by\b", " ".join(lines[:3])):
            yield path, f"has {len(lines)} lines; split it to at most {LONGEST_FILE}"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1]).resolve()
    found = [f"{path.relative_to(root)}: {fault}" for path, fault in faults(root)]
    print("\n".join(found) or "The layers hold.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
