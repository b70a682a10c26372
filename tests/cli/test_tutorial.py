"""The tutorial and the examples do what they say."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from verify import run
from verify.cli import main
from verify.cli.exits import exit_code

TOP = Path(__file__).parents[2]


def test_the_tutorial(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(
        shutil.copytree(TOP / "examples" / "from_latex", tmp_path, dirs_exist_ok=True)
    )
    page = (TOP / "docs" / "tutorial.md").read_text()
    draft, shown = tmp_path / "draft.py", []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            earlier = "" if block.startswith("from verify") else draft.read_text()
            draft.write_text(earlier + block)
            continue
        if language == "text":
            shown += block.splitlines()
            continue
        for line in block.splitlines():
            command, _, code = line.partition("# exits with")
            assert main(shlex.split(command)[1:]) == int(code or 0), line
    printed = capfd.readouterr().out
    assert re.findall(r"^lem:log +(\w+)", printed, re.MULTILINE) == ["refuted", "proved"]
    assert [line for line in shown if line.split() and line.strip() not in printed] == []
    assert re.findall(r"^(\S+): \S+, (link \d)", printed, re.MULTILINE) == [
        ("proof.tex:8", "link 2")
    ]
    proof = tmp_path / "proof.tex"
    proof.write_text(proof.read_text().replace(r"\paren{\eps + \eps^2}^2", r"\eps^2"))
    assert run("claims.py", "eq:rate").claims[0].verdict == "proved"
    assert "witness: x = -" in printed
    assert "would see a violation of" in printed
    assert re.search(r"^thm:mean +supported .*n = 16", printed, re.MULTILINE)


@pytest.mark.parametrize(
    ("example", "refuted"),
    [
        ("gaussian_mechanism", "gaussian.any-epsilon"),
        ("concentration", "bernstein.variance-only"),
    ],
)
def test_an_example(example, refuted):
    claims = run(TOP / "examples" / f"{example}.py", effort="quick").claims
    assert exit_code(claims) == 0, [(claim.id, claim.reason) for claim in claims]
    assert [claim.id for claim in claims if claim.verdict == "refuted"] == [refuted]
