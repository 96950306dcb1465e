"""Each setting, either at work or with a value that it refuses."""

from tests.released.data import MAE, ONE, TINY
from tests.released.sending import post, send, with_headers

SETTINGS_AT_WORK = {
    "api_key": "key",
    "previous_api_key": "old key",
    "cors_origins": "https://app.example.com",
    "root_path": "/scoring",
    "max_body_bytes": 4000,
    "max_values": 300,
    "max_outputs": 2,
    "max_groups": 3,
    "max_result_cells": 12,
    "max_resampling_work": 1000,
}
# These go to a service with those settings. Each carries its key, unless it says otherwise.
CONFIGURED_REQUESTS = {
    "no key": with_headers(post("/evaluate", TINY), authorization=""),
    "previous key": with_headers(post("/evaluate", TINY), authorization="", x_api_key="old key"),
    "allowed origin": with_headers(post("/evaluate", TINY), origin="https://app.example.com"),
    "other origin": with_headers(post("/evaluate", TINY), origin="https://other.example.com"),
    "under the prefix": post("/scoring/evaluate", TINY),
    "inside the limits": post("/evaluate", TINY),
    "body bytes": send("/evaluate", b" " * 5000),
    "values": post("/evaluate", y_true=[1] * 200, y_pred=[1] * 200),
    "outputs": post("/evaluate", y_true=[[1, 2, 3]], y_pred=[[1, 2, 3]]),
    "groups": post("/evaluate", TINY, MAE, groups=[1, 2, 3, 4]),
    "result cells": post("/evaluate", TINY, metrics=["all"]),
    "resampling work": post("/evaluate", ONE, confidence=0.9),
    "bins": post("/evaluate", TINY, MAE, by=["y_true:1:3:5"]),
}

REFUSED_SETTINGS = {
    "host": "",
    "port": "-1",
    "workers": "-1",
    "access_log": "-1",
    "body_timeout": "-1",
    "max_inflight_bytes": "-1",
    "max_jobs": "-1",
    "queue_timeout": "-1",
    "shutdown_delay": "-1",
    "shutdown_timeout": "-1",
    "api_key": "",
    "previous_api_key": "with no api_key",
    "cors_origins": "app.example.com",
}
