"""Arrow trusts the offsets in a file, so each table is validated before any of it is read."""

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.cancellation import check_cancelled
from regscore.schemas.limits import Limits

# A view of a string is four words of four bytes, of which the first is the string's length.
_WORDS_OF_A_VIEW = 4
_BYTES_OF_A_VIEW = 16


class Validator:
    """Validates the tables of one file, and counts their bytes against the limit."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._n_bytes = 0

    def validate(self, table: pa.Table) -> None:
        check_cancelled()
        table.validate()  # This is cheap, and enough for the sizes to be safe to read.
        self.count_bytes(sum(map(_bytes_to_validate, table.columns)))
        table.validate(full=True)

    def count_bytes(self, n_bytes: int) -> None:
        self._n_bytes += n_bytes
        self._limits.enforce_body_bytes(self._n_bytes)


def _bytes_to_validate(column: pa.ChunkedArray) -> int:
    """How many bytes a full validation visits. Many views may point at the same bytes."""
    if pa.types.is_dictionary(column.type):
        return sum(
            _bytes_to_validate(pa.chunked_array([each.dictionary])) for each in column.chunks
        )
    if pa.types.is_run_end_encoded(column.type):
        return sum(_bytes_to_validate(pa.chunked_array([each.values])) for each in column.chunks)
    if pa.types.is_string_view(column.type):
        return sum(_bytes_viewed(chunk) for chunk in column.chunks if len(chunk))
    return int(column.nbytes)


def _bytes_viewed(strings: pa.StringViewArray) -> int:
    words = np.frombuffer(
        strings.buffers()[1],
        dtype=np.uint32,
        count=_WORDS_OF_A_VIEW * len(strings),
        offset=_BYTES_OF_A_VIEW * strings.offset,
    )
    lengths = words[::_WORDS_OF_A_VIEW]
    return int(lengths.sum(dtype=np.int64))
