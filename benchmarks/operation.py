"""How a worker bears long merges and callers that do not read: `python -m benchmarks.operation`.

Each case takes a fresh server, and gives its title and its result.
"""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from benchmarks.calling import ARROW, JSON, call, probe_until_done
from benchmarks.data import arrow_body, json_body, pairs
from benchmarks.measuring import memory, peak_memory, seconds
from benchmarks.printing import megabytes, print_header, print_row
from tests.serving import serving, wait_until

GROUPED = {"y_true": [1, 2, 3], "y_pred": [1, 2, 4], "groups": ["a", "a", "b"]}
CALLERS_THAT_DO_NOT_READ = 8


@contextmanager
def unread_call(server, path, body, media_type=JSON):
    head = (
        f"POST {path} HTTP/1.1\r\n"
        "Host: test\r\n"
        f"Content-Type: {media_type}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode() + body)
        yield connection


def merge_body(server, n_summaries, groups):
    """Copies of one summary, whose rows have these groups."""
    summary = call(server, json_body(*pairs(len(groups)), groups=groups), path="/summarize")
    return b'{"allow":["repeated_summary"],"summaries":[%b]}' % b",".join([summary] * n_summaries)


def probing_during(server, work):
    """The seconds that the work takes, and a sentence on the slowest probe meanwhile."""
    with ThreadPoolExecutor(1) as caller:
        working = caller.submit(seconds, work)
        probes = probe_until_done(server, [working])
    return working.result(), f"The slowest `/health` takes {max(probes):.2f} s."


def one_merge(server, what, body):
    taken, on_probes = probing_during(server, partial(call, server, body, path="/merge"))
    title = f"One merge of {what} ({megabytes(len(body))})"
    peak = megabytes(peak_memory(server.process))
    return title, f"It takes {taken:.1f} s and {peak}. {on_probes}"


def first_use_of_the_libraries(server):
    report = partial(call, server, arrow_body(*pairs(100)), ARROW, "/report")
    taken, on_probes = probing_during(server, report)
    return "The first report on a table", f"It takes {taken:.1f} s. {on_probes}"


def many_summaries(server, count=45_000):
    body = merge_body(server, count, groups=list("aaabbbccc"))
    return one_merge(server, f"{count:,} summaries", body)


def large_summaries(server, n_groups=100_000):
    body = merge_body(server, 2, groups=list(range(n_groups)) * 3)
    return one_merge(server, f"two summaries of {n_groups:,} groups", body)


def wait_after_merges_are_left(server, count=30_000):
    def answers_a_job():
        return server.client.post("/evaluate", json=GROUPED).is_success

    body = merge_body(server, count, groups=list("aaabbbccc"))
    waits = []
    for seconds_before_leaving in (0.1, 1, 4):
        with unread_call(server, "/merge", body), unread_call(server, "/merge", body):
            time.sleep(seconds_before_leaving)
        waits.append(seconds(partial(wait_until, answers_a_job)))
    title = f"Two callers leave merges of {count:,} summaries"
    return title, f"The next job is answered within {max(waits):.2f} s."


def memory_for_unread_replies(server):
    long_labels = np.char.add("x" * 200, np.arange(100_000).astype(str))
    body = arrow_body(*pairs(100_000), label=long_labels)
    path = "/evaluate?groups=label&metrics=mae,mse,rmse,r2,bias,mape,smape,max_error"
    reply_size = len(call(server, body, ARROW, path))
    before = memory(server.process)

    def logged_codes():
        """Of the calls after that first one."""
        lines = [line for line in server.log().splitlines() if '"/evaluate"' in line]
        return [json.loads(line)["code"] for line in lines[1:]]

    with ExitStack() as callers:
        for _ in range(CALLERS_THAT_DO_NOT_READ):
            connection = callers.enter_context(unread_call(server, path, body, ARROW))
            connection.recv(1)  # waits for the reply to start
        held = memory(server.process)
        wait_until(lambda: len(logged_codes()) == CALLERS_THAT_DO_NOT_READ, seconds=120)
        codes = logged_codes()
        after = memory(server.process)
    result = (
        f"{codes.count('busy')} get 503, and {codes.count('stalled_reply')} are hung up on. "
        f"The worker goes from {megabytes(before)} to {megabytes(held)}, "
        f"and back to {megabytes(after)}."
    )
    return f"Eight callers do not read replies of {megabytes(reply_size)}", result


CASES = (
    first_use_of_the_libraries,
    many_summaries,
    large_summaries,
    wait_after_merges_are_left,
    memory_for_unread_replies,
)


def main():
    print_header("Case", "Result")
    for case in CASES:
        with serving() as server:
            print_row(*case(server))


if __name__ == "__main__":
    main()
