"""A sound model, and ways to read a diagnosis."""

import re

import numpy as np

import regscore

# Skewed predictions, and truths that they are calibrated to.
RNG = np.random.default_rng(24)
P = np.exp(RNG.normal(5, 0.5, 600))
Y = P * np.exp(RNG.normal(-0.02, 0.2, 600))


def diagnosis(*arrays, **options):
    return regscore.evaluate(*arrays, **options, diagnose=True)["diagnosis"]


def codes_in(found):
    return [finding["code"] for finding in found["findings"]]


def codes(*arrays, **options):
    return codes_in(diagnosis(*arrays, **options))


def only_finding(*arrays, **options):
    (finding,) = diagnosis(*arrays, **options)["findings"]
    return finding


def only_message(*arrays, **options):
    return only_finding(*arrays, **options)["message"]


def numbers_in(message):
    return [float(each.replace(",", "")) for each in re.findall(r"-?\d[\d,]*(?:\.\d+)?", message)]
