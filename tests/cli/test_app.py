import json
import os
import subprocess
import sys

import pytest

from verify.cli import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run a.py --seed x", "--seed"),
        ("run a.py --sead 1", "--sead"),
        ("audit a.py:f", "--epsilon"),
    ],
)
def test_a_usage_error_gives_a_json_document(capsys, arguments, message):
    assert main([*arguments.split(), "--json"]) == 2
    assert message in json.loads(capsys.readouterr().out)["error"]


def test_a_closed_pipe_is_not_taken_for_a_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "verify", "check", "1 < 2", "--json"]
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
