import sys

from benchmarks.data import MILLION
from benchmarks.printing import print_header
from benchmarks.speed import against_baseline, against_libraries, costs
from tests.serving import serving


def main():
    print_header("Work (the four basic metrics)", "regscore", "Against", "Its figure", "Ratio")
    with (
        serving(access_log=False) as server,
        serving([sys.executable, "-m", "benchmarks.baseline"]) as baseline,
    ):
        against_baseline.small_requests(server, baseline)
        against_baseline.large_requests(server, baseline)
        against_libraries.small_calls()
        against_libraries.large_call(MILLION)
        against_libraries.large_call(10 * MILLION)
        against_libraries.bootstrap(server)
        costs.intervals(server)
        costs.medians()
        against_libraries.groups(server, baseline)
        costs.text_replies(server)
        against_libraries.csv()
        costs.growth(server)
        costs.burst(server)


if __name__ == "__main__":
    main()
