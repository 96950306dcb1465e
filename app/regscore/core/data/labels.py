"""Group and cluster labels, held as small integer codes."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count, filterfalse, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MISSING_LABEL = ""
BARE_GROUP_NAME = "group"  # of a label list that was given without a name

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}").fullmatch


@dataclass(frozen=True)
class Labels:
    """Row i has the label `keys[codes[i]]`. The keys are distinct, normalised and, for groups, in reply order."""

    codes: NDArray[np.integer[Any]]
    keys: Sequence[str]

    @classmethod
    def from_codes(
        cls, codes: NDArray[np.integer[Any]], spellings: Sequence[str | int | None], ordered: bool = True
    ) -> Self:
        """Row i was written as `spellings[codes[i]]`. Spellings that normalise alike become one key."""
        texts = _all_normalised(spellings)
        keys = in_reply_order(set(texts)) if ordered else list(dict.fromkeys(texts))
        recoded = np.arange(len(keys)) if keys == texts else _places(texts, keys)
        # numpy sorts integers of up to 16 bits by radix, several times faster than wider ones.
        return cls(recoded.astype(np.min_scalar_type(len(keys))).take(codes), keys)

    def __len__(self) -> int:
        return len(self.codes)

    def select(self, rows: NDArray[Any] | slice) -> "Labels":
        """The labels of some rows. Keys that no row carries any more are kept."""
        return Labels(self.codes[rows], self.keys)

    def compacted(self) -> "Labels":
        """Without the keys that no row carries."""
        used = np.bincount(self.codes, minlength=len(self.keys)) > 0
        codes = (np.cumsum(used) - 1).astype(self.codes.dtype)
        return Labels(codes.take(self.codes), list(compress(self.keys, used.tolist())))

    def places_among(self, names: Sequence[str]) -> NDArray[np.int32]:
        """For each row, where its label stands among the names, or -1."""
        return _places(self.keys, names).take(self.codes)

    def unused_keys(self) -> list[str]:
        sizes = np.bincount(self.codes, minlength=len(self.keys))
        return [self.keys[code] for code in np.flatnonzero(sizes == 0).tolist()]


def _places(keys: Sequence[str], names: Sequence[str]) -> NDArray[np.int32]:
    place = dict(zip(names, count()))
    return np.fromiter(map(place.get, keys, repeat(-1)), np.int32, len(keys))


def normalised(spelling: str | int | None) -> str:
    return _all_normalised([spelling])[0]


def _all_normalised(spellings: Sequence[str | int | None]) -> list[str]:
    texts = [MISSING_LABEL if each is None else str(each).strip() for each in spellings]
    return texts if all(map(str.isascii, texts)) else [unicodedata.normalize("NFC", text) for text in texts]


def in_reply_order(keys: Iterable[str]) -> list[str]:
    """Whole numbers by value, then the rest by code point: the order depends on the keys alone."""
    ascending = sorted(keys)
    numbers = sorted(filter(_WHOLE_NUMBER, ascending), key=int)
    return numbers if len(numbers) == len(ascending) else [*numbers, *filterfalse(_WHOLE_NUMBER, ascending)]


def lookalikes(keys: Sequence[str]) -> list[str]:
    """The keys that a person would take for another key, side by side."""
    if "".join(keys).isdecimal() and all(map(str.isascii, keys)):  # the usual kind, when there are very many
        return []
    by_look: dict[str, list[str]] = {}
    for key in keys:
        by_look.setdefault(key.lower() if key.isascii() and key.isalnum() else _look(key), []).append(key)
    return [key for alike in by_look.values() if len(alike) > 1 for key in alike]


def _look(key: str) -> str:
    """Without letter case, width, spaces, unseen characters or closing full stops."""
    plain = unicodedata.normalize("NFKC", key).casefold()
    return "".join(filter(str.isprintable, plain)).replace(" ", "").rstrip(".。")
