import json
import subprocess
import sys

import pytest

from verify.cli import main

SOURCE = """
import numpy as np

def noisy(x, rng, size):
    return x.sum() + rng.laplace(size=size)

def chatty(x):
    print("called")
    return x + np.random.laplace()

def fragile(x):
    return 1 / x
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mechanisms.py"
    path.write_text(SOURCE)
    return path


def run(file, name, *options, jobs="1"):
    return main(["audit", f"{file}:{name}", "--draws", "5e3", "--jobs", jobs, *options])


@pytest.mark.parametrize(
    ("options", "code", "verdict"),
    [
        ("--epsilon 1 --base [1,1,1]", 0, "supported"),
        ("--epsilon 1 --base [1,1,1] --neighbours monotone", 1, "refuted"),
        ("--epsilon 30 --pairs [[[0],[1]]]", 3, "undecided"),
    ],
)
def test_the_exit_code_follows_the_verdict(file, capsys, options, code, verdict):
    assert run(file, "noisy", *options.split()) == code
    printed = capsys.readouterr().out
    assert printed.startswith(verdict)
    assert "fresh draws on" in printed


def test_json_is_alone_on_stdout_and_the_same_on_two_workers(file, capsys, tmp_path):
    file.write_text(f"{SOURCE}\nPAIRS = [(0, 1)]\n")
    documents = []
    for jobs in "12":
        options = ("--epsilon", "0.2", "--json", "--out", str(tmp_path / "out"))
        assert run(file, "chatty", *options, jobs=jobs) == 1
        documents.append(json.loads(capsys.readouterr().out))
        assert json.loads((tmp_path / "out" / "audit.json").read_text()) == documents[-1]
        del documents[-1]["seconds"]
    assert documents[0] == documents[1]
    assert sorted(documents[0]["pair"]) == [0, 1]
    assert 0.7 < documents[0]["epsilon_lower"] < 1.2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("noisy", "", "--pairs"),
        ("nosy", "--base 0", "It defines noisy, chatty, fragile"),
        ("", "--base 0", "names no function"),
        ("noisy", "--pairs [[0,", "neither a literal"),
        ("noisy", "--pairs [0,1]", "not a pair"),
        ("noisy", "--base 0 --neighbours many", "not a known relation"),
        ("fragile", "--pairs [[0,1]]", "privacy leak"),
    ],
)
def test_bad_input_is_explained_without_a_traceback(file, capsys, name, options, message):
    assert run(file, name, "--epsilon", "1", *options.split()) == 2
    error = " ".join(capsys.readouterr().err.split())
    assert message in error
    assert "Traceback" not in error


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sum(range(10**15))", "hangs on the input 7"),
        ("os._exit(0)", "exited with code 0 as the mechanism ran on the input 7"),
    ],
)
def test_a_fault_that_python_cannot_catch_shows_the_input(file, fault, message):
    file.write_text(f"import os\nPAIRS = [(0, 7)]\ndef f(x):\n    return {fault} if x else 0\n")
    options = ["--epsilon", "1", "--draws", "1e3", "--timeout", "0.5", "--jobs", "1", "--json"]
    command = [sys.executable, "-m", "verify", "audit", f"{file}:f", *options]
    done = subprocess.run(command, capture_output=True, timeout=60, check=False)
    assert done.returncode == 2
    assert message in json.loads(done.stdout)["error"]


def test_an_unwritable_folder_leaves_one_json_document(file, capsys):
    assert run(file, "noisy", "--epsilon", "1", "--base", "[1]", "--json", "--out", str(file)) == 2
    assert "Cannot write" in json.loads(capsys.readouterr().out)["error"]
