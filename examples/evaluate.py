"""Scores the Boston example: python examples/evaluate.py [URL]"""

import json
import sys
import urllib.request
from pathlib import Path

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
data = json.loads(Path(__file__).with_name("boston.json").read_text())

body = json.dumps({"y_true": data["y_true"], "y_pred": data["y_pred"]}).encode()
request = urllib.request.Request(f"{url}/evaluate", body, {"Content-Type": "application/json"})
with urllib.request.urlopen(request) as response:
    print(json.dumps(json.load(response), indent=2))
