"""The checksum of a stored summary. It may never change."""

import hashlib
import json
from itertools import islice
from typing import Any

from regscore.core.cancellation import check_cancelled

_MOST_CELLS_AT_ONCE = 2_000
_PIECES_AT_ONCE = 10_000


def checksum_of(content: dict[str, Any]) -> str:
    encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
    n_cells = sum(len(part["n"]) for part in content["slices"]) * len(content["output_names"])
    if n_cells > _MOST_CELLS_AT_ONCE:
        # `encode` is quicker, but would hold the interpreter's lock for up to a second.
        pieces = encoder.iterencode(content)
    else:
        pieces = iter([encoder.encode(content)])
    digest = hashlib.sha256()
    while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
        check_cancelled()
        digest.update(text.encode())
    return digest.hexdigest()[:16]
