"""Whole tasks beside the libraries that people do them with, in one process.

`python -m benchmarks.tasks [TASK...]`
"""

import sys
import tempfile
from functools import partial

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingRegressor
from utilsforecast.losses import mase

import regscore
from benchmarks.calibration.segments import features_of
from benchmarks.data import MILLION, pairs, write_files_to_join
from benchmarks.measuring import median_seconds
from benchmarks.printing import print_growth, print_header, print_race
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS

SEASON = 7


def race(work, ours, against, theirs):
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9)
    our_time, their_time = median_seconds(ours, theirs, turns=3, calls=2)
    print_race(work, our_time, against, their_time)


def join_with_regscore(predictions, truth):
    files = Files([predictions], {}, second_tables={"truth": [truth]})
    return EVALUATE.run(files, NO_LIMITS).reply()["metrics"]["mae"]


def join_with_polars(predictions, truth):
    joined = pl.read_parquet(predictions).join(pl.read_parquet(truth), on="id")
    return (joined["y_pred"] - joined["y_true"]).abs().mean()


def join():
    with tempfile.TemporaryDirectory() as folder:
        files = write_files_to_join(folder, MILLION)
        small_files = write_files_to_join(folder, MILLION // 10)
        ours = partial(join_with_regscore, *files)
        work = "Join and score 1M predictions and 1M truths by UUID, from Parquet"
        race(work, ours, "polars", partial(join_with_polars, *files))
        on_small_files = partial(join_with_regscore, *small_files)
        of_all_rows, of_a_tenth = median_seconds(ours, on_small_files, turns=3, calls=2)
        print_growth("The same", of_all_rows, of_a_tenth)


def mase_with_regscore(history, scored):
    reply = regscore.evaluate(
        scored["y"],
        scored["model"],
        series=scored["unique_id"],
        time=scored["ds"],
        history={"y_true": history["y"], "series": history["unique_id"], "time": history["ds"]},
        season=SEASON,
        metrics="mase",
    )
    return reply["metrics"]["mase"]


def mase_with_utilsforecast(history, scored):
    return mase(scored, ["model"], SEASON, history)["model"].mean()


def scaled_errors(n_series=100_000, n_past=100, n_scored=14):
    length = n_past + n_scored
    series, time = np.divmod(np.arange(n_series * length), length)
    y_true, y_pred = pairs(len(time))
    frame = pl.DataFrame({"unique_id": series, "ds": time, "y": y_true, "model": y_pred})
    names = {"whole numbers": pl.col("unique_id"), "text": pl.format("series {}", "unique_id")}
    for kind, name in names.items():
        named = frame.with_columns(unique_id=name)
        history = named.filter(time < n_past).drop("model")
        scored = named.filter(time >= n_past)
        race(
            f"MASE of {n_series:,} series, named by {kind}",
            partial(mase_with_regscore, history, scored),
            "utilsforecast on polars",
            partial(mase_with_utilsforecast, history, scored),
        )


def search():
    # With the seed of `pairs`, a feature would be the error itself.
    features = features_of(np.random.default_rng(1), MILLION)
    y_true, y_pred = pairs(MILLION)
    y_pred = y_true + (y_pred - y_true) * np.where(features["shop"] == "7", 2, 1)
    matrix = np.stack([column.astype(np.float64) for column in features.values()], axis=1)

    def ours():
        return regscore.evaluate(y_true, y_pred, features=features, segments=3)["segments"]

    def boosting():
        HistGradientBoostingRegressor(max_iter=10).fit(matrix, np.abs(y_pred - y_true))

    assert ours()[0]["description"] == "shop is 7"
    our_time, their_time = median_seconds(ours, boosting, turns=3, calls=1)
    work = "Search 1M rows of 10 features for 3 segments"
    print_race(work, our_time, "10 rounds of boosting in scikit-learn", their_time)


TASKS = {"segments": search, "join": join, "mase": scaled_errors}

if __name__ == "__main__":
    print_header("Work", "regscore", "Against", "Its figure", "Ratio")
    for task in sys.argv[1:] or TASKS:
        TASKS[task]()
