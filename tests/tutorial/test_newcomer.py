"""Follows the README, the tutorial and the guides that build on it, in a new environment."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from tests.releases.records import released_programs
from tests.support import ROOT, eventually

pytestmark = pytest.mark.timeout(1200)  # the tutorial installs PyTorch, and exports a model


def blocks(page):
    """The language and the code of each block."""
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def as_command(language, code):
    return code if language == "sh" else f"python -c {shlex.quote(code)}\n"


class Newcomer:
    """Someone with a clone and a Python, and none of devmem's libraries or settings."""

    def __init__(self, folder):
        self.clone = folder / "clone"
        shutil.copytree(ROOT, self.clone, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        ours = "DEVMEM_", "PYTHON", "CONDA_", "LD_LIBRARY_"
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.variables["PATH"] = f"{Path(sys.base_prefix, 'bin')}:{os.defpath}"
        self.variables["DEVMEM_HOME"] = str(folder / "home")

    def start(self, script, **options):
        command = ["bash", "-ec", script]
        return subprocess.Popen(command, cwd=self.clone, env=self.variables, text=True, **options)

    def run(self, script):
        with self.start(script, stdout=subprocess.PIPE) as shell:
            printed = shell.stdout.read()
        assert shell.returncode == 0, printed
        return printed


AFTER_THE_TUTORIAL = ". .venv/bin/activate; cd examples\n"


@pytest.fixture(scope="module")
def graduate(tmp_path_factory):
    """A Newcomer who has done each step of the tutorial. `printed` has what those showed."""
    newcomer = Newcomer(tmp_path_factory.mktemp("tutorial"))
    newcomer.printed = newcomer.run("".join(as_command(*it) for it in blocks("docs/tutorial.md")))
    yield newcomer
    shutil.rmtree(newcomer.clone.parent)


def test_the_readmes_first_command_runs_a_real_model(tmp_path):
    (_, command), *_ = blocks("README.md")
    printed = Newcomer(tmp_path).run(f"python3 -m venv .venv; . .venv/bin/activate; {command}")
    assert "The cat is asleep on the sofa.  ~  A kitten naps on the couch." in printed


def test_each_step_of_the_tutorial_shows_its_result(graduate):
    for shown in ("[[2., 4., 6., 8.]]", "NodeArg(name='input_ids'", "do not fit", "Paris"):
        assert shown in graduate.printed
    for released in released_programs("tutorial.md".__eq__):
        graduate.run(AFTER_THE_TUTORIAL + as_command("python", *released.values))


def test_the_guide_to_generation_continues_a_prompt(graduate):
    usual_case, *_ = blocks("docs/generation.md")
    assert "four" in graduate.run(AFTER_THE_TUTORIAL + as_command(*usual_case))


def post(port, body):
    """The answer's status and JSON, or None while the server is starting."""
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"http://127.0.0.1:{port}/predict", body.encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()
    except urllib.error.URLError:
        return None


@pytest.mark.parametrize("name", ["flask_app", "fastapi_app"])
def test_each_web_service_answers_and_refuses_bad_input(graduate, name):
    shown = [code for _, code in blocks("docs/web-service.md")]
    program, commands = (it for it in shown if name in it)
    (session,) = (it for it in shown if it.startswith("$ curl"))
    body, answer = re.search(r"'(.*)'\n(.*)", session).groups()
    (graduate.clone / "examples" / f"{name}.py").write_text(program)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    script = AFTER_THE_TUTORIAL + commands.replace("8000", str(port))
    with graduate.start(script, start_new_session=True) as server:
        try:
            assert eventually(lambda: post(port, body), seconds=120)
            assert [post(port, body) for _ in range(20)] == [(200, json.loads(answer))] * 20
            for bad in ("[[1, 2]]", "[[1, 2, 3, 4], [5]]", '"text"', "null"):
                assert post(port, bad)[0] in (400, 422)
        finally:
            os.killpg(server.pid, signal.SIGTERM)
