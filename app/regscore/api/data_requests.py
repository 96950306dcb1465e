"""The steps that every POST route takes: check the key, read the body, and run the handler."""

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from regscore.api.api_key import check_api_key
from regscore.api.budgets import BodyBudget, ReplyBudget
from regscore.api.envelope import Envelope
from regscore.api.handlers import Handler
from regscore.api.jobs import JobRunner
from regscore.api.problems import ServiceError, refuse
from regscore.api.quick_requests import is_quick
from regscore.api.request_record import CALLER_LEFT
from regscore.api.unread_body import CLOSE_AT_ONCE
from regscore.api.upload import Upload
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError, why_not_installed
from regscore.settings import Settings


class DataRequests:
    """Answers the POST routes. An app has one, so that they share the budgets and the threads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._body_budget = BodyBudget(settings)
        self._reply_budget = ReplyBudget(settings)
        self._jobs = JobRunner(settings)

    async def answer(self, request: Request, handler: Handler) -> Response:
        """The handler's response, or a refusal."""
        try:
            return await self._answer_or_raise(request, handler)
        except ClientDisconnect:
            return Response(status_code=CALLER_LEFT)
        except (InputError, ServiceError) as error:
            return refuse(request, error)
        except MemoryError:
            failure = ServiceError(ErrorCode.OUT_OF_MEMORY, "The service ran out of memory.")
        except ModuleNotFoundError as error:
            failure = ServiceError(ErrorCode.NOT_INSTALLED, why_not_installed(error))
        except ChildProcessError as error:
            failure = ServiceError(ErrorCode.DECODER_KILLED, str(error))
        except asyncio.CancelledError:  # the time for a graceful shutdown ran out
            detail = "The service stopped. Try again."
            failure = ServiceError(ErrorCode.SHUTTING_DOWN, detail, headers=CLOSE_AT_ONCE)
        return refuse(request, failure)

    async def _answer_or_raise(self, request: Request, handler: Handler) -> Response:
        settings = self._settings
        check_api_key(request.headers, settings)
        envelope = Envelope.parse(request.headers, request.scope["query_string"])

        with Upload(request, self._body_budget, settings) as upload:
            body = await upload.read()

            def job() -> Response:
                document = envelope.unwrap(body, settings)
                return handler(request, document, settings)

            if is_quick(request, handler, envelope, body):
                response = job()
            else:
                response = await self._jobs.run(job, request.receive)
        return self._reply_budget.hold(response)
