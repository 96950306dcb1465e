"""The labels that people give to a row that sums up other rows."""

import numpy as np
import polars as pl

_FIRST_CELLS = 2_000
_TOTAL_WORD = (
    "(sub|grand|sous|sotto)?-?tota(l|ls|le|les|li|al|lt|ux)|sum|summe|somme|suma|summa|soma|somma|"
    "gesamt|insgesamt|(gesamt|zwischen)(summe|ergebnis)|ergebnis|overall|"
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|"
    "razem|ogółem|celkem|összesen|yhteensä|toplam|jumlah|tổng|итого?|всего|сумма|среднее|разом|"
    "σύνολο|المجموع|الإجمالي|कुल|รวม|[合总總小][计計和]|汇总|集計|平均[值値]?|합계|총계|소계|평균"
)
_STARTS_WITH_TOTAL = rf"({_TOTAL_WORD})(\W+\w+){{0,2}}"  # Total (all regions)
_ENDS_WITH_TOTAL = rf"(\w+\W+){{1,3}}({_TOTAL_WORD})"  # North East Total
_TOTAL = rf"(?i)^\W*({_STARTS_WITH_TOTAL}|{_ENDS_WITH_TOTAL})\W*$"

_STATISTIC_WORD = (
    r"all|count|min|max|median|std|stdev|sd|std\.? ?dev|variance|mae|mse|rmse|mape|r2|r²"
)
_STATISTIC = rf"(?i)^\W*({_STATISTIC_WORD})\W*$"


def names_a_total(cells: pl.Series) -> pl.Series:
    """Which cells name a sum or a mean."""
    return cells.str.contains(_TOTAL).fill_null(False)


def names_a_summary(cells: pl.Series) -> pl.Series:
    """Which cells name a sum, a mean or another statistic."""
    pattern = f"{_TOTAL}|{_STATISTIC}"
    # Shops and days repeat, and finding the distinct ones takes a third of the time of a search.
    has_many_repeats = (
        len(cells) > _FIRST_CELLS and cells.head(_FIRST_CELLS).n_unique() < _FIRST_CELLS / 2
    )
    if has_many_repeats and not cells.unique().str.contains(pattern).any():
        return pl.Series(np.zeros(len(cells), bool))
    return cells.str.contains(pattern).fill_null(False)
