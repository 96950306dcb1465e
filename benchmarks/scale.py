"""Time and peak memory of whole commands on large Parquet files: `python -m benchmarks.scale`."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import pairs
from tests.datasets import assert_alike
from tests.serving import REGSCORE

MILLION = 10**6
WITH_PANDAS = """
import json, sys, pandas as pd
from sklearn import metrics as m
frame = pd.read_parquet(sys.argv[1], columns=["y_true", "y_pred"])
functions = m.mean_absolute_error, m.mean_squared_error, m.root_mean_squared_error, m.r2_score
print(json.dumps({"metrics": {score.__name__: score(frame.y_true, frame.y_pred) for score in functions}}))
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
# A small parent: a child's peak memory starts from that of the process that forked it.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, file=sys.stderr)
"""
COMMANDS = {
    "`regscore evaluate`": [REGSCORE, "evaluate", "--json"],
    "pandas with scikit-learn": [sys.executable, "-c", WITH_PANDAS],
    "one polars query, streaming": [sys.executable, "-c", WITH_POLARS],
}


def write_parquet(path, millions):
    with pq.ParquetWriter(path, pa.schema(dict.fromkeys(("y_true", "y_pred", "sharper"), pa.float64()))) as writer:
        for seed in range(millions):
            y_true, y_pred = pairs(MILLION, seed)
            sharper = y_true + np.random.default_rng([seed, 1]).normal(0, 2.99, MILLION)
            writer.write_table(pa.table([y_true, y_pred, sharper], schema=writer.schema))


def measure(command, repeats=3):
    runs = [
        subprocess.run([sys.executable, "-c", METER, *command], capture_output=True, text=True, check=True)
        for _ in range(repeats)
    ]
    seconds, peak = map(statistics.median, zip(*(map(float, run.stderr.split()) for run in runs), strict=True))
    return seconds, peak, json.loads(runs[0].stdout)


def main():
    print("| Rows | Command | Time | Peak memory |\n|---|---|---|---|")
    for millions in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "pairs.parquet")
            answers = []
            write_parquet(path, millions)
            for name, command in COMMANDS.items():
                if millions == 10 or "pandas" not in name:
                    seconds, peak, answer = measure([*command, path])
                    answers.append(list(answer["metrics"].values()))
                    np.testing.assert_allclose(answers[-1], answers[0], rtol=1e-9)
                    print(f"| {millions}M | {name} | {seconds:.1f} s | {peak / 1e6:,.0f} MB |", flush=True)
            compare = [REGSCORE, "compare", path, "--models=y_pred", "--models=sharper", "--json"]
            seconds, peak, here = measure(compare)
            print(f"| {millions}M | `regscore compare`, with intervals | {seconds:.1f} s | {peak / 1e6:,.0f} MB |")
            seconds, _, on_dask = measure([*compare, "--scheduler=local"], repeats=1)
            assert_alike(on_dask, here, rel=1e-6)
            print(
                f"| {millions}M | The same on a local Dask cluster, with the same reply | {seconds:.1f} s | |",
                flush=True,
            )


if __name__ == "__main__":
    main()
