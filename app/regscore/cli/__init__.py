"""The command line. Commands import their work when they run, so that `--help` does not wait."""

import gc
import io
import sys
import traceback
from collections.abc import Sequence

import click

from regscore.cli.commands import regscore
from regscore.cli.field_flags import as_flag
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError, why_not_installed
from regscore.core.messages import Message, Wording, joined, spell
from regscore.core.phrases import escaped, quoted

# Exit statuses. Those of a decision, 0 and 1, are in `commands.py`.
BAD_INPUT = 2
OWN_FAULT = 3
INTERRUPTED = 130

_MOST_COLUMNS = 50  # that a refusal lists
_ADVICE: dict[str, str] = {
    ErrorCode.UNSUPPORTED_FILE_TYPE: " Or give --format.",
    ErrorCode.INVALID_GATE: " Put it in quotes, or the shell takes < and > for itself.",
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The terminal may lack a label's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    gc.freeze()  # The search for garbage at exit would take a fifth of a short command's time.
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Runs one command, and gives its exit status."""
    try:
        status: int = regscore.main(arguments, prog_name="regscore", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.ClickException as error:
        return _refuse(error.format_message())
    except InputError as error:
        return _refuse(spell(error.message + _advice(error), as_flag))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ModuleNotFoundError as error:
        return _refuse(why_not_installed(error))
    except click.Abort:
        return INTERRUPTED
    except Exception:  # Python's own status of 1 would pass for a failed gate.
        traceback.print_exc()
        return OWN_FAULT
    return status


def _advice(error: InputError) -> Wording:
    """What the command line can add to a message that it shares with HTTP."""
    columns = [quoted(name) for name in (error.available_columns or ())[:_MOST_COLUMNS]]
    said = spell(error.message)
    unsaid = [column for column in columns if spell(column) not in said]
    advice: Wording = _ADVICE.get(error.code, "")
    if unsaid:
        advice = Message(" The other columns: {}.", joined(", ", unsaid))
    # `commands.py` adds a command to try as a note on the exception.
    return advice + "".join(getattr(error, "__notes__", ()))


def _refuse(message: str) -> int:
    on_one_line = " ".join(message.split())
    click.echo(f"regscore: {escaped(on_one_line)}", err=True)
    return BAD_INPUT
