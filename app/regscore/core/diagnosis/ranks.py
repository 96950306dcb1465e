"""Tests on ranks, which a few wild rows cannot sway. They take the rows as independent."""

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.statistics.order import mark_new_values, mid_ranks


def ranks_of(values: Floats) -> Floats:
    """The rank of each value, from 0 to 1. Equal values share a rank."""
    one_group = Grouping.single(len(values))
    order = np.argsort(values)
    return mid_ranks(mark_new_values(values[order], one_group), order, None, one_group)


def rank_sum_z(ranks: Floats, chosen: Mask) -> float:
    """By how many standard errors the chosen rows rank above the others, as in Wilcoxon's test."""
    correlation = np.corrcoef(ranks, chosen)[0, 1]
    return float(correlation * np.sqrt(len(ranks) - 1))
