"""How sure a score is, and what follows from that.

What a resample draws
    `schemes` chooses among the `sampling_units`: rows, clusters, series, repeats or blocks.
What it draws from
    One of the `populations`: the rows, or each unit's moments. `row_bootstrap` chooses which.
    `draws` says how often each unit is drawn, and `resampling` scores the resamples.
How an interval follows
    `bootstrap` turns those scores into `intervals`, by the `interval_methods`. `withholding` says
    where there can be none, and `shares` widens those of shares. `two_way` combines the intervals
    of two kinds of unit, and `widening` keeps the widest of several. `unpaired` and `strata`
    compare models that have rows of their own.
What is concluded
    `verdicts` and `gates`.
What a monitor adds
    `design_effects` tells passing shocks from a lasting change, and `change_point` dates that.
"""
