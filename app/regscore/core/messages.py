"""Messages for people: refusals, notes and reasons.

A message names options, routes and users' own text, and each front door spells those in its own
way: `missing=drop` over HTTP is `--missing drop` at the prompt. So they stay apart from the
message's own words until `spell` makes the text that is shown.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from string import Formatter
from typing import Literal, NamedTuple, NoReturn

from regscore.core.codes import Code


class Placeholder(NamedTuple):
    """A name in a message. A user's text is a "quote" within quotes, and a "label" without."""

    kind: Literal["option", "route", "quote", "label"]
    name: str
    value: str = ""  # for an option, the value that the reader should give it


class Message:
    """Words with placeholders among them, written as for `str.format`:

        Message("There is no column {} for {}.", quoted(name), option(field))

    The template is always a literal. Users' text goes in as a value, by `quoted` or its like.
    """

    __slots__ = ("parts",)

    def __init__(self, template: str = "", /, *values: object, **named_values: object) -> None:
        self.parts = _with_words_joined(_filled(template, values, named_values))

    def __add__(self, other: "Wording") -> "Message":
        return Message("{}{}", self, other)

    def __radd__(self, other: str) -> "Message":
        return Message("{}{}", other, self)

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.parts)

    def __repr__(self) -> str:
        return f"Message({spell(self)!r})"

    def __format__(self, format_spec: str) -> NoReturn:
        raise TypeError("An f-string would lose the placeholders. Use Message(…) or spell(…).")


# A plain string is a message's own words, with no placeholder.
Wording = Message | str


def _filled(
    template: str, values: Sequence[object], named_values: Mapping[str, object]
) -> Iterator[str | Placeholder]:
    """The template's words in turn with its values. A value that is a message gives its parts."""
    unnamed_values = iter(values)
    for words, name, format_spec, _ in Formatter().parse(template):
        yield words
        if name is None:
            continue
        value = named_values[name] if name else next(unnamed_values)
        if isinstance(value, Message):
            yield from value.parts
        elif isinstance(value, Placeholder):
            yield value
        else:
            yield format(value, format_spec or "")


def _with_words_joined(parts: Iterable[str | Placeholder]) -> tuple[str | Placeholder, ...]:
    """The parts with neighbouring strings joined, so that messages that read the same are equal."""
    joined_parts: list[str | Placeholder] = []
    for part in parts:
        if part == "":
            continue
        if isinstance(part, str) and joined_parts and isinstance(joined_parts[-1], str):
            joined_parts[-1] += part
        else:
            joined_parts.append(part)
    return tuple(joined_parts)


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
    """The pieces with a space between them. Empty ones are left out."""
    return joined(" ", pieces)


def parts_of_message(message: Wording) -> tuple[str | Placeholder, ...]:
    if isinstance(message, Message):
        return message.parts
    return (message,)


def as_in_api(placeholder: Placeholder) -> str:
    """A placeholder as HTTP and Python spell it, such as `missing=drop` or `/compare`."""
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
    """The text that is shown. The two functions spell its placeholders and its own words."""
    pieces = []
    for part in parts_of_message(message):
        if isinstance(part, Placeholder):
            pieces.append(spell_placeholder(part))
        else:
            pieces.append(spell_words(part))
    return "".join(pieces)
