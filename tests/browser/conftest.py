import os
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import require
from tests.serving import forked_server, free_port, wait_until

# Without these, Chromium calls its maker's hosts at every start.
_QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PREFIX = "/tools/regscore"
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location {prefix}/ {{ proxy_pass {target}; }} }}
}}
"""
# The path of an ordinary Firefox, to run these tests in it through WebDriver BiDi. Firefox 157
# works with Playwright 1.60, and lacks a command that Playwright 1.66 sends. No event tells of a
# download or an aborted request there, so leave those tests out:
# -k 'not (download or saved or aborts)'
_FIREFOX = os.environ.get("TEST_FIREFOX")
_PROXIES = ["a stripped prefix", "an unstripped prefix"]


# Not for the whole session: Playwright holds this thread's event loop, which other tests may need.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        if _FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=_FIREFOX)
        else:
            chromium = require("chromium-headless-shell", "chromium", "chromium-browser")
            yield playwright.chromium.launch(executable_path=chromium, args=_QUIET_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a page under a base address.

    No request may leave that base, and no script may fail or be blocked.
    """
    bases = []
    requested = []
    faults = []

    def note_if_blocked(line):
        if "Content Security Policy" in line.text:
            faults.append(line.text)

    page = browser.new_page()
    page.context.on("request", lambda request: requested.append(request.url))
    page.context.on("weberror", lambda fault: faults.append(fault.error))
    page.context.on("console", note_if_blocked)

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


@pytest.fixture
def show(browser):
    """Shows a report, with no server."""
    page = browser.new_page()

    def shown(html, media, width):
        page.set_viewport_size({"width": width, "height": 700})
        page.emulate_media(media=media)
        page.set_content(html)
        return page

    yield shown
    page.close()


@contextmanager
def behind_nginx(target, folder):
    """nginx strips the prefix if the target ends in a slash."""
    port = free_port()
    configuration = _NGINX.format(port=port, prefix=_PREFIX, target=target)
    (folder / "nginx.conf").write_text(configuration)

    def is_up():
        assert nginx.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            wait_until(is_up)
            yield f"http://127.0.0.1:{port}{_PREFIX}"
        finally:
            nginx.terminate()


@contextmanager
def address_through(proxy, server, folder):
    if proxy == "no proxy":
        yield server.url
    elif proxy == "a stripped prefix":
        with behind_nginx(f"{server.url}/", folder) as url:
            yield url
    else:
        with (
            forked_server(root_path=_PREFIX) as prefixed,
            behind_nginx(prefixed.url, folder) as url,
        ):
            yield url


@pytest.fixture(params=["no proxy", *_PROXIES])
def base(request, server, tmp_path):
    """The service's address: its own, and each kind behind nginx."""
    with address_through(request.param, server, tmp_path) as url:
        yield url


@pytest.fixture(params=_PROXIES)
def proxied_base(request, server, tmp_path):
    with address_through(request.param, server, tmp_path) as url:
        yield url
