"""Long tables whose forecasts differ in their number of draws, against the definitions."""

import numpy as np
import polars as pl
import pytest

import regscore
from tests.datasets import note_codes

RNG = np.random.default_rng(0)
DRAWS = [RNG.normal(size=n_draws) for n_draws in RNG.integers(1, 9, 30)]
TRUTH = RNG.normal(size=len(DRAWS))
LONG = pl.concat(
    pl.DataFrame({"id": f"f{at}", "y_true": TRUTH[at], "y_pred": draws}).with_row_index("draw")
    for at, draws in enumerate(DRAWS)
)
EVERY_FORECAST = range(len(DRAWS))
OPTIONS = {"id": "id", "sample_id": "draw", "metrics": ["crps", "mae", "pinball@0.3"]}


def expected(forecasts=EVERY_FORECAST):
    scores = []
    for at in forecasts:
        errors = DRAWS[at] - TRUTH[at]
        crps = np.abs(errors).mean() - np.abs(errors - errors[:, np.newaxis]).mean() / 2
        of_quantile = np.quantile(errors, 0.3)
        scores.append([crps, abs(np.median(errors)), max(-0.3 * of_quantile, 0.7 * of_quantile)])
    return pytest.approx(np.mean(scores, axis=0).tolist())


def scores_in(reply):
    return list(reply["metrics"].values())


def test_they_may_come_in_any_order_and_meet_some_truths():
    shuffled = LONG.sample(fraction=1, shuffle=True, seed=0)
    assert scores_in(regscore.evaluate(shuffled, **OPTIONS)) == expected()

    truth = LONG.select("id", "y_true").unique(maintain_order=True)[5:]
    reply = regscore.evaluate(shuffled.drop("y_true"), truth=truth, **OPTIONS)
    assert scores_in(reply) == expected(range(5, len(DRAWS)))


@pytest.mark.parametrize(
    ("value", "code"), [(None, "missing_value"), (-9999, "fill_value"), (np.inf, "infinite_value")]
)
def test_a_faulty_draw_is_named_by_its_row(value, code):
    row = sum(map(len, DRAWS[:8])) - 1  # the last draw of the forecast 7
    faulty = LONG.with_columns(LONG["y_pred"].scatter(row, value))
    with pytest.raises(regscore.InputError, match=f"'y_pred', row {row + 1} ") as refusal:
        regscore.evaluate(faulty, **OPTIONS)
    assert refusal.value.code == code
    if code == "infinite_value":
        return

    others = [at for at in range(len(DRAWS)) if at != 7]
    assert scores_in(regscore.evaluate(faulty, **OPTIONS, missing="drop")) == expected(others)
    if code == "fill_value":
        weighted = faulty.with_columns(w=(pl.col("id") != "f7").cast(int))
        reply = regscore.evaluate(weighted, **OPTIONS, sample_weight="w")
        assert scores_in(reply) == expected(others)


def test_a_forecast_that_comes_again_counts_once_if_it_has_the_same_draws():
    again = LONG.filter(id="f3").with_columns(id=pl.lit(" f3"))
    reply = regscore.evaluate(pl.concat([LONG, again]), **OPTIONS)
    assert reply["join"]["duplicates"] == 1
    assert scores_in(reply) == expected()

    failed = again.with_columns(y_pred=pl.lit(None, pl.Float64))
    assert scores_in(regscore.evaluate(pl.concat([failed, LONG]), **OPTIONS)) == expected()

    with pytest.raises(regscore.InputError, match="another samples"):
        regscore.evaluate(pl.concat([LONG, again.with_columns(y_pred=1.0)]), **OPTIONS)


def test_paired_variants_are_scored_on_the_forecasts_that_both_have():
    both = pl.concat(
        [LONG.with_columns(model=1), LONG.filter(pl.col("id") != "f0").with_columns(model=2)]
    )
    reply = regscore.compare(
        both, variant="model", baseline="1", paired=True, missing="drop", **OPTIONS
    )
    assert "uneven_samples" in note_codes(reply)
    for model in reply["models"]:
        assert scores_in(model) == expected(range(1, len(DRAWS)))
