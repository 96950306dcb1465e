"""Reports on joins, canaries and forecasts."""

import numpy as np
import pytest

import regscore
from regscore.core.errors import InputError
from regscore.render.html.page import MOST_BYTES
from tests.report.pages import Page, noisy, render, report

CANARY = {
    "y_true": [0] * 60,
    "y_pred": [*range(1, 41), *range(101, 121)],
    "variant": ["old"] * 40 + ["new"] * 20,
    "baseline": "old",
}


def days(offsets):
    return (np.datetime64("2026-01-01") + offsets).astype(str).tolist()


def backtest(n_series=4, n_cutoffs=3, horizon=14, step=7):
    series, cutoff, ahead = (
        each.ravel() for each in np.mgrid[:n_series, :n_cutoffs, 1 : horizon + 1]
    )
    time = cutoff * step + ahead
    y_true = 50 + 10 * np.sin(time / 3 + series)
    y_pred = y_true + (1 + series) * np.random.default_rng(0).normal(size=len(time))
    labels = {
        "series": [f"<b>shop {each}" for each in series],
        "time": days(time),
        "cutoff": days(cutoff * step),
    }
    return {
        "y_true": y_true,
        "quantiles": {"0.1": y_pred - 2, "0.5": y_pred, "0.9": y_pred + 3},
        **labels,
    }


def blue_lines(plot):
    """The x of each point of each line of forecasts."""
    lines = []
    for path in plot.all("path"):
        is_blue = "stroke: #2f6fc1" in path.attributes.get("style", "")
        if is_blue and "L" in path.attributes["d"]:
            points = path.attributes["d"].removeprefix("M").split("L")
            lines.append([float(point.split()[0]) for point in points])
    return lines


def test_each_variant_has_its_own_rows():
    page = report(**CANARY, groups=["a", "b"] * 30, y_lower=[-1] * 40 + [1] * 20, y_upper=[2] * 60)
    assert page["summary"].column("Model") == ["old baseline", "new"]
    assert page["summary"].column("Rows") == ["40", "20"]
    last_five_of_each = [39, 38, 37, 36, 35, 59, 58, 57, 56, 55]
    assert page["worst-rows"].column("Index") == [str(row) for row in last_five_of_each]
    assert page["coverage"].column("Observed") == ["100%", "0%"]
    assert page.headline[0].startswith("Roll back to 'old': the MAE of 'new' is 439% higher")
    assert "each variant's own rows" in page["data"].text
    assert "same rows" not in page.html


@pytest.mark.parametrize("seen", ["old", "new"])
def test_a_rollout_that_has_seen_one_variant(seen):
    request = CANARY | {"variant": [seen] * 60, "time": list(range(60)), "groups": ["a", "b"] * 30}
    page = report(**request, sequential=True, gates=["n>=100"])
    assert page.headline[0].startswith("Wait, and stay on 'old'")
    assert set(page["gates"].column("Outcome")) == {"undecided"}
    assert ("It has no rows" in page["plots"].text) == (seen == "new")
    assert len(page["plots"].all("svg")) == 3


def test_a_rollout_with_no_rows_is_refused():
    with pytest.raises(InputError, match="no rows"):
        render(id=["a"], y_pred=[1], truth={"id": ["b"], "y_true": [1]}, sequential=True)


def test_a_join_gives_its_counts_and_the_rows_of_the_predictions():
    truth = {"id": ["d", "c", "b", "x", "y"], "y_true": [1, 1, 1, 1, 1]}
    page = report(
        id=list("abbcd"),
        y_pred=[0, 2, 2, None, 9],
        truth=truth,
        missing="drop",
        gates=["match_rate>=0.9"],
    )
    pairs = zip(page["data"].all("dt"), page["data"].all("dd"), strict=True)
    facts = {term.text: description.text for term, description in pairs}
    assert "3 matched by id (75% of the predictions)" in page["summary"].text
    assert "2 truths without a prediction, 1 duplicate" in page["summary"].text
    assert facts["Answer rate"].startswith("66.7%")
    assert page["worst-rows"].column("Index") == ["4", "1"]
    assert page["gates"].column("Observed") == ["0.75"]


def test_a_backtest_shows_its_worst_series_with_a_line_for_each_cutoff():
    html = render(**backtest(), confidence=0.95)
    page = Page(html)
    titles = [each.text for each in page["over-time"].all("h4")]
    assert titles == [*(f"Truth and forecast: <b>shop {at}" for at in (3, 2, 1)), "Error over time"]
    plot = page["over-time"].all("svg")[0]
    lines = blue_lines(plot)
    assert [len(line) for line in lines] == [14, 14, 14]
    assert all(line == sorted(line) for line in lines)
    assert "2026" in plot.text
    assert "shop" not in plot.text
    assert "by time block" in page["data"].text
    assert html == render(**backtest(), confidence=0.95)


def test_a_small_series_that_is_far_off_is_named_first_and_seen_close_up():
    series, time = np.divmod(np.arange(5 * 365), 365)
    y_true = 10.0**series * (10 + np.sin(time))
    factors_of_smallest = np.where(abs(time - 200) < 5, 2, 1.2)  # at their worst in July
    y_pred = y_true * np.where(series == 0, factors_of_smallest, 1.01)
    request = {
        "y_true": y_true,
        "y_pred": y_pred,
        "y_lower": 0.95 * y_pred,
        "y_upper": 1.05 * y_pred,
        "series": series,
    }
    page = report(**request, time=days(time))
    assert page["series"].column("Series")[0] == "0"
    assert page["series"].column("In the band") == ["0%", *["100%"] * 4]
    whole, close_up = page["over-time"].all("figure")[:2]
    assert "Mar" in whole.text
    assert "drawn as their mean" not in whole.text
    assert close_up.text.startswith("Close-up of the largest errors: 0")
    assert "Jul" in close_up.text
    assert "Mar" not in close_up.text

    history = {"y_true": [0, 9, 0, 0.01, *[0, 1e6] * 3], "series": np.arange(10) // 2}
    by_mase = report(**request, history=history, metrics=["mase"])
    assert by_mase["series"].column("Series")[:2] == ["1", "0"]


def test_bounds_with_no_point_have_a_report_that_says_nothing_of_one():
    page = report(y_true=[1, 5], y_lower=[0, 0], y_upper=[2, 4], time=[1, 2], metrics=["coverage"])
    assert page["coverage"].column("Observed") == ["50%"]
    assert "MAE" not in page.root.text
    assert page.sections.keys().isdisjoint({"plots", "worst-rows"})
    assert [title.text for title in page["over-time"].all("h4")] == ["Truth and forecast"]


def test_observed_coverage_is_that_of_the_metric():
    request = backtest() | {"sample_weight": np.arange(1.0, 169)}
    request |= {
        "y_lower": request["quantiles"]["0.5"] - 6,
        "y_upper": request["quantiles"]["0.5"] + 6,
    }
    request["metrics"] = ["coverage@0.95", "coverage@0.8"]
    section = report(**request)["coverage"]
    scores = regscore.evaluate(**request)["metrics"]
    assert section.column("Claimed") == ["95%", "80%"]
    assert section.column("Observed") == [f"{each:.1%}" for each in scores.values()]


@pytest.mark.parametrize(
    "time",
    [
        [5] * 3,
        [-1.7e308, 0, 1.7e308],
        ["2026-01-01"] * 3,
        ["0001-01-01", "2026-01-01", "9999-12-31"],
    ],
)
def test_any_times_and_sizes_can_be_drawn(time):
    page = report(y_true=[1.7e308, 1.7e308, 0], y_pred=[-1.7e308, 1, 1e-300], time=time)
    assert len(page["over-time"].all("svg")) == 2


def test_six_models_with_everything_fit_the_page():
    request = backtest(3, 10, 400, 100)
    rows = noisy(12_000)
    del request["quantiles"]
    models = {
        f"m{at}": {
            "y_lower": rows["y_pred"] - at - 1,
            "y_upper": rows["y_pred"] + at + 1,
            "quantiles": {
                str(level / 30): rows["y_pred"] + level - 15 + at for level in range(1, 30)
            },
        }
        for at in range(6)
    }
    html = render(
        **request | {"y_true": rows["y_true"]}, models=models, baseline="m0", resamples=50
    )
    assert len(html.encode()) < MOST_BYTES
    assert "8 of the 10 cutoffs" in html
