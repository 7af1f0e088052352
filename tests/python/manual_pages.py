"""Finds the examples, their quoted output and the links in the manual's pages."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
CALLS_PROGRAM = re.compile(r"(^|\| *)hornbeam ", re.MULTILINE)
NOT_RUN = re.compile(r"<!-- not run: .+ -->\s*\Z")
NOT_RUN_BELOW = re.compile(r"<!-- not run below: .+ -->")


@dataclass
class Example:
    language: str
    code: str
    line: int  # of the opening fence, from 1
    output: str | None  # the `text` block that follows it, if one does


def examples(text):
    """A page's Python blocks, and the shell blocks that call the program, unless marked as not run."""
    text = NOT_RUN_BELOW.split(text)[0]
    for block in BLOCK.finditer(text):
        before, after = text[: block.start()], text[block.end() :]
        language, code = block["language"], block["body"]
        is_example = language == "python" or (language == "sh" and CALLS_PROGRAM.search(code))
        if is_example and not NOT_RUN.search(before):
            following = BLOCK.match(after.lstrip())
            output = following["body"] if following and following["language"] == "text" else None
            yield Example(language, code, before.count("\n") + 1, output)


def shows(printed, quoted):
    """Whether `quoted` is what was printed, but for spacing. A line of `...` stands for any lines."""

    def lines(text):
        return [" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip()]

    pattern = "".join("(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in lines(quoted))
    return re.fullmatch(pattern, "".join(lines(printed))) is not None


def relative_links(text):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if not re.match(r"\w+:", link)]


def anchors(text):
    """The names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
