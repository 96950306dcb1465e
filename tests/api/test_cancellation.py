"""A job whose caller has left ends early, and the service goes on."""

import threading
import time

import numpy as np
import pytest

from regscore.core.cancellation import JobCancelled, cancelled_by
from regscore.pipeline import operations
from regscore.pipeline.documents import Document
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.limits import NO_LIMITS
from tests.api.bodies import ENDLESS, SMALL, UNBOUNDED_WORK, as_json
from tests.api.connections import (
    is_answered,
    reply_on,
    status_of_a_job,
    taking_the_only_thread,
    upload,
)
from tests.datasets import as_lists, regression
from tests.serving import forked_server, wait_until

N_ROWS = 20_000
REPORT = as_json(as_lists(regression(200)))


def random_digits(seed):
    return np.random.default_rng(seed).integers(0, 9, N_ROWS).tolist()


def comparison(n_models, **options):
    models = {f"m{number}": random_digits(number + 1) for number in range(n_models)}
    fields = {"y_true": random_digits(0), "models": models, "baseline": "m0", "resamples": 1}
    return as_json(fields | options)


# Each of these gives the keywords of `upload` for a job that takes from seconds to hours.
def bootstrap(server):
    return {"path": "/evaluate", "body": ENDLESS}


def report(server):
    return {"path": "/report", "body": ENDLESS}


def merge(server):
    summary = server.client.post("/summarize", json=SMALL).content
    return {"path": "/merge", "body": b'{"summaries":[%b]}' % b",".join([summary] * 100_000)}


def search_for_segments(server):
    rng = np.random.default_rng(0)
    features = {f"f{number}": rng.integers(0, 99, N_ROWS).tolist() for number in range(40)}
    body = comparison(100, metrics=["mae"], features=features, segments=20)
    return {"path": "/compare", "body": body}


def long_reply(server):
    body = comparison(10, metrics=["mae", "mse", "bias"], groups=list(range(N_ROWS)))
    return {"path": "/compare", "body": body, "headers": "Accept: text/plain;version=0.0.4\r\n"}


def deeply_nested_log(server):
    depth = 40
    record = b'{"y":1,"a":%b"1"%b}\n' % (b'{"a":' * depth, b"}" * depth)
    return {
        "path": "/evaluate?y_true=y&y_pred=a" + ".a" * depth,
        "body": record * 200_000,
        "headers": "Content-Type: application/x-ndjson\r\n",
    }


@pytest.fixture(scope="module")
def one_job_at_a_time():
    limits = UNBOUNDED_WORK | {"max_result_cells": 10**9}
    with forked_server(**limits, max_jobs=1, queue_timeout=0.5) as server:
        yield server
        assert "</html>" in server.client.post("/report", json=SMALL).text
        assert "Traceback" not in server.log()


@pytest.mark.parametrize(
    "long_job", [bootstrap, report, merge, search_for_segments, long_reply, deeply_nested_log]
)
def test_a_long_job_leaves_the_loop_free_and_ends_when_its_caller_leaves(
    one_job_at_a_time, long_job
):
    server = one_job_at_a_time
    with taking_the_only_thread(server, **long_job(server)) as connection:
        assert server.client.get("/health").status_code == 200
        assert server.client.post("/evaluate", json=SMALL).status_code == 200
        assert not is_answered(connection)

    # The server's own CPU time does not depend on what else the machine does.
    seconds_before = server.process.cpu_times().user
    wait_until(lambda: status_of_a_job(server) == 200)
    assert server.process.cpu_times().user - seconds_before < 2


def test_writing_a_reply_in_any_format_notices_a_cancellation():
    answer = operations.REPORT.run(Document(REPORT), NO_LIMITS)
    cancellation = threading.Event()
    cancellation.set()
    with cancelled_by(cancellation):
        for write in (answer.reply, answer.page):
            with pytest.raises(JobCancelled):
                write()
        for text_format in TEXT_FORMATS:
            with pytest.raises(JobCancelled):
                text_format.render(answer.result, NO_LIMITS)


def n_reports_logged(server):
    return server.log().count('"route":"/report"')


def two_reports_of_which_one_caller_leaves(server, seconds_before_leaving):
    """The two jobs take turns at the plotting lock."""
    n_logged = n_reports_logged(server)
    with upload(server, REPORT, path="/report") as staying:
        with upload(server, REPORT, path="/report"):
            time.sleep(seconds_before_leaving)
        assert "</html>" in reply_on(staying).text
    # A request is logged only once its job has given its thread back.
    wait_until(lambda: n_reports_logged(server) == n_logged + 2)


def test_reports_are_still_answered_after_a_caller_has_left_one_of_two():
    with forked_server() as server:
        assert server.client.post("/report", content=REPORT).is_success
        wait_until(lambda: n_reports_logged(server) == 1)  # Its line comes after its reply.
        for seconds in (0.02, 0.05, 0.1, 0.15):
            two_reports_of_which_one_caller_leaves(server, seconds)
        assert "</html>" in server.client.post("/report", content=REPORT).text
        assert '"status":499' in server.log()
        assert "Traceback" not in server.log()
