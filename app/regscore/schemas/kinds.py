"""What a data field holds, which decides how it looks in JSON and in a table."""

from enum import Enum, auto


class DataKind(Enum):
    NUMBERS = auto()  # a column for each output
    WEIGHTS = auto()
    LABELS = auto()
    LABEL_LISTS = auto()  # named after their columns, as models are
    MODELS = auto()
    QUANTILES = auto()  # each column has its level before it
    SAMPLES = auto()  # a column for each draw
    FEATURES = auto()  # named columns, each of numbers or of labels
    IDS = auto()  # a column for each part of a key
    TIMES = auto()
    TABLE = auto()  # other fields, for rows of their own

    @property
    def holds_labels(self) -> bool:
        """Whether its cells are kept as they are written, and not read as numbers."""
        return self in _OF_LABELS

    @property
    def is_named(self) -> bool:
        """Whether it holds a list under the name of each of its columns."""
        return self in (DataKind.MODELS, DataKind.LABEL_LISTS, DataKind.FEATURES)

    @property
    def takes_several_columns(self) -> bool:
        return self not in (DataKind.WEIGHTS, DataKind.LABELS, DataKind.TIMES)


_OF_LABELS = (
    DataKind.LABELS,
    DataKind.LABEL_LISTS,
    DataKind.FEATURES,
    DataKind.IDS,
    DataKind.TIMES,
)
