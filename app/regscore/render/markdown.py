"""A view as a short summary for a pull request.

Users' text goes in code spans. Backslashes would not do: GitHub finds mentions, issue numbers,
addresses and emoji in the text that is left once the Markdown is parsed, and passes over code
alone.
"""

import re
from collections.abc import Iterator

from regscore.core.messages import Placeholder, Wording, as_in_api, spell
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, Tone, View

MOST_ROWS = 6  # so that the whole fits a comment

_DOTS: dict[Tone | None, str] = {"good": "🟢", "caution": "🟡", "bad": "🔴", "neutral": "🔵"}
_MARKUP = frozenset("@#$*`<>[]|\\~&")


def to_markdown(view: View) -> str:
    return "\n\n".join(block.strip() for block in _blocks(view) if block) + "\n"


def _blocks(view: View) -> Iterator[str]:
    if view.headline:
        yield f"## {_DOTS[view.headline.tone]} {_text(view.headline.text)}"
    for finding in view.findings:
        yield f"⚠️ {_text(finding)}"
    for remark in view.remarks:
        yield _text(remark)
    for warning in view.warnings:
        yield f"> {_text(warning)}"
    yield " · ".join(_text(fact.text) for fact in view.facts)
    yield from _table(view.scores)
    for reading in view.readings:
        yield _text(reading)
    yield _text(view.checked)
    for section in view.sections:
        yield from _section(section)


def _section(section: Section) -> Iterator[str]:
    yield f"### {_text(section.title)}"
    yield "\n".join(f"- {_text(line)}" for line in section.lines)
    for table in section.tables:
        yield from _table(table)
    yield section.left_out


def _table(table: TextTable) -> Iterator[str]:
    columns = [_column(column) for column in table.main_columns]
    yield _text(table.title)
    yield "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
    yield table.left_out


def _column(column: TextColumn) -> list[str]:
    alignment = "---:" if column.is_number else "---"
    return [_cell(Cell(column.heading)), alignment, *map(_cell, column.cells)]


def _cell(cell: Cell) -> str:
    text = _text(cell.text)
    if cell.detail:
        text += f" ({_text(cell.detail)})"
    if cell.tone == "bad":
        text = f"**{text}**"
    return text.replace("|", "\\|")  # a pipe ends a cell even inside code


def _text(message: Wording) -> str:
    return spell(message, _spell_placeholder, _spell_words)


def _spell_placeholder(placeholder: Placeholder) -> str:
    if placeholder.kind == "quote":
        return _code_span(placeholder.name)  # which stands in for the quotes
    return _code_span(as_in_api(placeholder))


def _spell_words(words: str) -> str:
    return " ".join(_inert(word) for word in words.split(" "))


def _inert(word: str) -> str:
    """The word, as code if it has a sign of markup: pinball@0.9 would pass for an address."""
    return word if _MARKUP.isdisjoint(word) else _code_span(word)


def _code_span(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    # A renderer takes one space off each end, unless there is nothing but spaces.
    needs_padding = text.strip("` ") != text  # it starts or ends with a backtick or a space
    if needs_padding and text.strip():
        text = f" {text} "
    return f"{fence}{text or ' '}{fence}"
