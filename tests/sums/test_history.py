"""A history is summed as the scored rows are."""

import polars as pl
import pytest
from utilsforecast import losses

import regscore
from tests.datasets import note_codes
from tests.replies import note_message
from tests.sums.sales import WEEK, day, sales, summed

SALES = sales()
date = pl.col("day")
PAST = SALES.filter(date < day(112))
SCORED = SALES.filter(date >= day(112))
OPTIONS = {"y_true": "sold", "y_pred": "old", "time": "day", "metrics": "mase"}
WEEKLY = {"sum_by": "shop*time:week"}


def reply_for(scored=SCORED, history=PAST, **options):
    return regscore.evaluate(scored, history=history, **(OPTIONS | WEEKLY | options))


def mase_of(*tables, **options):
    return reply_for(*tables, **options)["metrics"]["mase"]


def by_utilsforecast(scored=SCORED, history=PAST, labels=("shop",), time=WEEK, season=1):
    def prepared(rows):
        with_ids = rows.with_columns(unique_id=pl.concat_str(pl.lit("all"), *labels))
        sums = summed(with_ids, "unique_id", time)
        return sums.rename({"day": "ds", "sold": "y"}).sort("unique_id", "ds")

    by_series = losses.mase(prepared(scored), ["old"], season, prepared(history))
    return pytest.approx(by_series["old"].mean(), rel=1e-12)


@pytest.mark.parametrize("season", [1, 4])
@pytest.mark.parametrize(("cut", "time"), [("time", date), ("day", date), ("time:week", WEEK)])
@pytest.mark.parametrize("labels", [("shop", "item"), ("shop",), ("region",), ()], ids=str)
def test_mase_at_each_level_agrees_with_utilsforecast(labels, cut, time, season):
    mase = mase_of(sum_by="*".join([*labels, cut]), season=season)
    assert mase == by_utilsforecast(labels=labels, time=time, season=season)


@pytest.mark.parametrize(
    "options",
    [
        {"series": "shop"},
        {"series": "shop", "sum_by": "series*time:week"},
        {"series": "shop", "sum_by": "region*shop*day:week"},
        {"time": None, "sum_by": "shop*day:week"},
        {"history": SALES.sample(fraction=1, shuffle=True, seed=0)},
        {"history": PAST.rename({"day": "date"})},
        {"history": summed(PAST, "shop", WEEK)},
    ],
)
def test_other_ways_to_ask_give_the_same(options):
    reply = reply_for(**options)
    assert reply["metrics"]["mase"] == by_utilsforecast()
    assert note_codes(reply) == ["rows_summed"]


def test_a_history_of_arrays_is_summed_by_its_series():
    def arrays(rows):
        return {"y_true": rows["sold"], "series": rows["shop"], "time": rows["day"]}

    options = {"y_pred": SCORED["old"], "history": arrays(PAST), "metrics": "mase"}
    reply = regscore.evaluate(**arrays(SCORED), **options, sum_by="series*time:week")
    assert reply["metrics"]["mase"] == by_utilsforecast()


def test_shops_that_are_not_scored_stay_out_of_the_scales():
    north = pl.col("region") == "north"
    assert mase_of(SCORED.filter(north)) == by_utilsforecast(
        SCORED.filter(north), PAST.filter(north)
    )


def test_items_that_are_not_scored_are_a_doubt_until_they_are_left_out():
    tea = pl.col("item") == "tea"
    with pytest.raises(regscore.InputError, match="about 21 rows, and a scored sum 7") as refusal:
        reply_for(SCORED.filter(tea))
    assert refusal.value.code == "larger_sums_in_history"
    mended = reply_for(SCORED.filter(tea), PAST.filter(tea))
    assert mended["metrics"]["mase"] == by_utilsforecast(SCORED.filter(tea), PAST.filter(tea))


def test_periods_cut_short_at_the_ends_give_no_scale():
    opens_late = (pl.col("shop") == "a") & (date < day(17))
    reply = reply_for(history=PAST.filter(date.is_between(day(1), day(110)), ~opens_late))
    first_whole = pl.when(pl.col("shop") == "a").then(day(21)).otherwise(day(7))
    whole_weeks = PAST.filter(date.is_between(first_whole, day(104)))
    assert reply["metrics"]["mase"] == by_utilsforecast(history=whole_weeks)
    assert note_message(reply, "partial_sums").startswith("Left out 8 sums of the history")


@pytest.mark.parametrize(
    ("weekdays", "period", "every"), [([1, 2, 3, 4, 5], "week", "1w"), ([4], "month", "1mo")]
)
def test_working_days_fill_a_week_and_weeks_fill_a_month(weekdays, period, every):
    earlier = SALES.with_columns(date - pl.duration(days=4 if period == "month" else 0))
    rows = earlier.filter(date.dt.weekday().is_in(weekdays))
    time = date.dt.truncate(every)
    scored = rows.filter(time >= day(85))
    history = rows.filter(time < day(85))
    mase = mase_of(scored, history, sum_by=f"shop*time:{period}")
    assert mase == by_utilsforecast(scored, history, time=time)


def test_a_missing_value_makes_its_sum_missing_and_not_low():
    is_gap = (date == day(2)) & (pl.col("item") == "tea")
    reply = reply_for(history=PAST.with_columns(sold=pl.when(~is_gap).then("sold")))
    assert reply["metrics"]["mase"] == by_utilsforecast(history=PAST.filter(date >= day(7)))
    assert "a row has no value" in note_message(reply, "partial_sums")


def test_each_cutoff_has_its_own_sums_and_scales():
    forecasts = [SALES.filter(date.is_between(day(at), day(at + 13))) for at in (105, 112)]
    backtest = pl.concat(
        each.with_columns(made=date.min() - pl.duration(days=1)) for each in forecasts
    )
    reply = reply_for(backtest, SALES, cutoff="made", by="cutoff")
    assert reply["n"] == 16
    for group, rows in zip(reply["groups"], forecasts, strict=True):
        history = SALES.filter(date < rows["day"].min())
        assert group["metrics"]["mase"] == by_utilsforecast(rows, history)


@pytest.mark.parametrize("first_day", [108, 112])
def test_the_week_around_a_cutoff_is_not_known_at_it(first_day):
    scored = SALES.filter(date >= day(first_day)).with_columns(made=day(107))
    reply = reply_for(scored, SALES, cutoff="made", diagnose=True)
    known = SALES.filter(date < day(105))
    assert reply["metrics"]["mase"] == by_utilsforecast(scored, known)
    assert "time_not_after_cutoff" not in note_codes(reply)
    without_later_rows = reply_for(scored, known, cutoff="made", diagnose=True)
    assert reply["diagnosis"] == without_later_rows["diagnosis"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"series": "region"}, "nothing in it tells apart"),
        ({"series": "region", "history": PAST.drop("shop")}, "nothing in it tells apart"),
        ({"history": PAST.drop("shop")}, "nothing in it tells apart"),
        ({"history": PAST.drop("day")}, "summed period by period"),
        ({"sum_by": "shop"}, "summed period by period"),
    ],
)
def test_a_history_that_cannot_be_summed_alike_is_refused(options, words):
    with pytest.raises(regscore.InputError, match=words) as caught:
        reply_for(**options)
    assert caught.value.code == "not_summable"


def test_a_history_of_other_shops_gives_no_scale():
    reply = reply_for(history=PAST.with_columns(shop=pl.lit("z")))
    assert reply["metrics"]["mase"] is None
