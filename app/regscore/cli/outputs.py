"""The files of --output: checked before the work, and written after it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import click

from regscore.cli.writing import is_open_as, json_text, print_text, write_files
from regscore.pipeline.files import Files
from regscore.pipeline.inputs import Input, StreamedRows
from regscore.pipeline.operations import REPORT, Answer, Source
from regscore.render.formats import TEXT_FORMATS
from regscore.render.reply import reply_of
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.service.result import Result

_STANDARD_STREAM = Path("-")
_PAGE = ".html"


def _as_json(result: Result, _limits: Limits) -> str:
    return json_text(reply_of(result))


_RENDERERS: dict[str, Callable[[Result, Limits], str]] = {
    ".json": _as_json,
    **{each.extension: each.render for each in TEXT_FORMATS},
}


def check_outputs(
    outputs: Sequence[Path],
    inputs: Sequence[Path],
    *,
    any_name_is_a_page: bool = False,
    why_no_rows: str | None = None,
) -> None:
    """Refuses an output that could not be written.

    Where the rows will not be at hand, `why_no_rows` ends the refusal of a report.
    """
    for output in outputs:
        names_no_format = output.suffix.lower() not in (*_RENDERERS, _PAGE)
        if names_no_format and not any_name_is_a_page:
            _refuse(output, f"names no format. End it in {', '.join(_RENDERERS)} or {_PAGE}.")
        if _is_page(output) and why_no_rows:
            _refuse(output, f"is a report, which needs the rows. {why_no_rows}")
        if output != _STANDARD_STREAM:
            _check_may_be_written(output, inputs)


def _check_may_be_written(output: Path, inputs: Sequence[Path]) -> None:
    if output.is_file() and any(_is_same(output, each) for each in inputs):
        _refuse(output, "is an input file, which would be overwritten. Choose another name.")
    folder = Path(os.path.realpath(output)).parent
    if not output.exists() and not folder.is_dir():
        _refuse(output, "is in a folder that does not exist. Make it first.")
    if not os.access(output if output.exists() else folder, os.W_OK):
        _refuse(output, "may not be written. Choose another place.")


def _refuse(output: Path, problem: str) -> NoReturn:
    raise click.UsageError(f"--output {click.format_filename(output)} {problem}")


def _is_page(output: Path) -> bool:
    """Whether the output gets the HTML report, as any name does that names no other format."""
    return output.suffix.lower() not in _RENDERERS


def _is_same(output: Path, input_path: Path) -> bool:
    if input_path == _STANDARD_STREAM:
        return is_open_as(output, descriptor=0)
    return input_path.exists() and output.samefile(input_path)


def write_outputs(outputs: Sequence[Path], answer: Answer, source: Source, loaded: Input) -> None:
    """Writes each output in the format of its name. The answer was made from `loaded`."""
    texts: dict[Path, str] = {}
    if pages := [path for path in outputs if _is_page(path)]:
        texts |= dict.fromkeys(pages, _page(answer, source, loaded))
    if others := [path for path in outputs if not _is_page(path)]:
        result = _result(answer, loaded)
        texts |= {path: _RENDERERS[path.suffix.lower()](result, NO_LIMITS) for path in others}

    files = {path: texts[path] for path in outputs if path != _STANDARD_STREAM}
    write_files(files)
    if _STANDARD_STREAM in texts:
        # In ASCII the page is right in any encoding of the pipe.
        print_text(texts[_STANDARD_STREAM].encode("ascii", "xmlcharrefreplace").decode())
    setback = _setback(answer.result) if answer.operation is REPORT else ""
    for path in files:
        click.echo(f"Wrote {click.format_filename(path)}{setback}", err=True)


def _setback(result: Result) -> str:
    """What follows "Wrote …" unless the outcome is a pass.

    `regscore report` prints no scores, so nothing else would explain its exit status.
    """
    if result.outcome == "pass":
        return ""
    if result.recommendation is not None:
        return f"; the recommendation is {result.recommendation.action}"
    return f"; the outcome is {result.outcome}"


def _result(answer: Answer, loaded: Input) -> Result:
    """The result for the outputs other than the page.

    A report's own result has more metrics, whose notes do not belong there. So it is scored again.
    """
    if answer.operation is REPORT:
        return replace(REPORT, for_report=False).answer(loaded, NO_LIMITS).result
    return answer.result


def _page(answer: Answer, source: Source, loaded: Input) -> str:
    assert isinstance(source, Files)  # Summaries give no page.
    if answer.operation is REPORT:
        return answer.page(source.file_names)
    if isinstance(loaded, StreamedRows):  # Only files on disk are streamed, and can be read again.
        loaded = source.load(REPORT, NO_LIMITS)
    return REPORT.answer(loaded, NO_LIMITS).page(source.file_names)
