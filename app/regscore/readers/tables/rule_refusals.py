"""Refuses rules of `where` that would keep other rows than their writer means."""

import re

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import listed, quoted
from regscore.readers.tables.number_patterns import ONE_GROUP
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of
from regscore.readers.tables.rules import Rule

_BETWEEN_VALUES = re.compile(r",|\s(?:and|or|&+|\|+)\s")
_OTHER_SPELLINGS = {"1": "true", "0": "false", "true": "1", "false": "0"}
_NAME_OF_MONTH = re.compile(
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|(nov|dec)(ember)?)\W*\d*",
    re.IGNORECASE,
)


def refuse_unlike_cells(cells: pl.Series, rule: Rule) -> None:
    """Refuses the first of `cells`, if any. They are neither less nor greater than the value."""
    if cells.is_empty():
        return
    way_out = _on_one_value(rule)
    if ONE_GROUP.fullmatch(digits_of(cells[0])) and "," in cells[0]:
        way_out = Message(
            "If its comma parts thousands, use {}, or save the numbers without it.",
            option("decimal", "."),
        )
    cause = Message("It cannot tell whether the cell {} is less or greater.", quoted(cells[0]))
    raise _refusal(rule, cause, way_out)


def refuse_name_of_month(rule: Rule) -> None:
    """In the alphabet, April comes before January."""
    if _NAME_OF_MONTH.fullmatch(rule.value):
        way_out = Message("Set {}, such as %b-%y, or number the months.", option("time_format"))
        raise _refusal(rule, "That names a month, and cannot be read as a time.", way_out)


def refuse_unknown_category(rule: Rule) -> None:
    """For a value that is not among its column's categories, if the column has ordered ones."""
    if rule.categories:
        way_out = Message("Give one of {}.", listed(rule.categories))
        raise _refusal(rule, "Its categories have an order, and that is none of them.", way_out)


def refuse_near_miss(texts: pl.Series, rule: Rule) -> None:
    """For a rule with `!=` that leaves out no row: refuses it if some cells seem to be meant.

    Such cells differ from the value in letter case or quotes, are one of several values that it
    lists, write 1 as true, or are empty where the value is a word such as NA.
    """
    value = rule.value.lower().replace(rule.decimal or ".", ".")
    meant = []
    for piece in _BETWEEN_VALUES.split(value):
        word = piece.strip(" '\"")
        meant += [word, _OTHER_SPELLINGS.get(word, word)]
    meant = [word for word in meant if word]
    if value in MISSING_WORDS:
        meant.append("")
    near = texts.filter(texts.str.to_lowercase().is_in(meant))
    if not near.is_empty():
        cause = Message("No cell is written so, but some are {}.", quoted(near[0]))
        raise _refusal(rule, cause, _on_one_value(rule))


def _on_one_value(rule: Rule) -> Message:
    return Message(
        "Give one value, written as the cells are and with no quotes. Repeat {} for a second rule.",
        option(rule.field),
    )


def _refusal(rule: Rule, cause: Wording, way_out: Wording) -> InputError:
    message = Message(
        "{} compares column {} with {}. {} {}",
        option(rule.field),
        quoted(rule.column),
        quoted(rule.value),
        cause,
        way_out,
    )
    return InputError(ErrorCode.INVALID_VALUE, message, rule.field)
