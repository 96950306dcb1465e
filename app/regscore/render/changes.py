"""What a view says of the changes since the reference."""

from collections.abc import Iterator, Sequence

from regscore.core.data.slicing import PERIODS
from regscore.core.phrases import listed
from regscore.core.rounding import written
from regscore.render.layout import Cell, Column, Section, Table, left_out, whiskers
from regscore.render.rows import estimates_of, is_comparison
from regscore.render.scoreboard import Scoreboard
from regscore.render.tables import name_of, verdict_cell
from regscore.schemas.replies import Change


def changes_of(board: Scoreboard) -> Sequence[Change]:
    found = [] if is_comparison(board.reply) else board.reply.get("changes", [])
    return [each for each in found if each["metric"] in board.metrics]


def period_of(by: str) -> str | None:
    """Of a slicing into calendar periods and nothing else."""
    period = by.rpartition(":")[2].strip().lower()
    return period if period in PERIODS and ":" in by and "*" not in by.replace("[*]", "") else None


def where_and_since_when(board: Scoreboard) -> Iterator[str]:
    worse: dict[str, list[Change]] = {}
    for each in changes_of(board):
        if "by" in each and each["beyond_margin"] and each["metric"] == board.main.label:
            worse.setdefault(each["by"], []).append(each)
    for by, found in worse.items():
        if period := period_of(by):
            first, figure = name_of(found[0]["key"]), board.main.change(found[0]).in_words()
            count = f"In all, {len(found):,} {period}s were." if found[1:] else "No other was."
            yield f"The first {period} that was worse is {first}, with {board.main.title} {figure}. {count}"
        else:
            yield f"By {board.main.title}, it is worse in {listed([each['key'] for each in found])} of {name_of(by)}."


def section(board: Scoreboard) -> Section:
    """All rows on each metric, then each group on the main one and on any that got worse, the worst first."""
    found = [
        each
        for each in changes_of(board)
        if "by" not in each or each["metric"] == board.main.label or each["beyond_margin"]
    ]
    found.sort(key=lambda each: ("by" in each, not each["beyond_margin"], each["verdict"] != "worse"))
    shown = found[: 2 * board.most]
    metrics = [board.metrics[each["metric"]] for each in shown]
    marks = whiskers([estimates_of(each)[1] for each in shown], 0)
    columns = [
        Column(
            "Rows",
            [Cell(f"{name_of(each['by'])}: {name_of(each['key'])}" if "by" in each else "all") for each in shown],
        ),
        Column("Metric", [Cell(each.title) for each in metrics]),
        Column(
            "Reference",
            [Cell("undefined" if each["reference"] is None else written(each["reference"])) for each in shown],
            is_number=True,
        ),
        Column(
            "Change",
            [Cell(metric.change(each).in_words()) for metric, each in zip(metrics, shown, strict=True)],
            whiskers=marks,
        ),
        Column("Verdict", [*map(_verdict, shown)]),
    ]
    hint = "The intervals allow for the number of groups and metrics, so they are wider than those of the scores."
    tables = [Table(columns, left_out=left_out(found, len(shown), "change"))] if found else []
    return Section("changes", "Changes since the reference", hint, tables=tables)


def _verdict(change: Change) -> Cell:
    if change["verdict"] == "worse" and not change["beyond_margin"]:
        return Cell("worse, but maybe within the margin", tone="caution")
    return verdict_cell(change["verdict"])
