#!/bin/sh
# Scores the Boston example: sh examples/evaluate.sh [URL]
curl --silent --show-error --fail-with-body "${1:-http://127.0.0.1:8000}/evaluate" \
  --header 'Content-Type: application/json' \
  --data-binary "@$(dirname "$0")/boston.json"
