"""The codes that explain a result: a missing value, a diagnosis or a decision."""

from regscore.core.codes.base import Code


class UndefinedCode(Code):
    """Why a metric has no value."""

    CONSTANT_TARGET = "constant_target", "The truth has one value in every row."
    CONSTANT_PREDICTION = "constant_prediction", "The prediction has one value in every row."
    ZERO_TARGET = "zero_target", "Some truths are zero."
    ALL_ZERO_TARGET = "all_zero_target", "All truths are zero."
    ZERO_MEAN_TARGET = "zero_mean_target", "The mean of the truth is zero."
    OUTSIDE_DOMAIN = "outside_domain", "A logarithm or a power does not take these values."
    INFINITE_BOUND = "infinite_bound", "A bound is infinite."
    TOO_FEW_ROWS = "too_few_rows", "`adjusted_r2` has too many predictors for the rows."
    NO_ROWS = "no_rows", "There are no rows."
    NO_HISTORY = "no_history", "A series has no history."
    SHORT_HISTORY = "short_history", "A series' history is no longer than a season."
    CONSTANT_HISTORY = "constant_history", "A series' history is constant."
    NO_SCALE_SINCE_FIRST_SALE = (
        "no_scale_since_first_sale",
        "A series' history is constant from its first value that is not zero.",
    )
    OUT_OF_RANGE = (
        "out_of_range",
        "A step leaves float64's range, as squares do beyond 1e154 and below 1e-147.",
    )


class FindingCode(Code):
    """What the diagnosis found."""

    MISALIGNED_ROWS = (
        "misaligned_rows",
        "The predictions are spread like the truth but unrelated to it, as after a shuffle. Or "
        "each array was sorted on its own. A rising series does not count.",
    )
    LOG_SCALE = "log_scale", "The predictions fit once their logarithm is undone, or taken."
    WRONG_UNIT = (
        "wrong_unit",
        "They fit after a factor of 4 or more, a large offset as from kelvin, or both.",
    )
    FALLBACK_VALUE = (
        "fallback_value",
        "Many are one value, such as 0, and those rows are far worse.",
    )
    SHIFTED_ROWS = (
        "shifted_rows",
        "They fit the truth of the next or the previous row. A forecast that leans on the last "
        "value does not count.",
    )
    CLIPPED = "clipped", "They pile up at a cap or a floor that the truth passes."
    POSSIBLE_LEAK = (
        "possible_leak",
        "At least 5% equal the truth exactly, though its values seldom repeat. Or R² is above "
        "0.9999999, and the truth is no smooth curve.",
    )
    BEATEN_BY_BASELINE = (
        "beaten_by_baseline",
        "A baseline is at least 2% better on one of your metrics. A naive forecast also counts "
        "if it is so on your first metric in over 60% of the series.",
    )
    IMPOSSIBLE_VALUES = "impossible_values", "At least 2% are negative, and no truth is."
    MISCALIBRATED = (
        "miscalibrated",
        "A factor, an offset or a line would cut the error by 4%. Less is enough if the "
        "predictions are 10% off, as after a logarithm undone without a correction.",
    )
    COVERAGE_OFF = (
        "coverage_off",
        "Bounds or quantiles miss their level by 3 points or more. Bounds get their level from "
        "a metric such as `coverage@0.9`.",
    )


class ReasonCode(Code):
    """Why the decision is what it is."""

    WORSE = "worse", "A challenger is worse than the baseline."
    BEYOND_MARGIN = "beyond_margin", "A challenger is worse by more than the margin."
    DEGRADED = "degraded", "The model is worse than its reference."
    GATE_FAILED = "gate_failed", "The data breaks a gate."
    TOTAL_OFF = "total_off", "A challenger's total is far further off than the baseline's."
    CHANGE_UNDECIDED = "change_undecided", "The rows, or a large group, cannot be judged."
    MARGIN_UNPROVEN = "margin_unproven", "A challenger may be worse by more than the margin."
    NO_VERDICT = "no_verdict", "A comparison has no interval."
    NOT_YET_TOLD_APART = "not_yet_told_apart", "A rollout has shown no difference yet."
    MAY_BE_FAR_WORSE = "may_be_far_worse", "An error is far higher, though not surely so."
    METRICS_DISAGREE = "metrics_disagree", "Of the default metrics, MAE is worse and MSE better."
    HARDER_TRAFFIC = "harder_traffic", "The error rose, but the mix of groups explains it."
    GATE_UNDECIDED = "gate_undecided", "A gate lacks the evidence to pass or to fail."
    GROUPS_DROPPED = "groups_dropped", "A gated group lost all its rows."
    POSSIBLE_LEAK = "possible_leak", "The predictions match the truth too well to be real."
    FEW_ANSWERS = "few_answers", "Too few rows, or too little of their weight, have a prediction."
    UNEVEN_MISSING = "uneven_missing", "As `few_answers`, and over 5 points under the baseline."
    ROWS_LEFT_OUT = "rows_left_out", "No model was scored on the rows that a challenger lacks."
    BETTER = "better", "A challenger is better than the baseline."
    WITHIN_MARGIN = "within_margin", "A challenger is no worse than the margin allows."
    NEGLIGIBLE_GAIN = "negligible_gain", "A challenger is better by under 0.1%."
    INCONCLUSIVE = "inconclusive", "The data does not tell two models apart."
    NOT_DECIDING = "not_deciding", "A metric can have no verdict."
    NOT_DEGRADED = "not_degraded", "The model is not shown to be worse than its reference."
    GATES_PASSED = "gates_passed", "Every gate holds."
    RECOMMENDATION = "recommendation", "The decision follows the recommendation."
    MORE_REASONS = "more_reasons", "The reasons past the twentieth."
