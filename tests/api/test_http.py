"""HTTP as real clients write it, byte for byte."""

import json
import socket
import subprocess
import time

import pytest

from tests.api.connections import connect, reply_on, upload
from tests.api.problems import problem_of
from tests.programs import require
from tests.serving import forked_server

BODY = b'{"y_true": [1, 2], "y_pred": [1, 4]}'
SIZED = b"Content-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY)
START = b"POST /evaluate HTTP/1.1\r\nHost: test\r\n"
OFFER_OF_HTTP_2 = (
    b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAAAAIAAAAB\r\n"
)
SERVED = {
    "Java's offer of HTTP/2": START + OFFER_OF_HTTP_2 + SIZED,
    "that offer with chunks": START + OFFER_OF_HTTP_2 + CHUNKED,
    "a long token": START + b"Authorization: Bearer %b\r\n" % (b"x" * 65_000) + SIZED,
    "an absolute URL": START.replace(b"/evaluate", b"http://test/evaluate") + SIZED,
}


@pytest.fixture
def connection(server):
    with connect(server) as connected:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        yield connected


@pytest.mark.parametrize("request_", SERVED.values(), ids=SERVED)
def test_it_is_served_whole_or_in_pieces_and_the_connection_stays_usable(connection, request_):
    for size in (len(request_), len(request_) // 20, len(request_)):
        for start in range(0, len(request_), size):
            connection.sendall(request_[start : start + size])
            time.sleep(0.001)
        assert reply_on(connection).json()["metrics"]["mae"] == 1


def test_pipelined_requests_are_all_answered(connection):
    connection.sendall(b"".join(SERVED.values()) + START + b"Connection: close\r\n" + SIZED)
    with connection.makefile("rb") as replies:
        assert replies.read().count(b'"mae":1.0') == len(SERVED) + 1


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (START + b"Cookie: " + b"x" * 2**16, "longer than 64 KiB"),
        (START + b"Cookie: %b\r\n" % (b"x" * 2**16) + SIZED, "longer than 64 KiB"),
        (START + b"A: b\r\n" * 12_000 + SIZED, "longer than 64 KiB"),
        (b"GET /health?%b HTTP/1.1\r\n\r\n" % (b"x" * 2**16), "longer than 64 KiB"),
        (START + b"Content-Length: 5\r\n" + CHUNKED, "not valid HTTP"),
        (START + OFFER_OF_HTTP_2 + b"Content-Length: 5\r\n" + CHUNKED, "not valid HTTP"),
        (b"CONNECT test:80 HTTP/1.1\r\n\r\n", "not valid HTTP"),
    ],
    ids=[
        "endless headers",
        "a long header",
        "many headers",
        "a long URL",
        "a length and chunks",
        "those with an offer",
        "CONNECT",
    ],
)
def test_what_is_not_served_is_refused_in_words(connection, request_, words):
    connection.sendall(request_)
    refusal = reply_on(connection)
    assert refusal.status_code == 400
    assert words in refusal.text


@pytest.mark.parametrize(("path", "status"), [("/absent", 404), ("/health", 405)])
def test_a_refusal_of_a_body_that_waits_for_100_continue_closes_the_connection(
    server, path, status
):
    with upload(server, BODY, sent=0, headers="Expect: 100-continue\r\n", path=path) as connection:
        refusal = reply_on(connection)
        problem_of(refusal, status)
        assert refusal.headers["Connection"] == "close"
        assert connection.recv(1) == b""


def test_a_trailer_does_not_pass_for_a_header():
    def with_trailer(line):
        return CHUNKED.removesuffix(b"\r\n") + line + b"\r\n"

    key = b"X-API-Key: key\r\n"
    with forked_server(api_key="key") as server:
        with connect(server) as connection:
            connection.sendall(START + with_trailer(key))
            problem_of(reply_on(connection), 401)
        with connect(server) as connection:
            connection.sendall(START + key + with_trailer(b"Accept: text/csv\r\n"))
            assert reply_on(connection).json()["metrics"]["mae"] == 1


@pytest.mark.parametrize("path", ["/health", "/", "/pages/upload.js", "/evaluate"])
def test_allow_lists_the_methods_that_work_and_the_title_is_that_of_the_status(server, path):
    refusal = server.client.put(path)
    assert problem_of(refusal, 405)["title"] == refusal.reason_phrase
    tried = ("GET", "HEAD", "POST", "DELETE")
    working = [each for each in tried if server.client.request(each, path).status_code != 405]
    assert sorted(refusal.headers["Allow"].split(", ")) == working


def test_a_root_path_without_its_last_slash_leads_to_the_upload_page():
    with forked_server(root_path="/tools/regscore") as server:
        page = server.client.get("/tools/regscore", follow_redirects=True)
        assert page.text == server.client.get("/").text
        assert server.client.get(page.url.join("pages/upload.js")).is_success
        assert page.url.path == "/tools/regscore/"


def test_curl_reaches_columns_with_any_name(server):
    def curl(query, *flags):
        record = '{"größe": 1, "p": 3, "tags": {"http.status": 200}}\n'
        table = ["-H", "Content-Type: application/x-ndjson", "--data-binary", record]
        url = f"{server.url}/evaluate?{query}"
        command = [require("curl"), "--silent", "--noproxy", "*", url, *table, *flags]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "curl --url-query" in curl("y_pred=p&y_true=größe")

    as_advised = ["--url-query", "y_true=größe"]
    where = 'where=tags["http.status"]=200'
    encoded = curl("y_pred=p", *as_advised, "--url-query", where)
    assert json.loads(encoded)["n"] == 1
    with_bare_brackets = curl(f"y_pred=p&{where}", "--globoff", "--http2", *as_advised)
    assert json.loads(with_bare_brackets)["n"] == 1
