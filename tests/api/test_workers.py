"""Several workers, and the addresses that they listen on."""

import socket
from contextlib import suppress

import httpx2
import psutil
import pytest

from tests.serving import REGSCORE, serving, wait_until

SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}


def workers_of(server):
    with suppress(psutil.Error):
        children = psutil.Process(server.process.pid).children()
        return {child for child in children if "spawn_main" in " ".join(child.cmdline())}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_is_replaced_the_series_span_all_workers_and_they_leave_with_a_killed_parent(tmp_path):
    with serving(("env", f"TMPDIR={tmp_path}", REGSCORE, "serve"), workers=2) as server:

        def post_on_new_connections(times):
            closing = {"Connection": "close"}
            return {server.client.post("/evaluate", json=SMALL, headers=closing).status_code for _ in range(times)}

        wait_until(lambda: server.log().count("startup complete") == 2)
        assert post_on_new_connections(20) == {200}
        for started, worker in enumerate(workers_of(server), 3):
            worker.kill()
            wait_until(lambda started=started: server.log().count("startup complete") == started)
        workers = workers_of(server)
        assert len(workers) == 2
        assert post_on_new_connections(20) == {200}
        assert wait_until(lambda: server.samples()["regscore_rows_total", "/evaluate"] == 80)

        samples = server.samples()
        memory = {int(key[1]): value for key, value in samples.items() if key[0] == "process_resident_memory_bytes"}
        assert memory.keys() == {server.process.pid, *(worker.pid for worker in workers)}
        for worker in workers:
            assert memory[worker.pid] == pytest.approx(worker.memory_info().rss, rel=0.2)
            assert samples["process_cpu_seconds_total", str(worker.pid)] > 0
        assert samples["regscore_log_lines_dropped_total",] == 0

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
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@pytest.mark.skipif(not has_ipv6_loopback(), reason="needs IPv6")
@pytest.mark.parametrize("workers", [1, 2])
def test_the_host_of_all_ipv6_addresses_serves_ipv4_too(workers):
    with serving(host="::", workers=workers) as server:
        for host in ("127.0.0.1", "[::1]"):
            assert httpx2.get(f"http://{host}:{server.port}/health", trust_env=False).is_success


def test_the_counters_take_their_room_at_the_start_so_that_a_full_disk_cannot_kill_a_worker(tmp_path):
    with serving(("env", f"TMPDIR={tmp_path}", REGSCORE, "serve"), workers=2) as server:
        server.client.post("/evaluate", json=SMALL)
        files = [file.stat() for file in tmp_path.glob("regscore-*/*.db")]
        assert len(files) >= 4
        assert all(file.st_blocks * 512 >= file.st_size for file in files)


def test_workers_serve_where_there_is_no_room_for_their_counters():
    with serving(("sh", "-c", 'ulimit -f 32; exec "$0" serve', REGSCORE), workers=2) as server:
        assert server.client.post("/evaluate", json=SMALL).is_success
        assert server.samples()["regscore_rows_total", "/evaluate"] == 2
