"""The checksum of a stored summary. Stored summaries rest on it, so it may never change."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from regscore.core.cancellation import check_cancelled

_MOST_CELLS_AT_ONCE = 20  # cells × outputs, up to which a summary is encoded in one call
_ITEMS_AT_ONCE = 10_000

_as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def checksum_of(content: dict[str, Any]) -> str:
    # Encoding a small summary in pieces would take longer than all the rest of reading it.
    n_cells = sum(len(of_slice["n"]) for of_slice in content["slices"])
    is_small = n_cells * len(content["output_names"]) <= _MOST_CELLS_AT_ONCE
    pieces = [_as_json(content)] if is_small else _json_in_pieces(content)
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece.encode())
    return digest.hexdigest()[:16]


def _json_in_pieces(value: object) -> Iterator[str]:
    """The JSON text, in pieces. One call would hold the interpreter's lock for up to a second.

    `iterencode` gives pieces too, but takes many times as long.
    """
    if isinstance(value, dict):
        yield "{"
        for place, key in enumerate(sorted(value)):
            yield f"{',' if place else ''}{_as_json(key)}:"
            yield from _json_in_pieces(value[key])
        yield "}"
    elif isinstance(value, list):
        yield "["
        yield from _items_in_pieces(value)
        yield "]"
    else:
        yield _as_json(value)


def _items_in_pieces(items: list[object]) -> Iterator[str]:
    if items and isinstance(items[0], dict | list):
        for place, item in enumerate(items):
            yield "," if place else ""
            yield from _json_in_pieces(item)
        return
    for start in range(0, len(items), _ITEMS_AT_ONCE):
        check_cancelled()
        yield "," if start else ""
        yield _as_json(items[start : start + _ITEMS_AT_ONCE])[1:-1]  # without its brackets
