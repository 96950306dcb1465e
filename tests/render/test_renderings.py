"""Each format, read back by a parser of its own."""

import csv
import io
import math
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families

import regscore
from regscore.core.inference.verdicts import ScoreDifference
from regscore.core.messages import spell
from regscore.core.metrics.catalog import parse_measure
from regscore.core.phrases import escaped, in_full, quoted
from regscore.core.rounding import Estimate
from regscore.render.layout import Cell, Column, Table, View
from regscore.render.markdown import to_markdown
from regscore.render.prometheus import to_prometheus
from regscore.render.spreadsheet import to_csv
from tests.render.replies import (
    HOSTILE,
    canary,
    comparison,
    comparison_request,
    labelled,
    markdown_of,
    terminal_of,
)

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub makes a link, a mention, an emoji or a formula of, outside code.
LIVE = re.compile(r"[@#$]|://|www\.|:\w+:|GH-|\b(?<!\.)[0-9a-f]{7,40}\b")


def csv_rows(reply):
    return list(csv.DictReader(io.StringIO(to_csv(reply), newline="")))


def gauges(reply):
    families = list(text_string_to_metric_families(to_prometheus(reply)))
    assert {family.type for family in families} == {"gauge"}
    samples = [each for family in families for each in family.samples]
    found = {(each.name, frozenset(pair for pair in each.labels.items() if pair[1])): each.value for each in samples}
    assert len(found) == len(samples)
    return lambda name, **labels: found.get((f"regscore_{name}", frozenset(labels.items())))


def inlines(markdown):
    return [child for token in GFM.parse(markdown) for child in token.children or ()]


def assert_inert(markdown):
    for token in inlines(re.sub(r"\*\*(\w+|(`.*`|\(no label\)) \(gate failed\))\*\*", r"\1", markdown)):
        assert token.type == "code_inline" or (token.type == "text" and not LIVE.search(token.content)), token


def test_rows_and_csv_hold_every_score_to_the_last_digit():
    y, p = [[1, 5], [2, 5], [4, 5]], [[0.9, 4], [1.7, 5], [3, 5]]
    reply = regscore.evaluate(y, p, metrics=["bias", "mape"], groups={"g": ["a", "a", "b"]}, output_names=["u", "v"])
    rows = regscore.to_rows(reply)
    assert len(rows) == 3 * 3 * 2
    bias = reply["groups"][0]["outputs"][0]["metrics"]["bias"]
    expected = {"model": None, "by": "g", "key": "a", "output": "u", "metric": "bias", "value": bias}
    assert rows[8] == expected | {"low": None, "high": None, "n": 2}
    assert to_csv(reply).splitlines()[0] == "model,by,key,output,metric,value,low,high,n"
    assert [float(row["value"]) for row in csv_rows(reply)] == [row["value"] for row in rows]
    assert bias < 0


def test_a_comparison_in_rows_and_gauges():
    reply = comparison(metrics=["mae"], margin=0.1, gates=["mae<3"])
    new, difference, gauge = reply["models"][1], reply["comparisons"][1], gauges(reply)
    expected = [new["metrics"]["mae"], *new["intervals"]["mae"].values()]
    assert [float(csv_rows(reply)[1][name]) for name in ("value", "low", "high")] == expected
    assert [gauge(f"score{end}", model="new", metric="mae") for end in ("", "_low", "_high")] == expected
    against = {"model": "bad", "baseline": "old", "metric": "mae"}
    names = ("difference", "difference_low", "difference_high", "verdict", "within_margin")
    assert [gauge(name, **against) for name in names] == [*map(difference.get, ("difference", "low", "high")), -1, 0]
    assert [gauge("gate_passed", model=name, rule="mae<3") for name in ("new", "bad")] == [1, 0]
    assert [gauge("decision", outcome=each) for each in ("pass", "undecided", "fail")] == [0, 0, 1]
    assert gauge("scored_rows", model="new", by="region", key="north") == 30


def test_only_a_reply_has_rows():
    with pytest.raises(regscore.InputError, match="merged"):
        regscore.to_rows(regscore.summarize([1], [2]))


def test_markdown_opens_with_the_recommendation():
    text = markdown_of(comparison_request(metrics=["mae", "max_error"], gates=["mae<3"]))
    headline, *headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    assert headline.startswith("🟢 Switch to `new`: its MAE is 50% lower")
    differences = "Differences from `old`, with 95% intervals"
    assert headings == ["Where it is worst", differences, "Groups", "Gates", "Notes", "Decision: fail"]
    assert "- `bad` is worse than `old` on MAE." in text
    assert GFM.render(text).count("<table>") == 4


def test_markdown_fits_a_comment_and_says_what_it_leaves_out():
    names = [f"{'`' * 150}{at}" for at in range(20)]
    options = {"metrics": [f"pinball@0.{at + 10}" for at in range(14)], "gates": ["mae<0"], "gate_groups": True}
    options["groups"] = dict.fromkeys(names[:5], names * 3)
    text = markdown_of(comparison_request(names, **options))
    assert len(text) < 65_536
    assert {"13 more models", "248 more differences", "2 more label lists"} <= set(
        re.findall(r"Left out: ([^.]*)", text)
    )


@pytest.mark.parametrize("text", HOSTILE)
def test_labels_stay_text(text):
    requests = labelled(text)
    evaluation, compared = regscore.evaluate(**requests[0]), regscore.compare(**requests[1])
    key = text.strip()  # a group's label is trimmed, and a name is not
    for reply in (evaluation, compared):
        assert key in {row["key"] for row in regscore.to_rows(reply)}
        for row in csv_rows(reply):
            for piece in re.split("[;\t\r\n]", ";".join(row[name] for name in ("model", "by", "key", "output"))):
                assert not piece.strip().startswith(tuple("=+-@\uff1d"))
    for request in requests:
        assert_inert(markdown := markdown_of(request))
        assert terminal_of(request).replace("\n", "").isprintable()
    assert escaped(text or "empty") in [token.content for token in inlines(markdown)]
    assert gauges(compared)("scored_rows", model="base", by=text or "empty", **({"key": key} if key else {})) == 11


def test_csv_keeps_labels_apart_and_numbers_as_they_are():
    keys = [*HOSTILE, "-5", "-1.5e3"]
    written = [row["key"] for row in csv_rows(regscore.evaluate([1] * len(keys), [0] * len(keys), groups=keys))]
    assert len(set(written)) == len({key.strip() for key in keys})
    assert {"-5", "-1.5e3", "'=1+1", "a,b", "two\nlines"} <= set(written)


@given(st.lists(st.sampled_from([*HOSTILE, *" '`|\\.)"]), min_size=1, max_size=5).map("".join).filter(bool))
def test_any_mix_of_markup_is_inert(text):
    table = Table([Column("a", [Cell(in_full(text))]), Column("b", [Cell("end")])])
    view = View(
        headline=None,
        findings=[],
        remarks=[],
        warnings=[],
        facts=[],
        scores=table,
        readings=[],
        checked="",
        sections=[],
    )
    cells = inlines(to_markdown(view))
    assert [(each.type, each.content) for each in cells[2:]] == [("code_inline", spell(in_full(text))), ("text", "end")]
    assert_inert(to_markdown(view._replace(remarks=[f"The label {quoted(text)} is odd, as is pinball@0.9."])))


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_finds_no_fault():
    for reply in (regscore.compare(**canary()), comparison(HOSTILE[:3], HOSTILE, gates=["mae<3", "mae<3"], margin=0.1)):
        done = subprocess.run(
            ["promtool", "check", "metrics"], input=to_prometheus(reply).encode(), capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("metric", "numbers", "words"),
    [
        ("mae", (-0.04, -0.07, -0.01), "4% lower (1 to 7%)"),
        ("mae", (0.04, 0.01, 0.07), "4% higher (1 to 7%)"),
        ("r2", (0.04, 0.01, 0.07), "0.04 higher (0.01 to 0.07)"),
        ("bias", (-0.5, -0.9, -0.123), "0.5 closer to zero (0.12 to 0.9)"),
        ("mae", (-0.01, -0.04, 0.025), "1% lower (4% lower to 2.5% higher)"),
        ("mae", (12.0, None, None), "1,200% higher"),
        ("mae", (-0.9997, None, None), "99.97% lower"),
        ("mae", (0.0, 0.0, 0.0), "the same"),
        ("mae", (None, None, None), "undefined"),
    ],
)
def test_a_change_is_relative_where_that_has_a_meaning(metric, numbers, words):
    measure, estimate = parse_measure(metric), Estimate(*numbers)
    assert ScoreDifference(measure, estimate, estimate if measure.metric.has_true_zero else Estimate(None)).in_words() == words


def test_a_joined_canary_shows_in_every_format():
    request = canary()
    reply = regscore.compare(**request)
    for text in (terminal_of(request), markdown_of(request)):
        for words in ("800 matched by id (80% of the predictions)", "200 predictions without", "sequential"):
            assert words in text
        assert re.search(r"baseline.* 600\b", text)
    assert [(row["n"], bool(row["value"])) for row in csv_rows(reply)[1::2]] == [
        ("600", True),
        ("400", True),
        ("200", True),
    ]
    gauge = gauges(reply)
    assert math.isnan(gauge("score", model="new", by="region", key="north", metric="mae"))
    low = reply["comparisons"][0]["relative"]["low"]
    assert gauge("relative_difference_low", model="new", baseline="old", metric="mae") == low
    assert [gauge("match_rate"), gauge("sequential"), gauge("join_records", kind="matched")] == [0.8, 1, 800]
    assert gauge("resampling_units", unit="time_block") == 12
    assert gauge("recommendation", action=reply["recommendation"]["action"]) == 1
