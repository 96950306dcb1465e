"""The work of each POST route: from the document that was sent to the response.

A handler blocks while it computes. `data_requests.py` decides where it runs.
"""

from collections.abc import Callable, Mapping

import orjson
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from regscore.api.negotiation import format_asked_for
from regscore.api.request_record import record_of
from regscore.pipeline import operations
from regscore.pipeline.documents import Document
from regscore.pipeline.operations import Answer
from regscore.schemas.limits import Limits

Handler = Callable[[Request, Document, Limits], Response]

_NEGOTIATED_HEADERS = {"Vary": "Accept"}
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}


def evaluate(request: Request, document: Document, limits: Limits) -> Response:
    answer = operations.EVALUATE.run(document, limits)
    return _scores_response(request, answer, limits)


def compare(request: Request, document: Document, limits: Limits) -> Response:
    answer = operations.COMPARE.run(document, limits)
    return _scores_response(request, answer, limits)


def merge(request: Request, document: Document, limits: Limits) -> Response:
    answer = operations.MERGE.run(document, limits)
    return _scores_response(request, answer, limits)


def report(request: Request, document: Document, limits: Limits) -> Response:
    answer = operations.REPORT.run(document, limits)
    response = HTMLResponse(answer.page(document.file_names), headers=_REPORT_HEADERS)
    _count_rows(request, answer)
    return response


def summarize(request: Request, document: Document, limits: Limits) -> Response:
    answer = operations.SUMMARIZE.run(document, limits)
    response = _json_response(answer.reply())
    _count_rows(request, answer)
    return response


def columns(request: Request, document: Document, limits: Limits) -> Response:
    return _json_response(document.outline(limits))


def _scores_response(request: Request, answer: Answer, limits: Limits) -> Response:
    """The scores as JSON, or in the text format that the caller asks for."""
    text_format = format_asked_for(request.headers)
    if text_format is None:
        response = _json_response(answer.reply(), headers=_NEGOTIATED_HEADERS)
    else:
        text = text_format.render(answer.result, limits)
        response = Response(text, headers=_NEGOTIATED_HEADERS, media_type=text_format.media_type)
    _count_rows(request, answer)
    return response


def _json_response(reply: object, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(reply), headers=headers, media_type="application/json")


def _count_rows(request: Request, answer: Answer) -> None:
    """Notes the rows for the log and the meters.

    Call it once the response is made, since a reply that is too large is refused only then.
    """
    record_of(request.scope).rows = answer.n_rows
