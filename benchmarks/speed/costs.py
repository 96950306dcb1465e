"""What an option, more rows or more callers cost, against regscore without them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import regscore
from benchmarks.calling import ARROW, call, probe_until_done
from benchmarks.data import MILLION, arrow_body, json_body, pairs
from benchmarks.measuring import median_seconds, memory, peak_memory, reset_peak_memory
from benchmarks.printing import megabytes, ms, print_growth, print_race, print_row
from tests.serving import serving

TEXT_FORMATS = {"CSV": "text/csv", "Prometheus text": "text/plain;version=0.0.4"}
CALLERS_IN_A_BURST = 16


def intervals(server):
    send = partial(call, server, arrow_body(*pairs(MILLION)), ARROW)
    with_intervals, without = median_seconds(partial(send, "/evaluate?confidence=0.95"), send)
    print_race("1M pairs as Arrow, with intervals", with_intervals, "the call without", without)


def medians():
    def bootstrap_of(n):
        options = {"metrics": "median_absolute_error", "confidence": 0.95, "resamples": 100}
        return partial(regscore.evaluate, *pairs(n), **options)

    of_a_tenth, of_all_rows = median_seconds(
        bootstrap_of(MILLION // 10), bootstrap_of(MILLION), turns=3, calls=1
    )
    print_growth("100 resamples of the median error of 1M rows", of_all_rows, of_a_tenth)


def text_replies(server):
    body = arrow_body(*pairs(100_000), label=np.arange(100_000) % 25_000)
    send = partial(call, server, body, ARROW, "/evaluate?groups=label&metrics=all")
    for name, accept in TEXT_FORMATS.items():
        as_text, as_json = median_seconds(partial(send, accept=accept), send, turns=3, calls=1)
        print_race(f"All metrics of 25,000 groups as {name}", as_text, "as JSON", as_json)


def extra_memory(body):
    """Of a fresh server, whose heap has no room left over from earlier requests."""
    with serving(access_log=False) as server:
        call(server, json_body(*pairs(10_000)))
        before = memory(server.process)
        reset_peak_memory(server.process)
        call(server, body)
        return peak_memory(server.process) - before


def print_sizes(work, size, against, other_size):
    ratio = f"{size / other_size:.1f}×"
    print_row(work, megabytes(size, digits=1), against, megabytes(other_size, digits=1), ratio)


def growth(server):
    small = json_body(*pairs(MILLION // 10))
    large = json_body(*pairs(MILLION))
    for_small = extra_memory(small)
    for_large = extra_memory(large)
    print_sizes("Extra peak memory, 1M pairs as JSON", for_large, "the body's size", len(large))
    print_sizes("The same", for_large, "a tenth of the rows", for_small)

    send = partial(call, server)
    of_a_tenth, of_all_rows = median_seconds(partial(send, small), partial(send, large))
    print_growth("Time, 1M pairs as JSON", of_all_rows, of_a_tenth)


def burst(server):
    send = partial(call, server, json_body(*pairs(MILLION)))
    (alone,) = median_seconds(send)

    reset_peak_memory(server.process)
    with ThreadPoolExecutor(CALLERS_IN_A_BURST) as callers:
        calls = [callers.submit(send) for _ in range(CALLERS_IN_A_BURST)]
        probes = probe_until_done(server, calls)
    slow = np.quantile(probes, 0.95)
    work = (
        "`/health` (95th percentile) during sixteen 1M-pair requests, "
        f"which peak at {megabytes(peak_memory(server.process))}"
    )
    print_row(work, ms(slow), "one such request alone", ms(alone), f"{slow / alone:.2f}×")
