"""The flags of the data commands: the fields of their requests, spelled with dashes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import click

from regscore.cli.flags import EXISTING_FILE, Flag
from regscore.core.messages import Placeholder, as_in_api
from regscore.schemas.parameters import FILE_FIELDS, QueryParameter, parameters_of
from regscore.schemas.requests import Route, fields_of
from regscore.schemas.sections import SECTIONS


class CommandWithSections(click.Command):
    """A command whose help lists the flags in sections. "Common" takes any that has no section."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # The lines of help by field. --no-NAME stands beside --NAME.
        records: dict[str, list[tuple[str, str]]] = {}
        for flag in self.get_params(ctx):
            record = flag.get_help_record(ctx) if isinstance(flag, click.Option) else None
            if record is not None:
                records.setdefault((flag.name or "").removeprefix("no_"), []).append(record)

        in_a_section = set(chain(*SECTIONS.values()))
        others = [name for name in records if name not in in_a_section]
        sections = SECTIONS | {"Common": [*SECTIONS["Common"], *others]}
        for title, names in sections.items():
            if own := [record for name in names for record in records.get(name, ())]:
                with formatter.section(title):
                    formatter.write_dl(own)


def flags_of(*routes: Route) -> Iterator[Flag]:
    """A flag for each field of the routes. Values stay text, to be checked as a query's are."""
    for name, field in fields_of(*routes).items():
        if name in FILE_FIELDS:
            meaning = _plain(field.description or "")
            yield click.option(
                f"--{name}", multiple=True, metavar="FILE", type=EXISTING_FILE, help=meaning
            )
    for parameter in parameters_of(*routes).values():
        yield from _flags_of_parameter(parameter)


def _flags_of_parameter(parameter: QueryParameter) -> Iterator[Flag]:
    """The parameter's flag, and --no-NAME too for a switch that is or may be on by default."""
    name = parameter.name.replace("_", "-")
    default = parameter.field.default
    if parameter.value_type is bool and default is None:  # The request decides its default.
        yield click.option(f"--{name}", is_flag=True, help=_help(parameter))
        yield click.option(f"--no-{name}", is_flag=True, help="Turn that off.")
    elif default is False:
        yield click.option(f"--{name}", is_flag=True, help=_help(parameter))
    else:
        yield click.option(
            f"--{name}",
            multiple=True,
            metavar=parameter.metavar,
            help=_help(parameter),
            shell_complete=_complete,
        )
    if default is True:
        yield click.option(f"--no-{name}", is_flag=True, help=f"The same as --{name} false.")


def _help(parameter: QueryParameter) -> str:
    text = _plain(parameter.help)
    if type(parameter.field.default) in (str, int):
        text += f" Default: {parameter.field.default}."
    if parameter.is_list:
        text += " Repeat for more."
    return text


def _plain(markdown: str) -> str:
    return markdown.replace("`", "'")


def _complete(_context: click.Context, flag: click.Parameter, typed: str) -> list[str]:
    """The completions of `typed` after its last comma: metrics, or the flag's choices."""
    from regscore.core.metrics.catalog import METRICS

    values = METRICS if flag.name == "metrics" else parameters_of(*Route)[flag.name or ""].choices
    before = typed[: typed.rfind(",") + 1]
    return [before + value for value in values if (before + value).startswith(typed)]


def as_parameters(flags: Mapping[str, bool | Sequence[str]]) -> dict[str, list[str]]:
    """The flags that were typed, as a query string would hold them."""
    parameters: dict[str, list[str]] = {}
    for name, given in flags.items():
        if given is True:
            value = "false" if name.startswith("no_") else "true"
            parameters.setdefault(name.removeprefix("no_"), []).append(value)
        elif given:
            parameters.setdefault(name, []).extend(given)
    return parameters


def as_flag(placeholder: Placeholder) -> str:
    """How the command line spells an option or a route in a message."""
    kind, name, value = placeholder
    if kind == "route":
        return f"regscore {name}"
    if kind != "option":
        return as_in_api(placeholder)
    flag = f"--{name.replace('_', '-')}"
    if not value:
        return flag
    return f"{flag} {value}" if value.isalnum() else f"{flag} '{value}'"
