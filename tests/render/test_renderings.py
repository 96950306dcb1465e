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
from regscore.core.messages import Message, spell
from regscore.core.metrics.catalog import parse_measure
from regscore.core.phrases import escaped, in_full, quoted
from regscore.core.rounding import Estimate
from regscore.render.markdown import to_markdown
from regscore.render.prometheus import to_prometheus
from regscore.render.spreadsheet import to_csv
from regscore.render.view.layout import Cell, TextColumn, TextTable, View
from tests.render.samples import (
    HOSTILE,
    canary,
    comparison,
    comparison_request,
    markdown_of,
    requests_with_label,
    terminal_of,
)

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub makes a link, a mention, an emoji or a formula of, outside code.
LIVE = re.compile(r"[@#$]|://|www\.|:\w+:|GH-|\b(?<!\.)[0-9a-f]{7,40}\b")


def csv_rows(reply):
    return list(csv.DictReader(io.StringIO(to_csv(reply), newline="")))


def gauges(reply):
    """A function that gives a gauge's value by its name and its labels that are not empty."""
    families = list(text_string_to_metric_families(to_prometheus(reply)))
    assert {family.type for family in families} == {"gauge"}
    values = {}
    for family in families:
        for sample in family.samples:
            labels = frozenset((name, text) for name, text in sample.labels.items() if text)
            assert (sample.name, labels) not in values
            values[sample.name, labels] = sample.value
    return lambda name, **labels: values.get((f"regscore_{name}", frozenset(labels.items())))


def inlines(markdown):
    return [child for token in GFM.parse(markdown) for child in token.children or ()]


def assert_inert(markdown):
    """All is code or plain text, but for the bold cells of what failed."""
    without_bold = re.sub(r"\*\*(\w+|(`.*`|\(no label\)) \(gate failed\))\*\*", r"\1", markdown)
    for token in inlines(without_bold):
        if token.type != "code_inline":
            assert token.type == "text", token
            assert not LIVE.search(token.content), token


def assert_no_formula(reply):
    """Whichever separator a spreadsheet is set to."""
    for row in csv_rows(reply):
        labels = ";".join(row[name] for name in ("model", "by", "key", "output"))
        for cell in re.split("[;\t\r\n]", labels):
            assert not cell.strip().startswith(tuple("=+-@\uff1d"))


def test_rows_and_csv_hold_every_score_to_the_last_digit():
    reply = regscore.evaluate(
        [[1, 5], [2, 5], [4, 5]],
        [[0.9, 4], [1.7, 5], [3, 5]],
        metrics=["bias", "mape"],
        groups={"g": ["a", "a", "b"]},
        output_names=["u", "v"],
    )
    rows = regscore.to_rows(reply)
    assert len(rows) == 3 * 3 * 2  # all rows and two groups; the average and two outputs; metrics
    bias = reply["groups"][0]["outputs"][0]["metrics"]["bias"]
    assert bias < 0  # so its minus sign must not be taken for a formula
    place = {"model": None, "by": "g", "key": "a", "output": "u", "metric": "bias"}
    assert rows[8] == place | {"value": bias, "low": None, "high": None, "n": 2}
    assert to_csv(reply).splitlines()[0] == "model,by,key,output,metric,value,low,high,n"
    assert [float(row["value"]) for row in csv_rows(reply)] == [row["value"] for row in rows]


def test_a_comparison_in_rows_and_gauges():
    reply = comparison(metrics=["mae"], margin=0.1, gates=["mae<3"])
    gauge = gauges(reply)

    new = reply["models"][1]
    expected = [new["metrics"]["mae"], *new["intervals"]["mae"].values()]
    assert [float(csv_rows(reply)[1][name]) for name in ("value", "low", "high")] == expected
    names = ("score", "score_low", "score_high")
    assert [gauge(name, model="new", metric="mae") for name in names] == expected

    of_bad = reply["comparisons"][1]
    labels = {"model": "bad", "baseline": "old", "metric": "mae"}
    assert gauge("difference", **labels) == of_bad["difference"]
    assert gauge("difference_low", **labels) == of_bad["low"]
    assert gauge("difference_high", **labels) == of_bad["high"]
    assert gauge("verdict", **labels) == -1
    assert gauge("within_margin", **labels) == 0

    assert [gauge("gate_passed", model=name, rule="mae<3") for name in ("new", "bad")] == [1, 0]
    assert [gauge("decision", outcome=each) for each in ("pass", "undecided", "fail")] == [1, 0, 0]
    assert gauge("scored_rows", model="new", by="region", key="north") == 30


def test_only_a_reply_has_rows():
    with pytest.raises(regscore.InputError, match="merged"):
        regscore.to_rows(regscore.summarize([1], [2]))


def test_markdown_opens_with_the_recommendation():
    text = markdown_of(comparison_request(metrics=["mae", "max_error"], gates=["mae<3"]))
    headline, *headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    assert headline.startswith("🟢 Switch to `new`: its MAE is 50% lower")
    differences = "Differences from `old`, with 95% intervals"
    assert headings == [
        "Where it is worst",
        differences,
        "Groups",
        "Gates",
        "Notes",
        "Reasons",
    ]
    assert "- `new` is better than `old` on MAE." in text
    assert GFM.render(text).count("<table>") == 4


def test_markdown_fits_a_comment_and_says_what_it_leaves_out():
    names = [f"{'`' * 150}{number}" for number in range(20)]
    request = comparison_request(
        names,
        metrics=[f"pinball@0.{level}" for level in range(10, 24)],
        groups=dict.fromkeys(names[:5], names * 3),
        gates=["mae<0"],
        gate_groups=True,
    )
    text = markdown_of(request)
    assert len(text) < 65_536
    left_out = set(re.findall(r"Left out: ([^.]*)", text))
    assert {"13 more models", "248 more differences", "2 more label lists"} <= left_out


@pytest.mark.parametrize("text", HOSTILE)
def test_labels_stay_text(text):
    to_evaluate, to_compare = requests_with_label(text)
    evaluation = regscore.evaluate(**to_evaluate)
    compared = regscore.compare(**to_compare)
    name = text or "empty"
    key = text.strip()  # a group's label is trimmed, and a name is not

    for reply in (evaluation, compared):
        assert key in {row["key"] for row in regscore.to_rows(reply)}
        assert_no_formula(reply)
    for request in (to_evaluate, to_compare):
        markdown = markdown_of(request)
        assert_inert(markdown)
        assert escaped(name) in [token.content for token in inlines(markdown)]
        assert terminal_of(request).replace("\n", "").isprintable()

    group = {"by": name, "key": key} if key else {"by": name}
    assert gauges(compared)("scored_rows", model="base", **group) == 11


def test_csv_keeps_labels_apart_and_numbers_as_they_are():
    keys = [*HOSTILE, "-5", "-1.5e3"]
    reply = regscore.evaluate([1] * len(keys), [0] * len(keys), groups=keys)
    written = [row["key"] for row in csv_rows(reply)]
    assert len(set(written)) == len({key.strip() for key in keys})
    assert {"-5", "-1.5e3", "'=1+1", "a,b", "two\nlines"} <= set(written)


PIECES = st.sampled_from([*HOSTILE, *" '`|\\.)"])


@given(st.lists(PIECES, min_size=1, max_size=5).map("".join).filter(bool))
def test_any_mix_of_markup_is_inert(text):
    table = TextTable([TextColumn("a", [Cell(in_full(text))]), TextColumn("b", [Cell("end")])])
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
    cells = [(token.type, token.content) for token in inlines(to_markdown(view))]
    assert cells[2:] == [("code_inline", spell(in_full(text))), ("text", "end")]
    remark = Message("The label {} is odd, as is pinball@0.9.", quoted(text))
    assert_inert(to_markdown(view._replace(remarks=[remark])))


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_finds_no_fault():
    hostile = comparison(HOSTILE[:3], HOSTILE, gates=["mae<3", "mae<3"], margin=0.1)
    for reply in (regscore.compare(**canary()), hostile):
        text = to_prometheus(reply).encode()
        done = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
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
    measure = parse_measure(metric)
    absolute = Estimate(*numbers)
    relative = absolute if measure.metric.has_true_zero else Estimate(None)
    assert ScoreDifference(measure, absolute, relative).in_words() == words


def test_a_joined_canary_shows_in_every_format():
    request = canary()
    for text in (terminal_of(request), markdown_of(request)):
        assert "800 matched by id (80% of the predictions)" in text
        assert "200 predictions without" in text
        assert "sequential" in text
        assert re.search(r"baseline.* 600\b", text)

    reply = regscore.compare(**request)
    of_old = [row for row in csv_rows(reply) if row["model"] == "old"]
    assert [row["n"] for row in of_old] == ["600", "400", "200"]
    assert all(row["value"] for row in of_old)

    gauge = gauges(reply)
    assert math.isnan(gauge("score", model="new", by="region", key="north", metric="mae"))
    low = reply["comparisons"][0]["relative"]["low"]
    assert gauge("relative_difference_low", model="new", baseline="old", metric="mae") == low
    assert gauge("match_rate") == 0.8
    assert gauge("sequential") == 1
    assert gauge("join_records", kind="matched") == 800
    assert gauge("resampling_units", unit="time_block") == 12
    assert gauge("recommendation", action=reply["recommendation"]["action"]) == 1
