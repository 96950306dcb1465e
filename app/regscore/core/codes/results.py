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
    NO_SCALE_SINCE_FIRST_SALE = "no_scale_since_first_sale", "It is so from its first sale."
    OUT_OF_RANGE = "out_of_range", "A step leaves float64's range, as squares do past 1e154."


class FindingCode(Code):
    """What the diagnosis found."""

    WRONG_UNIT = "wrong_unit", "The predictions are in another unit, by a factor or an offset."
    LOG_SCALE = "log_scale", "The predictions or the truth are logarithms."
    SHIFTED_ROWS = "shifted_rows", "Each prediction fits the next or the previous row."
    MISALIGNED_ROWS = "misaligned_rows", "The rows were shuffled, or each array was sorted."
    FALLBACK_VALUE = "fallback_value", "Many predictions are one value, and far worse."
    CLIPPED = "clipped", "Predictions pile up at a cap or a floor that the truth passes."
    IMPOSSIBLE_VALUES = "impossible_values", "Many predictions are negative, and no truth is."
    POSSIBLE_LEAK = "possible_leak", "Many predictions equal the truth, or all nearly do."
    BEATEN_BY_BASELINE = "beaten_by_baseline", "A baseline does better than the model."
    MISCALIBRATED = "miscalibrated", "A factor, an offset or a line would cut the error."
    COVERAGE_OFF = "coverage_off", "Bounds or quantiles miss their level."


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
    GATE_UNDECIDED = "gate_undecided", "A gate lacks the evidence to pass or to fail."
    POSSIBLE_LEAK = "possible_leak", "The predictions match the truth too well to be real."
    FEW_ANSWERS = "few_answers", "Under 95% of the rows with a truth have a prediction."
    UNEVEN_MISSING = "uneven_missing", "A model answers far less often than the baseline."
    BETTER = "better", "A challenger is better than the baseline."
    WITHIN_MARGIN = "within_margin", "A challenger is no worse than the margin allows."
    NEGLIGIBLE_GAIN = "negligible_gain", "A challenger is better by under 0.1%."
    INCONCLUSIVE = "inconclusive", "The data does not tell two models apart."
    NOT_DECIDING = "not_deciding", "A metric can have no verdict."
    NOT_DEGRADED = "not_degraded", "The model is not shown to be worse than its reference."
    GATES_PASSED = "gates_passed", "Every gate holds."
    RECOMMENDATION = "recommendation", "The decision follows the recommendation."
    MORE_REASONS = "more_reasons", "The reasons past the twentieth."
