"""Take a candidate through shadow and canary traffic on MLServer, to "promote" or "roll back"."""

import argparse
import subprocess
import sys
from pathlib import Path

from serving import mlserver
from traffic import Traffic

CHECK = Path(__file__).resolve().with_name("check.sh")
OUTCOMES = {0: "pass", 1: "fail", 75: "undecided"}
# The candidate's percentage of live traffic at each look. Only a sequential check may look twice.
LOOKS = {"champion": [0], "shadow": [0], "canary": [10, 25, *[50] * 18]}
ROUNDS_IN_A_LOOK = 2


def passes(stage, traffic):
    """Look until there is a decision. Without one, the candidate does not go on."""
    for share in LOOKS[stage]:
        for _ in range(ROUNDS_IN_A_LOOK):
            traffic.play_round(stage, share)
        check = subprocess.run(["sh", CHECK, stage], cwd=traffic.folder, stdout=subprocess.DEVNULL)
        if check.returncode not in OUTCOMES:
            sys.exit(f"The {stage} check could not run.")
        outcome = OUTCOMES[check.returncode]
        print(f"{stage}, {share}% on the candidate: {outcome}", flush=True)
        if outcome != "undecided":
            break
    return outcome == "pass"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="a new folder, for the models, logs and labels")
parser.add_argument(
    "--send-miles", action="store_true", help="a fault: the canary's route sends miles for km"
)
arguments = parser.parse_args()
if arguments.folder.exists():
    parser.error(f"{arguments.folder} exists. Name a new folder.")

with mlserver(arguments.folder / "models") as url:
    traffic = Traffic(url, arguments.folder, send_miles=arguments.send_miles)
    promoted = all(passes(stage, traffic) for stage in LOOKS)
print("promote" if promoted else "roll back")
sys.exit(0 if promoted else 1)
