"""A fresh server's peak memory for requests at the default limits: `python -m benchmarks.sizing`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.measuring import ARROW, JSON, arrow_body, call, json_body, memory, pairs, seconds
from tests.serving import serving

MILLION = 10**6


def with_groups(n, n_groups):
    return arrow_body(*pairs(n), label=np.arange(n) % n_groups)


ALL = "/evaluate?metrics=all"
# Each is a body with its media type and path, and how many callers send it at once.
REQUESTS = {
    "100 pairs": lambda: (json_body(*pairs(100)), JSON, "/evaluate", 1),
    "1M pairs as JSON": lambda: (json_body(*pairs(MILLION)), JSON, "/evaluate", 1),
    "1M pairs as Arrow, with intervals": lambda: (arrow_body(*pairs(MILLION)), ARROW, "/evaluate?confidence=0.95", 1),
    "6.9M pairs as JSON (256 MiB)": lambda: (json_body(*pairs(6_900_000)), JSON, "/evaluate", 1),
    "12.5M pairs as Arrow": lambda: (arrow_body(*pairs(12_500_000)), ARROW, "/evaluate", 1),
    "The same, as a report": lambda: (arrow_body(*pairs(12_500_000)), ARROW, "/report", 1),
    "The same with `metrics=all`, two at once": lambda: (arrow_body(*pairs(12_500_000)), ARROW, ALL, 2),
    "8.3M rows in 25,000 groups with `metrics=all`, two at once": lambda: (
        with_groups(8_300_000, 25_000),
        ARROW,
        f"{ALL}&groups=label",
        2,
    ),
}


def measure(body, media_type, path, n_callers):
    with serving() as server, ThreadPoolExecutor(n_callers) as callers:
        taken = seconds(lambda: list(callers.map(lambda _: call(server, body, media_type, path), range(n_callers))))
        return f"{memory(server.process.pid, 'VmHWM') / 1e6:,.0f} MB | {taken:.1f} s"


def main():
    print("| Request | The worker's peak memory | Time |\n|---|---|---|")
    for name, request in REQUESTS.items():
        print(f"| {name} | {measure(*request())} |", flush=True)


if __name__ == "__main__":
    main()
