"""The flags that are no field of a request: files, outputs and the server's settings."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from regscore.readers.tables.table_format import TableFormat

Flag = Callable[[Any], Any]

EXISTING_FILE = click.Path(exists=True, allow_dash=True, path_type=Path)

_Command = TypeVar("_Command", bound=Callable[..., Any])
_FILE_TO_WRITE = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)
_FORMATS = ["json", *(each.value for each in TableFormat if each is not TableFormat.json)]


def with_flags(*flags: Flag) -> Callable[[_Command], _Command]:
    """A decorator that gives a command the flags, in this order in its help."""

    def decorate(command: _Command) -> _Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def _once(
    name: str,
    metavar: str,
    meaning: str,
    value_type: "click.ParamType[Any]" = click.STRING,
    keyword: str | None = None,
) -> Flag:
    """A flag that may be given only once. Left to itself, click would keep the last of several.

    The command gets the value as `keyword`, or else under the flag's own name.
    """

    def the_only(_context: click.Context, _flag: click.Parameter, values: Sequence[Any]) -> Any:
        if len(values) > 1:
            raise click.UsageError(f"{name} is given {len(values)} times. Give it once.")
        return values[0] if values else None

    names = [name, keyword] if keyword else [name]
    return click.option(
        *names, metavar=metavar, help=meaning, type=value_type, multiple=True, callback=the_only
    )


def _output(meaning: str) -> Flag:
    return click.option(
        "--output",
        "-o",
        "outputs",
        metavar="FILE",
        multiple=True,
        type=_FILE_TO_WRITE,
        help=f"{meaning} Repeat for more.",
    )


FILES = click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
FORMAT = _once(
    "--format",
    "FORMAT",
    f"{', '.join(_FORMATS[:-1])} or {_FORMATS[-1]}. Default: by the extension, and json for -.",
    click.Choice(_FORMATS, case_sensitive=False),
    keyword="file_format",
)
SCHEDULER = _once(
    "--scheduler", "ADDRESS", "Spread the files over Dask: local, or a scheduler's tcp:// address."
)
JSON = click.option(
    "--json", "as_json", is_flag=True, help="Print the HTTP reply in place of a table."
)
UNDECIDED = _once(
    "--undecided-status",
    "N",
    "The exit status when evidence is lacking. Default: 1.",
    click.IntRange(0, 255),
)
OUTPUT = _output("Also write the result: .json, .csv, .md, .prom, or .html for a report.")
MERGE_OUTPUT = _output("Also write the result: .json, .csv, .md or .prom.")
PAGE = _output(
    "Where to write the page; - for standard output. Default: report.html. "
    "A name in .json, .csv, .md or .prom gets the scores in that format."
)
SETTINGS = (
    _once("--host", "ADDRESS", "The address to listen on. Default: 127.0.0.1."),
    _once("--port", "PORT", "Default: 8000."),
    _once("--workers", "N", "Worker processes. Default: 1."),
    click.option(
        "--access-log/--no-access-log",
        default=None,
        help="Log a JSON line for each request. Default: on.",
    ),
    _once(
        "--cors-origins",
        "ORIGINS",
        "Origins, parted by commas, whose pages may call. Default: none.",
    ),
    _once("--root-path", "PATH", "A path prefix that the proxy does not strip."),
    _once(
        "--body-timeout",
        "SECONDS",
        "How long the headers, or 256 KiB of a body or reply, may take.",
    ),
    _once("--max-body-bytes", "N", "Bytes in a body, after decompression too."),
    _once("--max-values", "N", "Numbers and labels in a request."),
    _once("--max-outputs", "N", "Outputs in a request."),
    _once("--max-groups", "N", "Groups in a request."),
    _once("--max-result-cells", "N", "Values in a reply: groups x outputs x metrics x models."),
    _once("--max-resampling-work", "N", "Bootstrap work in a request: rows x resamples x metrics."),
    _once("--max-inflight-bytes", "N", "Bytes of bodies that a worker holds at once."),
    _once("--max-jobs", "N", "Requests that a worker computes at once."),
    _once("--queue-timeout", "SECONDS", "How long a request waits for room before it gets 503."),
    _once(
        "--shutdown-delay",
        "SECONDS",
        "How long to go on serving after SIGTERM, with /ready failing.",
    ),
    _once("--shutdown-timeout", "SECONDS", "How long requests in flight then have to finish."),
)
