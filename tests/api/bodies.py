"""Request bodies that several test files send."""

import json

from tests.datasets import as_lists, regression


def as_json(fields):
    return json.dumps(fields).encode()


SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}  # its MAE is 1

# Minutes of work, for a server with UNBOUNDED_WORK.
_RESAMPLING = {"confidence": 0.9, "resamples": 100_000, "metrics": ["spearman"]}
ENDLESS = as_json(as_lists(regression(20_000)) | _RESAMPLING)
UNBOUNDED_WORK = {"max_resampling_work": 10**15}


def padded(size):
    """SMALL, with spaces after it up to the size."""
    return as_json(SMALL).ljust(size)
