"""All rows can get worse while no group does, if the harder groups have grown."""

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.grouping import Grouping
from regscore.core.messages import Message, Note
from regscore.core.phrases import quoted
from regscore.core.rounding import percent, written
from regscore.core.statistics.moments import PooledStatistics
from regscore.service.reference.changes import Changes
from regscore.service.reference.pooled_reference import Counterparts, PooledReference
from regscore.service.slices import OVERALL


def notes_on_harder_traffic(
    whole: Changes, groups: Changes, reference: PooledReference, counterparts: Counterparts
) -> list[Note]:
    """A note if all rows are worse, no group is, and the new mix of groups explains the rise.

    To see that, the reference is scored again with the window's mix.
    """
    by, places, _ = counterparts
    risen = np.flatnonzero((whole.verdicts.verdict == "worse") & whole.decides)
    # Groups that differ only in their period share a counterpart.
    is_one_to_one = len(np.unique(places)) == len(places)
    if not len(risen) or not is_one_to_one:
        return []
    measure_index = int(risen[0])
    if (groups.verdicts.verdict[measure_index] == "worse").any():
        return []

    metric_set = reference.plan.metric_set
    stored = reference.summary.slices[by]
    (moments,) = stored.pooled_by_group(metric_set.all_reductions)
    old_mix = moments.sizes / moments.sizes.sum()
    new_mix = np.zeros(len(old_mix))
    new_mix[places] = groups.scored.sizes / groups.scored.sizes.sum()
    # As in a single resample, each group is drawn as often as gives it its new share.
    reweighting = (new_mix / old_mix)[np.newaxis, np.newaxis]
    remixed = PooledStatistics(moments, Grouping.single(len(old_mix)), reweighting)
    (scores,) = metric_set.score(remixed)
    expected = scores[measure_index, OVERALL, 0]

    before = whole.reference[measure_index, OVERALL, 0]
    rise, low, high = whole.verdicts.absolute[:, measure_index, OVERALL, 0]
    unexplained = abs(rise - (expected - before))
    margin_of_error = (high - low) / 2
    if not unexplained <= min(margin_of_error, abs(rise) / 2):
        return []
    grown = int(np.argmax(new_mix - old_mix))
    message = Message(
        "The traffic got harder, and not the model worse: {} grew from {} to {} of the scored "
        "rows. With this mix of {}, the reference's {} would be {}, and not {}.",
        quoted(stored.keys[grown]),
        percent(old_mix[grown]),
        percent(new_mix[grown]),
        quoted(by),
        metric_set.measures[measure_index].short_title,
        written(expected),
        written(before),
    )
    return [Note(NoteCode.HARDER_TRAFFIC, message)]
