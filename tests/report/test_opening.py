"""The answer comes first, and can be read."""

import numpy as np
import pandas as pd
import pytest

from regscore.render.html.bins import Bins
from regscore.render.html.calibration import means_by_tenth
from tests.report.pages import noisy, report


def three_models(second_scale):
    random = np.random.default_rng(1)
    y_true = random.normal(50, 10, 1_000)
    scales = {"old": 2, "tree": 1, "forest": second_scale}
    return {
        "y_true": y_true,
        "models": {name: y_true + scale * random.normal(size=1_000) for name, scale in scales.items()},
        "baseline": "old",
    }


def banners(page, kind):
    return [
        each.text for each in page["summary"].all() if {"banner", kind} <= {*each.attributes.get("class", "").split()}
    ]


@pytest.mark.parametrize(("scale", "lead"), [(0.5, "over all the others is certain"), (0.97, "is not certain")])
def test_a_clear_win_and_a_tie_read_differently(scale, lead):
    page = report(**three_models(scale))
    (best,) = (each.text for each in page["summary"].all("p") if each.attributes.get("id") == "best")
    assert best.endswith(f"its lead {lead}.")
    assert [text for text in banners(page, "passed") if not text.startswith("Decision")] == [best] * (scale == 0.5)


def test_the_opening_table_shows_the_metric_that_orders_it():
    summary = report(**three_models(0.5), metrics=["mape"])["summary"]
    assert [cell.text for cell in summary.all("th")[:3]] == ["Model", "mape", "MAE"]
    assert summary.column("Model") == ["old baseline", "forest", "tree"]
    assert "from best to worst by mape (lower is better)" in summary.text


def test_a_small_scale_group_that_fails_a_gate_is_first_and_named():
    data, groups = noisy(3_000), np.arange(3_000) % 30
    data["y_true"][groups == 17] /= 1_000
    data["y_pred"][groups == 17] = 0.05
    data["y_pred"][groups == 4] += 2
    page = report(**data, groups=groups, gates=["r2>0.8"], gate_groups=True)
    assert page["groups"].column("Group")[:2] == ["17 gate failed", "4"]
    assert "'17'" in banners(page, "failed")[0]
    assert "no worse" not in page["groups"].text
    assert "the worst is 4 (100 rows)" in page["weak-spots"].text


def test_segments_follow_the_scores_and_so_does_finding_none():
    data, age = noisy(3_000), np.arange(3_000) % 60
    assert "confirmed no weak segment" in report(**data, features={"age": age}, segments=3)["weak-spots"].text
    data["y_pred"] += 5 * (age >= 50)
    page = report(**data, features={"age": age}, segments=3)
    assert list(page.sections)[:2] == ["summary", "weak-spots"]
    assert "Where age is 50 or more" in page["weak-spots"].text


def test_one_wild_row_is_named_and_the_plots_still_show_the_rest():
    data = noisy(3_000)
    data["y_pred"][1234] += 1_700
    page = report(**data)
    (note,) = banners(page, "caution")
    assert "1234" in note
    assert "99.9%" in note
    assert "the mean" not in page["summary"].text
    assert page["plots"].text.count("marked at its edge: 1 row") == 3


def test_a_limit_that_looks_like_a_percentage_is_questioned_beside_the_decision():
    assert "5%" in banners(report(**noisy(50), gates=["mape<5"]), "caution")[0]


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
    expected = [[np.average(rows[name], weights=rows.weight) for _, rows in tenths] for name in ("y_true", "y_pred")]
    np.testing.assert_allclose(means_by_tenth(*frame.to_numpy().T), expected)
    assert len(report(**noisy(100))["calibration"].all("svg")) == 1
