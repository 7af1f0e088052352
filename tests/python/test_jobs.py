"""An estimator among other work: threads, signals, progress, scarce memory and other imports."""

import itertools
import re
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hornbeam as hb
from hornbeam._progress import ProgressBar

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 8))
Y = X[:, 0] + RNG.normal(size=len(X))

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")


def printed_by(script):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def alarm():
    """`alarm(seconds)` has a signal handler raise InterruptedError, as Ctrl-C raises KeyboardInterrupt."""

    def stop(*_):
        raise InterruptedError

    previous = signal.signal(signal.SIGUSR1, stop)
    yield lambda seconds: threading.Timer(seconds, signal.raise_signal, [signal.SIGUSR1]).start()
    signal.signal(signal.SIGUSR1, previous)


def endless_forest(**settings):
    return hb.ForestRegressor(n_estimators=100_000, **settings)


def test_fitting_and_scoring_import_no_other_library(tmp_path):
    assert (
        printed_by(f"""
            import sys
            import hornbeam as hb
            rows, y = [[1, "a"], [2, "b"], [3, "a"]], [1, 2, 3]
            hb.TreeRegressor().fit(rows, y).save({str(tmp_path / "model.hb")!r})
            hb.load({str(tmp_path / "model.hb")!r}).score(rows, y)
            print({{"pandas", "polars", "pyarrow", "dask", "scipy", "sklearn"}} & sys.modules.keys())
        """)
        == "set()"
    )


def test_one_model_serves_many_threads():
    forest, twin = (hb.ForestRegressor(n_estimators=10).fit(X, Y) for _ in range(2))
    questions = [
        lambda model: model.predict(X),
        lambda model: model.predict(X[:1]),
        lambda model: model.oob_score_,
        lambda model: model.oob_importances_,
        lambda model: model.oob_curve_,
    ]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda ask: ask(forest), questions * 6))
    for ask, answer in zip(questions * 6, answers, strict=True):
        assert np.array_equal(answer, ask(twin))
    assert forest.to_json() == twin.to_json()


def test_a_signal_handlers_error_stops_a_fit_and_keeps_the_earlier_model(alarm):
    forest = hb.ForestRegressor(n_estimators=3).fit(X, Y)
    before = forest.predict(X)
    # The timer is a Python thread, so it fires only if the fit lets go of the interpreter.
    alarm(0.1)
    with pytest.raises(InterruptedError):
        forest.set_params(**endless_forest().get_params()).fit(X, Y)
    assert np.array_equal(forest.predict(X), before)


@pytest.mark.parametrize(
    ("verbose", "terminal", "shown"),
    [(True, False, True), (None, False, False), (None, True, True), (0, True, False)],
)
def test_progress(verbose, terminal, shown, capsys, monkeypatch):
    update, updates = ProgressBar.update, itertools.count()

    def stop_at_the_second(*arguments):
        if next(updates) == 1:
            raise InterruptedError
        update(*arguments)

    monkeypatch.setattr(ProgressBar, "update", stop_at_the_second)
    monkeypatch.setattr("hornbeam._progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with pytest.raises(InterruptedError):
        endless_forest(verbose=verbose).fit(X, Y)
    written = capsys.readouterr()
    assert written.out == ""
    assert re.fullmatch(r"\r\w.* \[[#-]+\] [\d,]+/100,000\r +\r" if shown else "", written.err)


def test_python_may_end_while_a_daemon_thread_fits():
    script = """
        import threading, time
        import numpy as np
        import hornbeam as hb
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        slow, X = SlowToGo(), np.random.default_rng(0).random((3000, 5))
        forest = hb.ForestRegressor(n_estimators=100_000)
        threading.Thread(target=forest.fit, args=(X, X[:, 0]), daemon=True).start()
        time.sleep(0.2)
        print("done")
    """
    assert printed_by(script) == "done"


CAP = """
            import resource
            def cap(megabytes):
                used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, resource.RLIM_INFINITY))
"""


@linux_only
def test_running_out_of_memory_is_an_error():
    assert (
        printed_by(f"""{CAP}
            import numpy as np
            import hornbeam as hb
            X = np.random.default_rng(0).normal(size=(20_000, 2))
            hb.ForestRegressor(n_estimators=2, n_jobs=2).fit(X, X[:, 0])
            cap(30)
            try:
                hb.ForestRegressor(n_estimators=100_000, min_samples_leaf=1, n_jobs=2).fit(X, X[:, 0])
            except MemoryError:
                print(hb.TreeRegressor(max_depth=1, n_jobs=1).fit(X, X[:, 0]).get_n_leaves())
        """)
        == "2"
    )


@linux_only
def test_sparse_input_stays_sparse():
    assert (
        printed_by(f"""{CAP}
            import scipy.sparse
            import hornbeam as hb
            X = scipy.sparse.random_array((50_000, 20_000), density=0.0002, format="csr", rng=0)
            y = X[:, [7]].toarray()[:, 0] > 0
            cap(300)  # a byte a cell would be 1,000
            tree = hb.TreeClassifier(prune="none", n_jobs=1).fit(X, y)
            print(tree.feature_importances_.argmax(), tree.score(X, y))
            for model in hb.ForestClassifier, hb.BoostingClassifier:
                model(n_estimators=2, max_depth=3, n_jobs=1).fit(X, y).predict(X)
        """)
        == "7 1.0"
    )
