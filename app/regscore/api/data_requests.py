"""What every POST route does: check the key, admit and read the body, do the work, and encode the reply."""

import asyncio
import hashlib
import hmac
from collections.abc import Mapping
from typing import Any

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response

from regscore.api.admission import BodyBudget, JobRunner, ReplyBudget
from regscore.api.envelope import Envelope
from regscore.api.negotiation import format_asked_for
from regscore.api.problems import ServiceError, refuse, unavailable
from regscore.api.telemetry import CALLER_LEFT, record_of
from regscore.api.upload import CLOSE, Upload
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError, why_not_installed
from regscore.pipeline import operations
from regscore.pipeline.documents import Document
from regscore.pipeline.operations import Answer, Operation
from regscore.pipeline.sources import Input
from regscore.pipeline.two_arrays import reply_to_two_arrays
from regscore.readers.tables.table_format import without_empty_fields
from regscore.render.formats import TextFormat
from regscore.schemas.declaration import Route
from regscore.schemas.limits import Limits
from regscore.schemas.requests import parse_request
from regscore.settings import Settings

# A small evaluation with these fields alone takes less time than handing it to a thread. All else goes to one.
_QUICK_FIELDS = frozenset({"y_true", "y_pred", "sample_weight", "y_lower", "y_upper", "metrics", "missing", "gates"})
_MOST_QUICK_BYTES = 2**15
_MOST_QUICK_MEASURES = 10

_NEGOTIATED_HEADERS = {"Vary": "Accept"}
_REPORT_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}


class DataRequests:
    """One for each app, so that all its routes share the budgets."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._bodies, self._replies, self._jobs = BodyBudget(settings), ReplyBudget(settings), JobRunner(settings)

    async def answer(self, request: Request, operation: Operation | None) -> Response:
        """The reply, or the refusal. With no operation, the reply lists the table's columns."""
        headers = dict(request.scope["headers"])
        upload = Upload(request.receive, int(headers.get(b"content-length", 0)), self._bodies, self._settings)
        try:
            _check_key(headers, self._settings)
            envelope = Envelope.parse(headers, request.scope["query_string"])
            response = await self._work(request, operation, envelope, await upload.read())
            return self._replies.hold(response)
        except ClientDisconnect:
            return Response(status_code=CALLER_LEFT)
        except (InputError, ServiceError) as error:
            return refuse(request, error)
        except MemoryError:
            return refuse(request, unavailable(ErrorCode.OUT_OF_MEMORY, "The service ran out of memory."))
        except ModuleNotFoundError as error:
            return refuse(request, ServiceError(501, ErrorCode.NOT_INSTALLED, why_not_installed(error)))
        except ChildProcessError as error:
            return refuse(request, unavailable(ErrorCode.DECODER_KILLED, str(error)))
        except asyncio.CancelledError:  # the time for a graceful shutdown ran out
            return refuse(request, unavailable(ErrorCode.SHUTTING_DOWN, "The service stopped. Try again.", CLOSE))
        finally:
            upload.release()

    async def _work(self, request: Request, operation: Operation | None, envelope: Envelope, body: bytes) -> Response:
        limits = self._settings
        if operation is None:
            return await self._jobs.run(lambda: _json(envelope.unwrap(body, limits).outline(limits)), request.receive)
        text_format = format_asked_for(b",".join(value for name, value in request.headers.raw if name == b"accept"))

        is_small = len(body) <= _MOST_QUICK_BYTES and envelope.is_plain_json
        may_be_quick = is_small and operation is operations.EVALUATE and text_format is None
        if may_be_quick and (reply := _evaluate_if_quick(body, limits)):
            record_of(request.scope).rows = reply["n"] + reply["n_dropped"]
            return _json(reply, _NEGOTIATED_HEADERS)

        def respond() -> Response:
            answer = operation.run(envelope.unwrap(body, limits), limits)
            response = _encode(answer, text_format, limits)
            record_of(request.scope).rows = len(answer.given.request.data.get("y_true", ()))
            return response

        return await self._jobs.run(respond, request.receive)


def _check_key(headers: Mapping[bytes, bytes], settings: Settings) -> None:
    """Either header will do, since a gateway may fill the other with a token of its own."""
    if settings.api_key is None:
        return
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    offers = [headers.get(b"x-api-key", b""), token if scheme.lower() == b"bearer" else b""]
    keys = [key.get_secret_value().encode() for key in (settings.api_key, settings.previous_api_key) if key]
    if not any(hmac.compare_digest(_digest(offer), _digest(key)) for offer in offers for key in keys):
        detail = "This service needs its API key. Send it as 'Authorization: Bearer <key>' or 'X-API-Key: <key>'."
        raise ServiceError(401, ErrorCode.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})


def _digest(key: bytes) -> bytes:
    """Digests have one length, so the time that a comparison takes tells nothing of the key's length either."""
    return hashlib.sha256(key.strip()).digest()


def _evaluate_if_quick(body: bytes, limits: Limits) -> Any:
    """None for what goes to a thread. A table always does, since the first one loads the table libraries."""
    fields = Document(body).as_request(limits)
    if fields is None or (fields := without_empty_fields(fields, Route.evaluate)).keys() - _QUICK_FIELDS:
        return None
    if reply := reply_to_two_arrays(fields, limits):
        return reply
    request = parse_request(Route.evaluate, fields, limits)
    if len(request.metrics) + len(request.gates or ()) > _MOST_QUICK_MEASURES:
        return None
    return operations.EVALUATE.answer(Input(request), limits).reply()


def _encode(answer: Answer, text_format: TextFormat | None, limits: Limits) -> Response:
    if answer.operation is operations.REPORT:
        return HTMLResponse(answer.page(), headers=_REPORT_HEADERS)
    if answer.operation is operations.SUMMARIZE:
        return _json(answer.reply())
    if text_format is None:
        return _json(answer.reply(), _NEGOTIATED_HEADERS)
    text = text_format.render(answer.result, limits)
    return Response(text, headers=_NEGOTIATED_HEADERS, media_type=text_format.media_type)


def _json(reply: Any, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(reply), headers=headers, media_type="application/json")
