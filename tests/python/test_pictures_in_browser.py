"""Pictures and reports as a real browser lays them out."""

import shutil

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb

SCRIPT = "<script>window.ran=1</script>"
NAMES = [
    "WWW the applicant's total monthly income after tax, in the year before the application",
    "年収と借入金額の比率",
    "Ежемесячный ДОХОД ЖИЛЬЦОВ",
    "الدخل الشهري",
    "a_very_long_name_with_no_space_in_it_at_all_0123456789",
    "größe 📏",
]

# Every pair of labels whose measured boxes overlap, and every label that leaves its picture.
FAULTS = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
  return labels.flatMap(([text, a], i) => [
    ...(a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom
        ? [`clipped: ${text}`] : []),
    ...labels.slice(i + 1)
      .filter(([, b]) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
      .map(([other]) => `${text} overlaps ${other}`)]);
})"""


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((700, len(NAMES))) * [1e6, 1, 1e-4, 1, 1, 1], columns=NAMES)
    X["région de résidence"] = rng.choice([f"Département numéro {i}" for i in range(9)] + ["東京都"], len(X))
    X["opened"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, len(X)), "D")
    y = X[NAMES[0]] / 1e6 + X[NAMES[1]] + (X[NAMES[2]] > 0) + X[NAMES[3]] * X[NAMES[4]]
    y += 3 * X["région de résidence"].str.contains("[135都]") + 2 * (X["opened"] > "2021-03-01")
    labels = pd.qcut(y, 4, labels=["refused outright, with no right of appeal", "保留", "WWWWWWWW", "ok"])
    return X, y.rename("The amount that the applicant went on to borrow"), labels.astype(str)


def faults(page, pictures):
    page.set_content("".join(f"<div>{picture}</div>" for picture in pictures))
    assert page.locator("svg").count() == len(pictures)
    return page.evaluate(FAULTS)


@pytest.mark.parametrize("leaves", [2, 20, 200])
def test_no_labels_of_a_tree_overlap(page, awkward, leaves):
    X, y, labels = awkward
    settings = {"prune": "none", "max_leaf_nodes": leaves}
    trees = [hb.TreeRegressor(**settings).fit(X, y), hb.TreeClassifier(**settings).fit(X, labels)]
    assert trees[0].get_n_leaves() == leaves
    pictures = [tree.to_svg(**view) for tree in trees for view in ({}, {"max_depth": 99}, {"highlight": 2})]
    assert faults(page, pictures) == []


@pytest.mark.parametrize(
    ("form", "sign"),
    [
        ({"splits": "multiway"}, "= Département numéro 8"),
        ({"splits": "oblique"}, " × "),
        ({"leaves": "linear"}, " × "),
    ],
)
def test_no_labels_overlap_in_the_rest_of_the_family(page, awkward, form, sign):
    X, y, _ = awkward
    tree = hb.TreeRegressor(prune="none", max_depth=4, min_samples_leaf=20, **form).fit(X, y)
    assert faults(page, [tree.to_svg(max_depth=9)]) == []
    assert sign in page.text_content("svg")


def test_no_labels_overlap_for_rates_steps_or_a_lone_root(page, awkward):
    X, y, labels = awkward
    rates = hb.TreeRegressor(exposure="years", prune="none", max_depth=3).fit(
        X.assign(years=0.5), y.abs().round()
    )
    steps = hb.BoostingClassifier(n_estimators=2).fit(X, labels)
    root = hb.TreeRegressor().fit(X, np.ones(len(X)))
    assert faults(page, [rates.to_svg(), steps.to_svg(tree=1), root.to_svg()]) == []


def test_the_check_sees_overlaps_and_clipping(page):
    svg = '<svg width="60" height="40"><text y="20">one</text><text x="9" y="22">a long second</text></svg>'
    assert faults(page, [svg]) == ["one overlaps a long second", "clipped: a long second"]


def test_no_labels_of_a_chart_overlap(page, awkward):
    X, y, labels = awkward
    pictures = []
    for model, answers in ((hb.TreeRegressor(), y), (hb.TreeClassifier(), labels)):
        model.fit(X, answers)
        pictures += [hb.chart(model, kind) for kind in ("pruning", "importance")]
        pictures += [hb.chart(model, kind, X, answers) for kind in ("permutation", "calibration", "actual")]
        for features in ([0], [2, 1], [6], [7], [6, 7], [7, 6]):
            pictures += [hb.chart(model, kind, X, answers, features) for kind in ("dependence", "boundary")]
    assert faults(page, pictures) == []


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    rng = np.random.default_rng(1)
    X = pd.DataFrame({SCRIPT: rng.random(200), '"><img src=x>': rng.choice(["</svg><b>", "&amp;"], 200)})
    y = pd.Series(np.where((X[SCRIPT] > 0.5) | (X.iloc[:, 1] == "&amp;"), "</title><i>", "no"), name="<u>y")
    folder = tmp_path_factory.mktemp("reports")
    hb.compare(X, y).save(folder / "compare.html")
    hb.report(hb.TreeClassifier().fit(X, y), X, y).save(folder / "model.html")
    return folder


@pytest.mark.parametrize("name", ["compare.html", "model.html"])
def test_a_report_loads_alone_and_keeps_text_as_text(page, reports, name):
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((reports / name).as_uri())
    assert complaints == []
    assert requests == [(reports / name).as_uri()]
    assert page.locator("script, img, b, i, u").count() == 0
    for text in (SCRIPT, "</svg><b>", "&amp;", "</title><i>", "<u>y"):
        assert text in page.inner_text("body")
    assert page.evaluate(FAULTS) == []

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_notebook_shows_the_report_in_a_frame(page, awkward):
    X, y, _ = awkward
    page.set_content(hb.report(hb.TreeRegressor(max_depth=2).fit(X, y), X, y)._repr_html_())
    assert page.frame_locator("iframe").locator("h1").inner_text() == f"Regression tree for {y.name}"
