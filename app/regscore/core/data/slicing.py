"""A slicing as `by` writes it, such as `region*price:q4`."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.paths import FieldPath
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN

HORIZON = "horizon"
PERIODS = ("hour", "day", "week", "month")
MOST_BINS = 1_000
SLICING_OPTIONS = ("by", "sum_by")

_CUT = re.compile(
    rf"""
    (?P<name>.+?)
    (?: :\s*q(?P<n_bins>\d{{1,9}})
      | :\s*(?P<period>{"|".join(PERIODS)})
      | (?P<edges>(?::\s*{NUMBER_PATTERN}\s*)+)
    )?
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_HOW_TO_WRITE = f"Write a name, and after it :q4 (from 2 to {MOST_BINS:,} bins), :0:100 or :day."


class Cut(NamedTuple):
    """How one column is cut. With no bins, period or edges, each value has a group."""

    name: str
    n_bins: int = 0
    period: str = ""
    edges: tuple[float, ...] = ()
    role: str = "by"  # the option that asks for it

    @property
    def has_bins(self) -> bool:
        return bool(self.n_bins or self.edges)

    @property
    def needs_all_rows(self) -> bool:
        """Whether a row's group depends on the other rows, so that summaries cannot give it."""
        return bool(self.n_bins) or self.name == HORIZON

    @property
    def path(self) -> FieldPath:
        """The path of the column that is read from a table for this cut.

        It depends on the kind of cut, since bins read numbers, periods read times, and others
        labels.
        """
        if self.has_bins:
            return (self.role, "bins", self.name)
        if self.period:
            return (self.role, "periods", self.name)
        return (self.role, "labels", self.name)


def crossed_parts(written: str) -> list[str]:
    """The slicing split at each *, except within brackets, as in the path `regions[*]`."""
    return re.split(r"\*(?![^\[\]]*\])", written)


def parse_slicing(written: str, role: str = "by") -> list[Cut]:
    """A cut for each crossed part. `role` is the option that holds the slicing."""
    return [_parse_cut(part, written, role) for part in crossed_parts(written)]


def cuts_in(slicings: Iterable[str] | None) -> list[Cut]:
    """The cuts of all the slicings, in one list."""
    return [cut for written in slicings or () for cut in parse_slicing(written)]


def _parse_cut(part: str, written: str, role: str) -> Cut:
    found = _CUT.fullmatch(part.strip())
    if found is None:
        raise _refusal(written, role, _HOW_TO_WRITE)
    name = found["name"].strip()
    if found["period"]:
        return Cut(name, period=found["period"].lower(), role=role)
    if found["n_bins"]:
        n_bins = int(found["n_bins"])
        if not 2 <= n_bins <= MOST_BINS:
            raise _refusal(written, role, _HOW_TO_WRITE)
        return Cut(name, n_bins=n_bins, role=role)
    if found["edges"]:
        # Adding zero turns -0 into 0.
        edges = tuple(float(edge) + 0.0 for edge in found["edges"].split(":")[1:])
        ascend = all(low < high for low, high in pairwise(edges))
        if not (ascend and all(map(math.isfinite, edges))):
            raise _refusal(written, role, "Its edges must be finite, and ascend.")
        return Cut(name, edges=edges, role=role)
    return Cut(name, role=role)


def _refusal(written: str, role: str, way_out: str) -> InputError:
    message = Message("{} is not a slicing. {}", quoted(written), way_out)
    return InputError(ErrorCode.INVALID_VALUE, message, role)


def advice_on_cut(name: str) -> str:
    """A sentence on how to write a cut, if an unknown name has a colon; or else nothing.

    A mistyped cut, as in `price:q`, is parsed as part of the name.
    """
    if ":" not in name:
        return ""
    periods = ", ".join(f":{period}" for period in PERIODS)
    return f" After a name may come {periods}, bins such as :q4, or finite edges such as :0:100."
