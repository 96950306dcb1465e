"""Tables, as the body or as the parts of a form."""

from tests.released.data import TYPED_LABELS
from tests.released.files import FILES
from tests.released.sending import send, upload

_MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "ndjson": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_BARE = "header=false&encoding=cp1252&separator=|&decimal=,"
_OF_BACKTEST = "y_true=y&series=unique_id&time=ds&cutoff=cutoff"
_OF_LOG = "y_pred=response&tensor=b&id=ids[*]&truth_id=order&metrics=mae&duplicates=latest:written"
_BY_TYPE = "&".join(f"groups={name}" for name in TYPED_LABELS)

TABLES = {
    # Formats and layouts
    **{
        f"{kind} body": send("/evaluate?metrics=mae", FILES[f"t.{kind}"], media_type)
        for kind, media_type in _MEDIA_TYPES.items()
    },
    **{f"{kind} upload": upload("/evaluate?metrics=mae", f"t.{kind}") for kind in _MEDIA_TYPES},
    "table layout": upload(f"/evaluate?{_BARE}&y_true=2&y_pred=3&groups=1&metrics=mae", "bare.csv"),
    "table layout, no groups": upload(
        "/evaluate?header=false&encoding=cp1252&separator=|&decimal=,&y_true=2&y_pred=3", "bare.csv"
    ),
    "table totals": upload("/evaluate", "totals.csv"),
    "totals kept": upload("/evaluate?totals=keep&metrics=mae", "totals.csv"),
    "sheet": upload("/evaluate?sheet=week&metrics=mae", "t.xlsx"),
    "records": send("/evaluate?y_pred=old&metrics=mae", FILES["records.json"]),
    "typed labels in Parquet": upload(f"/evaluate?{_BY_TYPE}&metrics=mae", "typed.parquet"),
    "typed labels in Arrow": upload(f"/evaluate?{_BY_TYPE}&metrics=mae", "typed.arrow"),
    # The roles of columns
    "table roles": upload(
        "/evaluate?sample_weight=w&y_lower=lo&y_upper=hi&groups=region&metrics=mae,coverage"
    ),
    "table outputs": upload(
        "/evaluate?y_true=actual&y_true=old&y_pred=gappy&y_pred=twin&missing=drop&metrics=mae"
    ),
    "table compare": upload(
        "/compare?models=old&models=predicted&metrics=rmse&clusters=shop&margin=0.1"
    ),
    "table summarize": upload("/summarize?metrics=mae&sheet=week", "t.xlsx"),
    "table canary": upload(
        "/compare?variant=arm&baseline=old&strata=region&metrics=mae&margin=2%25", "canary.csv"
    ),
    "table slices": upload("/evaluate?by=w:3&features=region&segments=1&where=shop>=5&metrics=mae"),
    "columns": upload("/columns"),
    "columns of a workbook": upload("/columns", "t.xlsx"),
    "table diagnosis": upload("/evaluate?diagnose=true&metrics=mae"),
    "table switch": upload(
        "/compare?models=old&models=predicted&metrics=mae&decide=recommendation"
    ),
    # Forecasts
    "backtest": upload(
        f"/compare?{_OF_BACKTEST}&models=old&models=new&metrics=mase",
        "backtest.csv",
        history="past.csv",
    ),
    "table quantiles": upload(
        "/evaluate?y_true=y&quantiles=0.1:new_lo&quantiles=0.5:new&metrics=wql", "backtest.csv"
    ),
    "table samples": upload("/evaluate?samples=lo&samples=old&samples=hi&metrics=crps"),
    "a row for each quantile": upload(
        "/evaluate?id=order&quantile_level=level&metrics=wql", "levels.csv"
    ),
    "a row for each draw": upload("/evaluate?id=order&sample_id=draw&metrics=crps", "draws.csv"),
    # Served models
    "log": upload(f"/evaluate?{_OF_LOG}&where=status=200", "log.ndjson", truth="labels.csv"),
    "log with errors": upload(
        f"/evaluate?{_OF_LOG}&missing=drop", "log.ndjson", truth="labels.csv"
    ),
    "log with a rule for the truth": upload(
        f"/evaluate?{_OF_LOG}&where=status=200&truth_where=written>=60",
        "log.ndjson",
        truth="labels.csv",
    ),
    "table reference": upload("/evaluate?metrics=mae&margin=0.1", reference="buckets.json"),
}
