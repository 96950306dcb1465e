"""Prints replies, for people or as JSON. Users' text is never markup, and its control characters are escaped."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from regscore.cli.outputs import json_text
from regscore.cli.writing import print_text
from regscore.core.messages import counted, escaped, shortened
from regscore.render import wording
from regscore.render.rows import Part, interval_of
from regscore.schemas.replies import Catalog, Comparison, Evaluation, Gates, Reply

_MOST_ROWS = 30
_STYLES = {"better": "green", "passed": "green", "worse": "red", "failed": "red", "undefined": "yellow"}

Cell = str | Text


def print_json(reply: Any) -> None:
    print_text(json_text(reply))


def print_reply(reply: Any) -> None:
    _print_heading(reply)
    (_print_comparison if "models" in reply else _print_evaluation)(reply)
    if "segments" in reply:
        _print("\nWeak segments" if reply["segments"] else "\nNo weak segment was found.", style="bold")
        for segment in reply["segments"]:
            _print(f"- {escaped(wording.segment_in_words(segment))}")
    for note in reply.get("notes", []):
        _print(f"Note: {note['message']}")
    if decision := reply.get("decision"):
        _print(f"\nDecision: {decision['outcome']}", style="bold")
        for reason in decision["reasons"]:
            _print(f"- {reason['message']}")


def _print_evaluation(reply: Evaluation) -> None:
    _print_scores(reply)
    by_list: dict[str, list[Part]] = {}
    for group in reply.get("groups", []):
        by_list.setdefault(group["by"], []).append(group)
    for by, groups in by_list.items():
        _print_groups(by, groups)
    if "gates" in reply:
        _print_gates("Gates", reply["gates"])


def _print_comparison(reply: Comparison) -> None:
    _print_scores(reply)
    against = f"against {shortened(reply['baseline'])}, with {reply['confidence'] * 100:g}% intervals"
    if reply["comparisons"]:
        _print_table(f"Overall {against}", *_difference_table(reply["comparisons"]), 2)
    if "best" in reply:
        _print(f"\n{wording.best_in_words(reply)}")
    if pairs := [(group, each) for group in reply.get("groups", []) for each in group["comparisons"]]:
        shown = sorted(pairs, key=lambda pair: pair[1]["verdict"] != "worse")[:_MOST_ROWS]
        headers, rows = _difference_table([each for _, each in shown])
        rows = [[wording.group_name(group), *row] for (group, _), row in zip(shown, rows, strict=True)]
        _print_table("By group, worse first", ["group", *headers], rows, text_columns=3, total=len(pairs))
    for model in reply["models"]:
        if "gates" in model:
            _print_gates(f"Gates of {shortened(model['name'])}", model["gates"])


@contextmanager
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task("Scoring", total=total)
        yield lambda share: progress.advance(task, share)


def print_catalog(catalog: Catalog) -> None:
    rows = [
        [
            each["name"] + (f"@{each['parameter']}" if each["parameter"] else ""),
            each["best"],
            "yes" if each["mergeable"] else "no",
            Text(each["formula"]),
        ]
        for each in catalog["metrics"]
    ]
    _print_table("y is the truth, p the prediction, and e = p − y", ["metric", "best", "merges", "formula"], rows, 4)


def _print_heading(reply: Reply) -> None:
    used = [f"{field}: {', '.join(map(shortened, names))}" for field, names in reply.get("columns", {}).items()]
    _print(wording.rows_in_words(reply) + (f" ({'; '.join(used)})" if used else ""))
    for line in wording.method_in_words(reply):
        _print(line)


def _print_scores(reply: Part) -> None:
    blocks = wording.score_columns(reply)
    labels = list(blocks[0][1]["metrics"])
    rows = [[label, *(_score(block, label) for _, block in blocks)] for label in labels]
    if sizes := wording.own_sizes(reply):
        rows.insert(0, ["rows", *(f"{size:,}" for size in sizes)])
    _print_table(None, ["metric", *(name for name, _ in blocks)], rows)
    _print_reasons((label, block.get("undefined", {}).get(label)) for label in labels for _, block in blocks)


def _print_groups(by: str, groups: Sequence[Part]) -> None:
    labels = list(groups[0]["metrics"])
    shown = wording.worst_first(groups, labels[0])[:_MOST_ROWS]
    rows = [[each["key"] or "(missing)", f"{each['n']:,}", *(_score(each, at) for at in labels)] for each in shown]
    _print_table(f"By {shortened(by)}, worst {shortened(labels[0])} first", [by, "n", *labels], rows, total=len(groups))
    _print_reasons((label, each.get("undefined", {}).get(label)) for label in labels for each in shown)


def _print_gates(title: str, gates: Gates) -> None:
    checks = sorted(gates["checks"], key=lambda check: check["passed"])
    rows: list[list[Cell]] = [
        [
            check["rule"],
            wording.group_name(check),
            _marked(wording.observed_in_words(check)),
            _marked("passed" if check["passed"] else "failed"),
        ]
        for check in checks[:_MOST_ROWS]
    ]
    n_failed = sum(not check["passed"] for check in checks)
    outcome = f"FAILED in {n_failed:,} of {counted(len(checks), 'check')}" if n_failed else "passed"
    _print_table(f"{title}: {outcome}", ["rule", "rows", "observed", "result"], rows, text_columns=2, total=len(checks))
    _print_reasons((check["rule"], check.get("reason")) for check in checks[:_MOST_ROWS])


def _print_reasons(reasons: Iterable[tuple[str, Mapping[str, Any] | None]]) -> None:
    for label, message in dict.fromkeys((label, reason["message"]) for label, reason in reasons if reason):
        _print(f"{shortened(label)}: {message}")


def _score(block: Part, label: str) -> Cell:
    return _number(block["metrics"][label], *interval_of(block, label))


def _difference_table(comparisons: Sequence[Part]) -> tuple[list[str], list[list[Cell]]]:
    return wording.difference_table(comparisons, name=str, number=_number, word=_marked)


def _number(value: float | None, low: float | None, high: float | None) -> Cell:
    number, interval = wording.number_in_words(value, low, high)
    return Text.assemble(_marked(number), (interval, "dim"))


def _marked(word: str) -> Text:
    return Text(word, _STYLES.get(word, ""))


def _print_table(
    title: str | None, headers: Sequence[str], rows: Sequence[Sequence[Cell]], text_columns: int = 1, total: int = 0
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, header in enumerate(headers):
        table.add_column(
            Text(wording.label_in_words(header)),
            justify="left" if position < text_columns else "right",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(wording.label_in_words(cell)) for cell in row))
    _print("" if title is None else f"\n{title}", style="bold")
    console, unbounded = Console(), Console(width=100_000)
    # Cells wrap at spaces to fit a window, but no number is cut to fit it.
    least, natural = unbounded.measure(table)
    console.width = max(console.width, least) if console.is_terminal else natural
    _render(console, table)
    if total > len(rows):
        _print(f"… and {total - len(rows):,} more; --json gives them all.")


def _print(line: str, style: str = "") -> None:
    _render(Console(soft_wrap=True), Text(line, style))


def _render(console: Console, content: Table | Text) -> None:
    with console.capture() as captured:
        console.print(content)
    print_text(captured.get())
