"""The service that a team would write itself, with FastAPI, pydantic and scikit-learn."""

import os

import numpy as np
import uvicorn
from fastapi import FastAPI, Request
from pydantic import BaseModel
from sklearn import metrics


class Pairs(BaseModel):
    y_true: list[float]
    y_pred: list[float]


def four_metrics(y_true, y_pred):
    return {
        "mae": metrics.mean_absolute_error(y_true, y_pred),
        "mse": metrics.mean_squared_error(y_true, y_pred),
        "rmse": metrics.root_mean_squared_error(y_true, y_pred),
        "r2": metrics.r2_score(y_true, y_pred),
    }


def assert_agree(scores, expected):
    """Two sets of the four metrics, whatever their names."""
    np.testing.assert_allclose(list(scores.values()), list(expected.values()), rtol=1e-9)


def create_app():
    app = FastAPI()

    @app.get("/health")
    def health():
        return {}

    @app.post("/evaluate")
    def evaluate(pairs: Pairs):
        # Converted once: given lists, each of the four functions would convert them again.
        return {"metrics": four_metrics(np.array(pairs.y_true), np.array(pairs.y_pred))}

    @app.post("/discard")
    async def discard(request: Request):
        """The least that any FastAPI service does with a body."""
        async for _ in request.stream():
            pass

    return app


if __name__ == "__main__":
    # httptools comes with `uvicorn[standard]`.
    port = int(os.environ["REGSCORE_PORT"])
    uvicorn.run(create_app(), port=port, http="httptools", access_log=False, timeout_keep_alive=600)
