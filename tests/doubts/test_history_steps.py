"""A history with another frequency than the forecasts would give a wrong scale."""

import numpy as np
import pandas as pd
import pytest

import regscore

END = pd.Timestamp("2026-03-29", tz="Europe/Berlin")  # The clocks are set forward in that night.


def past(step, n_rows=140):
    times = pd.date_range(end=END - pd.Timedelta(days=1), periods=n_rows, freq=step)
    return pd.Series(np.random.default_rng(0).normal(50, 9, n_rows), times)


def mase(history, times, y_pred=None, **options):
    """Each forecast is off by one."""
    y_true = np.arange(len(times)) + 0.5
    reply = regscore.evaluate(
        y_true,
        y_true + 1 if y_pred is None else y_pred,
        time=times,
        history={"y_true": history.to_numpy(), "time": history.index},
        metrics="mase",
        **options,
    )
    return reply["metrics"]["mase"]


def expected(history):
    return pytest.approx(1 / history.diff().abs().mean())


def ahead(step, n_rows=4):
    return pd.date_range(END, periods=n_rows, freq=step)


def test_a_daily_history_beside_weekly_forecasts_is_refused_and_weekly_sums_mend_it():
    daily = past("D")
    with pytest.raises(regscore.InputError, match=r"1 day, and the .* 7 days.*weekly sums"):
        mase(daily, ahead("W-SAT"))
    weekly = daily.resample("W-SAT").sum()
    assert mase(weekly, ahead("W-SAT")) == expected(weekly)
    assert mase(daily, ahead("W-SAT"), allow="other_step_in_history") == expected(daily)


@pytest.mark.parametrize(("before", "after"), [("W", "D"), ("30min", "h"), ("MS", "QS")])
def test_so_are_other_unlike_steps(before, after):
    with pytest.raises(regscore.InputError) as caught:
        mase(past(before), ahead(after))
    assert caught.value.code == "other_step_in_history"


@pytest.mark.parametrize("step", ["h", "D", "B", "W", "MS", "ME", "QS", "YS"])
@pytest.mark.parametrize("n_rows", [1, 2, 3, 12])
def test_like_steps_pass_in_any_order(step, n_rows):
    history = past(step, 40)
    shuffled = history.sample(frac=1, random_state=0)
    assert mase(shuffled, ahead(step, n_rows)[::-1]) == expected(history)


def test_dropped_rows_do_not_lengthen_the_step():
    y_pred = [1.5, None, 3.5, None, 5.5]
    assert mase(past("D"), ahead("D", 5), y_pred, missing="drop") == expected(past("D"))


def test_forecasts_of_one_day_may_be_made_once_a_week():
    cutoffs = ahead("W")
    times = cutoffs + pd.Timedelta(days=1)
    assert mase(past("D"), times, cutoff=cutoffs) == expected(past("D"))


def test_each_series_may_have_its_own_step():
    history = {"y_true": [0, 1, 2, 0, 2, 4], "time": [1, 2, 3, 7, 14, 21], "series": list("aaabbb")}
    rows = {"time": [4, 5, 6, 28, 35, 42], "series": list("aaabbb"), "history": history}
    reply = regscore.evaluate([9] * 6, [10] * 6, **rows, metrics="mase")
    assert reply["metrics"]["mase"] == pytest.approx((1 + 1 / 2) / 2)
