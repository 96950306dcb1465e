"""Several workers, and the addresses that they listen on."""

import socket
from contextlib import suppress

import httpx2
import psutil
import pytest

from tests.api.bodies import SMALL
from tests.serving import REGSCORE, forked_server, has_ended, serving, wait_until


def workers_of(server):
    children = server.process.children()
    return {child for child in children if "spawn_main" in " ".join(child.cmdline())}


def wait_for_starts(server, n_starts):
    wait_until(lambda: server.log().count("startup complete") == n_starts)


def post_on_new_connections(server, n_requests):
    for _ in range(n_requests):
        reply = server.client.post("/evaluate", json=SMALL, headers={"Connection": "close"})
        assert reply.status_code == 200


def assert_counters_have_their_room(folder):
    """They take it at the start, so that a full disk cannot kill a worker."""
    files = [file.stat() for file in folder.glob("regscore-*/*.db")]
    assert len(files) >= 4
    assert all(file.st_blocks * 512 >= file.st_size for file in files)


def assert_series_span_all_processes(server, workers):
    samples = server.samples()
    memory_by_pid = {}
    for (name, *labels), value in samples.items():
        if name == "process_resident_memory_bytes":
            memory_by_pid[int(labels[0])] = value
    assert memory_by_pid.keys() == {server.process.pid, *(worker.pid for worker in workers)}
    for worker in workers:
        assert memory_by_pid[worker.pid] == pytest.approx(worker.memory_info().rss, rel=0.2)
        assert samples["process_cpu_seconds_total", str(worker.pid)] > 0
    assert samples["regscore_log_lines_dropped_total",] == 0


def test_workers_count_together_are_replaced_when_killed_and_stop_with_their_parent(tmp_path):
    with serving(("env", f"TMPDIR={tmp_path}", REGSCORE, "serve"), workers=2) as server:
        wait_for_starts(server, 2)
        post_on_new_connections(server, 20)
        assert_counters_have_their_room(tmp_path)

        for n_starts, worker in enumerate(workers_of(server), start=3):
            worker.kill()
            wait_for_starts(server, n_starts)
        workers = workers_of(server)
        assert len(workers) == 2
        post_on_new_connections(server, 20)
        wait_until(lambda: server.samples()["regscore_rows_total", "/evaluate"] == 80)
        assert_series_span_all_processes(server, workers)

        server.process.kill()
        try:
            wait_until(lambda: all(map(has_ended, workers)), seconds=20)
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
        assert server.log().count("Finished server process") == 2
        assert "Traceback" not in server.log()


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6_loopback(), reason="needs IPv6")
@pytest.mark.parametrize(("start", "workers"), [(forked_server, 1), (serving, 2)])
def test_the_host_of_all_ipv6_addresses_serves_ipv4_too(start, workers):
    with start(host="::", workers=workers) as server:
        for host in ("127.0.0.1", "[::1]"):
            assert httpx2.get(f"http://{host}:{server.port}/health", trust_env=False).is_success


def test_workers_serve_where_there_is_no_room_for_their_counters():
    with_small_files = ("sh", "-c", 'ulimit -f 32; exec "$0" serve', REGSCORE)
    with serving(with_small_files, workers=2) as server:
        assert server.client.post("/evaluate", json=SMALL).is_success
        assert server.samples()["regscore_rows_total", "/evaluate"] == 2
