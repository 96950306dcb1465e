"""Messages for people: refusals, notes and reasons.

A message names options, routes and users' own text, and each front door spells those in its own
way: `missing=drop` over HTTP is `--missing drop` at the prompt. So they stay apart from the
message's own words until `spell` makes the text that is shown.
"""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from regscore.core.codes import Code


class Placeholder(NamedTuple):
    """A name in a message. A user's text is a "quote" within quotes, and a "label" without."""

    kind: Literal["option", "route", "quote", "label"]
    name: str
    value: str = ""  # that an option is to be given


class Message(str):
    """Words with placeholders among them, written as for `str.format`:

        Message("There is no column {} for {}.", quoted(name), option(field))

    The template is always a literal. Users' text goes in as a value, by `quoted` or its like.
    """

    # TRANSITIONAL: a plain string with marks in it, until every file builds messages this way.
    def __new__(cls, template: str = "", /, *values: object, **named_values: object):  # type: ignore
        def plain(value: object) -> object:
            if isinstance(value, Placeholder):
                return "\x02" + "\x03".join(value) + "\x02"
            return value

        named = {name: plain(value) for name, value in named_values.items()}
        return template.format(*map(plain, values), **named)


# A plain string is a message's own words, with no placeholder.
Wording = Message | str


class Note(NamedTuple):
    """What a careful reader should know about a reply, beyond its numbers."""

    code: Code
    message: Wording


def option(name: str, value: object = "") -> Message:
    """A data field or an option that the reader should give, change or leave out."""
    return Message("{}", Placeholder("option", name, str(value)))


def route(name: str) -> Message:
    return Message("{}", Placeholder("route", name))


def joined(separator: str, pieces: Iterable[Wording]) -> Message:
    """As `str.join`, but empty pieces are left out."""
    filled = [piece for piece in pieces if piece]
    return Message(separator.join(["{}"] * len(filled)), *filled)


def sentences(*pieces: Wording) -> Message:
    """With a space between them. Empty ones are left out."""
    return joined(" ", pieces)


def parts_of_message(message: Wording) -> tuple[str | Placeholder, ...]:
    pieces = message.split("\x02")
    return tuple(Placeholder(*each.split("\x03", 2)) if "\x03" in each else each for each in pieces)  # type: ignore


def as_in_api(placeholder: Placeholder) -> str:
    """How HTTP and Python spell it."""
    kind, name, value = placeholder
    if kind == "option" and value:
        return f"{name}={value}"
    if kind == "route":
        return f"/{name}"
    if kind == "quote":
        return f"'{name}'"
    return name


def spell(
    message: Wording,
    spell_placeholder: Callable[[Placeholder], str] = as_in_api,
    spell_words: Callable[[str], str] = str,
) -> str:
    """The text that is shown."""
    pieces = []
    for part in parts_of_message(message):
        if isinstance(part, Placeholder):
            pieces.append(spell_placeholder(part))
        else:
            pieces.append(spell_words(part))
    return "".join(pieces)
