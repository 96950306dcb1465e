import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import require
from tests.serving import free_port, serving, wait_until

# Without these, Chromium calls its maker's hosts at every start.
_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
_PREFIX = "/tools/regscore"
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location {prefix}/ {{ proxy_pass {target}; }} }}
}}
"""
# The path of an ordinary Firefox, to run these tests in it through WebDriver BiDi. Firefox 157 works with
# Playwright 1.60, and lacks a command that Playwright 1.66 sends. No event tells of a download or an aborted request
# there, so leave those tests out: -k 'not (download or saved or aborts)'.
_FIREFOX = os.environ.get("TEST_FIREFOX")


# Not for the whole session: while Playwright runs, it holds this thread's event loop, which other tests may need.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    chromium = None if _FIREFOX else require("chromium-headless-shell", "chromium", "chromium-browser")
    with sync_playwright() as playwright:
        if _FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=_FIREFOX)
        else:
            yield playwright.chromium.launch(executable_path=chromium, args=_QUIET.split())


@pytest.fixture
def visit(browser):
    """Opens a page under a base address. No request may leave that base, and no script may fail or be blocked."""
    page = browser.new_page()
    bases, requested, faults = [], [], []
    page.context.on("request", lambda request: requested.append(request.url))
    page.context.on("weberror", lambda fault: faults.append(fault.error))
    page.context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    def open_page(base, path=""):
        bases.append(f"{base}/")
        page.goto(f"{base}/{path}")
        return page

    yield open_page
    page.context.close()
    sent = [url for url in requested if urlsplit(url).scheme not in ("data", "blob")]
    assert sent
    assert [url for url in sent if not url.startswith(tuple(bases))] == []
    assert faults == []


@pytest.fixture
def page(visit, server):
    return visit(server.url)


@contextmanager
def behind_nginx(target, folder):
    """nginx strips the prefix if the target ends in a slash."""
    port = free_port()
    (folder / "nginx.conf").write_text(_NGINX.format(port=port, prefix=_PREFIX, target=target))

    def is_up():
        assert nginx.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_until(is_up)
            yield f"http://127.0.0.1:{port}{_PREFIX}"
        finally:
            nginx.terminate()


@pytest.fixture(params=["direct", "a stripped prefix", "an unstripped prefix"])
def base(request, server, tmp_path):
    """The server's address: its own, or one behind nginx."""
    with ExitStack() as stack:
        if request.param == "direct":
            yield server.url
        elif request.param == "a stripped prefix":
            yield stack.enter_context(behind_nginx(f"{server.url}/", tmp_path))
        else:
            prefixed = stack.enter_context(serving(root_path=_PREFIX))
            yield stack.enter_context(behind_nginx(prefixed.url, tmp_path))
