"""What the program does when its flags, its files or its surroundings are wrong."""

import os
import pty
import resource
import signal
import subprocess
import time

import numpy as np
import pytest

EARLIER = b"an earlier file"
FIT = ["t.csv", "--target", "y"]


@pytest.fixture(autouse=True)
def files(run, tmp_path):
    """A table t.csv, its model m.hb, and a file `out` that must survive."""
    rows = "".join(f"{i},{'ab'[i % 2]},{'no' if i < 20 else 'yes'}\n" for i in range(40))
    (tmp_path / "t.csv").write_text("x,g,y\n" + rows)
    (tmp_path / "out").write_bytes(EARLIER)
    run("tree", *FIT, "-o", "m.hb")


@pytest.fixture
def start(program, tmp_path):
    """Starts the program without waiting for it."""
    started = []

    def start_program(*arguments, **options):
        started.append(subprocess.Popen([program, *arguments], cwd=tmp_path, **options))
        return started[-1]

    yield start_program
    for process in started:
        with process:
            process.kill()


def assert_nothing_lost(folder):
    assert (folder / "out").read_bytes() == EARLIER
    assert not list(folder.glob(".*"))


def wait_for_draft(folder):
    deadline = time.monotonic() + 30
    while not list(folder.glob(".*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    time.sleep(0.05)


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


def write_noise(path, rows):
    numbers = np.random.default_rng(0).random((rows, 3))
    np.savetxt(path, numbers, fmt="%.6f", delimiter=",", header="x,z,y", comments="")


def terminal_output(start, *arguments, until=None):
    """What the program shows at a terminal, to its end or to the first sight of `until`."""
    ours, theirs = pty.openpty()
    process = start(
        *arguments, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen:
        while True:
            try:
                block = screen.read(4096)
            except OSError:  # how Linux reports that the other side has closed
                block = b""
            if not block:
                return process.wait(), shown
            shown += block
            if until and until in shown:
                process.send_signal(signal.SIGINT)
                until = None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tre"], "Did you mean 'tree'?"),
        (["tree", "t.csv"], "--target is missing"),
        (["tree", "t.csv", "--target", "--json"], "--target needs a value"),
        (["tree", *FIT, "--max-dept", "3"], "Did you mean '--max-depth'?"),
        (["tree", *FIT, "--learning-rate", "1"], "belongs to 'boost'"),
        (["tree", *FIT, "--seed", "1"], "Did you mean '--random-state'?"),
        (["tree", *FIT, "--quickly"], "'hornbeam tree --help' lists its flags"),
        (["dependence", "m.hb", "t.csv", "--features", "x"], "Did you mean '--feature'?"),
        (["tree", *FIT, "--ignore", "x", "g"], "'g' is one argument too many"),
        (["tree", "t.csv", "y"], "too many for 'hornbeam tree DATA --target COLUMN'"),
        (["show", "m.hb", "t.csv", "--row", "1", "--tree", "1"], "There is no tree 1"),
        (["tree", *FIT, "--cv", "3", "--cv", "4"], "more than once"),
        (["tree", *FIT, "--criterion", "entrpy"], "Did you mean 'entropy'?"),
        (["tree", *FIT, "--exposure", "x"], "only to regression"),
        (["tree", *FIT, "--validation", "t.csv"], "--validation applies only with"),
        (["tree", *FIT, "--prune", "none", "--cv", "g"], "--cv cannot apply"),
        (["tree", "absent.csv", "--target", "y", "--max-depth", "0"], "--max-depth 0 is not allowed"),
        (["boost", *FIT, "--interaction-depth", "2", "--max-leaf-nodes", "3"], "cannot apply with"),
        (["predict", "m.hb", "t.csv", "--rate"], "--exposure"),
        (["predict", "-", "-"], "only one input"),
        (["prune", "m.hb"], "--leaves"),
        (["show", "m.hb", "--format", "rule"], "Did you mean 'rules'?"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(run, tmp_path, arguments, message):
    done = run(*arguments, "-o", "out", status=2)
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert_nothing_lost(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["tree", "absent.csv", "--target", "y"], "", "absent.csv"),
        (["tree", "-", "--target", "y"], "", "empty"),
        (["tree", "-", "--target", "y"], "x,y\n1,a\n2,b\n3,a,4\n4,b\n", "line 4"),
        (["tree", "-", "--target", "prise"], "x,price\n1,2\n", "Did you mean 'price'?"),
        (["tree", "-", "--target", "y", "--cv", "f"], "x,f,y\n1,1,a\n2,,b\n3,2,a\n", "line 3"),
        (["predict", "m.hb", "-"], "g,y\na,no\n", "'x'"),
        (["predict", "t.csv", "-"], "x,g\n1,a\n", "model"),
    ],
)
def test_bad_input_is_status_1(run, tmp_path, arguments, text, message):
    assert message in run(*arguments, "-o", "out", input=text, status=1).stderr
    assert_nothing_lost(tmp_path)


def test_an_input_is_never_overwritten(run, tmp_path):
    before = {name: (tmp_path / name).read_bytes() for name in ("t.csv", "m.hb")}
    (tmp_path / "soft").symlink_to("t.csv")
    (tmp_path / "hard").hardlink_to(tmp_path / "t.csv")
    for output in ("t.csv", tmp_path / "t.csv", "soft", "hard", "m.hb"):
        assert "overwrite" in run("predict", "m.hb", "t.csv", "-o", output, status=2).stderr
    with (tmp_path / "t.csv").open() as source, (tmp_path / "t.csv").open("a") as end:
        run("tree", "-", "--target", "y", "-o", "t.csv", stdin=source, status=2)
        run("predict", "m.hb", "t.csv", capture_output=False, stdout=end, status=2)
    assert before == {name: (tmp_path / name).read_bytes() for name in before}


def test_an_output_never_has_another_formats_name(run):
    assert ".hb" in run("tree", *FIT, "-o", "tree.svg", status=2).stderr
    assert ".csv" in run("predict", "m.hb", "t.csv", "-o", "scored.csv.gz", status=2).stderr
    assert ".svg" in run("show", "m.hb", "--format", "svg", "-o", "tree.png", status=2).stderr
    assert ".sql" in run("export", "m.hb", "--to", "sql", "-o", "m.onnx", status=2).stderr
    assert ".csv" in run("explain", "m.hb", "t.csv", "-o", "shap.xlsx", status=2).stderr
    assert ".csv" in run("dependence", "m.hb", "t.csv", "--feature", "x", "-o", "x.svg", status=2).stderr


def test_a_bad_output_path_is_found_before_reading(start):
    for output in ("absent/m.hb", "."):
        process = start("tree", "-", "--target", "y", "-o", output, stdin=subprocess.PIPE)
        assert process.wait(30) == 1


def test_a_full_disk_is_an_error(run, tmp_path):
    for arguments in (["tree", *FIT], ["predict", "m.hb", "t.csv"]):
        done = run(*arguments, "-o", "out", preexec_fn=limited(resource.RLIMIT_FSIZE, 64), status=1)
        assert "out" in done.stderr
        assert_nothing_lost(tmp_path)
    with open("/dev/full", "w") as full:
        run("show", "m.hb", capture_output=False, stdout=full, status=1)


def test_a_closed_pipe_ends_quietly_and_the_model_is_saved(run, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed:
        for arguments in (["tree", *FIT, "-o", "out"], ["predict", "m.hb", "t.csv"], ["--help"]):
            assert not run(*arguments, capture_output=False, stdout=closed, stderr=subprocess.PIPE).stderr
    assert (tmp_path / "out").read_bytes() == (tmp_path / "m.hb").read_bytes()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
@pytest.mark.parametrize("arguments", [["tree", "-", "--target", "y"], ["predict", "m.hb", "-"]])
def test_a_signal_stops_a_job_that_waits_for_input(start, tmp_path, arguments, stop, status):
    process = start(*arguments, "-o", "out", stdin=subprocess.PIPE)
    wait_for_draft(tmp_path)
    process.send_signal(stop)
    assert process.wait(30) == status
    assert_nothing_lost(tmp_path)


def test_a_kill_in_the_middle_of_writing_leaves_the_earlier_file(start, tmp_path):
    process = start("predict", "m.hb", "-", "-o", "out", stdin=subprocess.PIPE, bufsize=0)
    process.stdin.write(b"x,g\n")
    while not any(draft.stat().st_size for draft in tmp_path.glob(".*")):
        process.stdin.write(b"1,a\n" * 100_000)
    process.kill()
    process.wait()
    assert (tmp_path / "out").read_bytes() == EARLIER


def test_predict_scores_more_than_fits_in_memory(start):
    cap = 48 << 20
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    process = start(
        "predict", "m.hb", "-", "--n-jobs", "1", preexec_fn=limited(resource.RLIMIT_DATA, cap), **options
    )
    row = b"1,a," + b"w" * 95 + b"\n"
    process.communicate(b"x,g,remark\n" + row * (2 * cap // len(row)))
    assert process.returncode == 0


def test_a_long_fit_shows_a_bar_that_ctrl_c_erases(start, tmp_path):
    write_noise(tmp_path / "t.csv", 5000)
    status, shown = terminal_output(
        start, "forest", *FIT, "--n-estimators", "100000", "-o", "out", until=b"%"
    )
    assert status == 130
    assert shown.endswith(b"\r\x1b[K")
    assert_nothing_lost(tmp_path)


def test_running_out_of_memory_is_an_error(run, tmp_path):
    write_noise(tmp_path / "t.csv", 20000)
    flags = ["--n-estimators", "100000", "--min-samples-leaf", "1", "-o", "out"]
    done = run("forest", *FIT, *flags, preexec_fn=limited(resource.RLIMIT_AS, 80 << 20), status=1)
    assert "memory" in done.stderr
    assert_nothing_lost(tmp_path)


def test_users_text_cannot_drive_a_terminal(start, tmp_path):
    red = "\x1b[31m\x9b"
    rows = "".join(f"{red}{i % 2},{red}{'ab'[i % 2]}\n" for i in range(20))
    (tmp_path / f"{red}.csv").write_text(f"g{red},y{red}\n{rows}")
    for arguments in (
        ["tree", f"{red}.csv", "--target", f"y{red}", "-o", f"{red}.hb"],
        ["tree", f"{red}.csv", "--target", f"z{red}"],
        ["predict", f"{red}.hb", f"{red}.csv", "--keep", "*"],
        ["predict", f"{red}.hb", f"{red}.csv", "--json"],
        ["evaluate", f"{red}.hb", f"{red}.csv"],
        ["show", f"{red}.hb", "--json"],
    ):
        shown = terminal_output(start, *arguments)[1].decode()
        assert "[31m" in shown
        assert "\x1b[31m" not in shown
        assert "\x9b" not in shown


def test_a_label_cannot_become_a_formula(run):
    run("tree", "-", "--target", "y", "--prune", "none", "-o", "m.hb", input="x,y\n1,=1+1\n2,-1\n")
    done = run("predict", "m.hb", "-", "--no-probabilities", input="x\n1\n2\n")
    assert done.stdout.split() == ["prediction", "'=1+1", "-1"]


def test_the_locale_changes_nothing(run):
    if b"de_DE.utf8" not in subprocess.run(["locale", "-a"], capture_output=True).stdout:
        pytest.skip("the locale de_DE.UTF-8, with its decimal comma, is not installed")
    german = os.environ | {"LC_ALL": "de_DE.UTF-8"}
    for arguments in (["tree", *FIT, "--ccp-alpha", "0.01"], ["evaluate", "m.hb", "t.csv"]):
        assert run(*arguments, env=german).stdout == run(*arguments).stdout
