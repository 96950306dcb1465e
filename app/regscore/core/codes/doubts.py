"""The codes of doubts."""

from regscore.core.codes.base import Code


class DoubtCode(Code):
    """A sign in the input that the result would be wrong: a refusal, or with `allow` a note."""

    # The numbers and the options.
    FILL_VALUE = "fill_value", "A stand-in for a missing value, such as −9999, lies far out."
    DOUBTFUL_LIMIT = (
        "doubtful_limit",
        "A fraction has a limit above 1, as in `mape<5` or `within_relative@10`. Or a metric "
        "with a unit has a percentage, as in `rmse<5%`.",
    )
    LARGE_MARGIN = "large_margin", "The margin is 100% or more."

    # Which values belong together.
    ONE_ROW = "one_row", "There is one row, of ten or more outputs that have no names."
    INDEX_MISMATCH = (
        "index_mismatch",
        "Two pandas or xarray objects have the same labels in another order, or labels of their"
        " own. A plain 0, 1, 2, … is no doubt. Align them, or pass `.to_numpy()`.",
    )
    SIMILAR_IDS = (
        "similar_ids",
        "Unmatched ids would match but for leading zeros, case, spacing or a closing `.0`.",
    )

    # Forecasts.
    HISTORY_NOT_CUT = (
        "history_not_cut",
        "The history holds the scored truths, and has no times or earlier ones for them.",
    )
    GAPS_IN_HISTORY = "gaps_in_history", "The history skips a step, and `season` is above 1."
    OTHER_STEP_IN_HISTORY = (
        "other_step_in_history",
        "The history and the forecasts advance by different steps, such as days and weeks.",
    )
    LARGER_SUMS_IN_HISTORY = (
        "larger_sums_in_history",
        "The history's sums have over 1.5 times as many rows as the scored ones.",
    )
    POSSIBLE_LONG_FORMAT = (
        "possible_long_format",
        "The same cases come again under each value of a column such as `quantile` or `draw`.",
    )

    # Text tables and workbooks.
    POSSIBLE_TOTALS_ROW = "possible_totals_row", "A row seems to sum up other rows."
    POSSIBLE_THOUSANDS = "possible_thousands", "`1.234` may be a whole number."
    POSSIBLE_SHIFTED_ROW = (
        "possible_shifted_row",
        "A number stands just right of the last column.",
    )
    POSSIBLE_STRAY_QUOTE = "possible_stray_quote", "A quoted cell has lines that look like rows."
    POSSIBLE_SECOND_HEADER = (
        "possible_second_header",
        "A second row of column names holds numbers.",
    )
    OTHER_SHEET = "other_sheet", "Two visible sheets have the columns."

    # Parts that are pooled.
    REPEATED_FILE = "repeated_file", "A file with rows is named twice."
    REPEATED_SUMMARY = "repeated_summary", "A summary with rows comes twice."
    MIXED_WEIGHTS = "mixed_weights", "Only some of the summaries are weighted."

    @property
    def status(self) -> int:
        """Of its refusal over HTTP."""
        return 422
