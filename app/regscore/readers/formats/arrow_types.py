"""Which Arrow types can serve as numbers or as labels, and how a column of one becomes cells."""

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.readers.labels.spellings import spell_cells, trim_decimals, trim_times

_TEXT_TYPES = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_BYTES_TYPES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view)
_NUMBER_TYPES = (
    pa.types.is_floating,
    pa.types.is_integer,
    pa.types.is_decimal,
    pa.types.is_null,
    *_TEXT_TYPES,
)
_LABEL_TYPES = (
    *_NUMBER_TYPES,
    pa.types.is_boolean,
    pa.types.is_date,
    pa.types.is_timestamp,
    pa.types.is_time,
)


def is_text_type(data_type: pa.DataType) -> bool:
    return any(is_type(data_type) for is_type in _TEXT_TYPES)


def is_bytes_type(data_type: pa.DataType) -> bool:
    return any(is_type(data_type) for is_type in _BYTES_TYPES)


def is_number_type(data_type: pa.DataType) -> bool:
    """Text may hold numbers too."""
    return any(is_type(data_type) for is_type in _NUMBER_TYPES)


def is_label_type(data_type: pa.DataType) -> bool:
    return any(is_type(data_type) for is_type in _LABEL_TYPES) or data_type == pa.uuid()


def is_encoded_type(data_type: pa.DataType) -> bool:
    """Whether each value is stored once, for all the rows that have it."""
    return bool(pa.types.is_dictionary(data_type) or pa.types.is_run_end_encoded(data_type))


def runs_as_dictionary(runs: pa.RunEndEncodedArray) -> pa.DictionaryArray:
    rows = np.arange(runs.offset, runs.offset + len(runs))
    run_of_each_row = np.searchsorted(runs.run_ends.to_numpy(), rows, side="right")
    return pa.DictionaryArray.from_arrays(run_of_each_row, runs.values)


def as_series(column: pa.ChunkedArray) -> pl.Series:
    """Numbers, booleans and text keep their types. Times, decimals and UUIDs become text."""
    data_type = column.type
    if pa.types.is_run_end_encoded(data_type):
        chunks = [runs_as_dictionary(chunk) for chunk in column.chunks]
        return as_series(pa.chunked_array(chunks, pa.dictionary(pa.int64(), data_type.value_type)))
    if pa.types.is_dictionary(data_type):
        chunks = column.chunks or [pa.nulls(0, data_type)]
        return pl.concat([_decoded(chunk) for chunk in chunks])
    if data_type == pa.uuid():
        digits = pl.Series(column.cast(pa.binary(16))).bin.encode("hex")
        return digits.str.replace("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-")
    if pa.types.is_temporal(data_type):
        return _times_as_text(column)
    if pa.types.is_decimal(data_type):
        # Through text, a decimal becomes the nearest float, as it does in CSV.
        return trim_decimals(pl.Series(column.cast(pa.large_string())))

    if pa.types.is_null(data_type):
        column = column.cast(pa.large_string())
    elif pa.types.is_float16(data_type):
        column = column.cast(pa.float32())
    if column.num_chunks == 1:
        return pl.Series(column.chunk(0))  # with no copy
    return pl.Series(column.combine_chunks())


def ordered_categories(column: object) -> list[str]:
    """The categories in their order. The list is empty if the column is no ordered categorical."""
    if not (isinstance(column, pa.ChunkedArray) and getattr(column.type, "ordered", False)):
        return []
    if not is_label_type(column.type.value_type):
        return []
    dictionaries = [chunk.dictionary for chunk in column.chunks]
    categories = pa.chunked_array(dictionaries, column.type.value_type).unique().drop_null()
    return spell_cells(as_series(pa.chunked_array([categories]))).to_list()


def _decoded(array: pa.DictionaryArray) -> pl.Series:
    # Gathered strings share their bytes, so repeats cost no memory before the limit is checked.
    distinct = as_series(pa.chunked_array([array.dictionary]))
    return distinct.gather(pl.Series(array.indices))


def _times_as_text(column: pa.ChunkedArray) -> pl.Series:
    encoded = column.combine_chunks().dictionary_encode()
    # pyarrow spells them, since polars panics at a date that is out of its range.
    distinct = trim_times(pl.Series(encoded.dictionary.cast(pa.string())))
    return distinct.gather(pl.Series(encoded.indices))
