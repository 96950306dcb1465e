"""Refusals. Each names its cause and the way out; each front door decides how to show it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from regscore.core.codes import DoubtCode, ErrorCode, refusal_code
from regscore.core.codes.base import Code
from regscore.core.messages import Message, Wording, spell
from regscore.core.phrases import shortened


class InputError(ValueError):
    """The data or the options cannot be scored.

    `code` is stable, for programs, and `detail` is for people. `field` and `index` say where
    the fault lies, if it has a place.
    """

    def __init__(
        self,
        code: Code,
        message: Wording,
        field: str | None = None,
        index: int | None = None,
        available_columns: Sequence[str] | None = None,
    ) -> None:
        # Pickling calls the class with `args`, as when the error leaves a worker.
        super().__init__(str(code), spell(message), field, index, available_columns)
        self.code = str(code)
        self.message = message
        self.field = field
        self.index = index
        self.available_columns = available_columns

    @property
    def detail(self) -> str:
        return spell(self.message)

    def __str__(self) -> str:
        return self.detail


class CellError(InputError):
    """One value is at fault.

    `problem` is a sentence without its subject, such as "is missing.", so that a table can put its
    own column and row before it.
    """

    field: str
    index: int

    def __init__(
        self,
        code: ErrorCode | DoubtCode,
        problem: Wording,
        field: str,
        index: int,
        output: int | None = None,
    ) -> None:
        place = Message("{}[{}]", shortened(field), index)
        if output is not None:
            place = Message("{}[{}]", place, output)
        super().__init__(code, Message("{} {}", place, problem), field, index)
        self.args = (str(code), spell(problem), field, index, output)  # for pickling
        self.problem = problem
        self.output = output

    def at(self, field: str, index: int) -> "CellError":
        """The same fault at another place, such as the row's index before a join."""
        return CellError(refusal_code(self.code), self.problem, field, index, self.output)


@contextmanager
def refusals_opening_with(words: Wording) -> Iterator[None]:
    """Put words, such as a file's name, before the message of any refusal in the block."""
    try:
        yield
    except InputError as error:
        error.message = Message("{}: {}", words, error.message)
        raise


def why_not_installed(error: ModuleNotFoundError) -> str:
    return (
        f"This needs {error.name}, which the slim installation leaves out. Use the default image, "
        "or install requirements/runtime.txt. Slim has one command, regscore serve, which takes "
        "JSON requests with no ids or times, and draws no report."
    )
