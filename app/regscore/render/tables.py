"""The tables of a view."""

from collections.abc import Iterable, Sequence

from regscore.core.phrases import counted, in_full, listed
from regscore.core.rounding import exact_percent, percent, written_apart, written_estimate
from regscore.render.diagnosis import BASELINE_TITLES, best_baseline
from regscore.render.layout import Cell, Column, Section, Table, Tone, Whisker, left_out, whiskers
from regscore.render.rows import Scope, estimate_of, estimates_of
from regscore.render.scoreboard import GroupEntry, Scoreboard, ShownMetric
from regscore.schemas.replies import (
    Baseline,
    Difference,
    GateCheck,
    Outcome,
    RankedModel,
    Scores,
    Verdict,
)

TONES: dict[Outcome, Tone] = {"pass": "good", "undecided": "caution", "fail": "bad"}

_VERDICT_TONES: dict[str, Tone] = {"better": "good", "worse": "bad"}
_MOST_MODELS_ACROSS = 4


def name_of(text: str | None) -> str:
    return in_full(text) if text else "(no label)"


def _names(heading: str, texts: Iterable[str | None]) -> Column:
    return Column(heading, [Cell(name_of(text)) for text in texts])


def _scores(metric: ShownMetric, entries: Iterable[Scores]) -> Column:
    return Column(metric.title, [metric.cell(scores) for scores in entries], is_number=True)


def _counts(sizes: Iterable[int]) -> Column:
    return Column("Rows", [Cell(f"{size:,}") for size in sizes], is_number=True)


def leading_scores(board: Scoreboard) -> Table:
    """A row for each metric of one model, or for each model of a comparison, from the best."""
    if board.comparison is None:
        return _by_metric(board, board.leading, best_baseline(board))
    names = [name for at, name in enumerate(board.best_first) if at < board.most or name == board.baseline]
    models = [board.models[name] for name in names]
    outcomes = {each["name"]: each["outcome"] for each in board.comparison["models"]}
    columns = [
        Column("Model", [Cell(name_of(name), "baseline" if name == board.baseline else "") for name in names]),
        _scores(board.main, models),
        Column("Outcome", [Cell(outcomes[name], tone=TONES[outcomes[name]]) for name in names if name]),
        *(_scores(metric, models) for metric in board.leading[1:]),
    ]
    if not board.gates:  # every outcome is then a verdict, and a pass would say nothing of the baseline or of a tie
        del columns[2]
    columns[2:2] = _ranking([each for each in board.comparison["ranking"] if each["model"] in names])
    if board.whole.own_sizes:
        columns.append(_counts(map(board.whole.size_of, names)))
    if any("answer_rate" in model for model in models):
        rates = [percent(model["answer_rate"], digits=3) if "answer_rate" in model else "–" for model in models]
        columns.append(Column("Answer rate", [*map(Cell, rates)], is_number=True))
    if baseline := best_baseline(board):
        of_baseline = {each.title: _of_baseline(each, baseline) for each in board.leading}
        of_baseline["Model"] = Cell(BASELINE_TITLES[baseline["name"]], "no model")
        columns = [each._replace(cells=[*each.cells, of_baseline.get(each.heading, Cell("–"))]) for each in columns]
    return Table(columns, left_out=left_out(board.best_first, len(names), "model"))


def _of_baseline(metric: ShownMetric, baseline: Baseline) -> Cell:
    value = baseline["metrics"].get(metric.label)
    if value is None or metric.measure.metric.best == "zero":  # a mean's bias is only rounding
        return Cell("–")
    return Cell(written_apart([value], metric.landmarks)[0])


def _ranking(entries: Sequence[RankedModel]) -> list[Column]:
    """Of two models, the verdict says it all."""
    if len(entries) <= 2:
        return []
    columns = [Column("Tied for best", [Cell("yes" if each["tied_for_best"] else "no") for each in entries])]
    if "skill" in entries[0]:
        columns.append(Column("Skill", [Cell(percent(each["skill"])) for each in entries], is_number=True))
        columns.append(Column("Win rate", [Cell(percent(each["win_rate"])) for each in entries], is_number=True))
    return columns


def other_metrics(board: Scoreboard) -> Section:
    return Section("metrics", "Other metrics", tables=[_by_metric(board, board.others)] if board.others else [])


def _by_metric(board: Scoreboard, metrics: Sequence[ShownMetric], baseline: Baseline | None = None) -> Table:
    shown, names = metrics[: 5 * board.most], board.best_first[:_MOST_MODELS_ACROSS]
    columns = [Column("Metric", [Cell(each.title) for each in shown])]
    for name in names:
        cells = [each.cell(board.models[name]) for each in shown]
        columns.append(Column("Value" if name is None else name_of(name), cells, is_number=True))
    if baseline is not None:
        cells = [_of_baseline(each, baseline) for each in shown]
        columns.append(Column(BASELINE_TITLES[baseline["name"]].capitalize(), cells, is_number=True))
    readings = [Cell(each.measure.metric.title, each.measure.metric.reading) for each in shown]
    columns.append(Column("How to read it", readings, is_extra=True))
    cut = left_out(metrics, len(shown), "metric") + left_out(board.best_first, len(names), "model")
    return Table(columns, left_out=cut)


def differences(board: Scoreboard) -> Section:
    """Those with a verdict of worse come first, so that a list which is cut short keeps them."""
    if board.comparison is None or not board.whole.comparisons:
        return Section("comparison", "")
    found = [each for each in board.whole.comparisons if each["metric"] in board.metrics]
    found.sort(key=lambda each: each["verdict"] != "worse")
    shown = found[: 3 * board.most]
    metrics = [board.metrics[each["metric"]] for each in shown]
    marks = [whiskers(estimates_of(each)[:1], 0)[0] for each in shown]
    columns = [
        _names("Model", (each["model"] for each in shown)),
        Column("Metric", [Cell(metric.title) for metric in metrics]),
        *_against_baseline(board, [(board.whole, each) for each in shown], marks),
    ]
    level = exact_percent(board.comparison["confidence"])
    title = f"Differences from {name_of(board.baseline)}, with {level} intervals"
    hint = (
        "Each model's value less the baseline's; for a metric that is best at zero, of their sizes. A verdict of "
        "better or worse needs the whole interval on one side of zero, the upright line. The intervals hold for all "
        "challengers together."
    )
    table = Table(columns, left_out=left_out(found, len(shown), "difference"))
    return Section("comparison", title, hint, tables=[table])


def _against_baseline(
    board: Scoreboard, found: Sequence[tuple[Scope, Difference]], marks: Sequence[Whisker | None]
) -> list[Column]:
    columns = [Column("Verdict", [verdict_cell(each["verdict"]) for _, each in found])]
    if any("within_margin" in each for _, each in found):
        columns.append(Column("Within margin", [_within_margin(each) for _, each in found]))
    changes = [Cell(board.metrics[each["metric"]].change(each).in_words()) for _, each in found]
    absolute = [Cell(*written_estimate(estimates_of(each)[0])) for _, each in found]
    of_baseline = [board.metrics[each["metric"]].cell(scope.models[board.baseline]) for scope, each in found]
    own = [board.metrics[each["metric"]].cell(scope.models[each["model"]]) for scope, each in found]
    return [
        *columns,
        Column("Change", changes),
        Column("Difference", absolute, is_number=True, is_extra=True, whiskers=marks),
        Column("Baseline's value", of_baseline, is_number=True, is_extra=True),
        Column("Model's value", own, is_number=True, is_extra=True),
    ]


def verdict_cell(verdict: Verdict) -> Cell:
    return Cell(verdict, tone=_VERDICT_TONES.get(verdict, "neutral"))


def _within_margin(difference: Difference) -> Cell:
    if difference["verdict"] == "undefined":  # "no" would read as a fault of the model
        return Cell("–")
    if difference["within_margin"]:
        return Cell("yes", tone="good")
    return Cell("no", tone="bad") if difference["beyond_margin"] else Cell("not proven", tone="caution")


def output_names(board: Scoreboard) -> list[str]:
    """Outputs that the caller did not name take the names of their columns."""
    names = [each["name"] for each in board.models[board.baseline].get("outputs", ())]
    columns = board.reply.get("columns", {}).get("y_true", [])
    return columns if len(columns) == len(names) and names == [*map(str, range(len(names)))] else names


def worst_outputs_first(board: Scoreboard) -> list[int]:
    """By the baseline's R² if it is there, since outputs may each have a unit of their own."""
    metric = next((each for each in board.metrics.values() if each.measure.name == "r2"), board.main)
    scores = board.models[board.baseline].get("outputs", [])
    return sorted(range(len(scores)), key=lambda output: metric.worst_first(scores[output]))


def outputs(board: Scoreboard) -> Section:
    order, names, models = worst_outputs_first(board), output_names(board), board.best_first[:_MOST_MODELS_ACROSS]
    shown = [(output, model) for output in order[: board.most] for model in models]
    scores = [board.models[model]["outputs"][output] for output, model in shown]
    # Notes know an output by its position, unless the caller named it.
    positions = [
        "" if names[at] == board.models[model]["outputs"][at]["name"] else f"output {at}" for at, model in shown
    ]
    titles = [Cell(name_of(names[at]), place) for (at, _), place in zip(shown, positions, strict=True)]
    columns = [Column("Output", titles)]
    if board.comparison:
        columns.append(_names("Model", (model for _, model in shown)))
    columns += [_scores(metric, scores) for metric in board.leading]
    cut = left_out(order, board.most, "output") + left_out(board.models, len(models), "model")
    cut += left_out(board.others, 0, "metric")
    hint = "The worst first, by R², which has no unit. Every other score on this page is their average."
    return Section("outputs", "Outputs", hint, tables=[Table(columns, left_out=cut)] if order else [])


def groups(board: Scoreboard, lists: dict[str, list[GroupEntry]]) -> Section:
    n_lists, direction = max(board.most // 2, 1), f" ({board.main.direction})" if board.main.direction else ""
    tables = [_groups_of(board, by, entries) for by, entries in list(lists.items())[:n_lists]]
    hint = (
        f"Groups that do not pass a gate come first, then the worst by {board.main.title}{direction}. "
        "Small groups reach the top by chance more easily, and among many verdicts a few are chance."
    )
    return Section("groups", "Groups", hint, tables=tables, left_out=left_out(lists, n_lists, "label list"))


def _groups_of(board: Scoreboard, by: str, entries: Sequence[GroupEntry]) -> Table:
    shown = entries[: board.most]
    columns = [Column("Group", [*map(_group_name, shown)]), _counts(each.scope.size_of(each.model) for each in shown)]
    if board.comparison:
        found = [(each.scope, each.difference) for each in shown if each.difference]
        columns.append(_names("Model", (each.model for each in shown)))
        columns += _against_baseline(board, found, whiskers([estimates_of(each)[0] for _, each in found], 0))
        if any(each.worse_on for each in shown):
            titles = ([board.metrics[label].title for label in each.worse_on] for each in shown)
            columns.append(Column("Worse on", [Cell(listed(each, str) or "–") for each in titles]))
        cut = left_out(entries, len(shown), "difference")
    else:
        scores, label = [each.scope.models[None] for each in shown], board.main.label
        marks = whiskers([estimate_of(each, label) for each in scores], board.models[None]["metrics"][label])
        columns.append(_scores(board.main, scores)._replace(whiskers=marks))
        columns += [_scores(metric, scores) for metric in board.leading[1:]]
        cut = left_out(entries, len(shown), "group") + left_out(board.others, 0, "metric")
    n_groups = len({each.scope.key for each in entries})
    return Table(columns, f"{name_of(by)}: {counted(n_groups, 'group')}, worst {board.main.title} first", cut)


def _group_name(entry: GroupEntry) -> Cell:
    if entry.check is None or entry.check["passed"]:
        return Cell(name_of(entry.scope.key))
    outcome = entry.check["outcome"]
    return Cell(name_of(entry.scope.key), "gate failed" if outcome == "fail" else "gate undecided", TONES[outcome])


def gates(board: Scoreboard) -> Section:
    shown = board.checks[: 2 * board.most]
    checks = [check for _, check in shown]
    columns = [
        Column("Outcome", [Cell(check["outcome"], tone=TONES[check["outcome"]]) for check in checks]),
        _names("Rule", (check["rule"] for check in checks)),
        Column("Observed", [Cell(observed_in_words(board, check)) for check in checks], is_number=True),
        *([_names("Model", (model for model, _ in shown))] if board.comparison else []),
        Column(
            "Rows",
            [Cell(f"{name_of(each['by'])}: {name_of(each['key'])}" if "by" in each else "all") for each in checks],
        ),
    ]
    cut = left_out(board.checks, len(shown), "check")
    if n_hidden := sum(not check["passed"] for _, check in board.checks[len(shown) :]):
        cut += f"Of those, {n_hidden:,} did not pass."
    hint = "A check is undecided where evidence is lacking. With gate_on=interval, the end that decides is observed."
    return Section("gates", "Gates", hint, tables=[Table(columns, left_out=cut)] if shown else [])


def observed_in_words(board: Scoreboard, check: GateCheck) -> str:
    if check["observed"] is None:
        return "undefined"
    return written_apart([check["observed"]], board.landmarks(board.gates[check["rule"]].subject))[0]
