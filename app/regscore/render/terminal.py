"""A view as text for a terminal. Users' text is never markup."""

from collections.abc import Callable, Iterator
from typing import Literal

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from regscore.core.messages import Message, Placeholder, Wording, as_in_api, joined, spell
from regscore.render.view.layout import Cell, Section, TextTable, Tone, View

_COLOURS: dict[Tone | None, str] = {
    "good": "green",
    "caution": "yellow",
    "bad": "red",
    "neutral": "blue",
    None: "",
}
_UNBOUNDED_WIDTH = 100_000


class Terminal:
    """Renders views to fit the window, with colours if standard output is a terminal."""

    def __init__(self, spell_placeholder: Callable[[Placeholder], str] = as_in_api) -> None:
        self._spell_placeholder = spell_placeholder

    def render(self, view: View) -> str:
        blocks = [*self._opening(view), *self._scores(view)]
        for section in view.sections:
            blocks += self._section(section)
        return "".join(blocks)

    def _opening(self, view: View) -> Iterator[str]:
        if view.headline:
            yield self._line(view.headline.text, f"bold {_COLOURS[view.headline.tone]}")
        for finding in view.findings:
            yield self._line(finding, "bold yellow")
        for remark in view.remarks:
            yield self._line(remark)
        for warning in view.warnings:
            yield self._line(Message("Note: {}", warning), "yellow")
        if view.headline or view.findings or view.warnings:
            yield "\n"

    def _scores(self, view: View) -> Iterator[str]:
        yield self._line(joined("; ", [fact.text for fact in view.facts]))
        yield "\n"
        yield self.table(view.scores)
        if view.readings or view.checked:
            yield "\n"
        for reading in view.readings:
            yield self._line(reading)
        yield self._line(view.checked, "dim")

    def _section(self, section: Section) -> Iterator[str]:
        yield "\n"
        yield self._line(section.title, "bold")
        for line in section.lines:
            yield self._line(Message("- {}", line))
        yield "\n".join(self.table(table) for table in section.tables)
        yield self._line(section.left_out.strip())

    def table(self, table: TextTable) -> str:
        console = Console(force_jupyter=False)
        unbounded = Console(width=_UNBOUNDED_WIDTH, force_jupyter=False)
        grid = self._grid(table, before_detail=" ")
        if console.is_terminal and unbounded.measure(grid).maximum > console.width:
            grid = self._grid(table, before_detail="\n")

        # Cells wrap at spaces to fit a window, but no number is cut to fit it.
        widths = unbounded.measure(grid)
        if console.is_terminal:
            console.width = max(console.width, widths.minimum)
        else:
            console.width = widths.maximum
        title = self._line(table.title)
        return title + _captured(console, grid) + self._line(table.left_out.strip())

    def _grid(self, table: TextTable, before_detail: str) -> rich.table.Table:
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
        detail = self._text(f"{before_detail}({cell.detail})", colour or "dim")
        return self._text(cell.text) + detail

    def _line(self, message: Wording, style: str = "") -> str:
        """The message as a line of output, or nothing for an empty message."""
        if not message:
            return ""
        console = Console(soft_wrap=True, force_jupyter=False)
        return _captured(console, self._text(message, style))

    def _text(self, message: Wording, style: str = "") -> Text:
        return Text(spell(message, self._spell_placeholder), style)


def _captured(console: Console, content: rich.table.Table | Text) -> str:
    with console.capture() as captured:
        console.print(content)
    return "".join(f"{line.rstrip(' ')}\n" for line in captured.get().splitlines())
