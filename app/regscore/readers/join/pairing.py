"""Shadow traffic: several variants answered each id, and become models that share their rows."""

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import MISSING_LABEL, Labels, in_reply_order
from regscore.core.data.paths import FieldPath, field_name
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted, shortened
from regscore.readers.join.ids import format_id
from regscore.readers.join.joined_rows import NO_ROW, Pick
from regscore.readers.join.numbering import first_of_equals
from regscore.readers.join.side import Side
from regscore.schemas.arrays.named import MOST_NAMED_LISTS
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import kind_of

_FLOAT32_PRECISION = 2.0**-23


def pair_variants(
    side: Side, cases: Integers, rows: Integers, options: Options, limits: Limits
) -> tuple[Integers, dict[FieldPath, Pick]]:
    """One of the `rows` for each case, and the arrays of each variant as a model.

    With too few or too many variants, or a baseline that is none of them, nothing is paired: the
    rows stay as they are, and there are no arrays.
    """
    variant: Labels | None = side.arrays.get(("variant",))
    of_a_model = [path for path in side.arrays if path[0] in MODEL_FIELDS]
    if variant is None or not of_a_model:
        names_in_message = map(option, ("paired", "variant", "y_pred", "id"))
        message = Message("{} needs {} and {} beside {}.", *names_in_message)
        raise InputError(ErrorCode.MISSING_FIELD, message, "variant")
    names = in_reply_order(set(variant.keys) - {MISSING_LABEL})
    if not 2 <= len(names) <= MOST_NAMED_LISTS or options.baseline not in names:
        return rows, {}
    _refuse_unlabelled(variant, side, of_a_model[0], rows)

    firsts = first_of_equals(cases[rows])
    _refuse_unlike_truths(side, variant, rows, rows[firsts])
    first_of_each_case, case_of_row = np.unique(firsts, return_inverse=True)
    limits.enforce_values(len(first_of_each_case) * len(names))
    picks: dict[FieldPath, Pick] = {}
    for name in names:
        is_own = variant.codes[rows] == variant.keys.index(name)
        own_rows = np.full(len(first_of_each_case), NO_ROW)
        own_rows[case_of_row[is_own]] = rows[is_own]
        picks |= {("models", name, *path): Pick(side, path, own_rows) for path in of_a_model}
    return rows[first_of_each_case], picks


def first_unlike_row(values: Floats, others: Floats) -> int | None:
    """The first row in which the two arrays differ, or None.

    One of two files may have only the digits of a float32, which is no difference.
    """
    are_alike = np.isclose(values, others, rtol=_FLOAT32_PRECISION, atol=0, equal_nan=True)
    unlike = np.nonzero(~are_alike)[0]
    return int(unlike[0]) if len(unlike) else None


def _refuse_unlike_truths(side: Side, variant: Labels, rows: Integers, firsts: Integers) -> None:
    """Each of the rows must have the truth and the weight of the first record of its id."""
    for path, values in side.arrays.items():
        if path[0] in MODEL_FIELDS or kind_of(path).holds_labels:
            continue
        at = first_unlike_row(values[rows], values[firsts])
        if at is None:
            continue
        problem = Message(
            "has the id {} with another {} than {} has for it. The models must share that: "
            "mend it, or give it once, in {}.",
            quoted(format_id(side.ids, int(rows[at]))),
            shortened(field_name(path)),
            quoted(variant.keys[variant.codes[firsts[at]]]),
            option("truth"),
        )
        raise CellError(ErrorCode.DUPLICATE_ID, problem, side.id_fields[0], int(rows[at]))


def _refuse_unlabelled(variant: Labels, side: Side, path: FieldPath, rows: Integers) -> None:
    """Refuses a row that has a prediction at `path` but no variant. A failed call may lack both."""
    if MISSING_LABEL not in variant.keys:
        return
    unlabelled = rows[variant.codes[rows] == variant.keys.index(MISSING_LABEL)]
    predictions = side.comparable(path)
    answered = unlabelled[np.nonzero(~np.isnan(predictions[unlabelled]))[0]]
    if len(answered):
        problem = "is missing. Give each prediction its variant."
        raise CellError(ErrorCode.MISSING_LABEL, problem, "variant", int(answered[0]))
