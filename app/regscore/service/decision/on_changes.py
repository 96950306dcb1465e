"""The findings against a reference. Only a rise that is surely beyond the margin fails."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.schemas.options import Options
from regscore.service.decision.findings import Finding, NamedGroups
from regscore.service.reference.changes import Changes
from regscore.service.reference.comparing import Monitoring
from regscore.service.slices import WHOLE

# A pass may not leave out a group that has this share of the predictions.
LEAST_SHARE_THAT_MUST_BE_JUDGED = 0.05
_ALL_ROWS = NamedGroups(WHOLE, [WHOLE])


def findings_on_changes(monitoring: Monitoring, options: Options) -> list[Finding]:
    """The findings on the one model that is monitored.

    Degradations come first: that of all rows, then the label lists by their worst group, and last
    the periods.
    """
    whole = monitoring.changes[0]
    worse = [changes for changes in monitoring.all_changes if changes.alarms]
    if monitoring.has_harder_traffic and whole.alarms:
        # A period is set against all the reference's rows, so the new mix shows there too.
        worse = [each for each in worse if each is not whole and not each.is_by_period]
    worse.sort(key=lambda each: (each is not whole, each.is_by_period, -each.alarms[0].rise))
    degraded = [_degraded(changes) for changes in worse]

    if not whole.is_judged.any():
        return degraded or [Finding(code=ReasonCode.CHANGE_UNDECIDED, model=0, groups=_ALL_ROWS)]
    unjudged = list(_on_unjudged_groups(monitoring, options.min_group_size))
    if degraded:
        return [*degraded, *unjudged]
    return [*unjudged, _on_all_rows(whole, options.margin or 0)]


def _on_all_rows(whole: Changes, margin: float) -> Finding:
    """The finding on all rows, where no degradation is blamed on the model.

    An alarm that is left here comes from harder traffic.
    """
    if whole.alarms:
        return replace(_degraded(whole), code=ReasonCode.HARDER_TRAFFIC)
    judged_measures = np.flatnonzero(whole.is_judged).tolist()
    differences = [whole.difference(index, group=0) for index in judged_measures]
    code = ReasonCode.NOT_DEGRADED
    if differences[0].looks_far_worse(margin):
        code = ReasonCode.MAY_BE_FAR_WORSE
    return Finding(code=code, model=0, differences=differences, groups=_ALL_ROWS)


def _degraded(changes: Changes) -> Finding:
    worst = changes.alarms[0]
    keys = [changes.scored.keys[alarm.group] for alarm in changes.alarms]
    return Finding(
        code=ReasonCode.DEGRADED,
        model=0,
        differences=[changes.difference(worst.measure_index, worst.group)],
        groups=NamedGroups(changes.scored.by, keys),
    )


def _on_unjudged_groups(monitoring: Monitoring, min_group_size: int) -> Iterator[Finding]:
    """A finding for each list with large groups that got no verdict.

    Periods are passed over, since the latest one always still waits for its labels.
    """
    _, *changes_of_lists = monitoring.changes
    _, *served_of_lists = monitoring.served
    for changes, served in zip(changes_of_lists, served_of_lists, strict=True):
        if changes.is_by_period or not changes.has_list:
            continue
        judged = np.flatnonzero(changes.is_judged.any(axis=(0, 1))).tolist()
        judged_keys = {changes.scored.keys[group] for group in judged}
        n_all = sum(served.n_asked.values())
        fewest_rows = max(LEAST_SHARE_THAT_MUST_BE_JUDGED * n_all, min_group_size)
        large = [key for key, n_rows in served.n_asked.items() if n_rows >= fewest_rows]
        if keys := [key for key in large if key not in judged_keys]:
            groups = NamedGroups(served.by, keys)
            yield Finding(code=ReasonCode.CHANGE_UNDECIDED, model=0, groups=groups)
