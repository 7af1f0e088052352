"""Affinity, fork, Ctrl-C and very deep trees. Each case runs in a Python of its own."""

import signal
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and affinity")

PRELUDE = """
import os, pickle, signal, threading, time
import numpy as np
import hornbeam as hb
rng = np.random.default_rng(0)
X = rng.normal(size=(5000, 10))
y = X[:, 0] + rng.normal(size=len(X))
"""


def python(script):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    # A shell has its background jobs ignore Ctrl-C, and Python would inherit that.
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_an_affinity_of_one_core_means_one_thread():
    added = python("""
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        before = len(os.listdir("/proc/self/task"))
        for n_jobs in (None, 3):
            fit = threading.Thread(target=hb.ForestRegressor(n_estimators=40, n_jobs=n_jobs).fit, args=(X, y))
            most = 0
            fit.start()
            while fit.is_alive():
                most = max(most, len(os.listdir("/proc/self/task")))
                time.sleep(0.001)
            print(most - before)
            while len(os.listdir("/proc/self/task")) > before:  # a finished thread is listed a moment longer
                time.sleep(0.001)
    """)
    assert added == ["1", "3"]


def test_a_forked_child_fits_the_same_model():
    assert python("""
        models = [hb.TreeRegressor(n_jobs=2), hb.ForestRegressor(n_estimators=8, n_jobs=2),
                  hb.BoostingRegressor(n_estimators=8, n_jobs=2)]
        before = [model.fit(X, y).predict(X) for model in models]
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(0 if np.array_equal(before, [model.fit(X, y).predict(X) for model in models]) else 1)
        print(os.wait()[1])
    """) == ["0"]


def test_ctrl_c_stops_a_long_fit_within_a_second():
    delays = python("""
        X = rng.normal(size=(200_000, 10))
        y = X[:, 0] + rng.normal(size=len(X))
        def interrupt():
            global sent
            sent = time.monotonic()
            os.kill(os.getpid(), signal.SIGINT)
        for model in (hb.TreeRegressor(cv=100), hb.ForestRegressor(n_estimators=2000),
                      hb.BoostingRegressor(n_estimators=20_000)):
            threading.Timer(0.3, interrupt).start()
            try:
                model.fit(X, y)
            except KeyboardInterrupt:
                print(time.monotonic() - sent)
    """)
    assert len(delays) == 3
    assert max(map(float, delays)) < 1


def test_a_chain_thousands_deep_overflows_no_stack():
    assert python("""
        def work():
            X, y = np.arange(3000.0).reshape(-1, 1), np.arange(3000) % 2
            tree = pickle.loads(pickle.dumps(hb.TreeClassifier(prune="none", n_jobs=1).fit(X, y)))
            for view in (tree.to_text, tree.to_rules, tree.to_svg, tree.to_dot, tree.to_json, tree.summary):
                assert view()
            print(tree.get_depth(), tree.score(X, y), tree.pruned(n_leaves=1).get_n_leaves())
        threading.stack_size(128 * 1024)  # too little for 3,000 frames of anything
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    """) == ["2999", "1.0", "1"]
