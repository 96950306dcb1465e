import pickle

import pytest

import regscore
from regscore.cli.field_flags import as_flag
from regscore.core.messages import Message, option, route, spell
from regscore.core.phrases import quoted
from tests.commands import run_cli


@pytest.mark.parametrize(
    ("message", "in_api", "at_prompt"),
    [
        (Message("Use {}.", option("missing", "drop")), "Use missing=drop.", "Use --missing drop."),
        (
            Message("Use {} if so.", option("decimal", ",")),
            "Use decimal=, if so.",
            "Use --decimal ',' if so.",
        ),
        (
            Message("Give {} to {}.", option("y_true"), route("compare")),
            "Give y_true to /compare.",
            "Give --y-true to regscore compare.",
        ),
        (
            Message("It holds {}.", quoted("set seed=1")),
            "It holds 'set seed=1'.",
            "It holds 'set seed=1'.",
        ),
    ],
)
def test_each_door_spells_a_reference_its_own_way(message, in_api, at_prompt):
    assert spell(message) == in_api
    assert spell(message, as_flag) == at_prompt


def test_a_users_text_cannot_pass_for_a_reference():
    assert "--seed" not in spell(quoted(spell(option("seed"))), as_flag)


def test_an_error_shows_plain_text_and_keeps_its_references_when_pickled():
    with pytest.raises(regscore.InputError) as refusal:
        regscore.evaluate([1, None], [1, 2])
    error = pickle.loads(pickle.dumps(refusal.value))
    for text in (str(error), error.detail, error.args[1]):
        assert text.isprintable()
        assert "missing=drop" in text
    assert "--missing drop" in spell(error.message, as_flag)


def test_a_problem_says_where_it_mentions_an_option(client):
    problem = client.post(
        "/evaluate",
        content="größe,forecast\n,1\n".encode(),
        params={"y_true": "größe"},
        headers={"content-type": "text/csv"},
    ).json()
    (mention,) = problem["mentions"]
    assert mention["option"] == "missing"
    assert mention["value"] == "drop"
    assert problem["detail"][mention["start"] : mention["end"]] == "missing=drop"


def test_a_refusal_gives_its_way_out_as_a_flag_and_fractions_may_be_percentages():
    rows = [f"{y},{y + 1},{y + 0.5}\n" for y in range(40)]
    table = "".join(["y_true,a,b\n", *rows, "1,,1\n"])
    arguments = "compare - --format=csv --models=a --models=b --margin=2% --confidence=90%"
    assert "Use --missing drop" in run_cli(*arguments.split(), stdin=table).stderr
    printed = run_cli(*arguments.split(), "--missing=drop", stdin=table).stdout
    assert "with 90% intervals" in printed
    assert printed.startswith("Switch to 'b': its MAE is 50% lower")
