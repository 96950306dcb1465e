"""The routes.

Each POST route has a function of its own name in `handlers.py`. Its pydantic model is in
`schemas/requests.py`: `EvaluateRequest`, `CompareRequest`, `SummarizeRequest` or `MergeRequest`.
The route does not declare that model as a parameter. FastAPI would then read and parse the body
on the event loop, before the key and the limits had been checked.

A route's docstring is its description in the OpenAPI document.
"""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from regscore.api import handlers
from regscore.api.client_document import client_document
from regscore.api.data_requests import DataRequests
from regscore.api.openapi import problem_responses
from regscore.api.problems import ServiceError
from regscore.core.codes import ErrorCode
from regscore.schemas.replies import (
    Catalog,
    Comparison,
    Evaluation,
    Health,
    MergedEvaluation,
    TableOutline,
)
from regscore.service.catalog import describe_metrics

PAGES = Path(__file__).parent / "pages"

router = APIRouter(generate_unique_id_function=lambda route: route.name)


async def _answer(request: Request, handler: handlers.Handler) -> Response:
    data_requests: DataRequests = request.app.state.data_requests
    return await data_requests.answer(request, handler)


@router.post("/evaluate", tags=["scoring"], summary="Score a model", response_model=Evaluation)
async def evaluate(request: Request) -> Response:
    """MAE, MSE, RMSE and R², or any metrics of `/catalog`.

    On request it scores by group, gives intervals and checks gates.
    """
    return await _answer(request, handlers.evaluate)


@router.post("/compare", tags=["scoring"], summary="Compare models", response_model=Comparison)
async def compare(request: Request) -> Response:
    """Scores models on the same rows, or variants each on their own.

    Each is judged against the baseline.
    """
    return await _answer(request, handlers.compare)


@router.post("/report", tags=["scoring"], summary="Draw a report", response_class=HTMLResponse)
async def report(request: Request) -> Response:
    """One self-contained HTML page with plots. It takes what `/evaluate` or `/compare` takes."""
    return await _answer(request, handlers.report)


@router.post(
    "/summarize", tags=["scoring"], summary="Summarize a shard", response_model=dict[str, Any]
)
async def summarize(request: Request) -> Response:
    """Reduces rows to a small summary that `/merge` can pool with others."""
    return await _answer(request, handlers.summarize)


@router.post("/merge", tags=["scoring"], summary="Pool summaries", response_model=MergedEvaluation)
async def merge(request: Request) -> Response:
    """The scores of all the summaries' rows together, and a summary that can be merged again.

    Summaries of `models` give the reply of `/compare`, with `metrics` left empty.
    """
    return await _answer(request, handlers.merge)


@router.post(
    "/columns", tags=["scoring"], summary="List a table's columns", response_model=TableOutline
)
async def columns(request: Request) -> Response:
    """For a caller who has yet to choose among them."""
    return await _answer(request, handlers.columns)


@router.get("/catalog", tags=["scoring"], summary="List the metrics")
async def catalog() -> Catalog:
    """Each metric with its formula, direction and range, and how to read it."""
    return describe_metrics()


@router.get("/health", tags=["operations"], summary="Liveness")
async def health(request: Request) -> Health:
    return {"status": "ok", "version": request.app.version}


@router.get("/ready", tags=["operations"], summary="Readiness", responses=problem_responses(503))
async def ready(request: Request) -> Health:
    """503 while the service is shutting down."""
    if request.app.state.stopping.is_set():
        detail = "The service is shutting down. Send new requests to another replica."
        raise ServiceError(ErrorCode.SHUTTING_DOWN, detail)
    return {"status": "ready", "version": request.app.version}


@router.get(
    "/metrics", tags=["operations"], summary="Prometheus metrics", response_class=PlainTextResponse
)
def prometheus_metrics(request: Request) -> Response:
    """Requests, latency, rows and refusals, over all workers.

    For the regression metrics, see `/catalog`.
    """
    return Response(request.app.state.meters.exposition(), media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Response:
    return _under_root_path(request.app.openapi(), request)


@router.get("/openapi-client.json", include_in_schema=False)
def openapi_for_generators(request: Request) -> Response:
    return _under_root_path(client_document(request.app.openapi()), request)


def _under_root_path(document: dict[str, Any], request: Request) -> Response:
    """Under a prefix, the document names it, so that Swagger UI and clients call through it."""
    root_path = request.scope.get("root_path")
    if root_path:
        document = document | {"servers": [{"url": root_path}]}
    return JSONResponse(document)


@router.get("/", include_in_schema=False)
async def upload_page() -> Response:
    return HTMLResponse((PAGES / "index.html").read_bytes())


@router.get("/docs", include_in_schema=False)
async def swagger_ui() -> Response:
    return HTMLResponse((PAGES / "docs.html").read_bytes())
