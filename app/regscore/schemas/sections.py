"""The fields by the job that they serve, the commonest first. `--help` and the docs follow this."""

_SECTIONS = {
    "Common": (
        "y_true y_pred models baseline metrics groups gates confidence missing sample_weight "
        "diagnose allow"
    ),
    "Where it fails": "by features segments",
    "Deciding": "margin reference gate_on gate_groups min_group_size",
    "Intervals": "clusters resamples seed",
    "Late truth and canaries": (
        "truth id truth_id truth_where duplicates variant strata paired sequential"
    ),
    "Forecasts": (
        "time series sum_by cutoff history season y_lower y_upper quantiles samples "
        "quantile_level sample_id"
    ),
    "Several outputs": "output_names multioutput output_weights",
    "Reading a table": "where sheet header separator decimal encoding time_format totals tensor",
}

SECTIONS = {title: names.split() for title, names in _SECTIONS.items()}
