"""Runs seeded mixes of options with the server's default limits, each in a capped process.

`python -m benchmarks.growth.search [FIRST_SEED [LAST_SEED]]`

It lists the costliest, and exits with 1 if a request under 1 MB took 10 s of CPU time or 1 GB.
"""

import multiprocessing
import re
import resource
import sys
import time
from collections import Counter
from dataclasses import dataclass

import psutil
from starlette.testclient import TestClient

import regscore
from benchmarks.growth.mixes import MOST_BYTES, mix_of
from benchmarks.measuring import peak_memory, reset_peak_memory
from benchmarks.printing import megabytes, print_header, print_row
from regscore.api.process import tune_process

MOST_SECONDS = 10
MOST_MEMORY = 10**9
# Past these the process is ended, so that the machine is safe.
CAP_ON_SECONDS = 15
CAP_ON_MEMORY = 3 * 10**9
N_LISTED = 10
FAULTS = ("out_of_memory", "internal_error")


@dataclass
class Cost:
    seed: int
    sizes: dict
    outcome: str
    seconds: float
    peak_bytes: int

    @property
    def share_of_bounds(self):
        return max(self.seconds / MOST_SECONDS, self.peak_bytes / MOST_MEMORY)

    def print(self):
        sizes = ", ".join(f"{name}={size}" for name, size in self.sizes.items())
        figures = (f"{self.seconds:.1f} s", megabytes(self.peak_bytes))
        print_row(str(self.seed), *figures, self.outcome, sizes)


def send(mix):
    """The status, or the code of the refusal. It takes as many resamples as a refusal offers."""
    headers = {"Content-Type": mix.media_type, "Accept": mix.accept}
    client = TestClient(regscore.create_app(access_log=False))
    reply = client.post(f"/{mix.route}?{mix.query}", content=mix.body, headers=headers)
    if reply.is_success:
        return "200"
    if advice := re.search(r"Use resamples=(\d+)", reply.json()["detail"]):
        return send(mix.with_resamples(int(advice[1]))) + ", at the limit"
    return reply.json()["code"]


def send_under_caps(seed, pipe):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_ON_MEMORY, CAP_ON_MEMORY))
    mix = mix_of(seed)
    pipe.send(mix.sizes)
    if len(mix.body) >= MOST_BYTES:
        pipe.send(Cost(seed, mix.sizes, "not sent", seconds=0, peak_bytes=0))
        return
    tune_process()
    started = time.process_time()
    last_second = round(started) + CAP_ON_SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (last_second, last_second))
    reset_peak_memory(psutil.Process())
    outcome = send(mix)
    seconds = time.process_time() - started
    pipe.send(Cost(seed, mix.sizes, outcome, seconds, peak_memory(psutil.Process())))


def cost_of(seed, context):
    receiving, sending = context.Pipe(duplex=False)
    process = context.Process(target=send_under_caps, args=(seed, sending))
    process.start()
    sending.close()
    sizes = receiving.recv()
    try:
        return receiving.recv()
    except EOFError:
        return Cost(seed, sizes, "ended at a cap", CAP_ON_SECONDS, peak_bytes=0)
    finally:
        process.join()


def main(first_seed=0, last_seed=299):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["starlette.testclient", "tests.warm.preload"])
    print_header("Seed", "CPU time", "Peak memory", "Outcome", "Mix")
    costs = []
    for seed in range(first_seed, last_seed + 1):
        costs.append(cost_of(seed, context))
        if is_a_find(costs[-1]):
            costs[-1].print()

    within_bounds = [cost for cost in costs if not is_a_find(cost)]
    within_bounds.sort(key=lambda cost: cost.share_of_bounds, reverse=True)
    for cost in within_bounds[:N_LISTED]:
        cost.print()
    outcomes = dict(Counter(cost.outcome for cost in costs).most_common())
    n_finds = len(costs) - len(within_bounds)
    print(f"\n{n_finds} of {len(costs)} requests were too costly. The outcomes: {outcomes}")
    return int(n_finds > 0)


def is_a_find(cost):
    return cost.share_of_bounds >= 1 or cost.outcome.startswith(FAULTS)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
