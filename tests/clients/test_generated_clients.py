"""Clients that the commands of docs/clients.md generate, run against a real server."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from tests.examples.running import blocks
from tests.programs import give_up, require
from tests.serving import ROOT

HERE = Path(__file__).parent
PAGE = "docs/clients.md"
JAVA_COMMAND, GO_COMMAND, TYPES_COMMAND = blocks(PAGE, "sh")
# The generator's jar holds Jackson, and a package of Debian's has the annotations. So the tests
# need no Maven.
GENERATOR_JAR = files("openapi_generator_cli") / "openapi-generator.jar"
ANNOTATIONS_JAR = Path("/usr/share/java/geronimo-annotation-1.3-spec.jar")
NODE_MODULES = HERE / "node_modules"
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder that has the document where the repository has it."""
    (tmp_path / "openapi").symlink_to(ROOT / "openapi")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {
        "PATH": path,
        "JAVA_TOOL_OPTIONS": QUICK_START,
        "NO_PROXY": "127.0.0.1",
        "GOPROXY": "off",
    }

    def run_command(command, *more):
        words = [*shlex.split(command), *more]
        done = subprocess.run(words, capture_output=True, text=True, env=env, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run_command


def generate(run, command):
    require("java")
    code_alone = "apiTests=false,modelTests=false,apiDocs=false,modelDocs=false"
    run(command, "--global-property", code_alone)


def write_short_caller(language, file, server):
    (caller,) = blocks(PAGE, language)
    file.write_text(caller.replace("http://127.0.0.1:8000", server.url))


def check_calls(printed):
    """float32 would lose the first error, and a summary that lost a digit fails its checksum."""
    said = dict(line.split() for line in printed.splitlines())
    assert float(said.pop("mae")) == pytest.approx((1 + 0.2 + 1e-7 + 2) / 4, rel=1e-14)
    assert float(said.pop("merged_mae")) == pytest.approx((1e21 + 3e15 - 16777216) / 12, rel=1e-14)
    assert said == {
        **dict.fromkeys(("r2_is_null", "switch", "better", "is_page"), "true"),
        "merged_rows": "12",
        "first_metric": "mae",
        "refusal": "length_mismatch",
    }


def test_java(server, run, tmp_path):
    require("javac")
    if not ANNOTATIONS_JAR.exists():
        give_up("libgeronimo-annotation-1.3-spec-java is not installed")
    generate(run, JAVA_COMMAND)
    write_short_caller("java", tmp_path / "Score.java", server)
    classes = os.pathsep.join(map(str, [GENERATOR_JAR, ANNOTATIONS_JAR, "classes"]))
    sources = [*tmp_path.glob("java/src/main/**/*.java"), HERE / "Caller.java", "Score.java"]
    run("javac -proc:none -encoding UTF-8 -d classes -cp", classes, *sources)
    assert run("java -cp", classes, "Score") == "0.5\n"
    check_calls(run("java -cp", classes, "Caller", server.url))


def test_go(server, run, tmp_path):
    require("go")
    generate(run, GO_COMMAND)
    run("go mod init example")
    write_short_caller("go", tmp_path / "score.go", server)
    shutil.copy(HERE / "caller.go", tmp_path)
    assert run("go run score.go") == "0.5\n"
    check_calls(run("go run caller.go", server.url))


@pytest.fixture
def tsc(tmp_path):
    require("node")
    if not NODE_MODULES.exists():
        give_up("the packages of tests/clients/package.json are not installed")
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    flags = "--strict --skipDefaultLibCheck --target es2022 --module nodenext"
    return f"node node_modules/typescript/bin/tsc {flags}"


def test_typescript(server, run, tsc, tmp_path):
    generate(run, "openapi-generator-cli generate -i openapi/client.json -g typescript-fetch")
    shutil.copy(HERE / "caller.ts", tmp_path)
    run(tsc, "caller.ts")
    check_calls(run("node caller.js", server.url))


def test_openapi_typescript_with_openapi_fetch(server, run, tsc, tmp_path):
    run(TYPES_COMMAND.replace("npx ", "node_modules/.bin/"))
    write_short_caller("ts", tmp_path / "score.mts", server)
    run(tsc, "score.mts")
    assert run("node score.mjs") == "0.5\n"
