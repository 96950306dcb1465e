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
from regscore.settings import PREFIX, load_settings

# uvicorn kills a worker that misses its check, and decoding a large body can hold the interpreter for seconds.
_WORKER_CHECK_SECONDS = 10
# Longer than the 60 seconds for which common load balancers keep an idle connection, so that they close it first.
_KEEP_ALIVE_SECONDS = 65


def serve(**flags: Any) -> None:
    settings = load_settings(**flags)
    # Workers are new processes, and read their settings from the environment.
    os.environ.update({f"{PREFIX}{name.upper()}": str(value) for name, value in flags.items()})
    _check_address(settings.host, settings.port)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    print(f"regscore: API docs at {address}/docs, upload page at {address}/", file=sys.stderr, flush=True)

    with ExitStack() as stack:
        if settings.workers > 1:
            # prometheus_client reads this as it is imported, and then counts in files that every worker can sum.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="regscore-"))
        uvicorn.run(
            "regscore.api.process:create_worker_app",
            factory=True,
            # asyncio takes "::" for IPv6 alone, and no host for both versions. For several workers uvicorn binds.
            host="" if settings.host == "::" and settings.workers == 1 else settings.host,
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


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        is_dual = host == "::" and socket.has_dualstack_ipv6()
        socket.create_server((host, port), family=family, dualstack_ipv6=is_dual).close()
    except OSError as error:
        detail = f"Cannot listen there: {error.strerror}. Set --host and --port, or {PREFIX}HOST and {PREFIX}PORT."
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
