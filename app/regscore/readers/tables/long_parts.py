"""Reads which quantile or draw each row of a long table holds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import listed, quoted
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.readers.tables.places import Places
from regscore.readers.tables.selection import HUB_KINDS
from regscore.schemas.arrays.named import MOST_COLUMNS
from regscore.schemas.levels import parse_level

ABSENT = -1
_HUB_OUTPUT_TYPES = {"quantile", "sample", "mean", "median", "cdf", "pmf"}
_FRACTION = re.compile(r"0?[.,]\d*[1-9]\d*")
_KIND_OF_ROLE = {"quantile_level": "quantile", "sample_id": "sample"}


class Parts(NamedTuple):
    """Which part of its forecast each row holds. A part is one quantile or one draw."""

    levels: list[str]  # ascending; none for draws
    of_row: Integers  # the place of each row's level, or its draw's code; ABSENT for neither


def of_wanted_kind(labels: Labels, kinds: Labels | None, role: str) -> Labels:
    """The levels or draws, made missing in a hub's rows of other kinds, such as probabilities."""
    if kinds is None:
        return labels
    wanted = _KIND_OF_ROLE[role]
    is_other = np.isin([key.lower() for key in kinds.keys], list(_HUB_OUTPUT_TYPES - {wanted}))
    if not is_other.any():
        return labels
    if is_other.all():
        message = Message(
            "{} reads the rows whose {} is {}, and the table has only {}.",
            option(role),
            HUB_KINDS,
            wanted,
            listed(kinds.keys),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, role)
    code_of_missing = len(labels.keys)
    codes = np.where(is_other[kinds.codes], code_of_missing, labels.codes.astype(np.intp))
    return Labels.from_codes(codes, [*labels.keys, None], ordered=False).compacted()


def read_parts(labels: Labels, role: str, places: Places) -> Parts:
    """From the column that `role` names: that of "quantile_level", or of "sample_id"."""
    codes = [code for code, key in enumerate(labels.keys) if key.lower() not in MISSING_WORDS]
    part_of_code = np.full(len(labels.keys), ABSENT)
    if role == "sample_id":
        _refuse_levels_as_draws([labels.keys[code] for code in codes])
        part_of_code[codes] = codes
        return Parts([], part_of_code.take(labels.codes))

    written = [_read_level(labels, code, places) for code in codes]
    levels = sorted(set(written), key=float)
    if len(levels) > MOST_COLUMNS:
        message = Message(
            "{} has more than {:,} levels. Is it the right column?", option(role), MOST_COLUMNS
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, role)
    part_of_code[codes] = [levels.index(level) for level in written]
    return Parts(levels, part_of_code.take(labels.codes))


def _refuse_levels_as_draws(names: Sequence[str]) -> None:
    """The quantiles of a few quantiles lie too close together, so every score would be off."""
    if names and all(_FRACTION.fullmatch(name) for name in names):
        message = Message(
            "{} holds fractions such as {}, which are the levels of quantiles and name no draws. "
            "Give that column as {}.",
            option("sample_id"),
            quoted(names[0]),
            option("quantile_level"),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "sample_id")


def _read_level(labels: Labels, code: int, places: Places) -> str:
    try:
        return parse_level(labels.keys[code].replace(",", "."), "quantile_level")
    except InputError as error:
        cell = places.cell("quantile_level", int(np.argmax(labels.codes == code)))
        way_out = Message("Leave other kinds of rows out with {}.", option("where"))
        if re.search(r"\d", labels.keys[code]):
            way_out = Message("Write the levels as fractions: 0.1 for 10, 10% or p10.")
        error.message = Message("{}: {} {}", cell, error.message, way_out)
        raise
