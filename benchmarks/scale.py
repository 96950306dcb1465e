"""Time and peak memory of whole commands on large Parquet files.

`python -m benchmarks.scale [MILLIONS...]`
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.baseline import assert_agree
from benchmarks.data import MILLION, pairs, write_files_to_join
from benchmarks.printing import megabytes, print_header, print_row
from tests.serving import REGSCORE

SIZES_IN_MILLIONS = (10, 100)
MOST_MILLIONS_READ_WHOLE = 10
MILLIONS_TO_JOIN = 5
SCHEMA = pa.schema(dict.fromkeys(("y_true", "y_pred", "sharper"), pa.float64()))

WITH_PANDAS = """
import json, sys, pandas as pd
from sklearn import metrics
frame = pd.read_parquet(sys.argv[1], columns=["y_true", "y_pred"])
names = "mean_absolute_error", "mean_squared_error", "root_mean_squared_error", "r2_score"
scores = {name: getattr(metrics, name)(frame.y_true, frame.y_pred) for name in names}
print(json.dumps({"metrics": scores}))
"""
WITH_POLARS = """
import json, sys, polars as pl
error = pl.col("y_pred") - pl.col("y_true")
mse = (error * error).mean()
query = pl.scan_parquet(sys.argv[1]).select(
    mae=error.abs().mean(), mse=mse, rmse=mse.sqrt(), r2=1 - mse / pl.col("y_true").var(0)
)
print(json.dumps({"metrics": query.collect(engine="streaming").row(0, named=True)}))
"""
JOIN_WITH_POLARS = """
import json, sys, polars as pl
joined = pl.read_parquet(sys.argv[1]).join(pl.read_parquet(sys.argv[2]), on="id")
print(json.dumps({"metrics": {"mae": (joined["y_pred"] - joined["y_true"]).abs().mean()}}))
"""
# A small parent: a child's peak memory starts from that of the process that forked it.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
assert subprocess.run(sys.argv[1:]).returncode in (0, 1)  # 1 is a decision
seconds = time.perf_counter() - started
peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
print(seconds, peak_bytes, file=sys.stderr)
"""


@dataclass
class Measurement:
    seconds: float
    peak_bytes: float
    reply: dict

    def print(self, size, name):
        print_row(size, name, f"{self.seconds:.1f} s", megabytes(self.peak_bytes))


def write_parquet(path, millions):
    with pq.ParquetWriter(path, SCHEMA) as writer:
        for seed in range(millions):
            y_true, y_pred = pairs(MILLION, seed)
            sharper = y_true + np.random.default_rng([seed, 1]).normal(0, 2.99, MILLION)
            writer.write_table(pa.table([y_true, y_pred, sharper], schema=SCHEMA))


def measure(command):
    metered = [sys.executable, "-c", METER, *command]
    done = subprocess.run(metered, capture_output=True, text=True, check=True)
    seconds, peak_bytes = map(float, done.stderr.split()[-2:])
    return Measurement(seconds, peak_bytes, json.loads(done.stdout))


def measure_evaluations(path, millions):
    ours = measure([REGSCORE, "evaluate", "--json", path])
    ours.print(f"{millions}M", "`regscore evaluate`")
    scripts = {}
    if millions <= MOST_MILLIONS_READ_WHOLE:
        scripts["pandas with scikit-learn"] = WITH_PANDAS
    scripts["one polars query, streaming"] = WITH_POLARS
    for name, script in scripts.items():
        theirs = measure([sys.executable, "-c", script, path])
        assert_agree(theirs.reply["metrics"], ours.reply["metrics"])
        theirs.print(f"{millions}M", name)


def measure_comparisons(path, millions):
    command = [REGSCORE, "compare", path, "--models=y_pred", "--models=sharper", "--json"]
    here = measure(command)
    here.print(f"{millions}M", "`regscore compare`, with intervals")
    streamed = measure(["env", "REGSCORE_MAX_BODY_BYTES=1", *command])
    streamed.print(f"{millions}M", "The same, streamed")
    on_dask = measure([*command, "--scheduler=local"])
    for of_dask, own in zip(on_dask.reply["models"], here.reply["models"], strict=True):
        assert_agree(of_dask["metrics"], own["metrics"])
    name = "The same on a local Dask cluster"
    print_row(f"{millions}M", name, f"{on_dask.seconds:.1f} s", "")


def measure_join(folder):
    size = f"{MILLIONS_TO_JOIN}M"
    predictions, truth = write_files_to_join(folder, MILLIONS_TO_JOIN * MILLION)
    ours = measure([REGSCORE, "evaluate", predictions, "--truth", truth, "--metrics=mae", "--json"])
    ours.print(size, "`regscore evaluate --truth`, by UUID")
    theirs = measure([sys.executable, "-c", JOIN_WITH_POLARS, predictions, truth])
    assert_agree(theirs.reply["metrics"], ours.reply["metrics"])
    theirs.print(size, "polars' own join")


def main(sizes_in_millions):
    print_header("Rows", "Command", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        measure_join(folder)
    for millions in sizes_in_millions:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "pairs.parquet")
            write_parquet(path, millions)
            measure_evaluations(path, millions)
            if millions <= MOST_MILLIONS_READ_WHOLE:
                measure_comparisons(path, millions)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES_IN_MILLIONS)
