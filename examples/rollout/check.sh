#!/bin/sh
# One regscore command for each stage of a rollout. Run it in the folder that holds logs/ and labels/.
# sh check.sh champion|shadow|canary [MORE FLAGS]. The status is 0 for pass, 1 for fail and 75 for undecided.
stage=$1
shift
set -- "logs/$stage" --y-pred response --id 'orders[*]' --truth labels --truth-id order --y-true minutes \
  --duplicates latest:written_at --missing drop --metrics mae --undecided-status 75 "$@"

case $stage in
  champion) exec regscore evaluate "$@" --gates 'mae<=5' --gates 'match_rate>=0.5' --gates 'answer_rate>=0.95' ;;
  shadow) exec regscore compare "$@" --variant model --baseline champion --paired --margin 0.02 ;;
  canary) exec regscore compare "$@" --variant model --baseline champion --strata share --sequential --margin 0.02 ;;
  *) echo "The stage is champion, shadow or canary." >&2; exit 2 ;;
esac
