"""The same tables and options at each front door. A refusal comes back as `Refusal`."""

import io
import json
import re
import shlex
from typing import NamedTuple

import polars as pl

import regscore
from tests.api.problems import problem_of
from tests.commands import run_cli


class Refusal(NamedTuple):
    text: str
    offered: list[tuple[str, str]]  # each option that it gives a value, in order


def as_pairs(options):
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            yield name, str(value)


def over_http(client):
    def call(route, files, options):
        parts = {part: (name, content) for part, (name, content) in files.items()}
        response = client.post(f"/{route}", params=list(as_pairs(options)), files=parts)
        if response.status_code == 200:
            return response.json()
        problem = problem_of(response, 422)
        mentions = [(each["option"], each["value"]) for each in problem.get("mentions", ())]
        return Refusal(problem["detail"], [each for each in mentions if each[1]])

    return call


def at_the_prompt(folder):
    def call(route, files, options):
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in as_pairs(options)]
        for part, (name, content) in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
            arguments.append(folder / name if part == "file" else f"--{part}={folder / name}")
        done = run_cli(route, *arguments, "--json")
        if done.returncode != 2:
            return json.loads(done.stdout)
        flags = re.findall(r"--([\w-]+) ('[^']*'|\w+(?=[.,]| or | to | if ))", done.stderr)
        offered = [(name.replace("-", "_"), shlex.split(value)[0]) for name, value in flags]
        return Refusal(done.stderr, offered)

    return call


def in_python(route, files, options):
    """Each file becomes a frame of its text, as it is written."""
    frames = {
        "data" if part == "file" else part: pl.read_csv(io.StringIO(content), infer_schema=False)
        for part, (_, content) in files.items()
    }
    if "margin" in options:
        options = options | {"margin": float(options["margin"])}
    try:
        return getattr(regscore, route)(**frames, **options)
    except regscore.InputError as error:
        offered = re.findall(r"(\w+)=(\S+?)[.,]?(?: |$)", error.detail)
        return Refusal(error.detail, offered)
