"""How a field is declared. Nothing heavy is imported here or in `fields`, so that `--help` need not wait."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from types import UnionType
from typing import Any, ClassVar, NamedTuple, Self, get_args, get_origin

REQUIRED: Any = ...


class Route(StrEnum):
    """A kind of request, which has a route, a command and a Python function of this name."""

    evaluate = auto()
    compare = auto()
    summarize = auto()
    merge = auto()


class Scope(NamedTuple):
    """The requests that take a field, and what to tell a caller who gives it to another."""

    routes: tuple[Route, ...]
    elsewhere: str


class Kind(Enum):
    """What a data field holds, which decides its JSON and its columns in a table."""

    numbers = auto()  # a column for each output
    weights = auto()
    labels = auto()
    label_lists = auto()  # named after their columns, as models are
    models = auto()
    quantiles = auto()  # each column has its level before it
    samples = auto()  # a column for each draw
    features = auto()  # named columns, each of numbers or of labels
    named_numbers = auto()
    ids = auto()  # a column for each part of a key
    times = auto()
    table = auto()  # other fields, for rows of their own

    @property
    def holds_labels(self) -> bool:
        """Whether its cells are kept as they are written, and not read as numbers."""
        return self in (Kind.labels, Kind.label_lists, Kind.features, Kind.ids, Kind.times)

    @property
    def is_named(self) -> bool:
        """Whether it holds a list under the name of each of its columns."""
        return self in (Kind.models, Kind.label_lists, Kind.features, Kind.named_numbers)

    @property
    def takes_several_columns(self) -> bool:
        return self not in (Kind.weights, Kind.labels, Kind.times)


@dataclass
class Field:
    """An attribute of a `Fields` class, which reads as its default until a value is given."""

    scope: Scope
    default: Any
    meaning: str
    kind: Kind | None = None  # None for an option
    metavar: str = ""  # what `--help` calls its value
    constraints: Mapping[str, Any] = field(default_factory=dict)  # as pydantic names them
    usual_names: tuple[str, ...] = ()  # of columns that are taken when none is named
    of_model: bool = False  # each model may have its own
    members: tuple[str, ...] = ()  # the fields that a table may hold
    name: str = field(init=False)
    annotation: Any = field(init=False)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.annotation = name, owner.__annotations__[name]

    @property
    def is_parameter(self) -> bool:
        """Whether it may stand in a query string. A second table comes as a file, as summaries do."""
        return self.kind is not Kind.table and self.name not in ("summaries", "reference")

    @property
    def is_list(self) -> bool:
        """Whether its query parameter or flag may be repeated."""
        if self.kind is not None:
            return self.kind.takes_several_columns
        given = get_args(self.annotation)[0] if isinstance(self.annotation, UnionType) else self.annotation
        return get_origin(given) is list

    @property
    def help(self) -> str:
        """Its meaning as a query parameter or a flag, where a data field names columns."""
        if self.kind is None:
            return self.meaning
        columns = {
            Kind.numbers: "A column for each output.",
            Kind.features: "`*` is each column with no other role.",
            Kind.quantiles: "Each is written `0.1:COLUMN`.",
            Kind.samples: "A column for each draw.",
            Kind.models: "A column for each, the baseline first.",
        }
        sentences = [self.meaning, columns.get(self.kind, "")]
        if self.usual_names:
            sentences.append("Default: a usual name.")
        elif self.of_model:
            sentences.append("`{model}` stands for each model's name.")
        return " ".join(filter(None, sentences))


def data(scope: Scope, kind: Kind, meaning: str, default: Any = None, **roles: Any) -> Any:
    return Field(scope, default, meaning, kind, "LEVEL:COLUMN" if kind is Kind.quantiles else "COLUMN", **roles)


def option(scope: Scope, default: Any, meaning: str, metavar: str = "", **constraints: Any) -> Any:
    return Field(scope, default, meaning, None, metavar, constraints)


class Fields:
    """Values that are already valid. `vars` gives those that were given."""

    declared: ClassVar[dict[str, Field]]

    def __init_subclass__(cls) -> None:
        cls.declared = {name: each for name, each in vars(cls).items() if isinstance(each, Field)}
        for name, each in cls.declared.items():
            setattr(cls, name, None if each.default is REQUIRED else each.default)

    def __init__(self, **values: Any) -> None:
        self.__dict__ = values

    @classmethod
    def of(cls, *routes: Route) -> dict[str, Field]:
        return {name: each for name, each in cls.declared.items() if not set(routes).isdisjoint(each.scope.routes)}

    def first_given(self, scope: Scope) -> str | None:
        """The name of an option of that scope which does not have its default."""
        options = ((self.declared[name], value) for name, value in vars(self).items())
        return next((each.name for each, value in options if each.scope is scope and value != each.default), None)

    def changed(self, **values: Any) -> Self:
        return type(self)(**vars(self) | values)
