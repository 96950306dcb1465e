"""Where a request's time goes: `python -m benchmarks.stages`.

HTTP is what a real call takes beyond the other three stages.
"""

import orjson

from benchmarks.calling import ARROW, JSON, call
from benchmarks.data import MILLION, arrow_body, csv_body, group_labels, json_body, pairs
from benchmarks.measuring import median_seconds
from benchmarks.printing import print_header, print_row
from regscore.api.envelope import Envelope
from regscore.api.process import tune_process
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import Limits
from tests.serving import serving


def measure(server, title, body, media_type, query="", calls=3):
    envelope = Envelope.parse({"content-type": media_type}, query.encode())
    limits = Limits()

    def read():
        return envelope.unwrap(body, limits).load(EVALUATE, limits)

    def read_and_score():
        return EVALUATE.answer(read(), limits)

    answer = read_and_score()

    def reply():
        return orjson.dumps(answer.reply())

    def over_http():
        return call(server, body, media_type, f"/evaluate?{query}")

    reading, until_scored, replying, whole = median_seconds(
        read, read_and_score, reply, over_http, turns=9, calls=calls
    )
    scoring = until_scored - reading
    http = whole - until_scored - replying
    times = (reading, scoring, replying, http, whole)
    digits = 2 if whole < 0.01 else 0
    print_row(title, *(f"{seconds * 1000:z.{digits}f}" for seconds in times))


def main():
    data = pairs(MILLION)
    grouped = arrow_body(*data, label=group_labels(MILLION))
    tune_process()
    print_header("Milliseconds", "Read", "Check and score", "Reply", "HTTP, both ends", "In all")
    with serving(access_log=False) as server:
        measure(server, "100 pairs as JSON", json_body(*pairs(100)), JSON, calls=100)
        measure(server, "1M pairs as JSON", json_body(*data), JSON)
        measure(server, "1M pairs as Arrow", arrow_body(*data), ARROW)
        measure(server, "1M rows in 10,000 groups, as Arrow", grouped, ARROW, "groups=label")
        measure(server, "A CSV of 1M rows", csv_body(*data), "text/csv")


if __name__ == "__main__":
    main()
