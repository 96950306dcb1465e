"""A fresh server's peak memory for requests at the default limits.

`python -m benchmarks.sizing`
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.calling import ARROW, JSON, call
from benchmarks.data import MILLION, arrow_body, json_body, pairs
from benchmarks.measuring import peak_memory, seconds
from benchmarks.printing import megabytes, print_header, print_row
from tests.serving import serving


def measure(title, body, media_type, path="/evaluate", n_callers=1):
    with serving() as server, ThreadPoolExecutor(n_callers) as callers:

        def send_all():
            calls = [callers.submit(call, server, body, media_type, path) for _ in range(n_callers)]
            return [each.result() for each in calls]

        taken = seconds(send_all)
        print_row(title, megabytes(peak_memory(server.process)), f"{taken:.1f} s")


def main():
    print_header("Request", "The worker's peak memory", "Time")
    measure("100 pairs", json_body(*pairs(100)), JSON)
    measure("1M pairs as JSON", json_body(*pairs(MILLION)), JSON)
    body = arrow_body(*pairs(MILLION))
    measure("1M pairs as Arrow, with intervals", body, ARROW, "/evaluate?confidence=0.95")
    measure("6.9M pairs as JSON (256 MiB)", json_body(*pairs(6_900_000)), JSON)

    body = arrow_body(*pairs(12_500_000))
    all_metrics = "/evaluate?metrics=all"
    measure("12.5M pairs as Arrow", body, ARROW)
    measure("The same, as a report", body, ARROW, "/report")
    measure("The same with `metrics=all`, two at once", body, ARROW, all_metrics, n_callers=2)

    y_true, y_pred = pairs(8_300_000)
    body = arrow_body(y_true, y_pred, label=np.arange(len(y_true)) % 25_000)
    title = "8.3M rows in 25,000 groups with `metrics=all`, two at once"
    measure(title, body, ARROW, f"{all_metrics}&groups=label", n_callers=2)


if __name__ == "__main__":
    main()
