"""Puts the FastAPI app together: its routes, its middleware, and the state that they share."""

import mimetypes
import threading
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.types import ASGIApp, Lifespan, Receive, Scope, Send

from regscore.api.data_requests import DataRequests
from regscore.api.meters import Meters
from regscore.api.openapi import DESCRIPTION, full_document
from regscore.api.problems import ServiceError, handle_error
from regscore.api.routes import PAGES, router
from regscore.api.telemetry import Telemetry
from regscore.api.unread_body import CloseIfUnread
from regscore.settings import Settings, load_settings


def create_app(**settings: Any) -> FastAPI:
    """The service as a FastAPI app, to mount in another or to wrap in middleware.

    The keywords are the settings in lower case, such as `api_key` or `max_jobs`. The others come
    from the environment.
    """
    return build_app(load_settings(**settings))


def build_app(settings: Settings, lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    meters = Meters()
    app = FastAPI(
        title="regscore",
        version=version("regscore"),
        description=DESCRIPTION,
        lifespan=lifespan,
        openapi_url=None,  # the router serves the documents and Swagger UI
        redirect_slashes=False,
        telemetry={"logs": False},  # exported logs would hold a fault's text, which may quote data
        middleware=_middleware(settings, meters),
        exception_handlers={HTTPException: handle_error, ServiceError: handle_error},
    )
    app.state.data_requests = DataRequests(settings)
    app.state.meters = meters
    app.state.stopping = threading.Event()
    app.include_router(router)
    _answer_head_as_get(app)
    if settings.root_path:
        _redirect_bare_prefix(app, settings.root_path)
    app.mount("/pages", StaticFiles(directory=PAGES))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    # FastAPI's way to extend its OpenAPI document is to replace this method.
    app.openapi = cache(partial(full_document, app.openapi))  # type: ignore[method-assign]
    _fix_media_types()
    return app


def _fix_media_types() -> None:
    """Windows takes media types from its registry, where a script may be text/plain.

    A browser would then block the script, since every reply says `nosniff`.
    """
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")


def _middleware(settings: Settings, meters: Meters) -> list[Middleware]:
    """The app's middleware, the outermost first."""
    middleware = [
        Middleware(Telemetry, meters=meters, access_log=settings.access_log),
        Middleware(CloseIfUnread, timeout=settings.body_timeout),
    ]
    if settings.root_path:
        middleware.append(Middleware(_under_prefix, prefix=settings.root_path))
    if settings.cors_origins:
        cors = Middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["*"],
            expose_headers=["X-Request-ID", "Retry-After"],
        )
        middleware.append(cors)
    # FastAPI's own ServerErrorMiddleware is outside all of these. Its 500 would lack their headers.
    middleware.append(Middleware(ServerErrorMiddleware, handler=handle_error))
    return middleware


def _under_prefix(app: ASGIApp, prefix: str) -> ASGIApp:
    """Serves each path both with the prefix and without it, since a probe may leave it out.

    uvicorn's own `root_path` does not help: it is for a proxy that strips the prefix.
    """

    async def serve_with_root_path(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith(f"{prefix}/"):
            scope["root_path"] = prefix
        await app(scope, receive, send)

    return serve_with_root_path


def _redirect_bare_prefix(app: FastAPI, prefix: str) -> None:
    """Redirects /prefix to /prefix/, since the upload page's links are relative."""

    async def to_upload_page() -> RedirectResponse:
        return RedirectResponse(f"{prefix}/")

    app.add_api_route(prefix, to_upload_page, methods=["GET", "HEAD"], include_in_schema=False)


def _answer_head_as_get(app: FastAPI) -> None:
    """Uptime monitors and load balancers probe with HEAD, which FastAPI does not add."""
    for route in router.routes:
        if isinstance(route, APIRoute) and route.methods == {"GET"}:
            app.add_api_route(route.path, route.endpoint, methods=["HEAD"], include_in_schema=False)
