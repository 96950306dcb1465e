"""Everyday mistakes. Each takes a generator and a sound request, and gives a faulty one."""

import numpy as np


def changed(change):
    """The fault of predictions that went through `change`."""

    def plant(rng, sound):
        return sound | {"y_pred": change(sound["y_pred"])}

    return plant


def copied(rng, sound):
    is_copied = rng.random(len(sound["y_true"])) < 0.3
    return sound | {"y_pred": np.where(is_copied, sound["y_true"], sound["y_pred"])}


def noise_round_the_median(rng, sound):
    y_true = sound["y_true"]
    noise = rng.normal(0, y_true.std() / 2, len(y_true))
    return {"y_true": y_true, "y_pred": np.median(y_true) + noise}


def noisy_forecast(rng, sound):
    noise = rng.normal(0, 0.8, len(sound["y_pred"]))
    return sound | {"y_pred": sound["y_pred"] + noise}


def narrow_bounds(rng, sound):
    y_pred = sound["y_pred"]
    relative_errors = np.abs(sound["y_true"] / y_pred - 1)
    half_width = np.quantile(relative_errors, 0.75) * y_pred
    return sound | {
        "y_lower": y_pred - half_width,
        "y_upper": y_pred + half_width,
        "metrics": ["rmse", "coverage@0.9"],
    }


def some_rows(rng, sound, share):
    """Exactly that share of them, at random."""
    n = len(sound["y_true"])
    return rng.permutation(n) < round(share * n)


def zeros(rng, sound):
    return sound | {"y_pred": np.where(some_rows(rng, sound, 0.03), 0, sound["y_pred"])}


def fell_back_to_the_mean(rng, sound):
    mean = sound["y_true"].mean()
    return sound | {"y_pred": np.where(some_rows(rng, sound, 0.1), mean, sound["y_pred"])}


def capped(y_pred):
    return y_pred.clip(max=np.quantile(y_pred, 0.85))


def floored(y_pred):
    return y_pred.clip(min=np.quantile(y_pred, 0.15))


def one_group_times(factor):
    def plant(rng, sound):
        groups = rng.integers(0, 7, len(sound["y_true"]))
        y_pred = np.where(groups == 3, factor, 1) * sound["y_pred"]
        return sound | {"y_pred": y_pred, "groups": groups}

    return plant


def one_segment_off(rng, sound):
    """By four times the RMSE, which in the measurements is 20."""
    n = len(sound["y_true"])
    region = rng.choice(list("abcde"), n)
    rmse = np.sqrt(np.mean((sound["y_true"] - sound["y_pred"]) ** 2))
    y_pred = sound["y_pred"] + np.where(region == "c", 4 * rmse, 0)
    features = {"region": region, "age": rng.integers(18, 80, n)}
    return sound | {"y_pred": y_pred, "features": features, "segments": 3}


def standardised(rng, sound):
    y_true = sound["y_true"]
    return sound | {"y_pred": (sound["y_pred"] - y_true.mean()) / y_true.std()}


def in_kelvin(rng, sound):
    """As far off as kelvin are from degrees Celsius that vary by 8."""
    return sound | {"y_pred": sound["y_pred"] + 273.15 / 8 * sound["y_true"].std()}


def shuffled(rng, sound):
    return sound | {"y_pred": rng.permutation(sound["y_pred"])}


def sorted_separately(rng, sound):
    return {name: np.sort(values) for name, values in sound.items()}


def lowest_negative(y_pred):
    return np.where(y_pred < np.quantile(y_pred, 0.07), -y_pred, y_pred)


def logarithm_undone(rng, sound):
    """The truth gets errors of 0.7 on a log scale, round the predictions as their median."""
    y_pred = sound["y_pred"]
    return sound | {"y_true": y_pred * np.exp(rng.normal(0, 0.7, len(y_pred)))}
