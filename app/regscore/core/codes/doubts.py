"""The codes of doubts."""

from regscore.core.codes.base import Code


class DoubtCode(Code):
    """A sign in the input that the result would be wrong: a refusal, or with `allow` a note."""

    # The numbers and the options.
    FILL_VALUE = "fill_value", "A stand-in for a missing value, such as −9999, lies far out."
    DOUBTFUL_LIMIT = "doubtful_limit", "A limit seems to mix up a fraction and a percentage."
    LARGE_MARGIN = "large_margin", "The margin is 100% or more."

    # Which values belong together.
    ONE_ROW = "one_row", "There is one row, of ten or more outputs that have no names."
    INDEX_MISMATCH = "index_mismatch", "The labels of two pandas or xarray objects disagree."
    SIMILAR_IDS = "similar_ids", "Unmatched ids would match but for zeros, case or spacing."

    # Forecasts.
    HISTORY_NOT_CUT = "history_not_cut", "The history holds the scored truths."
    GAPS_IN_HISTORY = "gaps_in_history", "The history skips a step, and `season` is above 1."
    LARGER_SUMS_IN_HISTORY = "larger_sums_in_history", "The history's sums have far more rows."
    POSSIBLE_LONG_FORMAT = "possible_long_format", "A table has a row for each quantile or draw."

    # Text tables and workbooks.
    POSSIBLE_TOTALS_ROW = "possible_totals_row", "A row seems to sum up other rows."
    POSSIBLE_THOUSANDS = "possible_thousands", "A point may be a thousands separator."
    POSSIBLE_SHIFTED_ROW = "possible_shifted_row", "A comma seems to have split a cell."
    POSSIBLE_STRAY_QUOTE = "possible_stray_quote", "A quote seems to have swallowed rows."
    POSSIBLE_SECOND_HEADER = "possible_second_header", "A row seems to be a second header."
    OTHER_SHEET = "other_sheet", "Two sheets have the columns."

    # Parts that are pooled.
    REPEATED_FILE = "repeated_file", "A file is named twice."
    REPEATED_SUMMARY = "repeated_summary", "A summary comes twice."
    MIXED_WEIGHTS = "mixed_weights", "Only some of the summaries are weighted."

    @property
    def status(self) -> int:
        """Of its refusal over HTTP."""
        return 422
