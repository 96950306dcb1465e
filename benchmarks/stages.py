"""Where a request's time goes: `python -m benchmarks.stages`. HTTP is what a real call takes beyond the other three."""

import numpy as np
import orjson
import polars as pl

from benchmarks.measuring import ARROW, JSON, arrow_body, call, json_body, median_seconds, pairs
from regscore.api.envelope import Envelope
from regscore.api.process import tune_process
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import Limits
from tests.serving import serving


def stages(server, body, media_type, query=""):
    envelope = Envelope.parse({"content-type": media_type}, query.encode())
    limits = Limits()

    def read():
        return envelope.unwrap(body, limits).load(EVALUATE, limits)

    def score():
        return EVALUATE.answer(read(), limits)

    def over_http():
        return call(server, body, media_type, f"/evaluate?{query}")

    result = score()
    reading, scoring, replying, whole = median_seconds(
        read, score, lambda: orjson.dumps(result.reply()), over_http, turns=9
    )
    return reading, scoring - reading, replying, whole - scoring - replying, whole


def main():
    y, p = pairs(10**6)
    labels = np.random.default_rng(1).integers(0, 10_000, len(y))
    works = {
        "1M pairs as JSON": (json_body(y, p), JSON),
        "1M pairs as Arrow": (arrow_body(y, p), ARROW),
        "1M rows in 10,000 groups, as Arrow": (arrow_body(y, p, label=labels), ARROW, "groups=label"),
        "A CSV of 1M rows": (pl.DataFrame({"y_true": y, "y_pred": p}).write_csv().encode(), "text/csv"),
    }
    tune_process()
    print("| Milliseconds | Read | Check and score | Reply | HTTP, both ends | In all |\n|---|---|---|---|---|---|")
    with serving(access_log=False) as server:
        for name, work in works.items():
            times = stages(server, *work)
            print(f"| {name} | {' | '.join(f'{each * 1000:z.0f}' for each in times)} |", flush=True)


if __name__ == "__main__":
    main()
