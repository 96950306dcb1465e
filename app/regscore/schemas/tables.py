"""What a caller says about a table: how it is laid out, and which columns hold the data."""

from typing import Annotated, Literal, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict


class TableLayout(BaseModel, extra="forbid", frozen=True):
    sheet: Annotated[str | None, Field(description="The sheet of an xlsx workbook. Default: the first.")] = None
    encoding: Annotated[
        str | None, Field(description="The encoding of a text table, such as `cp1252` or `gbk`. Default: UTF-8.")
    ] = None
    separator: Annotated[
        str | None, Field(description="The character between cells, or `tab`. Default: comma, semicolon or tab.")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Field(description="The decimal mark. Default: a point.")] = None
    header: Annotated[bool, Field(description="`false` for a table with no header: columns are then 1, 2, ….")] = True


class ColumnChoice(BaseModel, extra="forbid", frozen=True):
    y_true: Annotated[
        list[str], Field(description="The column of true values, one for each output. Default: a usual name.")
    ] = []
    y_pred: Annotated[
        list[str], Field(description="The column of predictions, one for each output. Default: a usual name.")
    ] = []
    models: Annotated[list[str], Field(description="The columns of the models to compare, the baseline first.")] = []
    sample_weight: Annotated[str | None, Field(description="The column of weights.")] = None
    y_lower: Annotated[list[str], Field(description="The column of lower prediction bounds.")] = []
    y_upper: Annotated[list[str], Field(description="The column of upper prediction bounds.")] = []
    groups: Annotated[list[str], Field(description="Columns of labels. Each slices the rows on its own.")] = []
    clusters: Annotated[str | None, Field(description="The column that tells which rows belong together.")] = None


class TableOutline(TypedDict):
    """The columns of a table, for a caller who has yet to choose among them."""

    columns: list[str]
    y_true: NotRequired[Annotated[str, Field(description="The column that would be taken for y_true by its name.")]]
    y_pred: NotRequired[Annotated[str, Field(description="The column that would be taken for y_pred by its name.")]]
    sheets: NotRequired[Annotated[list[str], Field(description="The sheets of a workbook.")]]
