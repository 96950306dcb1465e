"""The command line. Commands import their work when they run, so that `--help` does not wait for it."""

import gc
import io
import sys
import traceback

import click

from regscore.cli.commands import regscore
from regscore.cli.flags import as_flag
from regscore.core.errors import InputError, why_not_installed
from regscore.core.messages import spell
from regscore.core.phrases import escaped, quoted

BAD_INPUT = 2
OWN_FAULT = 3
INTERRUPTED = 130

_MOST_COLUMNS = 50
_ADVICE = {
    "unsupported_file_type": " Or give --format.",
    "invalid_gate": " Put it in quotes, or the shell takes < and > for itself.",
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may lie outside the terminal's encoding
    try:
        status = regscore.main(prog_name="regscore", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = BAD_INPUT
    except click.ClickException as error:
        status = _refuse(error.format_message())
    except InputError as error:
        status = _refuse(spell(error.message + _advice(error), as_flag))
    except OSError as error:
        status = _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ModuleNotFoundError as error:
        status = _refuse(why_not_installed(error))
    except click.Abort:
        status = INTERRUPTED
    except Exception:  # Python's own status of 1 would pass for a failed gate
        traceback.print_exc()
        status = OWN_FAULT
    gc.freeze()  # the search for garbage at exit would take a fifth of a short command's time
    sys.exit(status)


def _advice(error: InputError) -> str:
    """What the command line can add to a message that it shares with HTTP."""
    columns = [quoted(name) for name in (error.available_columns or ())[:_MOST_COLUMNS]]
    advice = _ADVICE.get(error.code, "")
    if not all(column in error.message for column in columns):
        advice = f" Columns: {', '.join(columns)}."
    return advice + "".join(getattr(error, "__notes__", ()))


def _refuse(message: str) -> int:
    click.echo(f"regscore: {escaped(' '.join(message.split()))}", err=True)
    return BAD_INPUT
