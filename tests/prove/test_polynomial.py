"""Each method proves a tight inequality, and gives up on a twin that is false by a little."""

import json
import re

import pytest

from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_certificate
from verify.language.parser import parse_problem
from verify.prove.elementary import find_certificate
from verify.prove.elementary.polynomial.attempts import Attempts
from verify.prove.explanation import explained

POSITIVE = "x > 0; y > 0; z > 0"
TRIANGLE = "x + y > z; y + z > x; z + x > y"


def cyclic(term):
    turns = (dict(zip("xyz", order, strict=True)) for order in ("xyz", "yzx", "zxy"))
    return " + ".join(re.sub(r"\b[xyz]\b", lambda m, t=turn: t[m[0]], term) for turn in turns)


# Each is `larger >= smaller`, with a step that its proof must hold.
TIGHT = {
    "differences": (cyclic("x^2/(3*y + 2*z)"), "(x + y + z)/5", POSITIVE, "shift"),
    "sum": (cyclic("x^3/(y + 5)"), "24/7", f"{POSITIVE}; x + y + z == 6", "homogenise"),
    "product": (cyclic("x^2/(y + 3)"), "12/5", f"{POSITIVE}; x*y*z == 8", "reduce"),
    "sphere": (cyclic("x^3/(y + 2*z)"), "4", f"{POSITIVE}; x^2 + y^2 + z^2 == 12", "homogenise"),
    "curved bound": (cyclic("x^4/(y^2 + 4)"), "6", f"{POSITIVE}; x*y + y*z + z*x >= 12", "slack"),
    "Newton": (cyclic("x^3/(y + 1)"), "8", f"{POSITIVE}; x*y + y*z + z*x >= 12", "combine"),
    "quadratic": ("5", "x*y + z + 3", f"{POSITIVE}; x^2 + y^2 + z^2 + x*y*z == 4", None),
    "zero on a face": ("(x^2 - 2*y^2)^2 + x*y*z*(x + z) + y^4", "y^4", POSITIVE, None),
    "triangle": (cyclic("x^2/(y + z - x)"), "x + y + z", TRIANGLE, "shift"),
    "box": ("35/3", "(x + y + z)*(1/x + 1/y + 1/z)", "1 <= x <= 3; 1 <= y <= 3; 1 <= z <= 3", None),
    "square roots": ("sqrt(21*(x + y + z))", cyclic("sqrt(2*x + 5*y)"), POSITIVE, None),
    "cube root": ("(x + 2*y + 3*z)/3", "(6*x*y*z)^(1/3)", POSITIVE, None),
    "Hölder, above": ("9", cyclic("(20*x + 7*y)^(1/3)"), f"{POSITIVE}; x + y + z == 3", None),
    "Hölder, below": (cyclic("x/sqrt(x^2 + 15*y*z)"), "3/4", POSITIVE, "combine"),
    "irrational zeros": ("(x^2 - 2*y^2)^2 + (x*y - 3*z^2)^2 + x^2*z^2", "x^2*z^2", "", "combine"),
    "a surface of zeros": ("(x^2 + 2*y^2)*(z^2 + 2*w^2)", "(x*z + 2*y*w)^2", "", None),
}  # fmt: skip


def search(statement, given, steps=1500):
    problem = parse_problem(statement, given)
    return problem, next(Attempts(problem).proofs(steps), None)


@pytest.mark.parametrize(("larger", "smaller", "given", "step"), TIGHT.values(), ids=TIGHT)
def test_proves_a_tight_inequality_but_not_its_twin(larger, smaller, given, step):
    problem, proof = search(f"{larger} >= {smaller}", given)
    certificate = json.loads(json.dumps({"format": 2, "proof": proof}))
    check_certificate(problem, certificate)
    assert step is None or step in [name for name, *_ in proof["steps"]]
    twin, proof = search(f"{larger} >= 1001/1000*({smaller})", given, 200)
    assert proof is None
    with pytest.raises(CertificateError):
        check_certificate(twin, certificate)


def test_a_strict_inequality_needs_the_zeros_to_be_outside_the_domain():
    claim = "x^3 + y^3 + z^3 + 3*x*y*z > " + cyclic("x*y*(x + y)")
    assert search(claim, "x > y; y >= z; z > 0")[1] is not None
    assert search(claim, "x >= y; y > z; z > 0")[1] is not None
    assert search(claim, "x >= y; y > z; z >= 0")[1] is None


def test_a_constant_is_known_by_its_bounds():
    assert search("x^3 + y^3 + z^3 >= 0.9549*pi*x*y*z", POSITIVE)[1] is not None
    assert search("x^3 + y^3 + z^3 >= 0.955*pi*x*y*z", POSITIVE, 200)[1] is None


def test_numbers_that_no_float_holds_lose_only_the_proof():
    assert search("(x*y + 1)^2 + x/y > x^2/10^400 + y", "x < 0; y > 0", 200)[1] is None


def test_failure_is_cheap_at_a_small_budget():
    attempts = Attempts(parse_problem(cyclic("(x^5 + y*z + 1)^(1/3)") + " >= 7/2", POSITIVE))
    assert not list(attempts.proofs(30))
    assert attempts.spent < 60


def test_the_proof_needs_no_solver_and_is_told_without_raw_names():
    problem = parse_problem(cyclic("x^2/(3*y + 2*z)") + " >= (x + y + z)/5", POSITIVE)
    theorem = check_certificate(problem, find_certificate(problem, 300))
    step, *lines = explained(theorem.inferences)
    assert theorem.trusts == ()
    assert "substitute differences" in step.text
    assert lines and "$" not in str([step, *lines])
