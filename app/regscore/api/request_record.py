"""What is counted and logged of one request. It is kept in the request's ASGI scope."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.types import Scope

CALLER_LEFT = 499  # nginx's status for a caller that left before the reply

_SCOPE_KEY = "regscore.record"


@dataclass(slots=True)
class RequestRecord:
    status: int = CALLER_LEFT  # until a reply begins
    rows: int = 0  # that were scored or summarized
    code: str | None = None  # of a refusal


def start_record(scope: Scope) -> RequestRecord:
    record = RequestRecord()
    scope[_SCOPE_KEY] = record
    return record


def record_of(scope: Mapping[str, Any]) -> RequestRecord:
    record: RequestRecord = scope[_SCOPE_KEY]
    return record
