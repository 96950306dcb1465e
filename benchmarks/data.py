"""Simulated predictions, and request bodies that hold them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

MILLION = 10**6
UUID_PARTS = ((0, 8), (8, 4), (12, 4), (16, 4), (20, 12))


def pairs(n, seed=0):
    """The truth and the predictions."""
    rng = np.random.default_rng(seed)
    y_true = rng.normal(50, 10, n)
    return y_true, y_true + rng.normal(0, 3, n)


def group_labels(n, n_groups=10_000):
    return np.random.default_rng(1).integers(0, n_groups, n)


def frame_of(y_true, y_pred, **columns):
    return pl.DataFrame({"y_true": y_true, "y_pred": y_pred, **columns})


def json_body(y_true, y_pred, **options):
    return json.dumps({"y_true": y_true.tolist(), "y_pred": y_pred.tolist(), **options}).encode()


def csv_body(y_true, y_pred):
    return frame_of(y_true, y_pred).write_csv().encode()


def arrow_body(y_true, y_pred, **columns):
    """One record batch."""
    table = pa.table({"y_true": y_true, "y_pred": y_pred, **columns})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def write_files_to_join(folder, n):
    """Predictions and their truth in another order, with ids that are spelled as UUIDs."""
    rng = np.random.default_rng(0)
    y_true, y_pred = pairs(n)
    digits = pl.Series(pa.array(np.frombuffer(rng.bytes(16 * n), "V16").tolist())).bin.encode("hex")
    parts = [digits.str.slice(start, length) for start, length in UUID_PARTS]
    ids = pl.select(pl.concat_str(parts, separator="-")).to_series()
    predictions = Path(folder, f"predictions-{n}.parquet")
    pl.DataFrame({"id": ids, "y_pred": y_pred}).write_parquet(predictions)
    truth = Path(folder, f"truth-{n}.parquet")
    pl.DataFrame({"id": ids, "y_true": y_true})[rng.permutation(n)].write_parquet(truth)
    return predictions, truth
