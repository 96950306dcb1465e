"""A view as a short summary for a pull request.

Users' text goes in code spans. Backslashes would not do: GitHub finds mentions, issue numbers, addresses and emoji in
the text that is left once the Markdown is parsed, and passes over code alone.
"""

import re
from collections.abc import Iterator

from regscore.core.messages import Placeholder, as_in_api, spell
from regscore.render.layout import Cell, Table, Tone, View

MOST_ROWS = 6  # so that the whole fits a comment

_DOTS: dict[Tone | None, str] = {"good": "🟢", "caution": "🟡", "bad": "🔴", "neutral": "🔵"}
_MARKUP = frozenset("@#$*`<>[]|\\~&")


def to_markdown(view: View) -> str:
    return "\n\n".join(block.strip() for block in _blocks(view) if block) + "\n"


def _blocks(view: View) -> Iterator[str]:
    if view.headline:
        yield f"## {_DOTS[view.headline.tone]} {_text(view.headline.text)}"
    yield from (f"⚠️ {_text(finding)}" for finding in view.findings)
    yield from map(_text, view.remarks)
    yield from (f"> {_text(warning)}" for warning in view.warnings)
    yield " · ".join(_text(fact.text) for fact in view.facts)
    yield from _table(view.scores)
    yield from map(_text, [*view.readings, view.checked])
    for section in view.sections:
        yield f"### {_text(section.title)}"
        yield "\n".join(f"- {_text(line)}" for line in section.lines)
        for table in section.tables:
            yield from _table(table)
        yield section.left_out


def _table(table: Table) -> Iterator[str]:
    columns = [
        [_cell(Cell(column.heading)), "---:" if column.is_number else "---", *map(_cell, column.cells)]
        for column in table.main_columns
    ]
    yield _text(table.title)
    yield "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
    yield table.left_out


def _cell(cell: Cell) -> str:
    text = _text(cell.text) + (f" ({_text(cell.detail)})" if cell.detail else "")
    # A pipe ends a cell even inside code.
    return (f"**{text}**" if cell.tone == "bad" else text).replace("|", "\\|")


def _text(message: str) -> str:
    return spell(message, _reference, _words)


def _reference(reference: Placeholder) -> str:
    return _code(reference.name if reference.kind == "quote" else as_in_api(reference))


def _words(words: str) -> str:
    """Our own words hold names such as pinball@0.9, which would pass for an address."""
    return " ".join(word if _MARKUP.isdisjoint(word) else _code(word) for word in words.split(" "))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # A renderer takes one space off each end, unless there is nothing but spaces.
    padding = " " if text.strip() and text.strip("` ") != text else ""
    return f"{fence}{padding}{text or ' '}{padding}{fence}"
