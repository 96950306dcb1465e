"""Tables with a row for each quantile or draw, against their wide form."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from tests.api.problems import problem_of
from tests.cli.running import flags_of
from tests.commands import run_cli
from tests.datasets import assert_alike, note_codes
from tests.tables.files import upload

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
METRICS = ["wis", "mae", "coverage@0.9"]
KEYS = {"id": ["site", "day"], "cutoff": "made", "y_pred": "value", "metrics": METRICS}


def hub(n_sites=4, models="ab", seed=0):
    """The long table, the truth of each forecast, and by model the values: a row a forecast."""
    rng = np.random.default_rng(seed)
    sites = pl.DataFrame({"site": [f"s{number}" for number in range(n_sites)]})
    truth = sites.join(pl.DataFrame({"day": [5, 6]}), how="cross")
    truth = truth.with_columns(observed=rng.normal(size=truth.height))
    forecasts = truth.join(pl.DataFrame({"made": [3, 4]}), how="cross")
    values = {}
    parts = []
    for model in models:
        values[model] = np.sort(rng.normal(size=(forecasts.height, len(LEVELS))))
        for level, column in zip(LEVELS, values[model].T, strict=True):
            parts.append(forecasts.with_columns(model=pl.lit(model), quantile=level, value=column))
    return pl.concat(parts), forecasts["observed"].to_numpy(), values


def wide(y_true, values, as_samples=False):
    """The scores of the same forecasts as arrays."""
    if as_samples:
        return regscore.evaluate(y_true, samples=values, metrics=METRICS)["metrics"]
    quantiles = dict(zip(LEVELS, values.T, strict=True))
    return regscore.evaluate(y_true, quantiles=quantiles, metrics=METRICS)["metrics"]


def refusal(long, **options):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(data=long, **KEYS | options)
    return caught.value


LONG, TRUTH, VALUES = hub(models="a")
EXPECTED = wide(TRUTH, VALUES["a"])


@given(st.integers(1, 5), st.integers(0, 99), st.booleans(), st.booleans(), st.booleans())
def test_a_shuffled_long_table_equals_its_wide_form(n_sites, seed, as_samples, is_joined, paired):
    long, y_true, values = hub(n_sites, seed=seed)
    long = long.sample(fraction=1, shuffle=True, seed=seed)
    long_option = "sample_id" if as_samples else "quantile_level"
    if as_samples:
        long = long.with_columns(pl.col("quantile").rank("dense"))
    options = KEYS | {long_option: "quantile", "paired": paired}
    if is_joined:
        options["truth"] = long.select("site", "day", "observed").unique()
        long = long.drop("observed")
    reply = regscore.compare(data=long, variant="model", baseline="a", resamples=50, **options)
    assert reply["n"] == len(y_true) * (1 if paired else 2)
    for model in reply["models"]:
        assert_alike(model["metrics"], wide(y_true, values[model["name"]], as_samples))


def test_each_model_may_have_a_column_of_values():
    long, y_true, values = hub()
    reply = regscore.compare(
        data=long.pivot("model", values="value"),
        models=["a", "b"],
        id=["site", "day", "made"],
        quantile_level="quantile",
        metrics=METRICS,
    )
    for model, own_values in zip(reply["models"], values.values(), strict=True):
        assert_alike(model["metrics"], wide(y_true, own_values))


@pytest.mark.parametrize("table_format", ["csv", "xlsx", "ndjson", "parquet"])
def test_rows_with_no_level_are_left_out_in_every_format(client, table_format):
    points = LONG.filter(quantile=0.5).with_columns(quantile=None, value=99.0)
    table = pl.concat([points, LONG], how="vertical_relaxed").to_arrow()
    query = KEYS | {"quantile_level": "quantile"}
    files = {"file": upload(table, table_format)}
    reply = client.post("/evaluate", params=query, files=files).json()
    assert_alike(reply["metrics"], EXPECTED)
    assert reply["n"] == 16
    assert note_codes(reply) == ["rows_without_level"]
    assert reply["columns"]["quantile_level"] == ["quantile"]


def test_a_json_request_has_no_long_form(client):
    request = {"y_true": [1], "y_pred": [1], "sample_id": "a"}
    assert problem_of(client.post("/evaluate", json=request), 422)


def test_a_forecast_that_lacks_a_level_is_missing():
    short = LONG[:-1]
    error = refusal(short, quantile_level="quantile")
    assert "row 16 starts a forecast whose level '0.95' is missing" in error.detail
    reply = regscore.evaluate(data=short, **KEYS, quantile_level="quantile", missing="drop")
    assert reply["n_dropped"] == 1
    assert_alike(reply["metrics"], wide(TRUTH[:-1], VALUES["a"][:-1]))

    blank = LONG.with_columns(LONG["value"].scatter(20, None))
    blank = blank.with_columns(draw=pl.col("quantile").rank("dense"))
    for name, column in [("quantile_level", "quantile"), ("sample_id", "draw")]:
        assert "Column 'value', row 21 is missing" in refusal(blank, **{name: column}).detail


def crps_by_definition(draws, truth):
    return np.abs(draws - truth).mean() - np.abs(draws - draws[:, np.newaxis]).mean() / 2


def test_forecasts_may_differ_in_the_names_and_the_number_of_their_draws():
    long = LONG[:-1].with_row_index("draw")
    reply = regscore.evaluate(data=long, **KEYS | {"metrics": "crps"}, sample_id="draw")
    *complete, last = VALUES["a"]
    scores = list(map(crps_by_definition, [*complete, last[:-1]], TRUTH))
    assert reply["metrics"]["crps"] == pytest.approx(np.mean(scores))
    assert note_codes(reply) == ["uneven_samples"]


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize("id_columns", [["site", "day"], ["site", "day", "made"]])
def test_without_the_option_it_is_named_and_duplicates_is_not(is_joined, id_columns):
    long = LONG
    options = {"id": id_columns, "metrics": "mae"}
    if is_joined:
        options["truth"] = LONG.select("site", "day", "made", "observed").unique()
        long = LONG.drop("observed")
    detail = refusal(long, **options).detail
    assert "quantile_level" in detail
    assert "duplicates" not in detail
    reply = regscore.evaluate(
        data=long, **KEYS | options, duplicates="first", allow="possible_long_format"
    )
    assert "possible_long_format" in note_codes(reply)


def test_rows_that_are_at_odds_name_the_way_out():
    without_cutoff = refusal(LONG, quantile_level="quantile", cutoff=None)
    assert without_cutoff.code == "duplicate_id"
    assert "id, cutoff or variant" in without_cutoff.detail
    other_truth = LONG.with_columns(LONG["observed"].scatter(20, 5.0))
    assert (
        "Column 'observed', row 21 is at odds"
        in refusal(other_truth, quantile_level="quantile").detail
    )
    assert refusal(LONG, quantile_level="quantile", id=None).field == "id"
    assert (
        refusal(LONG, quantile_level="quantile", sample_id="quantile").code == "conflicting_options"
    )
    assert "no column 'tau' for quantile_level" in refusal(LONG, quantile_level="tau").detail


def test_other_kinds_of_rows_are_refused_until_where_leaves_them_out():
    long = LONG.with_columns(pl.col("quantile").cast(str), kind=pl.lit("quantile"))
    long = pl.concat([long, long[:1].with_columns(quantile=pl.lit("increase"), kind=pl.lit("pmf"))])
    detail = refusal(long, quantile_level="quantile").detail
    assert all(words in detail for words in ("row 81", "between 0 and 1", "where"))
    reply = regscore.evaluate(data=long, **KEYS, quantile_level="quantile", where="kind=quantile")
    assert_alike(reply["metrics"], EXPECTED)


@pytest.mark.parametrize("duplicates", ["first", "last", "latest:sent"])
def test_a_forecast_that_was_sent_again_counts_once(duplicates):
    final = LONG.with_columns(sent=2)
    draft = LONG.with_columns(pl.col("value") + 1, sent=1)
    long = pl.concat([draft, final] if duplicates == "last" else [final, draft, final])
    reply = regscore.evaluate(data=long, **KEYS, quantile_level="quantile", duplicates=duplicates)
    assert_alike(reply["metrics"], EXPECTED)


def test_long_files_summarize_and_merge_and_one_may_be_empty(tmp_path):
    options = {
        "id": ["site", "day", "made"],
        "y_pred": "value",
        "quantile_level": "quantile",
        "metrics": ",".join(METRICS),
    }
    summaries = []
    for number, part in enumerate([LONG.clear(), *LONG.partition_by("day")]):
        path = tmp_path / f"{number}.csv"
        part.write_csv(path)
        summaries.append(json.loads(run_cli("summarize", path, *flags_of(options)).stdout))
    assert_alike(regscore.merge(summaries)["metrics"], EXPECTED)


def test_cutoffs_share_a_truth_unless_the_latest_is_asked_for():
    request = {
        "id": ["a"] * 3,
        "y_pred": [1, 2, 2],
        "cutoff": ["2026-01-01", "2026-01-02", "02.01.2026"],
    }
    request["truth"] = {"id": ["a"], "y_true": [2]}
    reply = regscore.evaluate(**request)
    assert reply["n"] == 2
    assert reply["join"]["duplicates"] == 1
    assert reply["metrics"]["mae"] == 0.5
    assert regscore.evaluate(**request, duplicates="latest:cutoff")["metrics"]["mae"] == 0


def test_a_model_that_is_called_mean_is_no_row_of_totals(client):
    long, _, _ = hub(models=["a", "mean"])
    query = KEYS | {
        "quantile_level": "quantile",
        "variant": "model",
        "baseline": "a",
        "paired": True,
    }
    reply = client.post(
        "/compare", params=query, files={"file": ("hub.csv", long.write_csv())}
    ).json()
    assert reply["n"] == 16
    assert note_codes(reply) == ["small_sample"]
