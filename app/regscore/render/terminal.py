"""A view as text for a terminal. Users' text is never markup."""

from collections.abc import Callable, Iterator
from typing import Literal

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from regscore.core.messages import Placeholder, as_in_api, spell
from regscore.render.layout import Cell, Table, Tone, View

_COLOURS: dict[Tone | None, str] = {"good": "green", "caution": "yellow", "bad": "red", "neutral": "blue", None: ""}


class Terminal:
    """Fits the window, and has colours if standard output is a terminal."""

    def __init__(self, spell_reference: Callable[[Placeholder], str] = as_in_api) -> None:
        self._spell_reference = spell_reference

    def render(self, view: View) -> str:
        return "".join(self._blocks(view))

    def _blocks(self, view: View) -> Iterator[str]:
        if view.headline:
            yield self._line(view.headline.text, f"bold {_COLOURS[view.headline.tone]}")
        yield from (self._line(finding, "bold yellow") for finding in view.findings)
        yield from map(self._line, view.remarks)
        yield from (self._line(f"Note: {warning}", "yellow") for warning in view.warnings)
        yield "\n" if view.headline or view.findings or view.warnings else ""
        yield self._line("; ".join(fact.text for fact in view.facts)) + "\n"
        yield self.table(view.scores)
        yield "\n" if view.readings or view.checked else ""
        yield from map(self._line, view.readings)
        yield self._line(view.checked, "dim")
        for section in view.sections:
            yield "\n" + self._line(section.title, "bold")
            yield from (self._line(f"- {line}") for line in section.lines)
            yield "\n".join(map(self.table, section.tables))
            yield self._line(section.left_out.strip())

    def table(self, table: Table) -> str:
        console, unbounded = Console(force_jupyter=False), Console(width=100_000, force_jupyter=False)
        grid = self._grid(table, " ")
        if console.is_terminal and unbounded.measure(grid).maximum > console.width:
            grid = self._grid(table, "\n")
        # Cells wrap at spaces to fit a window, but no number is cut to fit it.
        least, natural = unbounded.measure(grid)
        console.width = max(console.width, least) if console.is_terminal else natural
        return self._line(table.title) + _captured(console, grid) + self._line(table.left_out.strip())

    def _grid(self, table: Table, before_detail: str) -> rich.table.Table:
        grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in table.main_columns:
            side: Literal["left", "right"] = "right" if column.is_number else "left"
            grid.add_column(self._text(column.heading), justify=side, overflow="fold")
        for row in zip(*(column.cells for column in table.main_columns), strict=True):
            grid.add_row(*(self._cell(cell, before_detail) for cell in row))
        return grid

    def _cell(self, cell: Cell, before_detail: str) -> Text:
        colour = "" if cell.tone == "neutral" else _COLOURS[cell.tone]
        if not cell.detail:
            return self._text(cell.text, colour)
        return self._text(cell.text) + self._text(f"{before_detail}({cell.detail})", colour or "dim")

    def _line(self, message: str, style: str = "") -> str:
        return _captured(Console(soft_wrap=True, force_jupyter=False), self._text(message, style)) if message else ""

    def _text(self, message: str, style: str = "") -> Text:
        return Text(spell(message, self._spell_reference), style)


def _captured(console: Console, content: rich.table.Table | Text) -> str:
    with console.capture() as captured:
        console.print(content)
    return "".join(f"{line.rstrip(' ')}\n" for line in captured.get().splitlines())
