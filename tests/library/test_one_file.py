"""A function or a law is one file, and nothing else names it."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify.library import DIVERGENCES, FUNCTIONS, LAWS

PACKAGE = Path(verify.__file__).parent
GUIDE = Path(__file__).parents[2] / "docs" / "library.md"
# The normal form's own functions, and those that a search builds.
PRIMITIVES = {"exp", "log", "abs", "floor", "sqrt", "min", "max", "sin", "cos"}
# These have other meanings too.
WORDS = {"beta", "binomial", "sign", "zeta"}
# Methods that are about one function or law: factorials, the Gaussian integral, the accountant, the
# tangents of each divergence, the bound on information by KL, the top-k mechanism's own noise.
# And LaTeX, which has a notation of its own for some.
EXEMPT = (
    "apps/selection.py",
    "kernel/general/channels.py",
    "prove/general/information/channels.py",
    "latex/",
    "prove/general/information/pointwise.py",
    "library/",
    "intervals/series.py",
    "privacy/accountant/oracle.py",
    "prove/calculus/closing.py",
    "prove/calculus/standard.py",
    "prove/calculus/telescoping.py",
    "prove/calculus/waves.py",
)

BARE = """
from verify.library.declarations import Function, LawFamily

BARE = Function(name="bare")
FLAT = LawFamily(name="Flat", parameters=("a",), needs=(), weight="1", lower="a", upper="a + 1")
"""
RUN = """
import json, re, sys
import verify
from verify.claims.settings import Settings
from verify.language.parser import parse_formula
from verify.pipeline.conclusion import check_claim
from verify.report.html.mathml import typeset
from verify.report.reproduction import reproduction

answers = {"file": verify.__file__}
for statement, given in json.loads(sys.argv[1]):
    paper = verify.Paper("test")

    @paper.sampler(within=(0, 0))
    def nought(rng, size):
        return rng.random(size) * 0

    paper.claim("claim", statement, given=given)
    result = check_claim(paper.claims[0], Settings())
    script = reproduction(result)
    answers[statement] = {
        "verdict": result.verdict,
        "said": str([result.reason, *result.evidence]),
        "script": script and script.script,
        "seen": re.sub("<[^>]*>", "", typeset(parse_formula(statement.replace("nought()", "0")))),
    }
print(json.dumps(answers))
"""
CLAIMS = [
    ("gd(x) <= x", "x >= 0", "proved"),
    ("gd(x) >= x - x^3/6", "x >= 0", "proved"),
    ("gd(x) >= x - x^3/6.1", "x >= 0", "refuted"),
    ("gd(x) > 0", "gd(x) > 2", "error"),
    ("P(gd(X) + nought() > 1) <= 0.24", "X ~ Logistic(0, 1)", "supported"),
    ("P(gd(X) + nought() > 1) <= 0.21", "X ~ Logistic(0, 1)", "refuted"),
    ("bare(x) <= x", "x > 0", "undecided"),
    ("E[bare(X + nought())] <= 1", "X ~ Logistic(0, 1)", "undecided"),
    ("P(X + nought() > 1/2) <= 0.6", "X ~ Flat(0)", "undecided"),
]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """From a copy of the package with the guide's two files, and two bare declarations."""
    root = tmp_path_factory.mktemp("extended")
    shutil.copytree(PACKAGE, root / "verify")
    files = re.findall(
        r"```python\n# (verify/library/\S+)\n(.*?)```", GUIDE.read_text("utf-8"), re.S
    )
    bare = [(f"verify/library/{folder}/bare.py", BARE) for folder in ("functions", "laws")]
    for path, text in files + bare:
        (root / path).write_text(text, "utf-8")
    done = subprocess.run(
        [sys.executable, "-c", RUN, json.dumps([claim[:2] for claim in CLAIMS])],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert Path(found["file"]).is_relative_to(root)
    return found


@pytest.mark.parametrize(("statement", "given", "verdict"), CLAIMS)
def test_a_new_file_is_used_with_no_other_edit(answers, statement, given, verdict):
    assert answers[statement]["verdict"] == verdict, answers[statement]["said"]
    assert "bug" not in answers[statement]["said"]


def test_a_new_function_is_typeset_and_reproduced(answers):
    assert answers["gd(x) <= x"]["seen"] == "gd(x)≤x"
    assert "mp.atan(" in answers["gd(x) >= x - x^3/6.1"]["script"]


def test_no_other_module_names_a_function_a_law_or_a_divergence():
    names, found = {*FUNCTIONS, *LAWS, *DIVERGENCES} - PRIMITIVES - WORDS, []
    for path in sorted(PACKAGE.rglob("*.py")):
        place = path.relative_to(PACKAGE).as_posix()
        for statement in () if place.startswith(EXEMPT) else ast.parse(path.read_bytes()).body:
            is_export = isinstance(statement, ast.Assign) and "__all__" in ast.unparse(statement)
            for node in () if is_export else ast.walk(statement):
                if isinstance(node, ast.Constant) and node.value in names:
                    found.append(f"{place}:{node.lineno}: {node.value}")
    assert found == []


def test_the_library_imports_no_numerical_package():
    heavy = "{'numpy', 'scipy', 'sympy', 'mpmath'}"
    script = f"import sys, verify.floats; print(sorted({heavy} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n"
