"""The POST routes.

They are plain ASGI endpoints. FastAPI would read and parse a body on the event loop, before it could be admitted.
"""

import asyncio
import hashlib
import hmac
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import orjson
from starlette.requests import ClientDisconnect
from starlette.responses import HTMLResponse, Response
from starlette.types import Receive, Scope, Send

from regscore.api.admission import BodyBudget, JobRunner, ReplyBudget
from regscore.api.envelope import Envelope
from regscore.api.negotiation import format_asked_for
from regscore.api.problems import ServiceError, refusal, unavailable
from regscore.api.telemetry import outcome_of
from regscore.api.upload import Upload
from regscore.core.errors import InputError
from regscore.pipeline import operations
from regscore.pipeline.operations import Answer, Operation
from regscore.readers.isolation import DecoderKilledError
from regscore.render.formats import TextFormat
from regscore.schemas.limits import Limits
from regscore.settings import Settings

# A plain evaluation of this much JSON takes less time than handing it to a thread.
_SMALL_BODY_BYTES = 2**15
_FEW_MEASURES = 10
_NEGOTIATED_HEADERS = {"Vary": "Accept"}
_REPORT_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}


class Outgoing(NamedTuple):
    response: Response
    rows: int = 0


Handler = Callable[[Envelope, bytes, Limits, TextFormat | None], Outgoing]


class DataRoute:
    def __init__(
        self, handler: Handler, settings: Settings, bodies: BodyBudget, replies: ReplyBudget, jobs: JobRunner
    ) -> None:
        self._handler, self._settings = handler, settings
        self._bodies, self._replies, self._jobs = bodies, replies, jobs
        self._key_digest = None if settings.api_key is None else _digest(settings.api_key.get_secret_value().encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, outcome = dict(scope["headers"]), outcome_of(scope)
        upload = Upload(receive, int(headers.get(b"content-length", 0)), self._bodies, self._settings)
        charged = 0
        try:
            self._check_key(headers)
            envelope = Envelope.parse(headers, scope["query_string"])
            accept = b",".join([value for name, value in scope["headers"] if name == b"accept"])
            response, outcome.rows = await self._answer(envelope, upload, receive, format_asked_for(accept))
            charged = self._replies.charge(len(response.body))
        except ClientDisconnect:
            return
        except (InputError, ServiceError) as error:
            outcome.code, response = refusal(error)
        except MemoryError:
            outcome.code, response = refusal(unavailable("out_of_memory", "The service ran out of memory."))
        except DecoderKilledError as error:
            outcome.code, response = refusal(unavailable("decoder_killed", str(error)))
        except asyncio.CancelledError:  # the time for a graceful shutdown ran out
            upload.is_pending = False
            outcome.code, response = refusal(unavailable("shutting_down", "The service stopped. Try again."))
        finally:
            upload.release()

        if not upload.is_pending:
            try:
                await response(scope, receive, send)
            finally:
                self._replies.release(charged)
            return
        headers_out = [*response.raw_headers, (b"connection", b"close")]
        await send({"type": "http.response.start", "status": response.status_code, "headers": headers_out})
        await send({"type": "http.response.body", "body": response.body, "more_body": True})
        await upload.discard_rest()
        await send({"type": "http.response.body"})

    async def _answer(self, envelope: Envelope, upload: Upload, receive: Receive, text: TextFormat | None) -> Outgoing:
        body = await upload.read()
        is_small = len(body) <= _SMALL_BODY_BYTES and envelope.is_json and not envelope.is_gzipped
        if (
            is_small
            and text is None
            and self._handler is HANDLERS["/evaluate"]
            and (answer := _evaluate_if_quick(envelope, body, self._settings))
        ):
            return answer
        return await self._jobs.run(lambda: self._handler(envelope, body, self._settings, text), receive)

    def _check_key(self, headers: Mapping[bytes, bytes]) -> None:
        if self._key_digest is None:
            return
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        # Digests have one length, so the time taken tells nothing of the key's length either.
        if not hmac.compare_digest(_digest(key.strip()), self._key_digest) or scheme.lower() != b"bearer":
            detail = "This service needs its API key. Send it as the header 'Authorization: Bearer <key>'."
            raise ServiceError(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _handler_of(operation: Operation) -> Handler:
    return lambda envelope, body, limits, text: _encoded(operation.run(envelope.unwrap(body, limits), limits), text)


def _evaluate_if_quick(envelope: Envelope, body: bytes, limits: Limits) -> Outgoing | None:
    given = operations.EVALUATE.load(envelope.unwrap(body, limits), limits)
    request = given.request
    if (
        request.level
        or request.groups
        or request.by
        or request.segments
        or request.id is not None
        or request.history
        or len(request.metrics) + len(request.gates or ()) > _FEW_MEASURES
    ):
        return None
    return _encoded(operations.EVALUATE.answer(given, limits))


def _encoded(answer: Answer, text: TextFormat | None = None) -> Outgoing:
    response: Response
    if answer.operation is operations.REPORT:
        response = HTMLResponse(answer.page(), headers=_REPORT_HEADERS)
    elif answer.operation is operations.SUMMARIZE:
        response = _json(answer.reply())
    elif text is None:
        response = _json(answer.reply(), _NEGOTIATED_HEADERS)
    else:
        response = Response(text.render(answer.result), headers=_NEGOTIATED_HEADERS, media_type=text.media_type)
    return Outgoing(response, len(answer.given.request.data.get("y_true", ())))


def _list_columns(envelope: Envelope, body: bytes, limits: Limits, _text: TextFormat | None) -> Outgoing:
    return Outgoing(_json(envelope.unwrap(body, limits).outline(limits)))


def _json(reply: Any, headers: Mapping[str, str] | None = None) -> Response:
    return Response(orjson.dumps(reply), headers=headers, media_type="application/json")


HANDLERS = {f"/{name}": _handler_of(operation) for name, operation in operations.OPERATIONS.items()}
HANDLERS["/columns"] = _list_columns
