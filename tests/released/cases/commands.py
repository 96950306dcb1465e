"""Commands, split at spaces. Each may name one of FILES, and has t.csv on its standard input."""

_NAMES = ["evaluate", "compare", "report", "summarize", "merge", "catalog", "serve"]
_PAIR = "t.csv --models old --models predicted --metrics mae"
_TWINS = "t.csv --models old --models twin --metrics mae"
_OF_LOG = "--y-pred response --tensor a --id ids[*] --truth labels.csv --truth-id order"
_OF_BACKTEST = "--y-true y --y-pred new --series unique_id --time ds"
_BARE = "--no-header --encoding cp1252 --separator | --decimal ,"

COMMANDS = {
    **{f"help of {name}": f"{name} --help" for name in _NAMES},
    "version": "--version",
    "catalog": "catalog",
    # Sources
    "JSON request": "evaluate t.json --gates mae<1",
    "two files": (
        "evaluate t.csv t.parquet --sample-weight w --groups region --metrics mae,r2 "
        "--gates r2>0.5 --gate-groups --json"
    ),
    "standard input": (
        "evaluate - --format csv --y-pred gappy --missing drop --confidence 0.9 --seed 3 "
        "--metrics mae --json"
    ),
    "dirty cell": "evaluate dirty.csv",
    "absent file": "evaluate absent.csv",
    "layout": f"evaluate bare.csv {_BARE} --y-true 2 --y-pred 3 --json",
    "logs": f"evaluate logs {_OF_LOG} --duplicates first --missing drop --metrics mae --json",
    "rule for the truth": (
        f"evaluate logs {_OF_LOG} --truth-where written>=60 --missing drop --metrics mae --json"
    ),
    "backtest": f"evaluate backtest.csv {_OF_BACKTEST} --history past.csv --metrics mase --json",
    "samples": "evaluate t.csv --samples lo --samples old --samples hi --metrics crps --json",
    "levels": "evaluate levels.csv --id order --quantile-level level --metrics wql --json",
    "draws": "evaluate draws.csv --id order --sample-id draw --metrics crps --json",
    # Outputs
    "every output": (
        "evaluate t.csv --metrics mae --gates mae<1 "
        "-o out.json -o out.csv -o out.prom -o out.md --output out.html"
    ),
    "unknown output": "evaluate t.csv --output out.txt",
    "diagnosis": "evaluate t.csv --metrics mae --diagnose --json",
    "no diagnosis": "evaluate t.csv --metrics mae --no-diagnose -o out.json",
    # The exit status of one model
    "gate passes": "evaluate t.csv --gates mae<3",
    "undecided": "evaluate t.csv --gates n>=1000",
    "undecided status": "evaluate t.csv --gates n>=1000 --undecided-status 75",
    "failure with an undecided status": "evaluate t.csv --gates mae<1 --undecided-status 75",
    "reference": "evaluate t.csv --metrics mae --reference buckets.json --margin 0.1 --json",
    # The exit status of a comparison
    "better": f"compare {_PAIR}",
    "worse": f"compare {_PAIR} --baseline predicted",
    "worse by the usual metrics": (
        "compare t.csv --models old --models predicted --baseline predicted"
    ),
    "baseline breaks a gate": f"compare {_PAIR} --gates mae<3",
    "baseline not gated": f"compare {_PAIR} --gates mae<3 --no-gate-baseline",
    "switch": f"compare {_PAIR} --decide recommendation --json",
    "no switch": f"compare {_TWINS} --decide recommendation",
    "inconclusive": f"compare {_TWINS}",
    "inconclusive as JSON": f"compare {_TWINS} --json",
    "margin unproven": f"compare {_TWINS} --margin 0.001 --json",
    "margin unproven, with a status": f"compare {_TWINS} --margin 0.001 --undecided-status 0",
    "early canary": (
        "compare canary.csv --variant arm --baseline old --metrics mae --sequential "
        "--gates n>=100 --undecided-status 75"
    ),
    # In `report`, only the gates count.
    "printed report": "report t.csv --gates mae<1 -o -",
    "report of a worse model": f"report {_PAIR} --baseline predicted -o out.page -o out.csv",
    "report with a broken gate": f"report {_PAIR} --gates mae<3 -o out.html",
    "undecided report": "report t.csv --gates n>=1000 --undecided-status 75 -o out.html",
    # Summaries
    "summarize": "summarize t.csv --metrics mae",
    "merge": "merge plain.json plain.json --gates mae<0 --json",
    "merge with a broken gate": "merge models.json --gates mae<0",
    "undecided merge": "merge models.json --gates n>=1000 --undecided-status 75 -o out.prom",
    "a merge has no report": "merge models.json -o out.html",
    "merge with a reference": "merge buckets.json --reference buckets.json --json",
}
