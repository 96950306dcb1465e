import hashlib
import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from tests.datasets import (
    EVERY_METRIC,
    MERGEABLE,
    assert_alike,
    data_sets,
    note_codes,
    regression,
    rows_of,
    with_checksum,
)
from tests.serving import ROOT

SAMPLES = sorted((ROOT / "tests/data/summaries").glob("format-1-*.json"))
PLAIN = {"y_true": [1, 2, 4], "y_pred": [1, 3, 3]}


def evaluation(merged):
    return without(merged, "summary")


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


def through_json(summary):
    return json.loads(json.dumps(summary))


def refusal_of(summaries, **options):
    with pytest.raises(regscore.InputError) as refusal:
        regscore.merge(summaries, **options)
    return refusal.value


@pytest.mark.parametrize(("offsets", "tolerance"), [([50.0, 0.0], 1e-9), ([1e9], 1e-6)])
@given(data=st.data())
def test_any_split_order_and_nesting_of_merges_equals_one_pass(offsets, tolerance, data):
    rows = data.draw(data_sets(outputs=[None, 2], offsets=offsets, most_rows=24))
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    n = len(rows["y_true"])
    rows["groups"] = rng.integers(0, 4, n)
    options = {
        "metrics": MERGEABLE,
        "multioutput": data.draw(st.sampled_from(["uniform_average", "variance_weighted"])),
    }
    n_shards = data.draw(st.sampled_from([1, min(2, n), (n + 1) // 2, n]))
    shuffled = rng.permutation(n)
    cuts = rng.choice(np.arange(1, n), n_shards - 1, replace=False)
    shards = np.split(shuffled, np.sort(cuts))

    summaries = [regscore.summarize(**rows_of(rows, shard), **options) for shard in shards]
    while len(summaries) > 2:
        rng.shuffle(summaries)
        n_taken = rng.integers(2, 5)
        merged = regscore.merge(summaries[:n_taken])
        summaries[:n_taken] = [through_json(merged["summary"])]
    one_pass = regscore.evaluate(**rows, **options)
    assert_alike(evaluation(regscore.merge(summaries)), one_pass, rel=tolerance, abs=1e-12)


def test_shards_may_weigh_on_any_scale():
    data = regression(30) | {"sample_weight": np.repeat([1e308, 3e307, 1e-300], 10)}
    shards = [regscore.summarize(**rows_of(data, slice(at, at + 10))) for at in (0, 10, 20)]
    assert_alike(evaluation(regscore.merge(shards)), regscore.evaluate(**data))


def test_undefined_is_decided_on_the_pooled_rows():
    metrics = ["r2", "mape"]
    flat_shards = [regscore.summarize([y, y], [y, y + 1], metrics=metrics) for y in (1, 3)]
    assert regscore.merge(flat_shards[:1])["metrics"]["r2"] is None
    assert regscore.merge(flat_shards)["metrics"]["r2"] == 0.5

    with_zeros = regscore.summarize([0, 0], [1, 1], metrics=metrics)
    merged = regscore.merge([with_zeros, *flat_shards, with_zeros], allow="repeated_summary")
    assert "4 rows" in merged["undefined"]["mape"]["message"]


def test_a_window_with_no_row_left_merges_as_nothing():
    full = regscore.summarize(**PLAIN, groups=list("aab"))
    empty = regscore.summarize([1, None], [None, 2], groups=list("az"), missing="drop")
    merged = regscore.merge([empty, full])
    alone = regscore.merge([full])
    assert merged["n"] == 3
    assert merged["n_dropped"] == 2
    assert note_codes(merged) == ["groups_dropped"]
    assert merged["metrics"] == alone["metrics"]
    assert merged["groups"] == alone["groups"]

    nothing = regscore.merge([empty, empty], gates="mae<1")
    assert nothing["n"] == 0
    assert nothing["gates"]["passed"] is False
    assert nothing["undefined"]["mae"]["code"] == "no_rows"
    assert regscore.merge([nothing["summary"], full])["metrics"] == alone["metrics"]


def test_a_summary_does_not_grow_with_the_rows():
    def size(n_rows):
        return len(json.dumps(regscore.summarize(**regression(n_rows))))

    assert size(200_000) < size(10) + 50


def test_gates_judge_the_merged_result_on_any_metric_that_the_summaries_can_give():
    summary = regscore.summarize(**PLAIN, metrics="r2", groups=list("aab"))
    checks = regscore.merge([summary], gates="rmse<0.9", gate_groups=True)["gates"]["checks"]
    assert [check["passed"] for check in checks] == [True, True, False]
    assert refusal_of([summary], gates="mape<1").code == "metric_not_summarized"
    assert refusal_of([summary], gates="spearman>0").code == "not_mergeable"


def test_other_spellings_of_the_same_metrics_merge():
    first = regscore.summarize(**PLAIN, metrics=["MAE", "pinball"])
    second = regscore.summarize(
        **PLAIN, metrics=["pinball@0.50", "mean_absolute_error"], multioutput="raw_values"
    )
    assert list(regscore.merge([first, second])["metrics"]) == ["MAE", "pinball"]


def test_weighted_and_unweighted_summaries_merge_where_that_is_allowed():
    unweighted = regscore.summarize([0], [1])
    weighted = regscore.summarize([0], [5], sample_weight=[3])
    merged = regscore.merge([unweighted, weighted], allow="mixed_weights")
    assert merged["metrics"]["mae"] == 4
    assert note_codes(merged) == ["mixed_weights"]


@pytest.mark.parametrize("metric", ["all", *sorted(set(EVERY_METRIC) - set(MERGEABLE))])
def test_a_metric_that_needs_the_rows_is_refused(metric):
    with pytest.raises(regscore.InputError, match=metric) as refusal:
        regscore.summarize(**PLAIN, metrics=["mae", metric])
    assert refusal.value.code == "not_mergeable"


def test_without_confidence_a_summary_has_format_1_and_gives_no_interval():
    summary = regscore.summarize(**PLAIN)
    assert summary["format"] == 1
    assert "interval needs the rows" in refusal_of([summary], gate_on="interval").detail


@pytest.mark.parametrize(
    ("other", "trait"),
    [
        ({"metrics": "mae"}, "metrics"),
        ({"y_true": [[1, 2]], "y_pred": [[1, 2]]}, "outputs"),
        ({"output_names": "price"}, "outputs"),
        ({"multioutput": "variance_weighted"}, "multioutput"),
        ({"output_weights": [2]}, "output_weights"),
        ({"groups": list("abc")}, "groups"),
    ],
)
def test_summaries_made_differently_are_refused(other, trait):
    refusal = refusal_of([regscore.summarize(**PLAIN), regscore.summarize(**PLAIN | other)])
    assert refusal.code == "incompatible_summaries"
    assert refusal.index == 1
    assert f"other {trait}" in refusal.detail


def test_the_refusal_names_what_differs():
    summaries = [regscore.summarize(**PLAIN, metrics=MERGEABLE[:count]) for count in (15, 16)]
    assert f"'{MERGEABLE[15]}'" in refusal_of(summaries).detail


def damaged_copies(value):
    """Copies with one leaf changed or one entry removed, at every depth."""
    if isinstance(value, dict):
        for key, entry in value.items():
            yield without(value, key)
            for damaged in damaged_copies(entry):
                yield value | {key: damaged}
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            before = value[:index]
            after = value[index + 1 :]
            yield before + after
            for damaged in damaged_copies(entry):
                yield [*before, damaged, *after]
    else:
        yield None
        yield "x"
        yield value + ("1" if isinstance(value, str) else 1)


def test_any_damage_is_refused():
    summary = regscore.summarize(**PLAIN, groups=list("aab"))
    codes = {refusal_of([summary, copy]).code for copy in damaged_copies(summary)}
    assert codes == {"damaged_summary", "unknown_summary_format"}


@pytest.mark.parametrize("n_groups", [1, 3000])
def test_the_checksum_is_the_documented_one_at_any_size(n_groups):
    labels = [f"é{row % n_groups}" for row in range(3000)]
    summary = regscore.summarize(np.arange(3000) / 7, np.ones(3000), groups=labels)
    assert summary == with_checksum(without(summary, "checksum"))


def test_damage_under_a_fitting_checksum_is_refused_or_scored_but_breaks_nothing():
    content = regscore.summarize(**PLAIN, groups=list("aab"))
    del content["checksum"]
    outcomes = set()
    for copy in damaged_copies(content):
        try:
            json.dumps(regscore.merge([with_checksum(copy)]), allow_nan=False)
            outcomes.add("scored")
        except regscore.InputError as refusal:
            outcomes.add(refusal.code)
    assert outcomes == {"scored", "damaged_summary", "unknown_summary_format"}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_summary_survives_javascript():
    summary = regscore.summarize(
        y_true=[-0.0, 1e20, 1e200, 5e-324],
        y_pred=[0.0, 3e20, -1e200, 0],
        groups=["2", "1", "北", "😀"],
        metrics=["mse", "bias", "r2", "mape"],
        output_weights=[2],
    )
    script = """
        const summary = JSON.parse(require('fs').readFileSync(0, 'utf8'));
        process.stdout.write(JSON.stringify(summary));
    """
    returned = subprocess.check_output(["node", "-e", script], input=json.dumps(summary).encode())
    assert regscore.merge([json.loads(returned)]) == regscore.merge([summary])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_stored_summary_merges_with_one_made_today(sample):
    """These files are never rewritten. Each holds a request, and its release's summary of it."""
    stored = json.loads(sample.read_text(encoding="utf-8"))
    request = stored["request"]
    summary = stored["summary"]
    # These releases did not store the answer rate.
    of_rows = without(regscore.evaluate(**request), "answer_rate")
    assert_alike(evaluation(regscore.merge([summary])), of_rows)

    today = regscore.summarize(**request)
    mixed = evaluation(regscore.merge([summary, today], allow="repeated_summary"))
    twice = evaluation(regscore.merge([today, today], allow="repeated_summary"))
    assert_alike(without(mixed, "notes"), without(without(twice, "notes"), "answer_rate"))


def test_the_stored_summaries_hold_every_metric_that_merges():
    stored = set()
    for sample in SAMPLES:
        stored.update(json.loads(sample.read_bytes())["summary"]["metrics"])
    assert stored >= set(MERGEABLE)


def test_a_summary_that_is_merged_twice_is_a_doubt():
    monday = regscore.summarize([1, 2], [1, 2.5])
    tuesday = regscore.summarize([1, 2], [1, 2.25])
    assert "notes" not in regscore.merge([monday, tuesday])
    (note,) = regscore.merge([tuesday, monday, through_json(monday)], allow="repeated_summary")[
        "notes"
    ]
    assert note["code"] == "repeated_summary"
    assert note["message"].startswith("summaries[1]")


@pytest.mark.parametrize(
    "options", [{}, {"groups": {"shop": []}, "output_names": ["a", "b"], "sample_weight": []}]
)
def test_a_window_with_no_rows_gives_a_summary_that_merges_as_nothing(options):
    empty = regscore.summarize([], [], **options)
    full = regscore.summarize([[1, 2], [3, 5]], [[1, 3], [3, 4]], groups={"shop": ["x", "y"]})
    assert regscore.merge([empty, full, empty]) == regscore.merge([full])
    nothing = regscore.merge([empty, empty], gates="n>=1")
    assert nothing["n"] == 0
    assert nothing["metrics"]["mae"] is None
    assert nothing["decision"]["outcome"] == "undecided"


def test_the_checksum_is_that_of_the_documented_text():
    n = 25_000  # Such long lists are encoded in pieces.
    summary = regscore.summarize(np.zeros(n), np.arange(n) / 7, groups=np.arange(n), metrics="mae")
    content = {name: value for name, value in summary.items() if name not in ("checksum", "notes")}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    assert summary["checksum"] == hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("n_groups", [2, 10_001])
def test_the_checksum_is_that_of_the_sorted_json_at_any_size(n_groups):
    summary = regscore.summarize(**regression(2 * n_groups), groups=list(range(n_groups)) * 2)
    content = {key: value for key, value in summary.items() if key not in ("checksum", "notes")}
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    assert summary["checksum"] == hashlib.sha256(text.encode()).hexdigest()[:16]
