"""Against numpy, scikit-learn, scipy and polars, which run in this process."""

import json
from functools import partial

import numpy as np
import polars as pl
import scipy.stats

import regscore
from benchmarks.baseline import assert_agree, four_metrics
from benchmarks.calling import ARROW, call
from benchmarks.data import MILLION, arrow_body, csv_body, frame_of, group_labels, json_body, pairs
from benchmarks.measuring import median_seconds
from benchmarks.printing import print_race, print_row, speed_ratio
from regscore.pipeline.documents import Document
from regscore.pipeline.operations import EVALUATE
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import Limits
from regscore.schemas.options import BASIC_METRICS

ERROR = pl.col("y_pred") - pl.col("y_true")


def race(work, ours, against, theirs):
    our_time, their_time = median_seconds(ours, theirs)
    print_race(work, our_time, against, their_time)


def with_numpy(y_true, y_pred, axis=None):
    error = y_pred - y_true
    mse = np.mean(error * error, axis)
    return {
        "mae": np.mean(np.abs(error), axis),
        "mse": mse,
        "rmse": np.sqrt(mse),
        "r2": 1 - mse / np.var(y_true, axis),
    }


def small_calls():
    y_true, y_pred = pairs(100)
    small_call("with `metrics` named", y_true, y_pred, metrics=list(BASIC_METRICS))
    small_call("with a note", y_true, y_pred[::-1].copy())  # R² is negative.
    small_call("with a gate", y_true, y_pred, gates=["rmse<=5"])


def small_call(title, *data, **options):
    ours = partial(regscore.evaluate, *data, **options)
    theirs = partial(with_numpy, *data)
    assert_agree(ours()["metrics"], theirs())
    our_time, their_time = median_seconds(ours, theirs, turns=15, calls=100)
    print_row(
        f"100 pairs in process, {title}",
        f"{our_time * 1e6:.0f} µs",
        "bare numpy",
        f"{their_time * 1e6:.0f} µs",
        speed_ratio(our_time, their_time),
    )


def large_call(n):
    data = pairs(n)
    ours = partial(regscore.evaluate, *data)
    theirs = partial(four_metrics, *data)
    assert_agree(ours()["metrics"], theirs())
    race(f"{n // MILLION}M pairs, in process", ours, "scikit-learn", theirs)


def bootstrap(server):
    data = pairs(10_000)

    def scores(y_true, y_pred, axis):
        return np.stack(list(with_numpy(y_true, y_pred, axis).values()))

    def with_scipy():
        # Its quickest method: its BCa would add 10,000 jackknife samples.
        scipy.stats.bootstrap(
            data, scores, n_resamples=1000, paired=True, vectorized=True, method="percentile", rng=0
        )

    send = partial(call, server, json_body(*data, confidence=0.95))
    race("1,000 resamples of 10,000 rows, over HTTP", send, "scipy, in process", with_scipy)


def groups(server, baseline):
    data = pairs(MILLION)
    labels = group_labels(MILLION)
    frame = frame_of(*data, label=labels)
    body = arrow_body(*data, label=labels)

    def with_polars():
        # The terms come first: inside `agg`, they would take polars several times as long.
        terms = frame.lazy().with_columns(mae=ERROR.abs(), mse=ERROR * ERROR)
        means = terms.group_by("label").agg(
            pl.col("mae", "mse").mean(), variance=pl.col("y_true").var(0)
        )
        mse = pl.col("mse")
        r2 = 1 - mse / pl.col("variance")
        return means.select("label", "mae", "mse", rmse=mse.sqrt(), r2=r2).collect()

    send = partial(call, server, body, ARROW, "/evaluate?groups=label")
    of_first_group = with_polars().sort("label").drop("label").row(0, named=True)
    assert_agree(json.loads(send())["groups"][0]["metrics"], of_first_group)
    work = "1M rows in 10,000 groups, Arrow over HTTP"
    against = "polars `group_by`, in process"
    race(work, send, against, with_polars)
    discard = partial(call, baseline, body, path="/discard")
    race("Those rows, received and thrown away", discard, against, with_polars)


def csv():
    text = csv_body(*pairs(MILLION))

    def ours():
        return EVALUATE.run(Document(text, TableFormat.csv), Limits()).reply()["metrics"]

    def with_polars():
        mse = (ERROR * ERROR).mean()
        r2 = 1 - mse / pl.col("y_true").var(0)
        scores = pl.read_csv(text).select(mae=ERROR.abs().mean(), mse=mse, rmse=mse.sqrt(), r2=r2)
        return scores.row(0, named=True)

    assert_agree(ours(), with_polars())
    race("A CSV of 1M rows, in process", ours, "polars", with_polars)
