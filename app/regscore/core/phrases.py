"""Pieces of messages: users' own text at a safe length, lists, counts and suggestions."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches

from regscore.core.messages import Message, Placeholder, Wording, joined

_MOST_LISTED = 6

# In characters.
_LONGEST_QUOTE = 60
_LONGEST_LIST = 160
_KEPT_AT_THE_END = 20
_KEPT_BEFORE_A_CHECKSUM = 36

# As difflib measures likeness, from 0 to 1.
_LIKENESS_OF_A_CANDIDATE = 0.5
_LIKENESS_OF_A_SLIP = 0.7
_MOST_CANDIDATES = 10


def escaped(text: str) -> str:
    """The text with each control character spelled out, as in a Python string."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> Message:
    """A user's own text, such as a label or a cell, in quotes and cut to a safe length."""
    return Message("{}", Placeholder("quote", _cut(text)))


def shortened(text: str) -> Message:
    """As `quoted`, but without the quotes."""
    return Message("{}", Placeholder("label", _cut(text)))


def in_full(text: str, longest: int = 100) -> Message:
    """As `shortened`, but with more room, for a table.

    A very long text loses its middle. A checksum takes its place, so that two texts still differ.
    """
    visible = escaped(text[: longest + 1])
    if len(visible) > longest:
        checksum = zlib.crc32(text.encode(errors="surrogatepass"))
        visible = f"{visible[:_KEPT_BEFORE_A_CHECKSUM]}…{checksum:08x}…{_ending(text)}"
    return Message("{}", Placeholder("label", visible))


def _cut(text: str) -> str:
    """The text escaped and, if long, without its middle: names often differ only at the end."""
    visible = escaped(text[: _LONGEST_QUOTE + 1])
    if len(visible) <= _LONGEST_QUOTE:
        return visible
    return f"{visible[: _LONGEST_QUOTE - _KEPT_AT_THE_END]}…{_ending(text)}"


def _ending(text: str) -> str:
    # It is cut twice, since escaping can lengthen it.
    return escaped(text[-_KEPT_AT_THE_END:])[-_KEPT_AT_THE_END:]


def counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def listed(names: Sequence[str], spell_name: Callable[[str], Wording] = quoted) -> Message:
    """Some of a user's names, within a length that suits a message: 'a', 'b' and 3 more."""
    n_shown = min(len(names), _MOST_LISTED)
    while sum(len(_cut(name)) + len(", ") for name in names[:n_shown]) > _LONGEST_LIST:
        n_shown -= 1
    shown = [spell_name(name) for name in names[:n_shown]]
    if n_shown < len(names):
        shown.append(f"{len(names) - n_shown:,} more")
    all_but_last = joined(", ", shown[:-1])
    return joined(" and ", [all_but_last, *shown[-1:]])


def suggestion(word: str, known: Iterable[str]) -> Message:
    """A sentence that offers the nearest known name, with a leading space; or an empty one."""
    by_folded = {name.casefold(): name for name in known}
    word = word[:_LONGEST_QUOTE].casefold()
    candidates = get_close_matches(word, by_folded, _MOST_CANDIDATES, _LIKENESS_OF_A_CANDIDATE)
    for name in candidates:
        if _is_slip_for(word, name):
            return Message(" Did you mean {}?", quoted(by_folded[name]))
    return Message()


def _is_slip_for(word: str, name: str) -> bool:
    """Whether the word is likely to be the name, mistyped.

    In a short word, one other letter makes another word: "mea" is a slip for "mae", but "nse" is
    none for "mse".
    """
    is_similar = SequenceMatcher(None, word, name).ratio() >= _LIKENESS_OF_A_SLIP
    has_same_letters = sorted(word) == sorted(name)
    return is_similar or has_same_letters or word in name or name in word
