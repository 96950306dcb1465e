"""The codes of notes."""

from regscore.core.codes.base import Code


class NoteCode(Code):
    """What a careful reader should know about a reply."""

    # The scores.
    WORSE_THAN_MEAN = "worse_than_mean", "R² is negative."
    DOMINANT_ROW = (
        "dominant_row",
        "One row holds half the squared error, or nine tenths below 200 rows.",
    )
    FILL_VALUES_DROPPED = "fill_values_dropped", "Numbers such as −9999 were taken as missing."
    CROSSED_BOUNDS = "crossed_bounds", "In some rows, the lower bound is above the upper."
    CROSSED_QUANTILES = "crossed_quantiles", "A quantile is above that of a higher level."
    NOT_DIAGNOSED = "not_diagnosed", "A check of the diagnosis was not possible."

    # Groups and segments.
    SIMILAR_LABELS = (
        "similar_labels",
        "Labels differ only in case, spacing, width or a full stop.",
    )
    GROUPS_DROPPED = "groups_dropped", "A group lost all its rows."
    GROUPS_NOT_GATED = "groups_not_gated", "A group is below `min_group_size`."
    TOO_FEW_ROWS_FOR_SEGMENTS = "too_few_rows_for_segments", "The search did not run."
    SEGMENTS_BY_POINT_ERROR = "segments_by_point_error", "The search used another metric."
    IDENTIFIERS_PASSED_OVER = "identifiers_passed_over", "The search left out columns of ids."

    # Sums.
    ROWS_SUMMED = "rows_summed", "The reply concerns sums of rows."
    PARTIAL_SUMS = "partial_sums", "A sum covers only part of its period."

    # Comparisons and references.
    UNEVEN_MISSING = (
        "uneven_missing",
        "A model's `answer_rate` is over 5 points under the baseline's.",
    )
    NO_ANSWER_RATE = "no_answer_rate", "A gate's `answer_rate` is not known."
    SHARED_BOUNDS = (
        "shared_bounds",
        "A model has the baseline's bounds, so those give no verdict.",
    )
    STRATIFIED = "stratified", "Variants were compared within strata."
    NO_SKILL = "no_skill", "The ranking has no skill or win rate."
    NOT_IN_REFERENCE = "not_in_reference", "The reference lacks a group."
    NO_PREDICTION_MOMENTS = "no_prediction_moments", "A summary cannot give `predictions`."
    NO_TRUTH = "no_truth", "A table beside a reference has no column of true values."
    HARDER_TRAFFIC = "harder_traffic", "Only the mix of groups changed."

    # What the intervals rest on.
    AUTOCORRELATED_ERRORS = "autocorrelated_errors", "Neighbours are alike, so blocks are drawn."
    REPEATED_ROWS = "repeated_rows", "Rows come several times, and are drawn together."
    SMALL_SAMPLE = "small_sample", "An interval rests on fewer than 30 rows or clusters."
    THESE_TIMES_ONLY = (
        "these_times_only",
        "The verdict comes from series or rows alone, and may not hold at other times.",
    )

    # Why an interval is absent.
    TOO_FEW_ROWS_FOR_INTERVAL = (
        "too_few_rows_for_interval",
        "There are under 10 effective rows, clusters or series.",
    )
    TOO_FEW_TIMES_FOR_INTERVAL = (
        "too_few_times_for_interval",
        "There are under 20 times or 10 effective blocks, and under 10 series.",
    )
    TOO_FEW_ROWS_FOR_QUANTILE = (
        "too_few_rows_for_quantile",
        "All rows could fall on one side. At 95%, the 0.99-quantile needs 368.",
    )
    TOO_FEW_RESAMPLES = "too_few_resamples", "The interval would end beyond the last resample."
    BIASED_RESAMPLES = "biased_resamples", "Over 84% of the resamples lie to one side."
    UNDEFINED_RESAMPLES = "undefined_resamples", "Over 1% of the resamples have no value."
    NO_INTERVAL_FOR_EXTREME = "no_interval_for_extreme", "No bootstrap can estimate an extreme."
    PERSISTENT_ERRORS = "persistent_errors", "Errors persist for most of the span."
    NO_INTERVAL_IN_SUMMARY = "no_interval_in_summary", "A summary lacks `confidence`."

    # Forecasts.
    TIME_NOT_AFTER_CUTOFF = (
        "time_not_after_cutoff",
        "A forecast includes a time that its model saw.",
    )
    GAPS_IN_FORECAST = "gaps_in_forecast", "A forecast skips a step."
    FORECASTS_NOT_WEIGHTED = (
        "forecasts_not_weighted",
        "MASE and RMSSE ignore the weights of forecasts.",
    )
    ROWS_WITHOUT_LEVEL = "rows_without_level", "Rows that are no quantile or draw were left out."
    UNEVEN_SAMPLES = "uneven_samples", "Forecasts differ in their number of draws."

    # Joins, files and summaries.
    UNMATCHED_ROWS = "unmatched_rows", "Some predictions found no truth."
    SHARED_IDS = "shared_ids", "Several variants answered one id."
    ZONE_ASSUMED = "zone_assumed", "Times with no zone were taken as UTC."
    EMPTY_FILE = "empty_file", "A table that is summarized or pooled has no rows."

    # Parts of a file that were left out.
    COMMENT_SKIPPED = "comment_skipped", "Comment lines were left out."
    FOOTER_SKIPPED = "footer_skipped", "A footer was left out."
    REPEATED_HEADER_SKIPPED = "repeated_header_skipped", "A repeated header was left out."
    TOTALS_ROW_SKIPPED = "totals_row_skipped", "Rows of totals were left out."
    ROW_NAMES_SKIPPED = "row_names_skipped", "R's row names were left out."
    ITEMS_LEFT_OUT = "items_left_out", "A path takes one item of a longer list."
    UNIT_IGNORED = "unit_ignored", "A unit was dropped from the numbers."

    # How a file was read.
    NUMERIC_HEADER = "numeric_header", "The header holds numbers."
    OTHER_SHEET = "other_sheet", "Of two workbooks, one lacks the `sheet` that was named."
