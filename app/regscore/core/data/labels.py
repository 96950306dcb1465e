"""Group and cluster labels, held as small integer codes."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count, filterfalse, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Integers, Mask

MISSING_LABEL = ""
MISSING_LABEL_IN_WORDS = "(no label)"
BARE_GROUP_NAME = "group"  # of a label list that was given without a name

_is_whole_number = re.compile(r"-?[0-9]{1,18}").fullmatch


@dataclass(frozen=True)
class Labels:
    """Row i has the label `keys[codes[i]]`.

    The keys are distinct and normalised. Those of groups are in reply order.
    """

    codes: Integers
    keys: Sequence[str]

    @classmethod
    def from_codes(
        cls, codes: Integers, spellings: Sequence[str | int | None], ordered: bool = True
    ) -> Self:
        """Row i was written as `spellings[codes[i]]`. Spellings that normalise alike are one key.

        The keys are in reply order if `ordered`, and otherwise in the order of the spellings.
        """
        texts = _all_normalised(spellings)
        keys = in_reply_order(set(texts)) if ordered else list(dict.fromkeys(texts))
        new_codes = np.arange(len(keys)) if keys == texts else _places(texts, keys)
        # numpy sorts integers of up to 16 bits by radix, several times faster than wider ones.
        narrowest = np.min_scalar_type(len(keys))
        return cls(new_codes.astype(narrowest).take(codes), keys)

    def __len__(self) -> int:
        return len(self.codes)

    def select(self, rows: Integers | Mask | slice) -> "Labels":
        """The labels of some rows. All keys are kept, also those that none of these rows has."""
        return Labels(self.codes[rows], self.keys)

    def compacted(self) -> "Labels":
        """The same labels, without the keys that no row has."""
        is_used = self._is_used()
        new_codes = (np.cumsum(is_used) - 1).astype(self.codes.dtype)
        return Labels(new_codes.take(self.codes), list(compress(self.keys, is_used.tolist())))

    def unused_keys(self) -> list[str]:
        return [self.keys[code] for code in np.flatnonzero(~self._is_used()).tolist()]

    def places_among(self, names: Sequence[str]) -> NDArray[np.int32]:
        """For each row, where its label stands among the names, or -1."""
        return _places(self.keys, names).take(self.codes)

    def _is_used(self) -> Mask:
        return np.bincount(self.codes, minlength=len(self.keys)) > 0


def _places(keys: Sequence[str], names: Sequence[str]) -> NDArray[np.int32]:
    """For each key, where it stands among the names, or -1."""
    place_of = dict(zip(names, count()))
    return np.fromiter(map(place_of.get, keys, repeat(-1)), np.int32, len(keys))


def normalised(spelling: str | int | None) -> str:
    """The key of a label: its text, trimmed and in Unicode's composed form."""
    return _all_normalised([spelling])[0]


def _all_normalised(spellings: Sequence[str | int | None]) -> list[str]:
    texts = [MISSING_LABEL if each is None else str(each).strip() for each in spellings]
    if all(map(str.isascii, texts)):
        return texts
    return [unicodedata.normalize("NFC", text) for text in texts]


def in_reply_order(keys: Iterable[str]) -> list[str]:
    """Whole numbers by value, then the rest by code point: the order depends on the keys alone."""
    ascending = sorted(keys)
    numbers = sorted(filter(_is_whole_number, ascending), key=int)
    if len(numbers) == len(ascending):
        return numbers
    return [*numbers, *filterfalse(_is_whole_number, ascending)]


def lookalikes(keys: Sequence[str]) -> list[str]:
    """The keys that a person would take for another key, side by side."""
    # Very many keys are usually numbers, and those never look alike.
    if "".join(keys).isdecimal() and all(map(str.isascii, keys)):
        return []
    by_look: dict[str, list[str]] = {}
    for key in keys:
        is_plain = key.isascii() and key.isalnum()
        look = key.lower() if is_plain else _look(key)
        by_look.setdefault(look, []).append(key)
    twins = []
    for alike in by_look.values():
        if len(alike) > 1:
            twins += alike
    return twins


def _look(key: str) -> str:
    """The key without letter case, width, spaces, unseen characters or closing full stops."""
    folded = unicodedata.normalize("NFKC", key).casefold()
    visible = "".join(filter(str.isprintable, folded))
    return visible.replace(" ", "").rstrip(".。")
