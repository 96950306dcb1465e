"""A reply as a short summary for a pull request. Every list is cut short, so that it fits a comment."""

from collections.abc import Iterator, Sequence

from regscore.render import wording
from regscore.render.markdown_text import label, sentence
from regscore.render.rows import Part, checks_of, comparisons_of, interval_of

_MOST_ROWS = 12
_MOST_COLUMNS = 6
_MOST_GROUPS = 5
_MOST_MESSAGES = 8


def to_markdown(reply: Part) -> str:
    sections = (
        _decision,
        _scores,
        _segments,
        _differences if "models" in reply else _worst_groups,
        _failed_gates,
        _notes,
    )
    return "\n\n".join(block for section in sections for block in section(reply) if block) + "\n"


def _decision(reply: Part) -> Iterator[str]:
    if decision := reply.get("decision"):
        yield f"## Decision: {decision['outcome']}"
        yield from _bullets([sentence(reason["message"]) for reason in decision["reasons"]])


def _scores(reply: Part) -> Iterator[str]:
    yield "### Scores"
    yield " ".join([f"{wording.rows_in_words(reply)}.", *map(sentence, wording.method_in_words(reply))])
    columns = wording.score_columns(reply)
    shown, metrics = columns[:_MOST_COLUMNS], list(columns[0][1]["metrics"])
    rows = [[label(metric), *(_score(scores, metric) for _, scores in shown)] for metric in metrics]
    if sizes := wording.own_sizes(reply):
        rows.insert(0, ["rows", *(f"{size:,}" for size in sizes[:_MOST_COLUMNS])])
    yield from _table(["metric", *(name if scores is reply else label(name) for name, scores in shown)], rows)
    yield _more(len(columns) - len(shown), "models" if "models" in reply else "outputs")


def _segments(reply: Part) -> Iterator[str]:
    if segments := reply.get("segments"):
        yield "### Weak segments"
        yield from _bullets([sentence(wording.segment_in_words(segment)) for segment in segments])


def _worst_groups(reply: Part) -> Iterator[str]:
    if groups := reply.get("groups"):
        metric = next(iter(reply["metrics"]))
        worst = wording.worst_first(groups, metric)[:_MOST_GROUPS]
        yield "### Worst groups"
        rows = [[_scope(group), f"{group['n']:,}", _score(group, metric)] for group in worst]
        yield from _table(["group", "rows", label(metric)], rows, total=len(groups))


def _differences(reply: Part) -> Iterator[str]:
    overall = sorted(reply["comparisons"], key=lambda each: each["verdict"] != "worse")
    worse = [(scope, each) for scope, each in comparisons_of(reply) if "key" in scope and each["verdict"] == "worse"]
    if overall:
        yield "### Differences"
        yield f"Against {label(reply['baseline'])}, with {reply['confidence'] * 100:g}% intervals."
        yield from _table(*_difference_table(overall[:_MOST_ROWS]), text_columns=2, total=len(overall))
    if "best" in reply:
        yield sentence(wording.best_in_words(reply))
    if worse:
        yield "### Groups where a model is worse"
        headers, rows = _difference_table([each for _, each in worse[:_MOST_GROUPS]])
        rows = [[_scope(scope), *row] for (scope, _), row in zip(worse, rows, strict=False)]
        yield from _table(["group", *headers], rows, text_columns=3, total=len(worse))


def _difference_table(comparisons: Sequence[Part]) -> tuple[list[str], list[list[str]]]:
    return wording.difference_table(comparisons, label, _number, lambda word: "**worse**" if word == "worse" else word)


def _failed_gates(reply: Part) -> Iterator[str]:
    if failed := [(model, check) for model, check in checks_of(reply) if not check["passed"]]:
        first = 0 if "models" in reply else 1
        rows = [
            [label(model or ""), label(check["rule"]), _scope(check), wording.observed_in_words(check)][first:]
            for model, check in failed[:_MOST_ROWS]
        ]
        yield "### Failed gates"
        yield from _table(["model", "rule", "rows", "observed"][first:], rows, 3 - first, total=len(failed))


def _notes(reply: Part) -> Iterator[str]:
    undefined = [
        f"{metric}: {reason['message']}"
        for _, scores in wording.score_columns(reply)
        for metric, reason in scores.get("undefined", {}).items()
    ]
    if messages := [*(note["message"] for note in reply.get("notes", ())), *dict.fromkeys(undefined)]:
        yield "### Notes"
        yield from _bullets([sentence(message) for message in messages])


def _score(scores: Part, metric: str) -> str:
    return _number(scores["metrics"][metric], *interval_of(scores, metric))


def _number(value: float | None, low: float | None, high: float | None) -> str:
    return "".join(wording.number_in_words(value, low, high))


def _scope(scope: Part) -> str:
    return label(wording.group_name(scope)) if "key" in scope else "all"


def _bullets(lines: Sequence[str]) -> Iterator[str]:
    yield "\n".join(f"- {line}" for line in lines[:_MOST_MESSAGES])
    yield _more(len(lines) - _MOST_MESSAGES)


def _table(
    headers: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1, total: int = 0
) -> Iterator[str]:
    rule = ["---" if position < text_columns else "---:" for position in range(len(headers))]
    shown = rows[:_MOST_ROWS]
    yield "\n".join(f"| {' | '.join(cells)} |" for cells in (headers, rule, *shown))
    yield _more(max(total, len(rows)) - len(shown))


def _more(number: int, what: str = "") -> str:
    return f"… and {number:,} more{f' of the {what}' if what else ''}, in the JSON reply." if number > 0 else ""
