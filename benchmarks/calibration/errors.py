"""The distributions that errors are drawn from."""

from dataclasses import dataclass

import numpy as np

TARGET_SD = 2.0
METRICS = ("mae", "rmse", "r2")


@dataclass(frozen=True)
class Errors:
    """A distribution of errors with variance 1: Student's t, or else normal."""

    name: str
    degrees_of_freedom: float | None
    mean_absolute: float

    def draw(self, rng, shape):
        if self.degrees_of_freedom is None:
            return rng.normal(size=shape)
        to_unit_variance = np.sqrt(1 - 2 / self.degrees_of_freedom)
        return rng.standard_t(self.degrees_of_freedom, shape) * to_unit_variance

    def draw_correlated(self, rng, n_models, n, correlation=0.8):
        """A row of errors for each of several equally good models."""
        shared = self.draw(rng, n)
        own = self.draw(rng, (n_models, n))
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own

    @property
    def truth(self):
        """The true value of each of METRICS, for targets whose deviation is TARGET_SD."""
        return {"mae": self.mean_absolute, "rmse": 1.0, "r2": 1 - 1 / TARGET_SD**2}


NORMAL = Errors("normal", degrees_of_freedom=None, mean_absolute=np.sqrt(2 / np.pi))
HEAVY = Errors("Student-t(4)", degrees_of_freedom=4, mean_absolute=np.sqrt(0.5))
