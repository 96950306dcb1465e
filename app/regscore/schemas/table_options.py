"""The options that say how a table is written, and which of its rows to read."""

from typing import Annotated, Literal

from pydantic import Field

from regscore.schemas.options import Metavar, Name, Names, Rules
from regscore.schemas.validation import Schema

_ColumnName = Annotated[Name, Metavar("COLUMN")]

RULE_OPTIONS = ("where", "truth_where")
LONG_OPTIONS = ("quantile_level", "sample_id")  # for a table with several rows for each forecast


class TableOptions(Schema):
    sheet: str | None = Field(None, description="The sheet of a workbook. Default: the first.")
    encoding: str | None = Field(
        None, description="The encoding of a text table, such as `cp1252`. Default: UTF-8."
    )
    separator: Annotated[str, Metavar("CHARACTER")] | None = Field(
        None,
        description="The character between cells, or `tab`. Default: comma, semicolon or tab.",
    )
    decimal: Annotated[Literal[".", ","], Metavar("MARK")] | None = Field(
        None, description="The decimal mark. Default: what the cells show."
    )
    header: bool = Field(
        True, description="`false` for a table with no header: columns are then 1, 2, …."
    )
    truth_id: Annotated[Names, Metavar("COLUMN")] | None = Field(
        None, description="The truth's column for `id`, where it has another name."
    )
    totals: Literal["auto", "keep"] = Field(
        "auto", description="`keep` scores every row, even one that looks like a total of others."
    )
    where: Rules | None = Field(
        None, description="Keep only the rows that satisfy each rule, such as `status=200`."
    )
    truth_where: Rules | None = Field(
        None, description="Rules for the truth alone. There, `where` passes over their columns."
    )
    quantile_level: _ColumnName | None = Field(
        None,
        description="For a table with a row for each quantile of a forecast: the column of the "
        "levels.",
    )
    sample_id: _ColumnName | None = Field(
        None,
        description="For a table with a row for each draw of a forecast: the column that tells "
        "them apart.",
    )
    tensor: Name | None = Field(
        None, description="The tensor or key to read, where a server's reply has several."
    )
