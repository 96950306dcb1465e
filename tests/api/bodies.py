"""Request bodies that several test files send."""

import json

from tests.datasets import as_lists, regression
from tests.serving import ROOT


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


def json_examples():
    """The path, the title and the body of each example in the OpenAPI document."""
    document = json.loads((ROOT / "openapi/openapi.json").read_text(encoding="utf-8"))
    for path in post_routes(document):
        content = document["paths"][path]["post"]["requestBody"]["content"]
        examples = content.get("application/json", {}).get("examples", {})
        for title, example in examples.items():
            yield path, title, example["value"]


def post_routes(document):
    return [path for path, methods in document["paths"].items() if "post" in methods]
