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
from regscore.cli.display import print_reply
from regscore.core.messages import shortened
from regscore.render.markdown import to_markdown
from regscore.render.markdown_text import label, sentence
from regscore.render.prometheus import to_prometheus
from regscore.render.spreadsheet import to_csv
from regscore.render.wording import label_in_words, relative_in_words
from tests.export.replies import HOSTILE, canary, comparison, labelled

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
    for token in inlines(markdown.replace("**worse**", "worse")):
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


def test_markdown_opens_with_the_decision():
    text = to_markdown(comparison(metrics=["mae", "adjusted_r2@99"], gates=["mae<3"]))
    headings = ["Decision: fail", "Scores", "Differences", "Groups where a model is worse", "Failed gates", "Notes"]
    assert re.findall(r"^#+ (.*)", text, re.MULTILINE) == headings
    assert "- `bad` is worse than `old` on `mae`." in text
    assert GFM.render(text).count("<table>") == 4


def test_markdown_fits_a_comment_and_says_what_it_leaves_out():
    names = [f"{'`' * 150}{at}" for at in range(20)]
    reply = comparison(names, metrics=[f"pinball@0.{at + 10}" for at in range(14)], gates=["mae<0"], resamples=2000)
    reply["notes"] = reply["decision"]["reasons"] = [{"code": "long", "message": "` " * 9000}] * 50
    text = to_markdown(reply)
    assert len(text) < 65_536
    assert {"14 more of the models", "254 more", "42 more"} <= set(re.findall(r"… and ([^,]*),", text))


@pytest.mark.parametrize("text", HOSTILE)
def test_labels_stay_text(text):
    evaluation, compared = labelled(text)
    key = text.strip()  # a group's label is trimmed, and a name is not
    for reply in (evaluation, compared):
        assert key in {row["key"] for row in regscore.to_rows(reply)}
        for row in csv_rows(reply):
            for piece in re.split("[;\t\r\n]", ";".join(row[name] for name in ("model", "by", "key", "output"))):
                assert not piece.strip().startswith(tuple("=+-@\uff1d"))
        assert_inert(to_markdown(reply))
    assert shortened(text or "empty") in [token.content for token in inlines(to_markdown(compared))]
    assert gauges(compared)("scored_rows", model="base", by=text or "empty", **({"key": key} if key else {})) == 11


def test_csv_keeps_labels_apart_and_numbers_as_they_are():
    keys = [*HOSTILE, "-5", "-1.5e3"]
    written = [row["key"] for row in csv_rows(regscore.evaluate([1] * len(keys), [0] * len(keys), groups=keys))]
    assert len(set(written)) == len({key.strip() for key in keys})
    assert {"-5", "-1.5e3", "'=1+1", "a,b", "two\nlines"} <= set(written)


@given(st.lists(st.sampled_from([*HOSTILE, *" '`|\\.)"]), min_size=1, max_size=5).map("".join).filter(bool))
def test_any_mix_of_markup_is_inert(text):
    cells = inlines(f"| a | b |\n|---|---|\n| {label(text)} | end |")
    assert [(each.type, each.content) for each in cells[2:]] == [("code_inline", label_in_words(text)), ("text", "end")]
    assert_inert(f"- {sentence(f'The label {text} is odd.')}")


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_promtool_finds_no_fault():
    for reply in (canary(), comparison(HOSTILE[:3], HOSTILE, gates=["mae<3", "mae<3"], margin=0.1)):
        done = subprocess.run(
            ["promtool", "check", "metrics"], input=to_prometheus(reply).encode(), capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("metric", "shares", "words"),
    [
        ("mae", (-0.04, -0.07, -0.01), "4% better (1 to 7%)"),
        ("mae", (0.04, 0.01, 0.07), "4% worse (1 to 7%)"),
        ("r2", (0.04, 0.01, 0.07), "4% better (1 to 7%)"),
        ("bias", (-0.5, -0.9, -0.123), "50% better (12 to 90%)"),
        ("mae", (-0.01, -0.04, 0.025), "1% better (2.5% worse to 4% better)"),
        ("mae", (12.0, None, None), "1,200% worse"),
        ("mae", (0.0, 0.0, 0.0), "no change"),
        ("coverage", (-0.0004, None, None), "0.04% lower"),
        ("mae", (None, None, None), ""),
    ],
)
def test_a_relative_difference_reads_by_the_metrics_direction(metric, shares, words):
    relative = dict(zip(("difference", "low", "high"), shares, strict=True))
    assert relative_in_words({"metric": metric, "relative": relative}) == words


def test_a_joined_canary_shows_in_every_format(capfd):
    reply = canary()
    print_reply(reply)
    for text in (capfd.readouterr().out, to_markdown(reply)):
        for words in (
            "4% better (1 to 7%)",
            "2,000 matched (80.0%",
            "500 predictions without",
            "time block: 12 independent",
        ):
            assert words in text
        assert "sequential" in text
        assert re.search(r"rows[ |]+1,800[ |]+200", text)
    assert [(row["n"], row["value"]) for row in csv_rows(reply)[1::2]] == [("200", "1.92"), ("0", "")]
    gauge = gauges(reply)
    assert math.isnan(gauge("score", model="new", by="region", key="north", metric="mae"))
    assert gauge("relative_difference_low", model="new", baseline="old", metric="mae") == -0.07
    assert [gauge("match_rate"), gauge("sequential"), gauge("join_records", kind="duplicates")] == [0.8, 1, 3]
    assert gauge("resampling_units", unit="time_block") == 12
