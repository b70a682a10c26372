import json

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
