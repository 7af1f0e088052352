"""Saved models: old ones score the same, new ones lose nothing, and bad ones are refused by name."""

import io
import json
import locale
import pickle
import resource
import runpy
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import hornbeam as hb
from tree_nodes import root_of, strict_json

FIXTURES = Path(__file__).parents[1] / "fixtures"
SCORES = json.loads((FIXTURES / "scores.json").read_text())
maker = runpy.run_path(str(FIXTURES / "make_models.py"))


@pytest.mark.parametrize("name", SCORES)
def test_a_model_saved_by_an_earlier_release_scores_the_same(name, run):
    path = FIXTURES / "models" / f"{name}.hb"
    found = maker["scores"](hb.load(path), maker["read_rows"]())
    found["program"] = pd.read_csv(io.StringIO(run("predict", path, FIXTURES / "rows.csv").stdout)).prediction
    for method, expected in (SCORES[name] | {"program": SCORES[name]["predict"]}).items():
        if np.array(expected).dtype.kind == "f":
            np.testing.assert_allclose(found[method], expected, rtol=1e-13)  # `exp` varies by C library
        else:
            assert list(found[method]) == expected


def test_every_fixture_has_its_scores():
    assert set(SCORES) == {path.stem for path in FIXTURES.glob("models/*")}


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "m.hb"
    path.write_bytes((FIXTURES / "models" / "tree_pruned.hb").read_bytes())
    return path


def test_names_levels_labels_and_boundaries_are_unchanged(saved):
    names = ["size [m], net", 'R&D <5"', "a\\b", "größe"]
    X = pd.DataFrame([[0.1, "x,y", 0, 0], [0.3, "x,y", 0, 0], [0.1, "z", 1, 1]], columns=names)
    model = hb.TreeClassifier(prune="none").fit(X[:2], ["=1+1", "B"])
    model.save(saved)
    loaded = hb.load(saved)
    assert list(loaded.feature_names_in_) == names
    assert strict_json(loaded.to_json()) == strict_json(model.to_json())
    cut = root_of(loaded).threshold
    assert list(loaded.predict(X[:2].assign(**{names[0]: [cut, np.nextafter(cut, 1)]}))) == ["=1+1", "B"]


def test_a_pickle_holds_the_files_bytes(saved):
    model = hb.load(saved)
    model.save(saved)
    assert saved.read_bytes() in pickle.dumps(model)


def test_a_decimal_comma_locale_changes_nothing(saved, tmp_path, monkeypatch):
    def views():
        model = hb.load(saved)
        return model.predict_proba(rows).tolist(), model.to_json(), model.to_sql(), model.to_c()

    rows = maker["read_rows"]()
    expected, earlier = views(), locale.setlocale(locale.LC_NUMERIC)
    definition = b'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-c", tmp_path / "comma"], input=definition, capture_output=True)
    if not (tmp_path / "comma" / "LC_NUMERIC").exists():
        pytest.skip("this system cannot define a locale")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "comma")
    try:
        assert locale.str(1.5) == "1,5"
        assert views() == expected
    finally:
        locale.setlocale(locale.LC_NUMERIC, earlier)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda good: good[:-20], "cut short"),
        (lambda good: good[:8] + b"\x09" + good[9:], "version 9"),
        (lambda good: good[:200] + bytes([good[200] ^ 1]) + good[201:], "damaged"),
        (lambda good: b"", "empty"),
        (lambda good: b"age,income\n1,2\n", "not a Hornbeam model"),
    ],
)
def test_a_bad_file_gets_a_clear_error(saved, run, spoil, reason):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(ValueError, match=rf"m\.hb.*{reason}"):
        hb.load(saved)
    assert reason in run("show", saved, status=1).stderr


def test_a_file_past_the_limit_is_refused_unread(saved, run):
    with saved.open("ab") as file:
        file.truncate(65 << 30)  # a hole, which takes no room
    assert "over 64 GiB" in run("show", saved, status=1, timeout=10).stderr
    saved.unlink()


def test_running_out_of_room_leaves_the_earlier_model(saved, run, root):
    def allow_only_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    earlier = saved.read_bytes()
    training = (
        "forest",
        root / "examples" / "loans.csv",
        "--target",
        "Status",
        "--n-estimators",
        5,
        "-o",
        saved,
    )
    assert "cannot write" in run(*training, status=1, preexec_fn=allow_only_small_files).stderr
    assert saved.read_bytes() == earlier
    assert list(saved.parent.iterdir()) == [saved]


def test_a_private_file_stays_private(saved):
    saved.chmod(0o600)
    hb.load(saved).save(saved)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


@pytest.mark.parametrize("weighted", [False, True])
def test_a_forests_file_is_at_most_a_fifth_of_scikit_learns_pickle(saved, weighted):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(3000, 8)), random.normal(size=3000)
    weight = random.uniform(0.5, 2, 3000) if weighted else None
    hb.ForestRegressor(n_estimators=3, min_samples_leaf=1).fit(X, y, weight).save(saved)
    assert (
        saved.stat().st_size
        <= len(pickle.dumps(RandomForestRegressor(3, random_state=0).fit(X, y, weight))) / 5
    )
