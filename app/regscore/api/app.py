"""The app factory, with the GET routes."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from regscore.api.admission import BodyBudget, JobRunner, ReplyBudget
from regscore.api.data_routes import HANDLERS, DataRoute
from regscore.api.logs import write_promptly
from regscore.api.openapi import DESCRIPTION, describe_data_routes, problem_responses
from regscore.api.pace import STEP_SECONDS, Paced
from regscore.api.problems import ServiceError, handle_error, unavailable
from regscore.api.process import fix_media_types, leave_with_parent, set_on_exit_signal, tune_process
from regscore.api.telemetry import Meters, Telemetry
from regscore.schemas.replies import Catalog, Health
from regscore.service.catalog import describe_metrics
from regscore.settings import Settings, load_settings

_PAGES = Path(__file__).parent / "pages"


def create_app() -> ASGIApp:
    """The service, set up from the environment."""
    settings, meters = load_settings(), Meters()
    api = create_api(settings, meters)
    routes = {route.path for route in api.routes if isinstance(route, Route)}
    return Telemetry(Paced(_with_shortcuts(api)), meters, routes, settings.access_log)


def _with_shortcuts(api: FastAPI) -> ASGIApp:
    """The POST routes need nothing of FastAPI's middleware, which would take a tenth of a small request's time."""
    shortcuts = {
        ("POST", route.path): ServerErrorMiddleware(route.app, handle_error)
        for route in api.routes
        if isinstance(route, Route) and isinstance(route.app, DataRoute)
    }
    return lambda scope, receive, send: shortcuts.get((scope.get("method", ""), scope.get("path", "")), api)(
        scope, receive, send
    )


def create_api(settings: Settings, meters: Meters) -> FastAPI:
    stopping = threading.Event()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, float]]:
        tune_process()
        set_on_exit_signal(stopping)
        leave_with_parent()
        fix_media_types()
        yield {STEP_SECONDS: settings.body_timeout}
        write_promptly()

    api = FastAPI(
        title="regscore",
        version=version("regscore"),
        description=DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys((HTTPException, ServiceError, Exception), handle_error),
        generate_unique_id_function=lambda route: route.name,
    )
    shared = BodyBudget(settings), ReplyBudget(settings), JobRunner(settings)
    api.router.routes[:0] = [
        Route(path, DataRoute(handler, settings, *shared), methods=["POST"]) for path, handler in HANDLERS.items()
    ]
    _add_service_routes(api, meters, stopping)
    _add_pages(api)
    _answer_head_as_get(api)
    describe_data_routes(api)
    return api


def _answer_head_as_get(api: FastAPI) -> None:
    """Uptime monitors and load balancers probe with HEAD, which FastAPI does not add by itself."""
    for route in list(api.routes):
        if isinstance(route, APIRoute) and route.methods == {"GET"}:
            api.add_api_route(route.path, route.endpoint, methods=["HEAD"], include_in_schema=False)


def _add_service_routes(api: FastAPI, meters: Meters, stopping: threading.Event) -> None:
    @api.get("/catalog", tags=["scoring"], summary="List the metrics")
    async def catalog() -> Catalog:
        """Each metric with its formula, direction and range, and how to read it."""
        return describe_metrics()

    @api.get("/health", tags=["operations"], summary="Liveness")
    async def health() -> Health:
        return {"status": "ok", "version": api.version}

    @api.get("/ready", tags=["operations"], summary="Readiness", responses=problem_responses(503))
    async def ready() -> Health:
        """503 while the service is shutting down."""
        if stopping.is_set():
            raise unavailable("shutting_down", "The service is shutting down. Send new requests to another replica.")
        return {"status": "ready", "version": api.version}

    @api.get("/metrics", tags=["operations"], summary="Prometheus metrics", response_class=PlainTextResponse)
    def prometheus_metrics() -> Response:
        """Requests, latency, rows and refusals, over all workers. For the regression metrics, see `/catalog`."""
        return Response(meters.exposition(), media_type=CONTENT_TYPE_LATEST)


def _add_pages(api: FastAPI) -> None:
    @api.get("/", include_in_schema=False)
    async def upload_page() -> Response:
        return HTMLResponse((_PAGES / "index.html").read_bytes())

    @api.get("/docs", include_in_schema=False)
    async def swagger_ui() -> Response:
        return HTMLResponse((_PAGES / "docs.html").read_bytes())

    api.mount("/pages", StaticFiles(directory=_PAGES))
    api.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
