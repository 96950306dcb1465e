"""A table in several files, and the reply that one pass over its rows gives."""

import json

import numpy as np
import polars as pl

import regscore
from tests.datasets import assert_alike, regression

FLAGS = ["--groups=shop", "--sample-weight=w", "--missing=drop", "--gates=mape<1", "--json"]


def frame_of(n):
    """Seven shops one after another, with a few missing forecasts and many weights of zero."""
    data = regression(n)
    rows = np.arange(n)
    columns = {
        "actual": data["y_true"],
        "forecast": np.where(rows % 97 == 0, np.nan, data["y_pred"]),
        "w": rows % 3,
        "shop": rows * 7 // n,
    }
    return pl.DataFrame(columns)


def write_shards(frame, folder, count):
    paths = [folder / f"part-{number}.parquet" for number in range(count)]
    for path, shard in zip(paths, frame.iter_slices(len(frame) // count), strict=True):
        shard.write_parquet(path)
    return paths


def assert_scores_as_one_pass(done, frame, **options):
    """`done` is an `evaluate` with FLAGS and the options."""
    assert done.returncode == 0
    assert done.stderr == ""
    reply = json.loads(done.stdout)
    assert reply.pop("columns")["y_true"] == ["actual"]
    expected = regscore.evaluate(
        frame["actual"],
        frame["forecast"],
        groups={"shop": frame["shop"]},
        sample_weight=frame["w"],
        missing="drop",
        gates="mape<1",
        **options,
    )
    assert_alike(reply, expected)
