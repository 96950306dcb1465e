"""The answer comes first, and can be read."""

import re

import numpy as np
import pandas as pd
import pytest

from regscore.render.html.bins import Bins
from regscore.render.html.calibration import means_by_tenth
from tests.report.pages import noisy, report


def three_models(errors_of_forest):
    random = np.random.default_rng(1)
    y_true = random.normal(50, 10, 1_000)
    scales = {"old": 2, "tree": 1, "forest": errors_of_forest}
    models = {name: y_true + scale * random.normal(size=1_000) for name, scale in scales.items()}
    return {"y_true": y_true, "models": models, "baseline": "old"}


def paragraphs(page, kind):
    return [each.text for each in page["summary"].all("p") if each.classes == [kind]]


def tones(page):
    classes = {name for element in page.root.all() for name in element.classes}
    return classes & {"good", "bad"}


@pytest.mark.parametrize(
    ("scale", "remark"),
    [
        (0.5, "By MAE, 'forest' is better than every other model."),
        (0.97, "By MAE, 'tree' and 'forest' are tied for best."),
    ],
)
def test_a_clear_win_and_a_tie_read_differently(scale, remark):
    assert paragraphs(report(**three_models(scale)), "remark") == [remark]


def test_identical_models_are_named_as_tied_and_nothing_is_green():
    y_true, y_pred = noisy(200).values()
    page = report(y_true=y_true, models=dict.fromkeys("abc", y_pred), baseline="b")
    assert page.headline[0].startswith("Keep 'b': the MAE of 'a' is the same")
    assert paragraphs(page, "remark")[0] == "By MAE, 'b', 'a' and 'c' are tied for best."
    assert not tones(page)


def test_only_the_metrics_that_were_asked_for_have_a_colour():
    """The canary's rows vary less, so its R² is far worse, though it misses by as much."""
    data = noisy(4_000)
    is_canary = np.arange(4_000) % 4 == 0
    errors = data["y_pred"] - data["y_true"]
    y_true = np.where(is_canary, data["y_true"] / 5, data["y_true"])
    variant = np.where(is_canary, "canary", "champion").tolist()
    page = report(
        y_true=y_true,
        y_pred=y_true + errors,
        variant=variant,
        baseline="champion",
        metrics=["mae"],
        margin=0.02,
    )
    assert page.headline[1] == "caution"
    assert page["comparison"].column("Metric") == ["MAE"]
    assert not tones(page)


def test_a_gate_whose_interval_lies_on_both_sides_is_undecided_everywhere():
    page = report(
        **noisy(200),
        groups=["a", "b"] * 100,
        gates=["mae<0.8"],
        gate_on="interval",
        gate_groups=True,
    )
    assert page.headline[0].startswith(
        "The model is undecided on the gate 'mae<0.8', with MAE 0.8162 (0.7"
    )
    text = page.root.all("main")[0].text
    assert "fail" not in text.replace("The scores point to a fail", "")


def test_the_worst_group_is_one_that_failed_and_not_one_too_small_to_gate():
    data = noisy(301)
    groups = ["a", "b", "c"] * 100 + ["lonely"]
    data["y_pred"][1::3] += 7
    data["y_pred"][-1] += 12
    page = report(**data, groups=groups, gates=["mae<=6"], gate_groups=True, min_group_size=30)
    assert "the worst is b (100 rows): it fails the gate 'mae<=6'" in page["weak-spots"].text
    assert page["groups"].column("Group")[-1] == "lonely too small to rank"


@pytest.mark.parametrize(("spread", "n_log_axes"), [(1.5, 3), (0.3, 0)])
def test_strongly_skewed_prices_get_a_log_scale(spread, n_log_axes):
    random = np.random.default_rng(0)
    prices = np.exp(random.normal(12, spread, 5_000))
    plots = report(y_true=prices, y_pred=prices * np.exp(random.normal(0, 0.2, 5_000)))["plots"]
    assert sum("on a log scale" in each.text for each in plots.all("text")) == n_log_axes
    rows_in_darkest_square = re.search(r"up to ([\d,]+)", plots.text)[1]
    assert int(rows_in_darkest_square.replace(",", "")) < 250


def test_the_opening_table_shows_the_metric_that_orders_it():
    summary = report(**three_models(0.5), metrics=["mape"])["summary"]
    assert [cell.text for cell in summary.all("th")[:4]] == [
        "Model",
        "MAPE",
        "Standing",
        "MAE",
    ]
    assert summary.column("Model") == ["forest", "tree", "old baseline", "always the mean no model"]
    assert "From best to worst by MAPE (lower is better)" in summary.text


def test_a_small_scale_group_that_fails_a_gate_is_first_and_named():
    data = noisy(3_000)
    groups = np.arange(3_000) % 30
    data["y_true"][groups == 17] /= 1_000
    data["y_pred"][groups == 17] = 0.05
    data["y_pred"][groups == 4] += 2
    page = report(**data, groups=groups, gates=["r2>0.8"], gate_groups=True)
    assert page["groups"].column("Group")[:2] == ["17 gate failed", "4"]
    assert "'17'" in page.headline[0]
    assert "the worst is 17 (100 rows)" in page["weak-spots"].text


def test_segments_follow_the_scores_and_so_does_finding_none():
    data = noisy(3_000)
    age = np.arange(3_000) % 60
    assert (
        "confirmed no weak segment"
        in report(**data, features={"age": age}, segments=3)["weak-spots"].text
    )
    data["y_pred"] += 5 * (age >= 50)
    page = report(**data, features={"age": age}, segments=3)
    assert list(page.sections)[:2] == ["summary", "weak-spots"]
    assert "Where age is 50 or more" in page["weak-spots"].text


def test_one_wild_row_is_named_and_the_plots_still_show_the_rest():
    data = noisy(3_000)
    data["y_pred"][1234] += 1_700
    page = report(**data)
    (note,) = paragraphs(page, "warning")
    assert "1234" in note
    assert "99.9%" in note
    assert "the mean" not in page["summary"].text
    assert page["plots"].text.count("marked at its edge: 1 row") == 3


def test_a_limit_that_looks_like_a_percentage_is_questioned_beside_the_decision():
    page = report(**noisy(50), gates=["mape<5"], allow=["doubtful_limit"])
    assert "500%" in paragraphs(page, "warning")[0]


@pytest.mark.parametrize("half", [40, 500])
def test_labels_that_differ_only_in_the_middle_can_be_told_apart(half):
    groups = [f"{'a' * half}{middle}{'z' * half}" for middle in "12"]
    assert len(set(report(**noisy(2), groups=groups)["groups"].column("Group"))) == 2


@pytest.mark.parametrize("step", [1, 0.1, 250])
def test_errors_in_whole_steps_make_a_bell(step):
    errors = np.random.default_rng(0).normal(0, 9, 20_000).round() * step
    bins = Bins.fitting(errors, errors.min() - step, errors.max() + step, 45)
    counts = np.bincount(bins.of(errors))
    rises = np.diff(counts[counts > 100]) > 0
    assert np.count_nonzero(np.diff(rises)) == 1


def test_calibration_is_the_weighted_mean_of_each_tenth():
    frame = pd.DataFrame(noisy(1_000, noise=5)).assign(weight=np.arange(1_000) % 7 + 1.0)
    tenths = frame.groupby(pd.qcut(frame.y_pred, 10), observed=True)
    truths = [np.average(rows.y_true, weights=rows.weight) for _, rows in tenths]
    predictions = [np.average(rows.y_pred, weights=rows.weight) for _, rows in tenths]
    np.testing.assert_allclose(means_by_tenth(*frame.to_numpy().T), [truths, predictions])
    assert len(report(**noisy(100))["calibration"].all("svg")) == 1
