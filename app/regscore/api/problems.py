"""Every error as a problem document of RFC 9457, under 4 KB."""

from collections.abc import Iterator, Mapping

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from regscore.api.telemetry import record_of
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Placeholder, as_in_api, parts_of_message, spell
from regscore.core.phrases import shortened
from regscore.schemas.replies import Mention, Problem

MEDIA_TYPE = "application/problem+json"
TITLES = {
    400: "Unreadable body",
    401: "No or wrong key",
    404: "Not found",
    405: "Method not allowed",
    408: "Stalled upload",
    413: "Over a size limit",
    415: "Unknown media type",
    422: "Invalid data",
    500: "Internal error",
    501: "Not installed",
    503: "Unavailable",
}

_MOST_BYTES = 3_900
_MOST_DETAIL_BYTES = 1_500


class ServiceError(Exception):
    """A refusal that concerns the exchange and not the data."""

    def __init__(self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail, self.headers = status, code, detail, headers


def unavailable(code: str, detail: str, headers: Mapping[str, str] | None = None) -> ServiceError:
    return ServiceError(503, code, detail, {"Retry-After": "1", **(headers or {})})


def refuse(request: Request, error: InputError | ServiceError) -> Response:
    record_of(request.scope).code = error.code
    status = error.status if isinstance(error, ServiceError) else ErrorCode(error.code).status or 422
    detail = error.detail.encode(errors="replace")[:_MOST_DETAIL_BYTES].decode(errors="ignore")
    problem: Problem = {"title": TITLES.get(status, "Error"), "status": status, "code": error.code, "detail": detail}
    if isinstance(error, ServiceError):
        return Response(orjson.dumps(problem), status, error.headers, MEDIA_TYPE)

    if error.field is not None:
        problem["field"] = spell(shortened(error.field))
    if error.index is not None:
        problem["index"] = error.index
    if mentions := [each for each in _mentions(error.message) if each["end"] <= len(detail)]:
        problem["mentions"] = mentions
    if error.available_columns is not None:
        problem["available_columns"] = fitting = []
        room = _MOST_BYTES - len(orjson.dumps(problem))
        for name in error.available_columns:
            room -= len(orjson.dumps(name)) + 1
            if room < 0:
                break
            fitting.append(name)
    return Response(orjson.dumps(problem), status, media_type=MEDIA_TYPE)


def _mentions(message: str) -> Iterator[Mention]:
    end = 0
    for part in parts_of_message(message):
        start, end = end, end + len(as_in_api(part) if isinstance(part, Placeholder) else part)
        if isinstance(part, Placeholder) and part.kind == "option":
            yield {"option": part.name, "value": part.value, "start": start, "end": end}


async def handle_error(request: Request, error: Exception) -> Response:
    """For errors that reach FastAPI: those of routing, of the GET routes, and faults of our own."""
    if isinstance(error, HTTPException):
        code = TITLES.get(error.status_code, "error").lower().replace(" ", "_")
        error = ServiceError(error.status_code, code, f"{error.detail}. /docs lists the routes.", error.headers)
    elif not isinstance(error, ServiceError):
        error = ServiceError(
            500, ErrorCode.INTERNAL_ERROR, "The service failed. Its log has the cause, under X-Request-ID."
        )
    return refuse(request, error)
