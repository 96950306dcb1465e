"""Makes the report, with shorter lists if the page would pass its size limit."""

from collections.abc import Mapping, Sequence

from regscore.core.messages import Message
from regscore.core.phrases import listed, shortened
from regscore.render.html.panels import make_panels
from regscore.render.html.periods import plot_periods
from regscore.render.html.templating import render_template
from regscore.render.reply import reply_to_view
from regscore.render.view import view_of
from regscore.render.view.scoreboard import Scoreboard
from regscore.service.evaluate import for_people
from regscore.service.result import Result

MOST_BYTES = 500_000
# The first is the usual length of a list. Only a page with many long lists needs a shorter one.
_LIST_LENGTHS = (20, 10, 5, 2)
_ROLES_OF_FILES = ("file", "truth", "history", "reference")


def render_report(result: Result, file_names: Mapping[str, Sequence[str]]) -> str:
    """The HTML page. `file_names` are the input's files by role, and are empty for arrays."""
    result = for_people(result)
    reply = reply_to_view(result)
    board = Scoreboard(reply, _LIST_LENGTHS[0])
    panels = make_panels(result, board) if board.all_rows.n else []
    periods = plot_periods(board, result.monitoring.course if result.monitoring else None)
    for list_length in _LIST_LENGTHS:
        view = view_of(reply, list_length)
        page = render_template(
            "report.html",
            view=view,
            result=result,
            board=board,
            panels=panels,
            periods=periods,
            files=_files_in_words(file_names),
        )
        if len(page.encode()) < MOST_BYTES:
            break
    return page


def _files_in_words(file_names: Mapping[str, Sequence[str]]) -> dict[str, Message]:
    """The files' names by role. The roles keep one order, whichever way the files were sent."""
    roles = [role for role in _ROLES_OF_FILES if file_names.get(role)]
    return {role: listed(file_names[role], shortened) for role in roles}
