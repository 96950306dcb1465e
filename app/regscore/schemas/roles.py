"""An array's role is the data field that it fills, or the option that names its column."""

from regscore.core.data.paths import FieldPath
from regscore.core.data.slicing import SLICING_OPTIONS
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import DATA_FIELDS, MODEL_FIELDS

# `by` and `sum_by` are roles too, but their kind depends on the cut.
ROLE_KINDS = DATA_FIELDS | {
    "duplicates": DataKind.TIMES,
    "quantile_level": DataKind.LABELS,
    "sample_id": DataKind.LABELS,
}
PREDICTION_ROLES = ("models", *MODEL_FIELDS)

_KINDS_OF_CUTS = {
    "bins": DataKind.NUMBERS,
    "periods": DataKind.TIMES,
    "labels": DataKind.LABEL_LISTS,
}


def kind_of(path: FieldPath) -> DataKind:
    if path[:2] == ("sum_by", "labels"):  # No reply lists them, so they need no order or limit.
        return DataKind.LABELS
    if path[0] in SLICING_OPTIONS:
        return _KINDS_OF_CUTS[path[1]]
    return ROLE_KINDS[path[0]]
