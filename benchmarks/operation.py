"""How a worker bears long merges and callers that do not read: `python -m benchmarks.operation`."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np

from benchmarks.measuring import ARROW, JSON, arrow_body, call, json_body, memory, pairs, seconds
from tests.serving import serving, wait_until

GROUPED = {"y_true": [1, 2, 3], "y_pred": [1, 2, 4], "groups": ["a", "a", "b"]}


@contextmanager
def unread_call(server, path, body, media_type=JSON):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = (
            f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        connection.sendall(head.encode() + body)
        yield connection


def summaries(server, count):
    summary = call(server, json_body(*pairs(9), groups=list("aaabbbccc")), path="/summarize")
    return b'{"summaries":[%b]}' % b",".join([summary] * count)


def many_summaries(server):
    return probing_during_a_merge(server, "45,000 summaries", summaries(server, 45_000))


def large_summaries(server):
    summary = call(server, json_body(*pairs(300_000), groups=list(range(100_000)) * 3), path="/summarize")
    return probing_during_a_merge(
        server, "two summaries of 100,000 groups", b'{"summaries":[%b,%b]}' % (summary, summary)
    )


def probing_during(server, work):
    """The seconds that the work takes, and those of the slowest probe."""
    probes = []
    with ThreadPoolExecutor(1) as caller:
        working = caller.submit(seconds, work)
        while not working.done():
            probes.append(seconds(lambda: call(server, path="/health")))
            time.sleep(0.01)
    return working.result(), max(probes)


def probing_during_a_merge(server, what, body):
    taken, slowest = probing_during(server, lambda: call(server, body, path="/merge"))
    return (
        f"One merge of {what} ({len(body) / 1e6:.0f} MB) | It takes {taken:.1f} s and "
        f"{memory(server.process.pid, 'VmHWM') / 1e6:.0f} MB. The slowest `/health` takes {slowest:.2f} s."
    )


def first_use_of_the_libraries(server):
    taken, slowest = probing_during(server, lambda: call(server, arrow_body(*pairs(100)), ARROW, "/report"))
    return f"The first report on a table | It takes {taken:.1f} s. The slowest `/health` takes {slowest:.2f} s."


def wait_after_merges_are_left(server):
    body = summaries(server, 30_000)
    waits = []
    for stay in (0.1, 1, 4):
        with unread_call(server, "/merge", body), unread_call(server, "/merge", body):
            time.sleep(stay)
        waits.append(seconds(lambda: wait_until(lambda: server.client.post("/evaluate", json=GROUPED).is_success)))
    return f"Two callers leave merges of 30,000 summaries | The next job is answered within {max(waits):.2f} s."


def memory_for_unread_replies(server):
    body = arrow_body(*pairs(100_000), label=np.char.add("x" * 200, np.arange(100_000).astype(str)))
    path = "/evaluate?groups=label&metrics=mae,mse,rmse,r2,bias,mape,smape,max_error"
    size = len(call(server, body, ARROW, path))
    before = memory(server.process.pid)

    def answered():
        return [json.loads(line) for line in server.log().splitlines() if '"/evaluate"' in line][1:]

    with ExitStack() as callers:
        for _ in range(8):
            callers.enter_context(unread_call(server, path, body, ARROW)).recv(1)
        held = memory(server.process.pid)
        wait_until(lambda: len(answered()) == 8, seconds=120)
        codes = [line["code"] for line in answered()]
        after = memory(server.process.pid)
    return (
        f"Eight callers do not read replies of {size / 1e6:.0f} MB | {codes.count('busy')} get 503, and "
        f"{codes.count('stalled_reply')} are hung up on. "
        f"The worker goes from {before / 1e6:.0f} to {held / 1e6:.0f} MB, and back to {after / 1e6:.0f} MB."
    )


def main():
    print("| Case | Result |\n|---|---|")
    merges = (many_summaries, large_summaries, wait_after_merges_are_left)
    for case in (first_use_of_the_libraries, *merges, memory_for_unread_replies):
        with serving() as server:
            print(f"| {case(server)} |", flush=True)


if __name__ == "__main__":
    main()
