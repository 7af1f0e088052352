"""Input past a stated limit is refused by name, within a cap on memory and processor time."""

import gzip
import resource

import pytest

MEGABYTE = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (640 * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def endless(start, piece):
    """A small gzip file that holds four gigabytes."""
    return gzip.compress(start) + gzip.compress(piece * (16 * MEGABYTE // len(piece)), 1) * 256


def counting(rows, line):
    return ("x,y\n" + "".join(map(line.format, range(rows)))).encode()


PAST_A_LIMIT = {
    "field": (lambda: b"x,y\n" + b"a" * 2 * MEGABYTE + b",1\n", [], "limit of 1 MB"),
    "row": (lambda: endless(b"x,y\n1,2\n", b"a"), [], "limit of 64 MB"),
    "open quote": (lambda: endless(b'x,y\n1,"2\n', b"3,4\n"), [], "limit of 64 MB"),
    "columns": (lambda: b"x," * 1_000_000 + b"y\n", [], "more than 1,000,000 fields"),
    "classes": (lambda: counting(200_000, "1,{}\n"), ["--task", "classification"], "--task regression"),
    "levels": (lambda: counting(1_000_001, "k{},1\n"), ["--categorical-features", "x"], "1,000,000 levels"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_refusal(run, tmp_path, limit):
    make, flags, message = PAST_A_LIMIT[limit]
    (tmp_path / "big.csv").write_bytes(make())
    done = run("tree", "big.csv", "--target", "y", "--n-jobs", "2", *flags, status=1, preexec_fn=cap)
    assert message in done.stderr


def test_a_table_beyond_memory_is_an_error(run, tmp_path):
    (tmp_path / "big.csv").write_bytes(endless(b"a,b,c,d,e,f,g,y\n", b",,,,,,,4\n"))
    done = run("tree", "big.csv", "--target", "y", "--n-jobs", "2", status=1, preexec_fn=cap)
    assert "memory" in done.stderr
