"""The flags, which spell the options and settings with dashes. pydantic validates their values."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
Flag = Callable[[Any], Any]


def with_flags(*flags: Flag) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The flags that were typed, so that the rest keep the default of their schema or the value of a JSON request."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value is not None and value != ()
    }


def _one(name: str, metavar: str, help: str, type: Any = str) -> Flag:
    return click.option(name, metavar=metavar, help=help, type=type)


def _many(name: str, metavar: str, help: str, type: Any = str) -> Flag:
    return click.option(name, metavar=metavar, help=help, type=type, multiple=True)


FILES = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
JSON = click.option("--json", "as_json", is_flag=True, help="Print the HTTP reply in place of a table.")
SCHEDULER = _one("--scheduler", "ADDRESS", "Spread the files over Dask: local, or a scheduler's tcp:// address.")
Y_PRED = _many("--y-pred", "COLUMN", "The predictions; repeat for several outputs. Default: a usual name.")
COLUMNS = (
    _many("--y-true", "COLUMN", "The true values; repeat for several outputs. Default: a usual name."),
    _one("--sample-weight", "COLUMN", "A weight for each row."),
    _many("--y-lower", "COLUMN", "The lower ends of prediction intervals."),
    _many("--y-upper", "COLUMN", "The upper ends of prediction intervals."),
    _many("--groups", "COLUMN", "Score each group of this column too; repeat for more."),
)
SCORING = (
    _many("--metrics", "NAMES", "Such as mae,pinball@0.9, or all. Default: mae,mse,rmse,r2."),
    _one("--missing", "error|drop", "What to do with a row that lacks a number. Default: error."),
    _one("--multioutput", "METHOD", "uniform_average (the default) or variance_weighted."),
    _many("--output-weights", "NUMBER", "An output's weight in the average; one for each.", float),
    _many("--output-names", "NAME", "An output's name; one for each."),
)
INTERVALS = (
    _one("--confidence", "LEVEL", "Give bootstrap intervals at this level, such as 0.95.", float),
    _one("--resamples", "N", "Bootstrap resamples. Default: 1000.", int),
    _one("--seed", "N", "The bootstrap's seed. Default: 0.", int),
    _one("--clusters", "COLUMN", "Rows that share a label here are resampled together."),
    _one("--gate-on", "value|interval", "With interval, the whole interval must satisfy each gate."),
)
GATES = (
    _many("--gates", "RULE", "Such as 'rmse<=5', in quotes; repeat for more. A failed gate exits with 1."),
    click.option("--gate-groups", is_flag=True, default=None, help="Apply the gates to each group as well."),
    _one("--min-group-size", "N", "Do not gate groups with fewer rows.", int),
)
MODELS = (
    _many("--models", "COLUMN", "A model's predictions; repeat for each model."),
    _one("--baseline", "NAME", "The model that the others are measured against. Default: the first."),
    _one("--margin", "FRACTION", "0.02 asks whether each model is at most 2% worse than the baseline.", float),
)
LAYOUT = (
    click.option(
        "--format",
        "file_format",
        type=click.Choice(["json", "csv", "tsv", "ndjson", "parquet", "arrow", "xlsx"], case_sensitive=False),
        metavar="FORMAT",
        help="json, csv, tsv, ndjson, parquet, arrow or xlsx. Default: by the extension, and json for -.",
    ),
    _one("--sheet", "NAME", "The sheet of a workbook. Default: the first."),
    _one("--encoding", "NAME", "Such as cp1252 or gbk. Default: UTF-8."),
    _one("--separator", "CHARACTER", "What stands between cells. Default: comma, semicolon or tab."),
    _one("--decimal", "MARK", "The decimal mark: a point (the default) or a comma."),
    _one("--header", "true|false", "With false, the columns are named 1, 2, ...", bool),
)
SETTINGS = (
    _one("--host", "ADDRESS", "The address to listen on. Default: 127.0.0.1."),
    _one("--port", "PORT", "Default: 8000."),
    _one("--workers", "N", "Worker processes. Default: 1."),
    click.option("--access-log/--no-access-log", default=None, help="Log a JSON line for each request. Default: on."),
    _one("--body-timeout", "SECONDS", "How long an upload may send no byte."),
    _one("--max-body-bytes", "N", "Bytes in a body, after decompression too."),
    _one("--max-values", "N", "Numbers and labels in a request."),
    _one("--max-outputs", "N", "Outputs in a request."),
    _one("--max-groups", "N", "Groups in a request."),
    _one("--max-result-cells", "N", "Values in a reply: groups x outputs x metrics x models."),
    _one("--max-resampling-work", "N", "Bootstrap work in a request: rows x resamples x metrics."),
    _one("--max-inflight-bytes", "N", "Bytes of bodies that a worker holds at once."),
    _one("--max-jobs", "N", "Requests that a worker computes at once."),
    _one("--queue-timeout", "SECONDS", "How long a request waits for room before it gets 503."),
    _one("--shutdown-delay", "SECONDS", "How long to go on serving after SIGTERM, with /ready failing."),
    _one("--shutdown-timeout", "SECONDS", "How long requests in flight then have to finish."),
)
