"""Messages for people: refusals, notes and reasons.

A message refers to options, routes and users' own text, and each front door spells those its own way: `missing=drop`
over HTTP is `--missing drop` at the prompt. A reference travels inside the message between two control characters, so
that messages are put together as any strings are. `spell` turns a message into the text that is shown.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

# Users' text cannot hold these, since `escaped` spells them out.
_EDGE, _SEPARATOR = "\x02", "\x03"
_LONGEST_QUOTE = 60
_MOST_LISTED = 6
_LONGEST_LIST = 160


class Note(NamedTuple):
    """What a careful reader should know about a reply, beyond its numbers."""

    code: str  # stable, for programs
    message: str


class Reference(NamedTuple):
    kind: str  # "option", "route", or a user's text: "quote" within quotes, and "label" without
    name: str
    value: str = ""  # that an option is to be given


def option(name: str, value: object = "") -> str:
    """Refer to a data field or an option that the reader should give, change or leave out."""
    return _embed(Reference("option", name, str(value)))


def route(name: str) -> str:
    return _embed(Reference("route", name))


def quoted(text: str) -> str:
    """Refer to a user's own text, such as a label or a cell."""
    return _embed(Reference("quote", _cut(text)))


def shortened(text: str) -> str:
    """As `quoted`, but without the quotes."""
    return _embed(Reference("label", _cut(text)))


def in_full(text: str, longest: int = 100) -> str:
    """As `shortened`, for a table. A very long text loses its middle, and a checksum tells it from its like."""
    visible = escaped(text[: longest + 1])
    if len(visible) > longest:
        checksum = zlib.crc32(text.encode(errors="surrogatepass"))
        visible = f"{visible[:36]}…{checksum:08x}…{escaped(text[-20:])[-20:]}"
    return _embed(Reference("label", visible))


def _embed(reference: Reference) -> str:
    return f"{_EDGE}{_SEPARATOR.join(reference)}{_EDGE}"


def as_in_api(reference: Reference) -> str:
    if reference.kind == "option":
        return f"{reference.name}={reference.value}" if reference.value else reference.name
    if reference.kind == "route":
        return f"/{reference.name}"
    return f"'{reference.name}'" if reference.kind == "quote" else reference.name


def parts_of_message(message: str) -> list[str | Reference]:
    """Its own words and its references, in turn."""
    pieces = message.split(_EDGE)
    return [Reference(*piece.split(_SEPARATOR, 2)) if _SEPARATOR in piece else piece for piece in pieces]


def spell(
    message: str, of_reference: Callable[[Reference], str] = as_in_api, of_words: Callable[[str], str] = str
) -> str:
    parts = parts_of_message(message)
    return "".join(of_reference(part) if isinstance(part, Reference) else of_words(part) for part in parts)


def escaped(text: str) -> str:
    """With control characters spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _cut(text: str) -> str:
    visible = escaped(text[: _LONGEST_QUOTE + 1])
    return visible if len(visible) <= _LONGEST_QUOTE else f"{visible[:_LONGEST_QUOTE]}…"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a leading space; empty when none is near."""
    by_folded = {name.casefold(): name for name in known}
    word = word[:_LONGEST_QUOTE].casefold()
    # One other letter makes another word of a short one: nse is no slip for mse, as mea is for mae.
    close = (
        name
        for name in get_close_matches(word, by_folded, n=10, cutoff=0.5)
        if SequenceMatcher(None, word, name).ratio() >= 0.7
        or sorted(word) == sorted(name)
        or word in name
        or name in word
    )
    nearest = next(close, None)
    return f" Did you mean {quoted(by_folded[nearest])}?" if nearest else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str], spell_name: Callable[[str], str] = quoted) -> str:
    """Some of a user's names, within a length that suits a message."""
    n_shown = min(len(names), _MOST_LISTED)
    while sum(len(_cut(name)) + 2 for name in names[:n_shown]) > _LONGEST_LIST:
        n_shown -= 1
    shown = [spell_name(name) for name in names[:n_shown]]
    if n_shown < len(names):
        shown.append(f"{len(names) - n_shown:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
