"""A slicing as `by` writes it, such as `region*price:q4`, its bins, and the keys of its groups."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.labels import MISSING_LABEL, Labels, in_reply_order
from regscore.core.errors import InputError
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN

HORIZON = "horizon"
PERIODS = ("hour", "day", "week", "month")
MOST_BINS = 1_000

_CUT = re.compile(
    rf"(.+?)(?::\s*(?:q(\d{{1,9}})|({'|'.join(PERIODS)}))|((?::\s*{NUMBER_PATTERN}\s*)+))?",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)
_CROSS = " * "
_PART = re.compile(r'("(?:[^"\\]|\\.)*"|.*?)(?: \* |\Z)', re.DOTALL)

Range = tuple[float | None, float | None]  # closed on the left; None where it is open


class Cut(NamedTuple):
    """How one column is cut. With none of the three, each value has a group."""

    name: str
    n_bins: int = 0
    period: str = ""
    edges: tuple[float, ...] = ()

    @property
    def has_bins(self) -> bool:
        return bool(self.n_bins or self.edges)


def crossed_parts(written: str) -> list[str]:
    """A * within brackets belongs to a path, as in regions[*]."""
    return re.split(r"\*(?![^\[\]]*\])", written)


def parse_slicing(written: str) -> list[Cut]:
    cuts = []
    for part in crossed_parts(written):
        found = _CUT.fullmatch(part.strip())
        edges = tuple(float(edge) + 0.0 for edge in (found[4] or "").split(":")[1:]) if found else ()
        if found is None or (found[2] and not 2 <= int(found[2]) <= MOST_BINS):
            raise _refusal(written, f"Write a name, and after it :q4 (from 2 to {MOST_BINS:,} bins), :0:100 or :day.")
        if not all(map(math.isfinite, edges)) or any(low >= high for low, high in pairwise(edges)):
            raise _refusal(written, "Its edges must be finite, and ascend.")
        cuts.append(Cut(found[1].strip(), int(found[2] or 0), (found[3] or "").lower(), edges))
    return cuts


def advice_on_cut(name: str) -> str:
    """For a name that no column has. What is no cut after a colon was taken as part of it."""
    periods = ", ".join(f":{period}" for period in PERIODS)
    advice = f" After a name may come {periods}, bins such as :q4, or finite edges such as :0:100."
    return advice if ":" in name else ""


def _refusal(written: str, way_out: str) -> InputError:
    return InputError(ErrorCode.INVALID_VALUE, f"{quoted(written)} is not a slicing. {way_out}", "by")


def written_number(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def quantile_edges(values: Floats, n_bins: int) -> Floats:
    """The inner edges of bins of about equal count. Each lies between two distinct values, so no tie is split."""
    ascending = np.sort(values)[: np.count_nonzero(~np.isnan(values))]
    starts = np.flatnonzero((ascending[1:] != ascending[:-1]) & np.isfinite(ascending[1:])) + 1
    if not len(starts):
        return np.empty(0)
    targets = np.arange(1, n_bins) * len(ascending) / n_bins
    after = np.searchsorted(starts, targets).clip(max=len(starts) - 1)
    before = (after - 1).clip(0)
    nearest = np.where(targets - starts[before] < starts[after] - targets, before, after)
    return np.array([_edge_between(*ascending[at - 1 : at + 1].tolist()) for at in starts[np.unique(nearest)]])


def _edge_between(below: float, opening: float) -> float:
    """The value that opens a bin, in as few digits as part the rows alike, since it will be read in a key."""
    rounded = (float(f"{opening:.{digits}g}") for digits in range(6, 18))
    return next(edge + 0.0 for edge in rounded if below < edge <= opening)


def cut_into_bins(values: Floats, edges: Sequence[float]) -> Labels:
    keys = [f"[{written_number(low)}, {written_number(high)})" for low, high in pairwise([-math.inf, *edges, math.inf])]
    codes = np.where(np.isnan(values), len(keys), np.searchsorted(edges, values, side="right"))
    return Labels(codes, [*keys, MISSING_LABEL])


def range_of(key: str) -> Range:
    """A summary stores only keys, so a key says all about its group."""
    low, high = (None if math.isinf(end) else end for end in map(float, key[1:-1].split(", ")))
    return low, high


def crossed_key(parts: Iterable[str]) -> str:
    return _CROSS.join(json.dumps(part, ensure_ascii=False) if "*" in part or '"' in part else part for part in parts)


def parts_of(key: str, cuts: Sequence[Cut]) -> list[str]:
    if len(cuts) == 1:
        return [key]
    return [json.loads(part) if part.startswith('"') else part for part in _PART.findall(key)[: len(cuts)]]


def in_slicing_order(keys: Iterable[str], cuts: Sequence[Cut]) -> list[str]:
    """Bins ascend, and the rows with no value come after them."""
    parts = {key: parts_of(key, cuts) for key in keys}
    places = []
    for cut, values in zip(cuts, map(set, zip(*parts.values(), strict=True)), strict=False):
        ordered = sorted(values, key=_lower_edge) if cut.has_bins else _numbers_by_value(in_reply_order(values))
        places.append({value: place for place, value in enumerate(ordered)})
    return sorted(parts, key=lambda key: [place[part] for place, part in zip(places, parts[key], strict=True)])


def _lower_edge(key: str) -> float:
    return math.inf if key == MISSING_LABEL else float(key[1:].partition(",")[0])


def _numbers_by_value(keys: list[str]) -> list[str]:
    return sorted(keys, key=lambda key: float(key) if re.fullmatch(NUMBER_PATTERN, key) else math.inf)
