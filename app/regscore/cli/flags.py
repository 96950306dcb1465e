"""The flags. Those of the data commands are the declared fields, spelled with dashes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click

from regscore.core.messages import Placeholder, as_in_api
from regscore.schemas.declaration import REQUIRED, Field, Route
from regscore.schemas.fields import COMPANIONS, JOBS, Request, parameters_of

Command = TypeVar("Command", bound=Callable[..., Any])
Flag = Callable[[Any], Any]

_FILE = click.Path(exists=True, allow_dash=True, path_type=Path)


class CommandWithSections(click.Command):
    """Its help lists the flags by job. Those that are no field, such as --json, are common ones."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        job_of = {name: job for job, names in JOBS.items() for name in names.split()}
        order = {name: place for place, name in enumerate(job_of)}
        sections: dict[str, list[tuple[str, str]]] = {job: [] for job in JOBS}
        by_field = [((flag.name or "").removeprefix("no_"), flag) for flag in self.get_params(ctx)]
        for name, flag in sorted(by_field, key=lambda pair: order.get(pair[0], len(order))):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                sections[job_of.get(name, "Common")].append(record)
        for job, records in sections.items():
            if records:
                with formatter.section(job):
                    formatter.write_dl(records)


def with_flags(*flags: Flag) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def flags_of(*routes: Route) -> Iterator[Flag]:
    """Their values stay text, to be checked just as a query string is."""
    for field in (each for each in Request.of(*routes).values() if each.name in (*COMPANIONS, "reference")):
        meaning = field.meaning.replace("`", "'")
        yield click.option(f"--{field.name}", multiple=True, metavar="FILE", type=_FILE, help=meaning)
    for field in parameters_of(*routes).values():
        name = field.name.replace("_", "-")
        if field.annotation == bool | None:  # whether it is on depends on what is shown
            yield click.option(f"--{name}", is_flag=True, help=f"{_help(field)} On for a table and a report.")
            yield click.option(f"--no-{name}", is_flag=True, help="Leave that out.")
            continue
        if field.default is False:
            yield click.option(f"--{name}", is_flag=True, help=_help(field))
            continue
        metavar = _metavar(field)
        yield click.option(f"--{name}", multiple=True, metavar=metavar, help=_help(field), shell_complete=_complete)
        if field.default is True:
            yield click.option(f"--no-{name}", is_flag=True, help=f"The same as --{name} false.")


def as_parameters(flags: dict[str, Any]) -> dict[str, list[str]]:
    """Those that were typed."""
    parameters: dict[str, list[str]] = {}
    for name, values in flags.items():
        if values is True:
            name, values = (name.removeprefix("no_"), ["false"]) if name.startswith("no_") else (name, ["true"])
        if values:
            parameters.setdefault(name, []).extend(values)
    return parameters


def as_flag(reference: Placeholder) -> str:
    """How the command line spells what a message refers to."""
    if reference.kind == "route":
        return f"regscore {reference.name}"
    if reference.kind != "option":
        return as_in_api(reference)
    flag, value = f"--{reference.name.replace('_', '-')}", reference.value
    if not value:
        return flag
    return f"{flag} {value}" if value.isalnum() else f"{flag} '{value}'"


def _complete(_context: click.Context, flag: click.Parameter, typed: str) -> list[str]:
    """Names of metrics, after the last comma too, and the values of a closed set."""
    from regscore.core.metrics.catalog import METRICS

    annotation = parameters_of(*Route)[flag.name or ""].annotation
    before = typed[: typed.rfind(",") + 1]
    values = METRICS if flag.name == "metrics" else get_args(annotation) if get_origin(annotation) is Literal else ()
    return [before + value for value in values if (before + value).startswith(typed)]


def _metavar(field: Field) -> str:
    if get_origin(field.annotation) is Literal and not field.metavar:
        return "|".join(get_args(field.annotation))
    return field.metavar or ("true|false" if field.annotation is bool else "NAME")


def _help(field: Field) -> str:
    has_default = field.default not in (None, REQUIRED) and isinstance(field.default, str | int)
    default = f" Default: {field.default}." if has_default and field.annotation is not bool else ""
    return field.help.replace("`", "'") + default + (" Repeat for more." if field.is_list else "")


def one(name: str, metavar: str, help: str, type: Any = str, aliases: Sequence[str] = ()) -> Flag:
    """A flag with one value. Left to itself, click would keep the last of several."""

    def only(_context: click.Context, _flag: click.Parameter, values: Sequence[Any]) -> Any:
        if len(values) > 1:
            raise click.UsageError(f"{name} is given {len(values)} times. Give it once.")
        return values[0] if values else None

    return click.option(name, *aliases, metavar=metavar, help=help, type=type, multiple=True, callback=only)


FILES = click.argument("files", nargs=-1, required=True, type=_FILE)
JSON = click.option("--json", "as_json", is_flag=True, help="Print the HTTP reply in place of a table.")
SCHEDULER = one("--scheduler", "ADDRESS", "Spread the files over Dask: local, or a scheduler's tcp:// address.")
_STATUS = click.IntRange(0, 255)
UNDECIDED = one("--undecided-status", "N", "The exit status when evidence is lacking. Default: 1.", _STATUS)
_OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)


def output(help: str) -> Flag:
    help += " Repeat for more."
    return click.option("--output", "-o", "outputs", metavar="FILE", multiple=True, type=_OUTPUT, help=help)


OUTPUT = output("Also write the result: .json, .csv, .md, .prom, or .html for a report.")
MERGE_OUTPUT = output("Also write the result: .json, .csv, .md or .prom.")
PAGE = output(
    "Where to write the page; - for standard output. Default: report.html. A name in .json, .csv, .md or .prom gets "
    "the scores in that format."
)
FORMAT = one(
    "--format",
    "FORMAT",
    "json, csv, tsv, ndjson, parquet, arrow or xlsx. Default: by the extension, and json for -.",
    click.Choice(["json", "csv", "tsv", "ndjson", "parquet", "arrow", "xlsx"], case_sensitive=False),
    aliases=["file_format"],
)
SETTINGS = (
    one("--host", "ADDRESS", "The address to listen on. Default: 127.0.0.1."),
    one("--port", "PORT", "Default: 8000."),
    one("--workers", "N", "Worker processes. Default: 1."),
    click.option("--access-log/--no-access-log", default=None, help="Log a JSON line for each request. Default: on."),
    one("--cors-origins", "ORIGINS", "Origins, parted by commas, whose pages may call. Default: none."),
    one("--root-path", "PATH", "A path prefix that the proxy does not strip."),
    one("--body-timeout", "SECONDS", "How long the headers, or 256 KiB of a body or reply, may take."),
    one("--max-body-bytes", "N", "Bytes in a body, after decompression too."),
    one("--max-values", "N", "Numbers and labels in a request."),
    one("--max-outputs", "N", "Outputs in a request."),
    one("--max-groups", "N", "Groups in a request."),
    one("--max-result-cells", "N", "Values in a reply: groups x outputs x metrics x models."),
    one("--max-resampling-work", "N", "Bootstrap work in a request: rows x resamples x metrics."),
    one("--max-inflight-bytes", "N", "Bytes of bodies that a worker holds at once."),
    one("--max-jobs", "N", "Requests that a worker computes at once."),
    one("--queue-timeout", "SECONDS", "How long a request waits for room before it gets 503."),
    one("--shutdown-delay", "SECONDS", "How long to go on serving after SIGTERM, with /ready failing."),
    one("--shutdown-timeout", "SECONDS", "How long requests in flight then have to finish."),
)
