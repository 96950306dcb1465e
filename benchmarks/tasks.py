"""Whole tasks beside the libraries that people do them with, in one process: `python -m benchmarks.tasks [TASK...]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingRegressor
from utilsforecast.losses import mase

import regscore
from benchmarks.calibration.segments import features_of
from benchmarks.measuring import median_seconds, pairs
from benchmarks.speed import MILLION, faster, ms, row
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS


def race(work, ours, against, theirs):
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9)
    mine, other = median_seconds(ours, theirs, turns=3, calls=2)
    row(work, ms(mine), against, ms(other), faster(mine, other))


def joining(folder, n):
    """Ours and polars', on shuffled files with UUIDs for ids."""
    rng = np.random.default_rng(0)
    (y_true, y_pred) = pairs(n)
    digits = pl.Series(rng.integers(0, 256, (n, 16), dtype=np.uint8).view("V16").ravel().tolist()).bin.encode("hex")
    ids = digits.str.replace("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-")
    predictions = Path(folder, f"predictions-{n}.parquet")
    truth = Path(folder, f"truth-{n}.parquet")
    pl.DataFrame({"id": ids, "y_pred": y_pred}).write_parquet(predictions)
    pl.DataFrame({"id": ids, "y_true": y_true})[rng.permutation(n)].write_parquet(truth)

    def ours():
        return EVALUATE.run(Files([predictions], {}, second_tables={"truth": [truth]}), NO_LIMITS).reply()["metrics"][
            "mae"
        ]

    def with_polars():
        joined = pl.read_parquet(predictions).join(pl.read_parquet(truth), on="id")
        return (joined["y_pred"] - joined["y_true"]).abs().mean()

    return ours, with_polars


def join():
    with tempfile.TemporaryDirectory() as folder:
        (ours, with_polars) = joining(folder, MILLION)
        (of_a_tenth, _) = joining(folder, MILLION // 10)
        race("Join and score 1M predictions and 1M truths by UUID, from Parquet", ours, "polars", with_polars)
        long, short = median_seconds(ours, of_a_tenth, turns=3, calls=2)
        row("The same", ms(long), "a tenth of the rows", ms(short), f"{long / short:.1f}×")


def scaled_errors(n_series=100_000, past=100, scored=14):
    series, time = np.divmod(np.arange(n_series * (past + scored)), past + scored)
    y, predicted = pairs(len(time))
    frame = pl.DataFrame({"unique_id": series, "ds": time, "y": y, "model": predicted})
    for kind, ids in (("whole numbers", pl.col("unique_id")), ("text", pl.format("series {}", "unique_id"))):
        named = frame.with_columns(unique_id=ids)
        history = named.filter(time < past).drop("model")
        test = named.filter(time >= past)

        def ours(history=history, test=test):
            given = {"y_true": history["y"], "series": history["unique_id"], "time": history["ds"]}
            fields = {"series": test["unique_id"], "time": test["ds"], "history": given}
            return regscore.evaluate(test["y"], test["model"], **fields, season=7, metrics="mase")["metrics"]["mase"]

        def theirs(history=history, test=test):
            return mase(test, ["model"], 7, history)["model"].mean()

        race(f"MASE of 100,000 series, named by {kind}", ours, "utilsforecast on polars", theirs)


def search():
    rng = np.random.default_rng(1)  # with the seed of `pairs`, a feature would be the error itself
    features = features_of(rng, MILLION)
    (y_true, y_pred) = pairs(MILLION)
    y_pred = y_true + (y_pred - y_true) * (1 + (features["shop"] == "7"))
    matrix = np.stack([column.astype(np.float64) for column in features.values()], axis=1)

    def ours():
        return regscore.evaluate(y_true, y_pred, features=features, segments=3)["segments"]

    def boosting():
        HistGradientBoostingRegressor(max_iter=10).fit(matrix, np.abs(y_pred - y_true))

    assert ours()[0]["description"] == "shop is 7"
    mine, other = median_seconds(ours, boosting, turns=3, calls=1)
    row(
        "Search 1M rows of 10 features for 3 segments",
        ms(mine),
        "10 rounds of boosting in scikit-learn",
        ms(other),
        faster(mine, other),
    )


TASKS = {"segments": search, "join": join, "mase": scaled_errors}

if __name__ == "__main__":
    row("Work", "regscore", "Against", "Its figure", "Ratio")
    print("|---|---|---|---|---|")
    for name in sys.argv[1:] or TASKS:
        TASKS[name]()
