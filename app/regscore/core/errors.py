"""Refusals. Each names its cause and the way out; the API and the command line decide how to show it."""

from collections.abc import Sequence

from regscore.core.messages import shortened, spell


class InputError(ValueError):
    """The data or the options cannot be scored. `code` is stable for programs; `detail` is for people."""

    def __init__(
        self,
        code: str,
        detail: str,
        field: str | None = None,
        index: int | None = None,
        available_columns: Sequence[str] | None = None,
    ) -> None:
        # Every argument goes to `args`, so that the error survives pickling on its way out of a worker.
        super().__init__(code, spell(detail), field, index, available_columns)
        self.code = code
        self.message = detail  # with its references yet to be spelled
        self.field = field
        self.index = index
        self.available_columns = available_columns

    @property
    def detail(self) -> str:
        return spell(self.message)

    def __str__(self) -> str:
        return self.detail


class UnreadableError(InputError):
    """The bytes are not what their format says they are."""


class UnknownFormatError(InputError):
    """The bytes come in a format that is not served."""


class TooLargeError(InputError):
    """The data is past a size limit."""


class CellError(InputError):
    """One value is at fault. `problem` is a predicate, so that a table can put its own column and row before it."""

    field: str
    index: int

    def __init__(self, code: str, problem: str, field: str, index: int, output: int | None = None) -> None:
        place = f"{shortened(field)}[{index}]" + ("" if output is None else f"[{output}]")
        super().__init__(code, f"{place} {problem}", field, index)
        self.args = (code, spell(problem), field, index, output)
        self.problem = problem
        self.output = output


def why_not_installed(error: ModuleNotFoundError) -> str:
    return (
        f"This needs {error.name}, which the slim installation leaves out. Use the default image, or install "
        "requirements/runtime.txt. Slim serves JSON requests with no ids or times, and draws no report."
    )
