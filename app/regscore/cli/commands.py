"""The commands. Each returns its exit status."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from regscore.cli import flags
from regscore.cli.field_flags import CommandWithSections, as_parameters, flags_of
from regscore.cli.flags import with_flags
from regscore.cli.writing import json_text, print_text
from regscore.core.errors import InputError
from regscore.schemas.limits import NO_LIMITS
from regscore.schemas.requests import SECOND_TABLES, Route

if TYPE_CHECKING:
    from regscore.pipeline.operations import Answer, Source

PASSED = 0
FAILED = 1


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="regscore")
def regscore() -> None:
    """Score regression models: how good, where they fail, and whether they may ship.

    The data commands need no server. They take tables (CSV, TSV, NDJSON, Parquet, Arrow, xlsx,
    xls, ods), a .json request, or - for standard input.

    \b
    Examples:
      regscore evaluate predictions.csv
      regscore compare predictions.csv --models champion --models challenger
      regscore serve --port 8080

    For tab completion in bash: eval "$(_REGSCORE_COMPLETE=bash_source regscore)".
    For zsh or fish, put its name in place of bash.

    Exit status: 0; 1 when the decision is fail or undecided; 2 for bad input; 3 for a fault in
    regscore.
    """


@regscore.command(cls=CommandWithSections)
@with_flags(
    flags.FILES,
    *flags_of(Route.evaluate),
    flags.FORMAT,
    flags.SCHEDULER,
    flags.JSON,
    flags.OUTPUT,
    flags.UNDECIDED,
)
def evaluate(as_json: bool, undecided_status: int | None, **given: Any) -> int:
    """Score one model. The rows of several files are pooled, and large files are streamed.

    \b
    Examples:
      regscore evaluate predictions.csv --y-true actual --y-pred forecast
      regscore evaluate predictions.csv --groups region --confidence 0.95
      regscore evaluate sales.csv --time day --sum-by 'shop*time:week' --metrics wape
      regscore evaluate part-*.parquet --gates 'rmse<=5' --gates 'r2>0.7'
    """
    return _show(_run("evaluate", **given), as_json, undecided_status)


@regscore.command(cls=CommandWithSections)
@with_flags(
    flags.FILES,
    *flags_of(Route.compare),
    flags.FORMAT,
    flags.SCHEDULER,
    flags.JSON,
    flags.OUTPUT,
    flags.UNDECIDED,
)
def compare(as_json: bool, undecided_status: int | None, **given: Any) -> int:
    """Set models against a baseline, on the same rows and resamples.

    Name each model's column with --models, or give a file for each model. Each is then named
    after its file, the first is the baseline, and --y-pred names the column of predictions. The
    files meet by --id, or by position if each holds the same truths in the same order.

    Exits with 0 only if a challenger should replace the baseline. To ask whether it is no worse,
    give --margin.

    \b
    Examples:
      regscore compare predictions.csv --models champion --models challenger
      regscore compare predictions.csv --models old --models new --metrics rmse --margin 0.02
      regscore compare predictions.csv --models old --models new -o summary.md -o report.html
      regscore compare sales.csv --y-true sold --models old --models new --sum-by 'shop*day:week'
      regscore compare linear.csv boosted.csv --y-true sold --y-pred forecast --id shop --id day
      regscore compare linear.csv boosted.csv --truth solution.csv --id id
    """
    return _show(_run("compare", **given), as_json, undecided_status)


@regscore.command(cls=CommandWithSections)
@with_flags(
    flags.FILES, *flags_of(Route.evaluate, Route.compare), flags.FORMAT, flags.PAGE, flags.UNDECIDED
)
def report(outputs: Sequence[Path], undecided_status: int | None, **given: Any) -> int:
    """Write a self-contained HTML page with the scores and plots of one model, or of several.

    \b
    Examples:
      regscore report predictions.csv --groups region --output report.html
      regscore report predictions.csv --models champion --models challenger -o comparison.html
      regscore report linear.csv boosted.csv --baseline linear --id id
    """
    answer = _run("report", outputs=outputs or [Path("report.html")], **given)
    return _status(answer, undecided_status)


@regscore.command(cls=CommandWithSections)
@with_flags(flags.FILES, *flags_of(Route.summarize), flags.FORMAT, flags.SCHEDULER)
@click.option("--json", is_flag=True, expose_value=False, help="A summary is always JSON.")
def summarize(**given: Any) -> int:
    """Print a small JSON summary of the rows, for merge to pool with others.

    \b
    Example:
      regscore summarize monday.parquet --groups region > monday.json
    """
    print_text(json_text(_run("summarize", **given).reply()))
    return PASSED


@regscore.command(cls=CommandWithSections)
@with_flags(flags.FILES, *flags_of(Route.merge), flags.JSON, flags.MERGE_OUTPUT, flags.UNDECIDED)
def merge(
    files: list[Path],
    outputs: Sequence[Path],
    as_json: bool,
    undecided_status: int | None,
    **given: Any,
) -> int:
    """Score the pooled rows of summaries.

    A file holds a summary, the JSON of an earlier merge, or a merge request.

    \b
    Examples:
      regscore merge monday.json tuesday.json --gates 'r2>0.7'
      regscore merge day-*.json --json > week.json
    """
    from regscore.cli.outputs import check_outputs
    from regscore.pipeline.summary_files import SummaryFiles

    reference = given.pop("reference")
    why_no_rows = "Summaries hold none: give the tables to regscore report."
    check_outputs(outputs, [*files, *reference], why_no_rows=why_no_rows)
    source = SummaryFiles(files, as_parameters(given), reference)
    with source.naming_files():
        return _show(_answer_and_write("merge", source, outputs), as_json, undecided_status)


@regscore.command()
@with_flags(flags.JSON)
def catalog(as_json: bool) -> int:
    """List the metrics.

    \b
    Example:
      regscore catalog --json
    """
    from regscore.cli.display import print_catalog
    from regscore.service.catalog import describe_metrics

    if as_json:
        print_text(json_text(describe_metrics()))
    else:
        print_catalog(describe_metrics())
    return PASSED


@regscore.command()
@with_flags(*flags.SETTINGS)
def serve(**settings: Any) -> int:
    """Run the HTTP service.

    Each flag is also an environment variable: --max-body-bytes is REGSCORE_MAX_BODY_BYTES. The API
    keys are set by REGSCORE_API_KEY and REGSCORE_PREVIOUS_API_KEY alone.

    \b
    Example:
      regscore serve --host 0.0.0.0 --port 8080 --workers 2
    """
    from regscore.api import server

    server.serve(**{name: value for name, value in settings.items() if value is not None})
    return PASSED


def _run(
    operation: str,
    files: list[Path],
    file_format: str | None,
    scheduler: str | None = None,
    outputs: Sequence[Path] = (),
    reference: Sequence[Path] = (),
    **given: Any,
) -> "Answer":
    """Runs an operation on the files, and writes its outputs. `given` has the other flags."""
    from regscore.cli.display import progress_bar
    from regscore.cli.outputs import check_outputs
    from regscore.cli.suggestions import command_to_try
    from regscore.pipeline.files import Files

    second_tables = {name: given.pop(name, ()) for name in SECOND_TABLES}
    check_outputs(
        outputs,
        inputs=[*files, *reference, *chain(*second_tables.values())],
        any_name_is_a_page=operation == "report",
        why_no_rows="Leave it out, or leave out --scheduler." if scheduler else None,
    )
    source = Files(
        paths=files,
        parameters=as_parameters(given),
        file_format=file_format,
        scheduler=scheduler,
        progress=progress_bar,
        second_tables={name: paths for name, paths in second_tables.items() if paths},
        reference=reference,
    )
    try:
        return _answer_and_write(operation, source, outputs)
    except InputError as error:
        error.add_note(command_to_try(error, operation, source))
        raise


def _answer_and_write(operation: str, source: "Source", outputs: Sequence[Path]) -> "Answer":
    from regscore.cli.display import progress_bar
    from regscore.cli.outputs import write_outputs
    from regscore.pipeline.operations import OPERATIONS

    with progress_bar(doing="Reading"):
        loaded = source.load(OPERATIONS[operation], NO_LIMITS)
    with progress_bar():
        answer = OPERATIONS[operation].answer(loaded, NO_LIMITS)
    write_outputs(outputs, answer, source, loaded)
    return answer


def _show(answer: "Answer", as_json: bool, undecided_status: int | None) -> int:
    """Prints the answer, and gives the exit status."""
    from regscore.cli.display import print_result

    if as_json:
        print_text(json_text(answer.reply()))
    else:
        print_result(answer.result)
    return _status(answer, undecided_status)


def _status(answer: "Answer", undecided_status: int | None) -> int:
    if answer.result.outcome == "undecided" and undecided_status is not None:
        return undecided_status
    return PASSED if answer.result.outcome == "pass" else FAILED
