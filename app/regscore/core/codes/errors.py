"""The codes of refusals."""

from typing import Self

from regscore.core.codes.base import Code


class ErrorCode(Code):
    """Each has its HTTP status too, or None if only the command line gives it."""

    status: int | None

    def __new__(cls, text: str, meaning: str = "", status: int | None = None) -> Self:
        code = str.__new__(cls, text)
        code._value_ = text
        code.meaning = meaning
        code.status = status
        return code

    # The bytes are not what they claim to be.
    INVALID_JSON = "invalid_json", "The body, or a value in a log, is not JSON.", 400
    INVALID_GZIP = "invalid_gzip", "The body is not whole gzip data.", 400
    INVALID_MULTIPART = "invalid_multipart", "The form is malformed or cut short.", 400
    DAMAGED_FILE = "damaged_file", "The file is damaged or cut off.", 400
    WRONG_FORMAT = "wrong_format", "The file is not in the format that it claims.", 400
    UNREADABLE_FILE = "unreadable_file", "The file cannot be opened or unpacked.", 400
    WRONG_ENCODING = "wrong_encoding", "The text has another encoding.", 400
    BROKEN_QUOTE = "broken_quote", "A quote never closes.", 400

    # The exchange itself.
    UNAUTHORIZED = "unauthorized", "The API key is absent or wrong.", 401
    NOT_FOUND = "not_found", "There is no such route.", 404
    METHOD_NOT_ALLOWED = "method_not_allowed", "The route takes another method.", 405
    STALLED_UPLOAD = "stalled_upload", "The body came too slowly.", 408

    # Limits.
    TOO_MANY_BODY_BYTES = "too_many_body_bytes", "The body is past its limit.", 413
    TOO_MANY_VALUES = "too_many_values", "The numbers and labels are past their limit.", 413
    TOO_MANY_OUTPUTS = "too_many_outputs", "The outputs are past their limit.", 413
    TOO_MANY_GROUPS = "too_many_groups", "The groups are past their limit.", 413
    TOO_MANY_RESULT_CELLS = "too_many_result_cells", "The reply would be past its limit.", 413
    TOO_MUCH_RESAMPLING_WORK = "too_much_resampling_work", "The bootstrap is past its limit.", 413
    TOO_MANY_COLUMNS = "too_many_columns", "The table is too wide.", 413
    LINE_TOO_LONG = "line_too_long", "A line of the table is too long.", 413
    TOO_LARGE_TO_DECODE = "too_large_to_decode", "The table swells when it is decoded.", 413

    # Kinds of body that are not served.
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type", "That Content-Type is not served.", 415
    UNSUPPORTED_FILE_TYPE = "unsupported_file_type", "The file's name tells no format.", 415
    UNSUPPORTED_ENCODING = "unsupported_encoding", "That Content-Encoding is not served.", 415

    # Fields and options.
    MISSING_FIELD = "missing_field", "A field is absent.", 422
    UNKNOWN_FIELD = "unknown_field", "A field is unknown, or belongs to another route.", 422
    INVALID_TYPE = "invalid_type", "A field has the wrong type.", 422
    INVALID_VALUE = "invalid_value", "A field has a value that it does not take.", 422
    CONFLICTING_OPTIONS = "conflicting_options", "Two options do not go together.", 422
    INAPPLICABLE_OPTION = "inapplicable_option", "An option does not apply to this format.", 422
    UNEXPECTED_PARAMETER = "unexpected_parameter", "A JSON request has a query parameter.", 422
    UNKNOWN_METRIC = "unknown_metric", "No metric has that name.", 422
    INVALID_PARAMETER = "invalid_parameter", "What follows a metric's `@` is wrong.", 422
    INVALID_GATE = "invalid_gate", "A gate is miswritten.", 422
    UNKNOWN_BASELINE = "unknown_baseline", "The baseline is not among the models.", 422
    TOO_FEW_MODELS = "too_few_models", "A comparison has fewer than two models.", 422

    # The rows.
    EMPTY_ARRAY = "empty_array", "An array holds no numbers.", 422
    EMPTY_TABLE = "empty_table", "The table has no rows.", 422
    NO_ROWS = "no_rows", "Every row was dropped.", 422
    LENGTH_MISMATCH = "length_mismatch", "Two arrays differ in length.", 422
    SHAPE_MISMATCH = "shape_mismatch", "Two arrays differ in their outputs.", 422
    RAGGED_ARRAY = "ragged_array", "The rows of an array differ in length.", 422
    MISSING_VALUE = "missing_value", "A number is missing.", 422
    INFINITE_VALUE = "infinite_value", "A number is infinite.", 422
    NOT_A_NUMBER = "not_a_number", "A cell is not a number.", 422
    MISSING_LABEL = "missing_label", "A label is missing.", 422
    INVALID_LABEL = "invalid_label", "A label is neither text nor a whole number.", 422
    NOT_A_LABEL = "not_a_label", "A log has a list or an object for a label.", 422
    NEGATIVE_WEIGHT = "negative_weight", "A weight is negative.", 422
    ZERO_WEIGHTS = "zero_weights", "All weights are zero.", 422
    CROSSED_BOUNDS = "crossed_bounds", "The lower and upper bounds, or quantiles, are swapped.", 422
    INVALID_TIME = "invalid_time", "A time cannot be read.", 422
    AMBIGUOUS_TIME = "ambiguous_time", "A time has two readings.", 422
    DUPLICATE_TIME = "duplicate_time", "A time comes twice in one series of the history.", 422
    DUPLICATE_ID = "duplicate_id", "The records of an id disagree.", 422
    NOT_SUMMABLE = "not_summable", "`sum_by` cannot add that up.", 422
    NO_MATCHING_IDS = "no_matching_ids", "No prediction has a truth.", 422

    # Tables and logs.
    COLUMN_NOT_FOUND = "column_not_found", "No column has that name.", 422
    AMBIGUOUS_COLUMN = "ambiguous_column", "Several columns fit.", 422
    SAME_COLUMN = "same_column", "One column has two roles.", 422
    SHEET_NOT_FOUND = "sheet_not_found", "The workbook has no such sheet.", 422
    TENSOR_NOT_FOUND = "tensor_not_found", "A server's reply has no such tensor.", 422
    AMBIGUOUS_TENSOR = "ambiguous_tensor", "A server's reply has several tensors.", 422
    INVALID_BASE64 = "invalid_base64", "A value in a log is not base64.", 422
    UNKNOWN_ENCODING = "unknown_encoding", "No encoding has that name.", 422
    INVALID_SEPARATOR = "invalid_separator", "The separator is not one character.", 422
    RAGGED_ROW = "ragged_row", "A row has more or fewer cells than the header.", 422
    DATA_ABOVE_HEADER = "data_above_header", "Numbers stand above the header.", 422
    TOTALS_ROW = "totals_row", "A row adds up other rows.", 422
    MIXED_UNITS = "mixed_units", "The numbers have different units.", 422
    UNCALCULATED_FORMULA = "uncalculated_formula", "A formula has no stored result.", 422

    # Summaries.
    NOT_MERGEABLE = "not_mergeable", "Summaries cannot give that.", 422
    METRIC_NOT_SUMMARIZED = "metric_not_summarized", "The summaries lack a gate's metric.", 422
    DAMAGED_SUMMARY = "damaged_summary", "A summary was changed.", 422
    UNKNOWN_SUMMARY_FORMAT = "unknown_summary_format", "A summary is of a newer release.", 422
    INCOMPATIBLE_SUMMARIES = "incompatible_summaries", "The summaries have different options.", 422
    UNFIT_REFERENCE = "unfit_reference", "The reference cannot serve this request.", 422

    # The service.
    INTERNAL_ERROR = "internal_error", "A fault in regscore.", 500
    NOT_INSTALLED = "not_installed", "The slim image lacks a library.", 501
    BUSY = "busy", "The service is at a limit.", 503
    SHUTTING_DOWN = "shutting_down", "The service is stopping.", 503
    OUT_OF_MEMORY = "out_of_memory", "The service ran out of memory.", 503
    DECODER_KILLED = "decoder_killed", "The table's decoder was killed.", 503

    # The command line alone.
    NOT_A_TABLE = "not_a_table", "A file or a folder is not a table.", None
    NOT_A_SUMMARY = "not_a_summary", "A file is not a summary.", None
    INVALID_SETTING = "invalid_setting", "A setting of the server is wrong.", None
    MISSING_EXTRA = "missing_extra", "Dask is not installed.", None
    UNREACHABLE_SCHEDULER = "unreachable_scheduler", "No Dask scheduler answers.", None
    CLUSTER_FAILED = "cluster_failed", "The Dask cluster failed.", None
