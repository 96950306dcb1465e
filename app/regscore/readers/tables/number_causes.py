"""The likely reason that a cell is not a number, and what its owner can do about it."""

import re

import polars as pl

from regscore.core.messages import Message, Wording, option
from regscore.readers.spreadsheet.summary_labels import names_a_summary
from regscore.readers.tables.number_spellings import digits_of, looks_numeric
from regscore.readers.tables.read_job import ReadJob

_LONGEST_EXAMINED = 100
_ACCOUNTANTS_NEGATIVE = r"\([\d.,]+\)|[\d.,]+-"
_LIST_OF_NUMBERS = (
    r"(?s)\[.*\d,?\s.*"  # [1, 2] and [1 2], of which only the start may be examined
    r"|\[.*\..*,.*"  # [1.5,2]
    r"|[\w.]+\(\[.*\d,?\s+-?\d.*"  # array([1, 2])
)
_SPREADSHEET_ERROR = r"#[A-Z/0_]+[!?]?"
_BOOLEAN = r"(?i)true|false"
_DATE = r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}"
_CAUSES = {
    _ACCOUNTANTS_NEGATIVE: "Write a negative number with a leading minus sign.",
    _LIST_OF_NUMBERS: "A cell holds one number. Give each output or draw a column of its own.",
    _SPREADSHEET_ERROR: (
        "It is a spreadsheet error. Mend the formula, or empty the cell to mark it as missing."
    ),
    _BOOLEAN: "Booleans are not numbers. Write them as 1 and 0.",
    _DATE: "Dates are not numbers. Check the column and its cell format.",
}
_ONE_GROUP_OF_THREE = r"\W*[1-9]\d{0,2}[.,]\d{3}\]?"
_UNCLEAR_THOUSANDS = (
    "It has thousands separators that could be read in two ways. Save the numbers without them."
)


def likely_cause(text: str, mark: str | None, job: ReadJob, *, follows_header: bool) -> Wording:
    """Advice on a cell that is not a number.

    `mark` is its column's decimal mark, if known. `follows_header` says that the cell is in the
    first row of data, where it may be part of a header.
    """
    text = text[:_LONGEST_EXAMINED]
    if job.may_nest and text.startswith(("[", "{")):
        return (
            "A cell holds one number. Name a path into it: .key for a key, "
            "or [*] for a row of each item."
        )
    for pattern, cause in _CAUSES.items():
        if re.fullmatch(pattern, text):
            return cause

    digits = digits_of(text)
    if looks_numeric(digits) and re.search("[.,]", digits) and not digits[0].isalpha():
        return _cause_in_marks(digits, mark, job)
    if names_a_summary(pl.Series([text])).item():
        return "It looks like the label of a totals row. Remove that row."

    holds_a_number = re.search(r"\b\d", text)
    if not follows_header or not job.takes("header") or holds_a_number:
        return "Correct the cell, or empty it to mark it as missing."
    if job.options.header:
        return (
            "If this is a row of units or a second header, remove it; "
            "if not, check the choice of column."
        )
    return Message("If the first row names the columns, leave out {}.", option("header", "false"))


def _cause_in_marks(digits: str, mark: str | None, job: ReadJob) -> Wording:
    """For a number whose points and commas cannot be read."""
    if not job.takes("decimal"):
        return "Write numbers with a decimal point and no thousands separators."
    comma_is_last = digits.rfind(",") > digits.rfind(".")
    if mark == ",":
        if comma_is_last:
            return _UNCLEAR_THOUSANDS
        return "It has a decimal point, in a column of commas. Use one decimal mark."
    if re.fullmatch(_ONE_GROUP_OF_THREE, digits):
        return Message(
            "Use {} if the comma is a decimal mark, or {} if it is a thousands separator.",
            option("decimal", ","),
            option("decimal", "."),
        )
    if comma_is_last and digits.count(",") == 1:
        return Message("Use {} to read it, if it has a decimal comma.", option("decimal", ","))
    return _UNCLEAR_THOUSANDS
