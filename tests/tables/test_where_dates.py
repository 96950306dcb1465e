"""In a rule of `where`, a date stands for its whole day."""

import pandas as pd
import pytest

import regscore

HOURS = pd.Series(pd.date_range("2026-01-30", periods=72, freq="h"))
BEFORE = range(24)
THE_DAY = range(24, 48)
AFTER = range(48, 72)


def assert_keeps(times, where, hours, **options):
    """Each row's error is its hour, so the count and the mean error tell which were kept."""
    frame = pd.DataFrame({"t": times, "y_true": range(72), "y_pred": 0})
    reply = regscore.evaluate(data=frame, where=where, metrics="mae", **options)
    assert reply["n"] == len(hours)
    assert reply["metrics"]["mae"] == pytest.approx(sum(hours) / len(hours))


@pytest.mark.parametrize("times", [HOURS, HOURS.dt.strftime("%d %b %Y %H:%M")])
@pytest.mark.parametrize(
    ("rule", "hours"),
    [
        ("t=2026-01-31", THE_DAY),
        ("t=31 Jan 2026", THE_DAY),
        ("t!=2026-01-31", [*BEFORE, *AFTER]),
        ("t<2026-01-31", BEFORE),
        ("t<=2026-01-31", [*BEFORE, *THE_DAY]),
        ("t>2026-01-31", AFTER),
        ("t>=2026-01-31", [*THE_DAY, *AFTER]),
        ("t=2026-01-31T00:00", [24]),
        ("t=2026-01-31T03", [27]),
    ],
)
def test_each_sign_takes_the_day_as_a_whole(times, rule, hours):
    assert_keeps(times, rule, hours)


def test_a_stated_pattern_tells_a_date_from_an_hour():
    times = HOURS.dt.strftime("%Y%m%d%H")
    assert_keeps(times, "t=2026013103", [27], time_format="%Y%m%d%H")
    assert_keeps(times, "t=2026-01-31", THE_DAY, time_format="%Y%m%d%H")
    assert_keeps(HOURS, "t=31/01/2026", THE_DAY, time_format="%d/%m/%Y")


def test_beside_a_zone_the_advice_leads_to_the_day():
    times = HOURS.dt.strftime("%Y-%m-%dT%H:%M-05:00")
    with pytest.raises(regscore.InputError, match="two rules"):
        assert_keeps(times, "t=2026-01-31", THE_DAY)
    assert_keeps(times, ["t>=2026-01-31T00:00-05:00", "t<2026-02-01T00:00-05:00"], THE_DAY)
