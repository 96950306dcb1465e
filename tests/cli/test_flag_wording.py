import pytest
from regscore.cli.flag_wording import with_flag_names

from tests.commands import run_cli


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Set missing to 'drop' to leave such rows out.", "Give --missing drop to leave such rows out."),
        ("Set decimal=, if so, or decimal=. if not.", "Give --decimal ',' if so, or --decimal '.' if not."),
        ("Past the limit set by X. 768 resamples would fit.", "Past the limit set by X. --resamples 768 would fit."),
        ("Give groups, or leave segments out.", "Give --groups, or leave --segments out."),
        ("Name the column with y_true.", "Name the column with --y-true."),
        ("Set time_format, or leave out header=false.", "Set --time-format, or leave out --header false."),
        ("To compare models, use /compare, or the command compare.", "To compare models, use regscore compare."),
        ("A row's cell holds 'set seed=1'. Set sheet to one.", "A row's cell holds 'set seed=1'. Set --sheet to one."),
    ],
)
def test_a_message_names_flags(message, reworded):
    assert with_flag_names(message) == reworded


def test_a_refusal_gives_its_way_out_as_a_flag_and_fractions_may_be_percentages():
    table = "y_true,a,b\n" + "".join(f"{at},{at + 1},{at + 0.5}\n" for at in range(40)) + "1,,1\n"
    flags = ["compare", "-", "--format=csv", "--models=a", "--models=b", "--margin=2%", "--confidence=90%"]
    assert "Give --missing drop" in run_cli(*flags, stdin=table).stderr
    printed = run_cli(*flags, "--missing=drop", stdin=table).stdout
    assert "with 90% intervals" in printed
    assert "The best by mae is 'b', and its lead over the other is certain." in printed
