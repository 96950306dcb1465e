"""Programs written against a release keep working. recorder.py says how its answers were recorded."""

import json
import math
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.released.cases_8fcb50a import TIGHT_SETTINGS
from tests.released.recorder import (
    RELEASES,
    observe_call,
    observe_command,
    observe_request,
    observe_setting,
    recording_of,
)
from tests.serving import serving

RECORDED = {commit: json.loads(recording_of(commit).read_text()) for commit in RELEASES}

# Another stream of resamples moves an end by a few hundredths of the interval's width.
_NOISE_IN_WIDTHS = 0.15


def breaks(then, now, slack, path=()):
    """The one rule: objects may gain keys, requests may demand less, and numbers may move by rounding or noise."""
    key = path[-1] if path else None
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            yield from breaks(value, now.get(name, "<absent>"), slack, (*path, name))
        return
    if key == "demands":
        holds = set(now) <= set(then)
    elif key == "undefined_when":  # Data that was refused may now be scored, with a reason for what has no value.
        holds = now or not then
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for at, pair in enumerate(zip(then, now, strict=True)):
            yield from breaks(*pair, slack, (*path, at))
        return
    elif isinstance(then, float) and isinstance(now, float):
        noise = slack.get(then, 0) if key in ("low", "high", "observed") else 0
        holds = math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-12 + noise)
    else:
        holds = type(then) is type(now) and then == now
    if not holds:
        yield f"{'.'.join(map(str, path))} was {then!r}, and is {now!r}"


def slack_of_ends(value):
    """How far each end of an interval may move, by its value, since a gate may repeat it as `observed`."""
    own = {}
    if isinstance(value, dict):
        if isinstance(low := value.get("low"), float) and isinstance(high := value.get("high"), float):
            own = dict.fromkeys((low, high), _NOISE_IN_WIDTHS * (high - low))
        value = list(value.values())
    parts = value if isinstance(value, list) else []
    return own | {end: slack for part in parts for end, slack in slack_of_ends(part).items()}


def assert_kept(commit, case, now):
    then = RECORDED[commit][case]
    assert list(breaks(then, now, slack_of_ends(then))) == []


def each_of(kind):
    return [(commit, name) for commit, cases in RELEASES.items() for name in getattr(cases, kind)]


@pytest.fixture(scope="module")
def tight_client():
    with serving(**TIGHT_SETTINGS) as tight:
        tight.client.headers["authorization"] = "Bearer k"
        yield tight.client


@pytest.mark.parametrize(("commit", "name"), each_of("REQUESTS"))
def test_request(client, commit, name):
    assert_kept(commit, f"http: {name}", observe_request(client, RELEASES[commit].REQUESTS[name]))


@pytest.mark.parametrize(("commit", "name"), each_of("REFUSALS"))
def test_refusal(client, commit, name):
    now = observe_request(client, RELEASES[commit].REFUSALS[name])
    if now["status"] == 200:
        pytest.skip("This input has come to be read, which breaks no program. Take its case out.")
    assert_kept(commit, f"refusal: {name}", now)


@pytest.mark.parametrize(("commit", "name"), each_of("LIMITED_REQUESTS"))
def test_limit(tight_client, commit, name):
    assert_kept(commit, f"limit: {name}", observe_request(tight_client, RELEASES[commit].LIMITED_REQUESTS[name]))


@pytest.mark.parametrize(("commit", "command"), each_of("COMMANDS"))
def test_command(commit, command):
    assert_kept(commit, f"command: {command}", observe_command(command))


@pytest.mark.parametrize(("commit", "name"), each_of("SETTINGS"))
def test_setting(commit, name):
    assert_kept(commit, f"setting: {name}", observe_setting(name))


@pytest.mark.parametrize(("commit", "name"), each_of("CALLS"))
def test_python_call(commit, name):
    assert_kept(commit, f"python: {name}", observe_call(RELEASES[commit].CALLS[name]))


@pytest.mark.parametrize("commit", RELEASES)
def test_every_field_of_the_release_is_in_a_request_that_it_answered(commit):
    document = RECORDED[commit]["http: get /openapi.json"]
    fields = {
        name for title, each in document["schemas"].items() if title.endswith("Request") for name in each["properties"]
    }
    fields |= {name.removeprefix("query ") for each in document["operations"].values() for name in each["parameters"]}
    pinned = set()
    for name, request in RELEASES[commit].REQUESTS.items():
        if RECORDED[commit][f"http: {name}"]["status"] == 200:
            pinned |= {*request.get("json", ()), *parse_qs(urlsplit(request["url"]).query)}
    assert len(fields) > 20
    assert fields - pinned == set()


@pytest.mark.parametrize("commit", RELEASES)
def test_every_setting_of_the_release_is_in_a_pin(commit):
    flags = set(RECORDED[commit]["command: serve --help"]["flags"]) - {"-h", "--help", "--no-access-log"}
    settings = {flag.removeprefix("--").replace("-", "_") for flag in flags}
    assert settings - {name for _, name in each_of("SETTINGS")} - set(TIGHT_SETTINGS) == set()
