"""The keys of a slicing's groups, such as `north * [0, 100)`, and their order."""

import json
import math
import re
from collections.abc import Iterable, Sequence

from regscore.core.data.bins import lower_edge
from regscore.core.data.labels import in_reply_order
from regscore.core.data.slicing import Cut
from regscore.core.spellings import NUMBER_PATTERN

# One part of a key, as a JSON string or as plain text, and the separator after it.
_PART = re.compile(r'("(?:[^"\\]|\\.)*"|.*?)(?: \* |\Z)', re.DOTALL)


def crossed_key(parts: Iterable[str]) -> str:
    return " * ".join(map(_quoted_if_unclear, parts))


def _quoted_if_unclear(part: str) -> str:
    if "*" in part or '"' in part:
        return json.dumps(part, ensure_ascii=False)
    return part


def parts_of(key: str, cuts: Sequence[Cut]) -> list[str]:
    """A key split into one part for each cut. It undoes `crossed_key`."""
    if len(cuts) == 1:
        return [key]
    written = _PART.findall(key)[: len(cuts)]
    return [json.loads(part) if part.startswith('"') else part for part in written]


def in_slicing_order(keys: Iterable[str], cuts: Sequence[Cut]) -> list[str]:
    """The keys sorted by their first part, then by their second, and so on."""
    parts_by_key = {key: parts_of(key, cuts) for key in keys}
    parts_by_cut = zip(*parts_by_key.values(), strict=True)
    # Not strict, since `parts_by_cut` is empty if there are no keys.
    ranks = [_ranks(set(parts), cut) for parts, cut in zip(parts_by_cut, cuts, strict=False)]

    def ranks_of(key: str) -> list[int]:
        return [rank[part] for rank, part in zip(ranks, parts_by_key[key], strict=True)]

    return sorted(parts_by_key, key=ranks_of)


def _ranks(parts: set[str], cut: Cut) -> dict[str, int]:
    """Each part's place in the order of one cut: bins and numbers by value, and then the rest."""
    if cut.has_bins:
        ordered = sorted(parts, key=lower_edge)
    else:
        ordered = sorted(in_reply_order(parts), key=_value_if_a_number)
    return {part: rank for rank, part in enumerate(ordered)}


def _value_if_a_number(part: str) -> float:
    return float(part) if re.fullmatch(NUMBER_PATTERN, part) else math.inf
