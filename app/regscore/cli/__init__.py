"""The command line. Commands import their work when they run, so that `--help` does not wait for it."""

import sys
import traceback

import click

from regscore.cli.commands import regscore
from regscore.core.errors import InputError

BAD_INPUT = 2
OWN_FAULT = 3
INTERRUPTED = 130


def main() -> None:
    try:
        status = regscore.main(prog_name="regscore", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = BAD_INPUT
    except click.ClickException as error:
        status = _refuse(error.format_message())
    except InputError as error:
        status = _refuse(error.detail)
    except OSError as error:
        status = _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except click.Abort:
        status = INTERRUPTED
    except Exception:  # Python's own status of 1 would pass for a failed gate
        traceback.print_exc()
        status = OWN_FAULT
    sys.exit(status)


def _refuse(message: str) -> int:
    visible = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in " ".join(message.split()))
    click.echo(f"regscore: {visible}", err=True)
    return BAD_INPUT
