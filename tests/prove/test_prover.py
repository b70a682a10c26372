import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_certificate, check_definedness
from verify.language.parser import parse_problem
from verify.prove.elementary import find_certificate, find_definedness
from verify.prove.explanation import explained

ROOT = Path(__file__).parents[2]
LINES = (ROOT / "benchmarks/inequalities/true.jsonl").read_text(encoding="utf-8").splitlines()
CORPUS = {row["id"]: (row["claim"], row["given"]) for row in map(json.loads, LINES)}

# Between them they need every move. The benchmark runs the whole corpus.
CHOSEN = """
    cdf-ratio laplace-hazard variance-monotone h-ratio capacity power-exp sinh-gauss log-mean-lower
    kl-bhattacharyya entropy-tent entropy-log-product exp-chord mills-sampford gelu bounded-range
    advanced-composition am-gm-three power-subadditive two-power two-power-linear ceil-log
    floor-half small-range punctured lambert softmax-form tight-third gibbs-variational
""".split()  # noqa: SIM905


def proof_of(statement, given="", steps=6000):
    problem = parse_problem(statement, given)
    certificate = find_certificate(problem, steps)
    return certificate and check_certificate(problem, json.loads(json.dumps(certificate)))


@pytest.mark.parametrize("name", CHOSEN)
def test_proves_inequalities_from_the_corpus(name):
    assert proof_of(*CORPUS[name])


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("log(1 + x') <= x' + x₁^2", "x' > -1"),
        ("x^1000000000 >= 0", ""),
        ("(1 + x)^1000 >= 1 + 1000*x", "x >= 0"),
        ("(1 - 1/10^6)^(10^6) < 1/e", ""),
        ("exp(x) != x", ""),
        ("exp(x) + exp(y) + exp(z) >= 3", "x + y + z == 0"),
        ("sqrt(x - log(1 + x)) <= x", "x >= 0"),
        ("floor(n/2) + ceil(n/2) == n", "n integer"),
        ("ceil(log2(n)) <= n - 1", "n integer; n >= 1"),
        ("1 < 0", "exp(x) < x"),
    ],
)
def test_proves_awkward_statements(statement, given):
    assert proof_of(statement, given)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("x/x == 1", ""),
        ("log(x) <= x", ""),
        ("min(1, x) <= 1.44*log(1 + x)", "x >= 0"),
        ("log(1 + x) < x", "x > -1"),
        ("log(x) <= x^0.01 + 300", "x >= 1"),
        ("exp(x) >= 1 + x + 1e-40", ""),
        ("exp(x) - x > 1 + 0*y", "|x - 1e-9| <= y; y <= 1e-9"),
        ("1/(x - 1/3)^2 > 0", ""),
    ],
)
def test_does_not_prove_what_fails_where_samples_do_not_look(statement, given):
    assert not proof_of(statement, given, 400)


def test_definedness_may_need_a_proof_of_its_own():
    problem = parse_problem("log(exp(x) - x) < -5")
    certificate = find_definedness(problem)
    assert check_definedness(problem, certificate)
    with pytest.raises(CertificateError):
        check_certificate(problem, certificate)
    assert find_definedness(parse_problem("log(exp(x) - x - 1) < -5"), 400) is None


def test_the_proof_reads_as_a_tree_of_sentences():
    first, *rest = explained(proof_of("log(1 + x) <= x", "x >= 0", 300).inferences)
    assert (first.depth, first.formula) == (0, "x - log(1 + x) >= 0")
    assert "grows as x rises from 0" in first.text
    assert [(step.depth, step.text.split(":")[0]) for step in rest] == [
        (1, "The derivative"),
        (2, "The difference of the sides is"),
        (2, "On the domain,"),
        (1, "At x = 0"),
    ]


def test_a_fresh_process_finds_the_same_certificate_without_sympy():
    statement, given = CORPUS["kl-chi2"]
    script = f"""
import json, sys
from verify.prove.elementary import find_certificate
from verify.language.parser import parse_problem
print(json.dumps(find_certificate(parse_problem({statement!r}, {given!r}))))
assert "sympy" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, cwd=ROOT)
    here = find_certificate(parse_problem(statement, given))
    assert here is not None
    assert json.loads(done.stdout) == here


def test_the_certificate_in_the_manual_is_valid():
    page = (ROOT / "docs/prover.md").read_text(encoding="utf-8")
    certificate = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    assert check_certificate(parse_problem("exp(x) >= 1 + x", "x >= 0"), certificate)
