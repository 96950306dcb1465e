"""A fresh server's peak memory for requests at the default limits: `python -m benchmarks.sizing`."""

import numpy as np

from benchmarks.measuring import ARROW, JSON, arrow_body, call, json_body, pairs, peak_memory, seconds
from tests.serving import serving

MILLION = 10**6


def with_groups(n, n_groups):
    return arrow_body(*pairs(n), label=np.arange(n) % n_groups)


REQUESTS = {
    "100 pairs": lambda: (json_body(*pairs(100)), JSON, ""),
    "1M pairs as JSON": lambda: (json_body(*pairs(MILLION)), JSON, ""),
    "1M pairs as Arrow, with intervals": lambda: (arrow_body(*pairs(MILLION)), ARROW, "confidence=0.95"),
    "6.9M pairs as JSON (256 MiB)": lambda: (json_body(*pairs(6_900_000)), JSON, ""),
    "12.5M pairs as Arrow": lambda: (arrow_body(*pairs(12_500_000)), ARROW, ""),
    "12.5M pairs as Arrow, `metrics=all`": lambda: (arrow_body(*pairs(12_500_000)), ARROW, "metrics=all"),
    "8.3M rows in 25,000 groups, `metrics=all`": lambda: (
        with_groups(8_300_000, 25_000),
        ARROW,
        "metrics=all&groups=label",
    ),
}


def measure(body, media_type, query):
    with serving() as server:
        taken = []
        peak = peak_memory(
            server.process.pid,
            lambda: taken.append(seconds(lambda: call(server, body, media_type, f"/evaluate?{query}"))),
        )
    return f"{peak / 1e6:,.0f} MB | {taken[0]:.1f} s"


def main():
    print("| Request | The worker's peak memory | Time |\n|---|---|---|")
    for name, request in REQUESTS.items():
        print(f"| {name} | {measure(*request())} |", flush=True)


if __name__ == "__main__":
    main()
