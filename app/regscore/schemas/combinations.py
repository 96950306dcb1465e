"""Which fields need each other, and which exclude each other."""

from collections.abc import Set

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.schemas.options import Options
from regscore.schemas.requests import MODEL_FIELDS, Route


def check_combination(route: Route, options: Options, data_fields: Set[str]) -> None:
    """Refuses a field that lacks another that it needs, and fields that conflict.

    `data_fields` has the names of the data fields that were given, those inside `truth` too.
    """
    if route is Route.compare and "y_pred" in data_fields and "variant" not in data_fields:
        raise y_pred_without_variant()
    if route is Route.summarize:
        _check_summary(options, data_fields)
    if "variant" in data_fields and "models" in data_fields:
        raise one_replaces_another("variant", "models")
    _check_required(options, data_fields)
    _check_needs(options, data_fields)
    _check_variants(options, data_fields)
    _check_sums(options)
    _check_duplicates(options)


def _check_duplicates(options: Options) -> None:
    if options.duplicates not in ("error", "first", "last") and not options.latest_column:
        message = Message("{} must be error, first, last or latest:COLUMN.", option("duplicates"))
        raise InputError(ErrorCode.INVALID_VALUE, message, "duplicates")


def y_pred_without_variant() -> InputError:
    message = Message(
        "A comparison takes {}, and takes {} only with {}.",
        option("models"),
        option("y_pred"),
        option("variant"),
    )
    return InputError(ErrorCode.UNKNOWN_FIELD, message, "y_pred")


def one_replaces_another(name: str, other: str) -> InputError:
    message = Message("{} takes the place of {}. Leave one out.", option(name), option(other))
    return InputError(ErrorCode.CONFLICTING_OPTIONS, message, name)


def _check_summary(options: Options, data_fields: Set[str]) -> None:
    if options.confidence is None:
        for name in ("clusters", "models"):
            if name in data_fields:
                raise _needs_confidence(name)
        if options.baseline is not None:
            raise _needs_confidence("baseline")
    rule = "A summary of models takes baseline, and no y_pred."
    if "models" in data_fields and "y_pred" in data_fields:
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, rule, "y_pred")
    if "models" in data_fields and options.baseline is None:
        raise InputError(ErrorCode.MISSING_FIELD, rule, "baseline")


def _needs_confidence(name: str) -> InputError:
    message = Message(
        "{} does not apply here without {}, which gives a summary intervals.",
        option(name),
        option("confidence"),
    )
    return InputError(ErrorCode.UNKNOWN_FIELD, message, name)


def _check_required(options: Options, data_fields: Set[str]) -> None:
    if "y_true" not in data_fields and not options.reference:
        raise _required("y_true")
    compares_models = options.baseline is not None and "variant" not in data_fields
    if compares_models and "models" not in data_fields:
        raise _required("models")
    if not compares_models and data_fields.isdisjoint(MODEL_FIELDS):
        raise _required("y_pred")


def _required(name: str) -> InputError:
    return InputError(ErrorCode.MISSING_FIELD, Message("{} is required.", option(name)), name)


def _check_needs(options: Options, data_fields: Set[str]) -> None:
    """Refuses an option that lacks the data field that it works on.

    An option that has its default needs nothing, since generated clients send every default.
    """
    if "strata" in data_fields:
        _require("variant", data_fields, needed_by="strata")
    if options.paired:
        _require("variant", data_fields, needed_by="paired")
        _require("id", data_fields, needed_by="paired")
    if options.duplicates != "error":
        _require("id", data_fields, needed_by="duplicates")
    if options.segments and "groups" not in data_fields:
        _require("features", data_fields, needed_by="segments")


def _require(name: str, data_fields: Set[str], *, needed_by: str) -> None:
    if name not in data_fields:
        message = Message(
            "Give {}, which {} needs, or leave that out.", option(name), option(needed_by)
        )
        raise InputError(ErrorCode.MISSING_FIELD, message, name)


def _check_sums(options: Options) -> None:
    if options.sum_by and options.reference:
        message = Message(
            "{} does not go with {}: a summary has the errors of rows, and those of sums cannot be "
            "set against them. Leave one out, or sum the rows of both beforehand.",
            option("reference"),
            option("sum_by"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "reference")


def _check_variants(options: Options, data_fields: Set[str]) -> None:
    if options.segments and "variant" in data_fields and not options.paired:
        message = Message(
            "{} sets models against each other row by row. Leave it out, or use {}.",
            option("segments"),
            option("paired"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "segments")
    if options.paired and "strata" in data_fields:
        message = Message("Paired rows need no {}. Leave one out.", option("strata"))
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "strata")
