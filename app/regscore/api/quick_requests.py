"""Decides whether a request is answered on the event loop, or in a thread.

A small, plain evaluation takes less time than handing it to a thread would. Anything else could
hold up the other requests. The work is the same in both places.
"""

from typing import Any

import orjson
from starlette.requests import Request

from regscore.api import handlers
from regscore.api.envelope import Envelope
from regscore.api.negotiation import format_asked_for

_MOST_BODY_BYTES = 2**15
_MOST_METRICS_AND_GATES = 10
# None of these asks for groups or resampling, or for a library that has yet to be loaded.
_CHEAP_FIELDS = frozenset(
    {"y_true", "y_pred", "sample_weight", "y_lower", "y_upper", "metrics", "missing", "gates"}
)


def is_quick(request: Request, handler: handlers.Handler, envelope: Envelope, body: bytes) -> bool:
    if handler is not handlers.evaluate or format_asked_for(request.headers) is not None:
        return False
    if not envelope.is_plain_json or len(body) > _MOST_BODY_BYTES:
        return False
    try:
        fields = orjson.loads(body)
    except orjson.JSONDecodeError:
        return False
    return isinstance(fields, dict) and _asks_for_little(fields)


def _asks_for_little(fields: dict[str, Any]) -> bool:
    """Whether the request has only cheap fields, and few metrics and gates.

    The fields have not been validated, so any of them may hold anything.
    """
    # JSON without these two lists may be a table, and the first table loads large libraries.
    if _n_items(fields.get("y_true")) == 0 or _n_items(fields.get("y_pred")) == 0:
        return False
    # Generated clients send an empty list or object for each field that is not set.
    given = {name for name, value in fields.items() if value not in ([], {})}
    n_measures = _n_items(fields.get("metrics")) + _n_items(fields.get("gates"))
    return given <= _CHEAP_FIELDS and n_measures <= _MOST_METRICS_AND_GATES


def _n_items(value: object) -> int:
    return len(value) if isinstance(value, list) else 0
