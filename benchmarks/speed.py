"""regscore beside its peers, one worker each and access logs off: `make bench`."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import scipy.stats

import regscore
from benchmarks.baseline import four_metrics
from benchmarks.measuring import (
    ARROW,
    arrow_body,
    call,
    json_body,
    median_seconds,
    memory,
    pairs,
    peak_memory,
    seconds,
)
from regscore.pipeline.documents import Document
from regscore.pipeline.operations import EVALUATE
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import Limits
from tests.serving import serving

MILLION = 10**6


def row(work, ours, against, theirs, ratio):
    print(f"| {work} | {ours} | {against} | {theirs} | {ratio} |", flush=True)


def ms(duration):
    return f"{duration * 1000:,.1f} ms"


def faster(mine, other):
    return f"{other / mine:.1f}× faster" if mine < other else f"{mine / other:.1f}× its time"


def race(work, ours, against, theirs):
    mine, other = median_seconds(ours, theirs)
    row(work, ms(mine), against, ms(other), faster(mine, other))


def assert_agree(ours, theirs):
    np.testing.assert_allclose(list(ours.values()), list(theirs.values()), rtol=1e-9)


def small_requests(server, baseline):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "post.lua")
        body = json_body(*pairs(100)).decode()
        script.write_text(f"wrk.method = 'POST'\nwrk.headers['Content-Type'] = 'application/json'\nwrk.body = '{body}'")

        def rate(target):
            command = ["wrk", "--threads", "1", "--connections", "8", "--duration", "3s", "--script", script]
            printed = subprocess.run([*command, f"{target.url}/evaluate"], capture_output=True, text=True, check=True)
            assert "Non-2xx" not in printed.stdout
            return float(re.search(r"Requests/sec:\s+(\S+)", printed.stdout)[1])

        ours, theirs = map(statistics.median, zip(*((rate(server), rate(baseline)) for _ in range(3)), strict=True))
    row("100 pairs, under wrk", f"{ours:,.0f} /s", "the baseline", f"{theirs:,.0f} /s", f"{ours / theirs:.1f}× faster")


def large_requests(server, baseline):
    data = pairs(MILLION)
    text = json_body(*data)
    table = arrow_body(*data)
    expected = json.loads(call(baseline, text))["metrics"]
    batches = pl.DataFrame({"y_true": data[0], "y_pred": data[1]}).write_ipc_stream(None).getvalue()
    sends = {
        "JSON": lambda: call(server, text),
        "Arrow": lambda: call(server, table, ARROW),
        "Arrow in three batches": lambda: call(server, batches, ARROW),
    }
    *ours, theirs = median_seconds(*sends.values(), lambda: call(baseline, text))
    for (kind, send), mine in zip(sends.items(), ours, strict=True):
        assert_agree(json.loads(send())["metrics"], expected)
        row(f"1M pairs as {kind}, over HTTP", ms(mine), "the baseline with JSON", ms(theirs), faster(mine, theirs))
    for kind, body in (("JSON", text), ("Arrow", table)):
        (least,) = median_seconds(lambda body=body: call(baseline, body, path="/discard"))
        row(f"That {kind}, received and thrown away", ms(least), "the baseline", ms(theirs), faster(least, theirs))


def small_call():
    y, p = pairs(100)

    def bare():
        error = p - y
        mse = np.mean(error * error)
        return {"mae": np.mean(np.abs(error)), "mse": mse, "rmse": np.sqrt(mse), "r2": 1 - mse / np.var(y)}

    assert_agree(regscore.evaluate(y, p)["metrics"], bare())
    mine, other = median_seconds(lambda: regscore.evaluate(y, p), bare, turns=15, calls=300)
    row("100 pairs, in process", f"{mine * 1e6:.0f} µs", "bare numpy", f"{other * 1e6:.0f} µs", faster(mine, other))


def text_replies(server):
    body = arrow_body(*pairs(100_000), label=np.arange(100_000) % 25_000)

    def asking_for(accept):
        return lambda: call(server, body, ARROW, "/evaluate?groups=label&metrics=all", accept)

    for name, accept in (("CSV", "text/csv"), ("Prometheus text", "text/plain;version=0.0.4")):
        mine, other = median_seconds(asking_for(accept), asking_for("*/*"), turns=3, calls=1)
        row(f"All metrics of 25,000 groups as {name}", ms(mine), "as JSON", ms(other), faster(mine, other))


def in_process(n):
    data = pairs(n)
    assert_agree(regscore.evaluate(*data)["metrics"], four_metrics(*data))
    race(
        f"{n // MILLION}M pairs, in process",
        lambda: regscore.evaluate(*data),
        "scikit-learn",
        lambda: four_metrics(*data),
    )


def bootstrap(server):
    y, p = pairs(10_000)
    body = json_body(y, p, confidence=0.95)

    def scores(y, p, axis):
        error = p - y
        mse = np.mean(error * error, axis)
        return np.stack([np.mean(np.abs(error), axis), mse, np.sqrt(mse), 1 - mse / np.var(y, axis)])

    def with_scipy():
        # Its quickest method: its BCa would add 10,000 jackknife samples.
        scipy.stats.bootstrap(
            (y, p), scores, n_resamples=1000, paired=True, vectorized=True, method="percentile", rng=0
        )

    race("1,000 resamples of 10,000 rows, over HTTP", lambda: call(server, body), "scipy, in process", with_scipy)


def groups(server):
    y, p = pairs(MILLION)
    labels = np.random.default_rng(1).integers(0, 10_000, MILLION)
    body = arrow_body(y, p, label=labels)
    frame = pl.DataFrame({"y": y, "p": p, "label": labels})
    error = pl.col("p") - pl.col("y")

    def with_polars():
        # The terms come first: inside `agg`, they would take polars several times as long.
        terms = frame.lazy().with_columns(mae=error.abs(), mse=error * error)
        means = terms.group_by("label").agg(pl.col("mae", "mse").mean(), pl.col("y").var(0))
        mse = pl.col("mse")
        return means.select("label", "mae", "mse", rmse=mse.sqrt(), r2=1 - mse / pl.col("y")).collect()

    def send():
        return call(server, body, ARROW, "/evaluate?groups=label")

    assert_agree(
        json.loads(send())["groups"][0]["metrics"], with_polars().sort("label").drop("label").row(0, named=True)
    )
    race("1M rows in 10,000 groups, Arrow over HTTP", send, "polars `group_by`, in process", with_polars)


def large_intervals(server):
    body = arrow_body(*pairs(MILLION))
    sends = (lambda query=query: call(server, body, ARROW, f"/evaluate{query}") for query in ("?confidence=0.95", ""))
    with_intervals, without = median_seconds(*sends)
    row(
        "1M pairs as Arrow, with intervals",
        ms(with_intervals),
        "the call without",
        ms(without),
        faster(with_intervals, without),
    )


def medians():
    def bootstrap_of(n):
        data = pairs(n)
        return lambda: regscore.evaluate(*data, metrics="median_absolute_error", confidence=0.95, resamples=100)

    short, long = median_seconds(bootstrap_of(MILLION // 10), bootstrap_of(MILLION), turns=3, calls=1)
    row(
        "100 resamples of the median error of 1M rows",
        ms(long),
        "a tenth of the rows",
        ms(short),
        f"{long / short:.1f}×",
    )


def csv():
    y, p = pairs(MILLION)
    text = pl.DataFrame({"y_true": y, "y_pred": p}).write_csv().encode()
    error = pl.col("y_pred") - pl.col("y_true")

    def ours():
        return EVALUATE.run(Document(text, TableFormat.csv), Limits()).reply()["metrics"]

    def with_polars():
        mse = (error * error).mean()
        scores = {"mae": error.abs().mean(), "mse": mse, "rmse": mse.sqrt(), "r2": 1 - mse / pl.col("y_true").var(0)}
        return pl.read_csv(text).select(**scores).row(0, named=True)

    assert_agree(ours(), with_polars())
    race("A CSV of 1M rows, in process", ours, "polars", with_polars)


def extra_memory(body):
    """Of a fresh server, whose heap has no room left over from earlier requests."""
    with serving(access_log=False) as server:
        call(server, json_body(*pairs(10_000)))
        return -memory(server.process.pid) + peak_memory(server.process.pid, lambda: call(server, body))


def growth(server):
    small = json_body(*pairs(MILLION // 10))
    large = json_body(*pairs(MILLION))
    less = extra_memory(small)
    more = extra_memory(large)
    megabytes = [f"{size / 1e6:.1f} MB" for size in (less, more, len(large))]
    row(
        "Extra peak memory, 1M pairs as JSON",
        megabytes[1],
        "the body's size",
        megabytes[2],
        f"{more / len(large):.1f}×",
    )
    row("The same", megabytes[1], "a tenth of the rows", megabytes[0], f"{more / less:.1f}×")
    short, long = median_seconds(lambda: call(server, small), lambda: call(server, large))
    row("Time, 1M pairs as JSON", ms(long), "a tenth of the rows", ms(short), f"{long / short:.1f}×")


def burst(server):
    body = json_body(*pairs(MILLION))
    probes = []
    (alone,) = median_seconds(lambda: call(server, body))

    def probe_during_burst():
        with ThreadPoolExecutor(16) as callers:
            calls = [callers.submit(call, server, body) for _ in range(16)]
            while not all(each.done() for each in calls):
                probes.append(seconds(lambda: call(server, path="/health")))
                time.sleep(0.01)
        for each in calls:
            each.result()

    peak = peak_memory(server.process.pid, probe_during_burst)
    slow = np.quantile(probes, 0.95)
    work = f"`/health` (95th percentile) during sixteen 1M-pair requests, which peak at {peak / 1e6:,.0f} MB"
    row(work, ms(slow), "one such request alone", ms(alone), f"{slow / alone:.2f}×")


def main():
    row("Work (the four basic metrics)", "regscore", "Against", "Its figure", "Ratio")
    print("|---|---|---|---|---|")
    with serving(access_log=False) as server, serving([sys.executable, "-m", "benchmarks.baseline"]) as baseline:
        small_requests(server, baseline)
        large_requests(server, baseline)
        small_call()
        in_process(MILLION)
        in_process(10 * MILLION)
        bootstrap(server)
        large_intervals(server)
        medians()
        groups(server)
        text_replies(server)
        csv()
        growth(server)
        burst(server)


if __name__ == "__main__":
    main()
