"""Starts uvicorn."""

import os
import socket
import sys
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from uvicorn.config import LOGGING_CONFIG

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.settings import Settings, load_settings, variable_of

# uvicorn kills a worker that misses its check, and decoding a large body can hold the interpreter
# for seconds.
_WORKER_CHECK_SECONDS = 10
# Common load balancers keep an idle connection for 60 seconds, and must be the first to close it.
_KEEP_ALIVE_SECONDS = 65
# A browser cannot open an address that stands for all interfaces.
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(**flags: Any) -> None:
    settings = load_settings(**flags)
    # Workers are new processes, and read their settings from the environment.
    for name, value in flags.items():
        os.environ[variable_of(name)] = str(value)
    _check_address(settings.host, settings.port)
    url = _url_to_open(settings)
    print(f"regscore: API docs at {url}/docs, upload page at {url}/", file=sys.stderr, flush=True)

    with ExitStack() as stack:
        if settings.workers > 1:
            # prometheus_client reads this variable as it is imported. It then counts in files
            # that every worker can sum.
            shared_folder = stack.enter_context(TemporaryDirectory(prefix="regscore-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared_folder
        uvicorn.run(
            "regscore.api.process:create_worker_app",
            factory=True,
            host=_host_to_bind(settings),
            port=settings.port,
            workers=settings.workers,
            http="regscore.api.protocol:HttpProtocol",
            ws="none",
            access_log=False,
            log_config=_log_config(),
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_lame_duck=settings.shutdown_delay,
            timeout_graceful_shutdown=settings.shutdown_timeout,
            timeout_worker_healthcheck=_WORKER_CHECK_SECONDS,
        )


def _url_to_open(settings: Settings) -> str:
    host = _LOOPBACK_FOR.get(settings.host, settings.host)
    if ":" in host:  # IPv6
        host = f"[{host}]"
    return f"http://{host}:{settings.port}"


def _host_to_bind(settings: Settings) -> str:
    """The host for uvicorn, such that "::" serves both IPv6 and IPv4.

    With one worker asyncio binds the socket, and it takes "::" for IPv6 alone and "" for both.
    """
    if settings.host == "::" and settings.workers == 1:
        return ""
    return settings.host


def _check_address(host: str, port: int) -> None:
    """Gives one clear line for an address that is wrong or in use, before any worker starts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    is_dual_stack = host == "::" and socket.has_dualstack_ipv6()
    try:
        socket.create_server((host, port), family=family, dualstack_ipv6=is_dual_stack).close()
    except OSError as error:
        detail = (
            f"Cannot listen there: {error.strerror}. "
            "Set --host and --port, or REGSCORE_HOST and REGSCORE_PORT."
        )
        raise InputError(ErrorCode.INVALID_SETTING, detail) from None


def _log_config() -> dict[str, Any]:
    """Messages go to standard error, and the request lines to standard output as they are."""
    handler = "regscore.api.logs.BackgroundHandler"
    return {
        **LOGGING_CONFIG,
        "handlers": {
            "messages": {"()": handler, "stream": "ext://sys.stderr", "formatter": "default"},
            "requests": {"()": handler, "stream": "ext://sys.stdout"},
        },
        "root": {"handlers": ["messages"], "level": "WARNING"},
        "loggers": {
            "regscore": {"level": "INFO"},
            "uvicorn.error": {"level": "INFO"},
            "regscore.access": {"handlers": ["requests"], "level": "INFO", "propagate": False},
            "python_multipart": {"level": "CRITICAL"},  # it logs the bytes of a malformed body
        },
    }
