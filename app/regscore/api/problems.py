"""Every error as a problem document of RFC 9457, under 4 KB."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from regscore.api.request_record import record_of
from regscore.core.codes import ErrorCode, refusal_code
from regscore.core.errors import InputError
from regscore.core.messages import Wording, as_in_api, parts_of_message, spell
from regscore.core.phrases import shortened
from regscore.schemas.replies import Mention, Problem

MEDIA_TYPE = "application/problem+json"

_MOST_DOCUMENT_BYTES = 3_900
_MOST_DETAIL_BYTES = 1_500
# For the statuses that Starlette raises. A 413 comes from the limit of an app that mounts this one.
_CODES_BY_STATUS = {
    404: ErrorCode.NOT_FOUND,
    405: ErrorCode.METHOD_NOT_ALLOWED,
    413: ErrorCode.TOO_MANY_BODY_BYTES,
}


class ServiceError(Exception):
    """A refusal whose cause is the service or the connection, and not the data."""

    def __init__(
        self, code: ErrorCode, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.headers = headers or {}


def busy(setting: str) -> ServiceError:
    detail = f"The service is at the limit set by {setting}. Try again shortly."
    return ServiceError(ErrorCode.BUSY, detail)


async def handle_error(request: Request, error: Exception) -> Response:
    """Answers an error that reaches FastAPI: one of routing, one of a GET route, or a bug."""
    if isinstance(error, ServiceError):
        return refuse(request, error)
    if isinstance(error, HTTPException) and error.status_code in _CODES_BY_STATUS:
        code = _CODES_BY_STATUS[error.status_code]
        detail = f"{error.detail}. /docs lists the routes."
        headers = dict(error.headers or {})
        # Starlette lists the methods of the first route with this path, and HEAD has its own.
        if headers.get("Allow") == "GET":
            headers["Allow"] = "GET, HEAD"
        return refuse(request, ServiceError(code, detail, headers))
    detail = "The service failed. Its log has the cause, under X-Request-ID."
    return refuse(request, ServiceError(ErrorCode.INTERNAL_ERROR, detail))


def refuse(request: Request, error: InputError | ServiceError) -> Response:
    """The response for an error. Its code is noted for the log and the meters."""
    code = refusal_code(error.code)
    record_of(request.scope).code = code.value
    status = code.status or 422  # A code that is meant for the command line has none.
    problem: Problem = {
        "title": HTTPStatus(status).phrase,  # as RFC 9457 asks of a problem with no type
        "status": status,
        "code": code.value,
        "detail": _cut_to_size(error.detail),
    }

    headers: dict[str, str] = {}
    if status == 503:
        headers["Retry-After"] = "1"
    if isinstance(error, ServiceError):
        headers.update(error.headers)
    else:
        _add_particulars(problem, error)
    return Response(orjson.dumps(problem), status, headers, MEDIA_TYPE)


def _cut_to_size(detail: str) -> str:
    cut = detail.encode(errors="replace")[:_MOST_DETAIL_BYTES]
    return cut.decode(errors="ignore")  # the cut may fall inside a character


def _add_particulars(problem: Problem, error: InputError) -> None:
    """Adds the place of the fault, the options that it mentions, and the table's columns."""
    if error.field is not None:
        problem["field"] = spell(shortened(error.field))
    if error.index is not None:
        problem["index"] = error.index

    detail_length = len(problem["detail"])  # It may have been cut short.
    mentions = [mention for mention in _mentions(error.message) if mention["end"] <= detail_length]
    if mentions:
        problem["mentions"] = mentions

    if error.available_columns is not None:
        problem["available_columns"] = []  # the key takes room too
        room = _MOST_DOCUMENT_BYTES - len(orjson.dumps(problem))
        problem["available_columns"] = _names_that_fit(error.available_columns, room)


def _mentions(message: Wording) -> list[Mention]:
    """Where the message names options, so that a page can put its own controls' names there."""
    mentions: list[Mention] = []
    start = 0
    for part in parts_of_message(message):
        if isinstance(part, str):
            start += len(part)
            continue
        end = start + len(as_in_api(part))
        if part.kind == "option":
            mentions.append({"option": part.name, "value": part.value, "start": start, "end": end})
        start = end
    return mentions


def _names_that_fit(names: Sequence[str], room: int) -> list[str]:
    """The first of the names, as many as take at most `room` bytes in JSON."""
    fitting = []
    for name in names:
        room -= len(orjson.dumps(name)) + len(",")
        if room < 0:
            break
        fitting.append(name)
    return fitting
