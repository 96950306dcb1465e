"""`sum_by` gives the reply that the same request gives for rows summed beforehand."""

import json
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import regscore
from tests.api.problems import problem_of
from tests.cli.running import flags_of, refusal_line, reply_of
from tests.commands import run_cli
from tests.datasets import assert_alike, note_codes
from tests.replies import note_message
from tests.sums.sales import NUMBERS, WEEK, day, sales, summed

SALES = sales()
BOTH = {"y_true": "sold", "models": ["old", "new"], "time": "day", "metrics": "wape"}
ONE = {"y_true": "sold", "y_pred": "old", "time": "day"}
WEEKLY = {"sum_by": "shop*time:week"}

KEYS = {
    "shop": pl.col("shop"),
    "time": pl.col("at"),
    "time:hour": pl.col("at").dt.truncate("1h"),
    "time:day": pl.col("at").dt.truncate("1d"),
    "at:week": pl.col("at").dt.truncate("1w"),
    "time:month": pl.col("at").dt.truncate("1mo"),
    "price": pl.col("price"),
    "price:2:5": (pl.col("price") >= 2).cast(int) + (pl.col("price") >= 5).cast(int),
}
AMOUNTS = st.one_of(st.integers(-100, 100).map(float), st.floats(-100, 100), st.none())
ROWS = st.fixed_dictionaries(
    {
        "shop": st.sampled_from(["a", "b * c", "007", None]),
        "at": st.integers(-400, 400).map(lambda n: datetime(1970, 1, 1) + timedelta(hours=2.5 * n)),
        "price": st.sampled_from([0.5, 2.0, 3.0, 5.0, None]),
        "made": st.integers(-90, -89).map(lambda n: datetime(1970, 1, 1) + timedelta(days=n)),
        "y": AMOUNTS,
        "p": AMOUNTS,
    }
)
SCHEMA = {"shop": str, "at": datetime, "price": float, "made": datetime, "y": float, "p": float}


def scores_of(reply):
    return {key: value for key, value in reply.items() if key not in ("notes", "sums", "columns")}


def refusal_of(rows=SALES, **options):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(data=rows, **(ONE | WEEKLY | options))
    return caught.value


@given(
    rows=st.lists(ROWS, min_size=1, max_size=40),
    labels=st.lists(st.sampled_from(["shop", "price", "price:2:5"]), unique=True),
    period=st.sampled_from([None, "time", "time:hour", "time:day", "at:week", "time:month"]),
    cutoff=st.sampled_from([None, "made"]),
)
def test_sums_agree_with_polars(rows, labels, period, cutoff):
    cuts = [cut for cut in (*labels, period) if cut]
    frame = pl.DataFrame(rows, schema=SCHEMA)
    complete = frame.drop_nulls(["y", "p"])
    assume(cuts and complete.height)
    keys = [KEYS[cut].alias(f"by {cut}") for cut in cuts] + ([cutoff] if cutoff else [])
    sums = complete.group_by(keys).agg(pl.col("y", "p").sum())
    errors = (sums["p"] - sums["y"]).to_numpy()

    reply = regscore.evaluate(
        data=frame,
        y_true="y",
        y_pred="p",
        time="at",
        cutoff=cutoff,
        sum_by="*".join(cuts),
        missing="drop",
        metrics=["mae", "mse", "max_error"],
    )
    assert reply["n"] == sums.height
    assert reply["n_dropped"] == frame.height - complete.height
    expected = [abs(errors).mean(), np.square(errors).mean(), abs(errors).max()]
    assert list(reply["metrics"].values()) == pytest.approx(expected, abs=1e-9)


def test_the_winner_by_day_loses_by_week():
    by_day = regscore.compare(SALES, **BOTH)
    by_week = regscore.compare(SALES, **BOTH, **WEEKLY)
    assert by_day["best"]["model"] == "new"
    assert by_week["best"]["model"] == "old"
    assert by_week["sums"] == {"by": "shop*time:week", "rows": SALES.height}


@pytest.mark.parametrize(
    "options",
    [
        {"gates": "wape<3%", "diagnose": True},
        {"groups": "region", "gates": "wape<3%", "gate_groups": True},
        {"series": "shop", "by": ["horizon", "series"]},
        {"clusters": "shop"},
        {"by": ["y_pred:q3", "region*time:month", "day:week"]},
        {"features": "region", "segments": 1},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_reply_is_that_of_rows_summed_beforehand(options):
    reply = regscore.compare(SALES, **BOTH, **WEEKLY, **options)
    expected = regscore.compare(summed(SALES, "shop", "region", WEEK), **BOTH, **options)
    assert_alike(scores_of(reply), scores_of(expected))


def test_a_period_of_any_column_becomes_the_time():
    options = {"y_true": "sold", "models": ["old", "new"], "metrics": "wape"}
    reply = regscore.compare(SALES, **options, sum_by="shop*day:week")
    assert scores_of(reply) == scores_of(regscore.compare(SALES, **BOTH, **WEEKLY))
    assert reply["resampling"]["unit"].startswith("time")


def test_a_sum_over_all_times_has_no_time():
    reply = regscore.compare(SALES, **BOTH, sum_by="shop*item")
    expected = regscore.compare(summed(SALES, "shop", "item"), **(BOTH | {"time": None}))
    assert_alike(scores_of(reply), scores_of(expected))


def test_every_front_door_gives_one_reply(client, tmp_path):
    expected = scores_of(regscore.compare(SALES, **BOTH, **WEEKLY))
    path = tmp_path / "sales.csv"
    SALES.write_csv(path)
    assert scores_of(reply_of("compare", path, *flags_of(BOTH | WEEKLY))) == expected
    upload = client.post(
        "/compare", params=BOTH | WEEKLY, files={"file": (path.name, path.read_bytes())}
    )
    assert scores_of(upload.json()) == expected

    lists = json.loads(json.dumps(SALES.to_dict(as_series=False), default=str))
    request = {
        "y_true": lists["sold"],
        "models": {"old": lists["old"], "new": lists["new"]},
        "baseline": "old",
        "features": {"shop": lists["shop"], "day": lists["day"]},
        "sum_by": "shop*day:week",
        "metrics": ["wape"],
    }
    assert scores_of(client.post("/compare", json=request).json()) == expected


def test_a_sum_may_lie_in_several_files(tmp_path):
    for item, rows in SALES.group_by("item"):
        rows.write_parquet(tmp_path / f"{item[0]}.parquet")
    reply = reply_of("evaluate", tmp_path, *flags_of(ONE | WEEKLY))
    assert_alike(reply["metrics"], regscore.evaluate(summed(SALES, "shop", WEEK), **ONE)["metrics"])
    on_cluster = run_cli("evaluate", tmp_path, *flags_of(ONE | WEEKLY), "--scheduler=local")
    assert "--sum-by needs all the rows in one process" in refusal_line(on_cluster)


def test_late_truth_is_joined_before_it_is_summed():
    keys = ["shop", "item", "day"]
    truth = SALES.filter(pl.col("item") != "oil")
    reply = regscore.evaluate(
        SALES.select(*keys, "old"),
        **ONE,
        truth=truth.select(*keys, "region", "sold"),
        id=keys,
        sum_by="region*time:week",
    )
    expected = regscore.evaluate(summed(truth, "region", WEEK), **ONE)
    assert_alike(reply["metrics"], expected["metrics"])


def test_a_row_that_one_model_lacks_leaves_every_side_and_lowers_its_answer_rate():
    lacks = (pl.col("item") == "tea") & (pl.col("shop") == "a")
    gappy = SALES.with_columns(new=pl.when(~lacks).then("new"))
    refusal = refusal_of(gappy, y_pred="new")
    assert refusal.code == "missing_value"
    assert "Column 'new', row" in refusal.detail

    reply = regscore.compare(
        gappy,
        **BOTH,
        **WEEKLY,
        missing="drop",
        groups="shop",
        gates="answer_rate>=0.95",
        gate_groups=True,
    )
    expected = regscore.compare(summed(SALES.filter(~lacks), "shop", WEEK), **BOTH)
    old, new = reply["models"]
    assert_alike([old["metrics"], new["metrics"]], [each["metrics"] for each in expected["models"]])
    assert (reply["n"], reply["n_dropped"]) == (80, 140)
    assert [old["answer_rate"], new["answer_rate"]] == pytest.approx([1, 11 / 12])
    of_shop = next(check for check in new["gates"]["checks"] if check.get("key") == "a")
    assert of_shop["observed"] == pytest.approx(2 / 3)
    assert new["outcome"] == "fail"
    assert "They lack 140 rows" in note_message(reply, "rows_summed")


def test_a_sum_that_loses_every_row_is_no_zero():
    gappy = SALES.with_columns(old=pl.when(pl.col("shop") != "a").then("old"))
    reply = regscore.evaluate(gappy, **ONE, **WEEKLY, missing="drop", groups="shop")
    assert reply["n"] == 60
    assert "groups_dropped" in note_codes(reply)


def test_a_row_with_no_date_is_missing():
    undated = SALES.with_columns(day=pl.when(pl.int_range(pl.len()) != 9).then("day"))
    options = {"time": None, "sum_by": "shop*day:week"}
    assert refusal_of(undated, **options).detail.startswith("Column 'day', row 10 is missing.")
    reply = regscore.evaluate(undated, **(ONE | options), missing="drop")
    assert (reply["n"], reply["n_dropped"]) == (80, 1)


def test_draws_are_summed_draw_by_draw():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(20, 5))
    draws = rng.normal(size=(20, 5, 50))
    metrics = ["crps", "mae", "coverage@0.8"]
    reply = regscore.evaluate(
        truth.ravel(),
        samples=draws.reshape(100, 50),
        groups={"shop": np.repeat(range(20), 5)},
        sum_by="shop",
        metrics=metrics,
    )
    expected = regscore.evaluate(truth.sum(axis=1), samples=draws.sum(axis=1), metrics=metrics)
    assert_alike(reply["metrics"], expected["metrics"])


def test_draws_in_a_long_table_meet_by_their_id_and_must_be_equally_many():
    long = pl.DataFrame(
        {
            "item": list("aabb"),
            "shop": "x",
            "draw": [1, 2, 2, 1],
            "y_true": 2,
            "y_pred": [1, 3, 1, 3],
        }
    )
    options = {"id": "item", "sample_id": "draw", "sum_by": "shop", "metrics": "crps"}
    assert regscore.evaluate(long, **options)["metrics"] == {"crps": 0}
    with pytest.raises(regscore.InputError, match="fewer draws"):
        regscore.evaluate(long[:3], **options)


def test_each_output_is_summed():
    options = {"y_true": ["sold", "new"], "y_pred": ["old", "day_before"], "time": "day"}
    rows = SALES.with_columns(day_before=pl.col("sold").shift(fill_value=50))
    sums = rows.group_by("shop", WEEK).agg(NUMBERS.sum(), pl.sum("day_before"))
    reply = regscore.evaluate(data=rows, **options, **WEEKLY)
    assert_alike(reply["outputs"], regscore.evaluate(data=sums, **options)["outputs"])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"sample_weight": "new"}, "a sum has no one weight"),
        ({"quantiles": {0.9: "new"}}, "not the sum of its rows' quantiles"),
        ({"y_lower": "old", "y_upper": "new"}, "not the sums of its rows' bounds"),
        ({"groups": "item"}, "Column 'item', row 141 varies within its sum"),
        ({"series": "item"}, "Column 'item', row 141 varies within its sum"),
        ({"clusters": "item"}, "Column 'item', row 141 varies within its sum"),
        ({"features": "item"}, "Column 'item', row 141 varies within its sum"),
        ({"by": "item"}, "Column 'item', row 141 varies within its sum"),
        ({"by": "time:day"}, "A sum over a week lies in no one day"),
        ({"by": "time:week", "sum_by": "shop"}, "Column 'day', row 8 varies within its sum"),
    ],
)
def test_what_cannot_be_summed_is_refused_with_the_reason(options, reason):
    refusal = refusal_of(**options)
    assert refusal.code == "not_summable"
    assert reason in refusal.detail


def test_a_label_that_varies_serves_once_it_is_added_as_advised():
    assert "Add it to sum_by" in refusal_of(groups="item").detail
    reply = regscore.evaluate(SALES, **ONE, groups="item", sum_by="shop*item*time:week")
    assert [group["n"] for group in reply["groups"]] == [80, 80, 80]


@pytest.mark.parametrize(
    ("sum_by", "words"),
    [
        ("shpo", "no column 'shpo' for sum_by. Did you mean 'shop'?"),
        ("time:year", "After a name may come :hour"),
        ("sold:week", "plain numbers"),
        ("time:week*time:month", "takes one period"),
        ("shop*", "is not a slicing"),
    ],
)
def test_a_miswritten_slicing_is_refused(sum_by, words):
    assert words in refusal_of(sum_by=sum_by).detail


def test_variants_are_summed_only_where_each_has_whole_sums():
    options = {"y_true": "sold", "y_pred": "old", "time": "day"}
    with pytest.raises(regscore.InputError, match="more rows would have larger sums"):
        regscore.compare(SALES, **options, **WEEKLY, variant="item", baseline="tea")
    options |= {"variant": "region", "baseline": "north"}
    reply = regscore.compare(SALES, **options, **WEEKLY)
    expected = regscore.compare(summed(SALES, "shop", "region", WEEK), **options)
    assert_alike(scores_of(reply), scores_of(expected))


def test_summaries_and_references_hold_rows_and_no_sums(client):
    rows = {"y_true": [1, 2], "y_pred": [1, 3], "groups": ["a", "a"]}
    refused = client.post("/summarize", json=rows | {"sum_by": "group"})
    assert "needs all the rows at once" in problem_of(refused, 422)["detail"]
    reference = regscore.summarize(SALES, y_true="sold", y_pred="old", confidence=0.95)
    assert "a summary has the errors of rows" in refusal_of(reference=reference).detail


def test_a_sum_beyond_the_floats_is_refused():
    with pytest.raises(regscore.InputError, match="too large for a float"):
        regscore.evaluate([1e308, 1e308], [1, 2], groups=["a", "a"], sum_by="group")


def test_a_missing_series_is_refused_at_its_own_row():
    unnamed = SALES.with_columns(region=pl.when(pl.col("shop") != "b").then("region"))
    assert refusal_of(unnamed, series="region").detail.startswith("Column 'region', row 421 is")


def test_a_rollout_may_have_no_rows_yet():
    reply = regscore.evaluate([], [], series=[], sum_by="series", sequential=True)
    assert reply["n"] == 0


def test_a_week_that_the_rows_cover_in_part_is_scored_with_a_note():
    assert "partial_sums" not in note_codes(regscore.evaluate(SALES, **ONE, **WEEKLY))
    reply = regscore.evaluate(SALES.filter(pl.col("day") >= day(3)), **ONE, **WEEKLY)
    assert reply["n"] == 80
    assert note_message(reply, "partial_sums").startswith("In 4 sums")


def test_the_terminal_and_the_report_speak_of_sums(tmp_path):
    is_odd = (pl.col("shop") == "b") & (pl.col("day") == day(15))
    rows = SALES.with_columns(shop="<i>" + pl.col("shop"), old=pl.col("old") + 500 * is_odd)
    rows.write_csv(tmp_path / "sales.csv")
    page = tmp_path / "report.html"
    shown = run_cli("evaluate", tmp_path / "sales.csv", *flags_of(ONE | WEEKLY), "-o", page).stdout
    for text in (" ".join(shown.split()), page.read_text()):
        assert "80 sums scored, of 1,680 rows by" in text
        assert "gates and diagnosis concern those sums" in text
    assert "The sum '<i>b * 2026-W04' holds" in shown
    assert "Worst sums" in page.read_text()
    assert "&lt;i&gt;b * 2026-W04" in page.read_text()
    assert "<i>" not in page.read_text()


@pytest.mark.parametrize("as_text", [False, True])
def test_weeks_are_those_of_the_times_own_clock(as_text):
    days = pd.Series(pd.date_range("2026-03-23", periods=14, tz="Europe/Berlin"))  # from a Monday
    times = days.astype(str) if as_text else pl.from_pandas(days)
    reply = regscore.evaluate(range(14), range(1, 15), time=times, sum_by="time:week")
    assert (reply["n"], reply["metrics"]["mae"]) == (2, 7)
