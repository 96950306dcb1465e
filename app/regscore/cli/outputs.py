"""The files of --output: checked before the work, and written after it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import click

from regscore.cli.writing import is_open_as, json_text, print_text, write_files
from regscore.pipeline.operations import REPORT, Answer
from regscore.pipeline.sources import Input, Source
from regscore.render.formats import TEXT_FORMATS
from regscore.render.reply import reply_of
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.service.result import Result

_STANDARD_STREAM = Path("-")
_PAGE = ".html"


_RENDERERS: dict[str, Callable[[Result, Limits], str]] = {".json": lambda result, _: json_text(reply_of(result))}
_RENDERERS |= {each.extension: each.render for each in TEXT_FORMATS}


def check_outputs(
    outputs: Sequence[Path], inputs: Sequence[Path], *, any_name_is_a_page: bool = False, no_rows: str | None = None
) -> None:
    """`no_rows` says why no page can be made, if so."""
    for output in outputs:
        name, is_page = f"--output {click.format_filename(output)}", _is_page(output)
        if is_page and not any_name_is_a_page and output.suffix.lower() != _PAGE:
            raise click.UsageError(f"{name} names no format. End it in {', '.join(_RENDERERS)} or {_PAGE}.")
        if is_page and no_rows:
            raise click.UsageError(f"{name} is a report, which needs the rows. {no_rows}")
        if output == _STANDARD_STREAM:
            continue
        if output.is_file() and any(_is_same(output, each) for each in inputs):
            raise click.UsageError(f"{name} is an input file, which would be overwritten. Choose another name.")
        folder = Path(os.path.realpath(output)).parent
        if not output.exists() and not folder.is_dir():
            raise click.UsageError(f"{name} is in a folder that does not exist. Make it first.")
        if not os.access(output if output.exists() else folder, os.W_OK):
            raise click.UsageError(f"{name} may not be written. Choose another place.")


def write_outputs(outputs: Sequence[Path], answer: Answer, source: Source, loaded: Input) -> None:
    """`loaded` is what the source gave, and the answer was made from."""
    result, page = cache(lambda: _result(answer, loaded)), cache(lambda: _page(answer, source, loaded))
    texts = {
        path: page() if _is_page(path) else _RENDERERS[path.suffix.lower()](result(), NO_LIMITS) for path in outputs
    }
    printed = texts.pop(_STANDARD_STREAM, None)
    write_files(texts)
    if printed is not None:
        # In ASCII it is right in any encoding of the pipe.
        print_text(printed.encode("ascii", "xmlcharrefreplace").decode())
    setback = f"; the outcome is {answer.outcome}" if answer.operation is REPORT and answer.outcome != "pass" else ""
    for path in texts:
        click.echo(f"Wrote {click.format_filename(path)}{setback}", err=True)


def _is_page(output: Path) -> bool:
    return output.suffix.lower() not in _RENDERERS


def _is_same(output: Path, source: Path) -> bool:
    return is_open_as(output, 0) if source == _STANDARD_STREAM else source.exists() and output.samefile(source)


# A page is scored apart from the reply: its extra metrics bring notes of their own, and it cannot be streamed.


def _result(answer: Answer, loaded: Input) -> Result:
    if answer.operation.for_report:
        answer = replace(answer.operation, for_report=False).answer(loaded, NO_LIMITS)
    return answer.result


def _page(answer: Answer, source: Source, loaded: Input) -> str:
    if not answer.operation.for_report:
        # Only files on disk are streamed, and those can be read again.
        given = loaded if loaded.summary is None else REPORT.load(source, NO_LIMITS)
        answer = REPORT.answer(given, NO_LIMITS)
    return answer.page()
