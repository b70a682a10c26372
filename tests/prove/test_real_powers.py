"""Goals with real exponents, which are added up from their hints and not sampled."""

from fractions import Fraction

import numpy as np
import pytest

from verify import Paper
from verify.kernel.theorem import check_assertion
from verify.prove.general import find_proof
from verify.prove.general.linear import _weights

VECTORS = "x, y, z vector; p > 1"
CHAIN = f"{VECTORS}; norm(x)^p <= 2*norm(y)^p; 3*norm(y)^p + 1 == norm(z)^p"


def is_proved(statement, given, by=()):
    paper = Paper("Powers")
    paper.claim("one", statement, given, by=list(by))
    (claim,) = paper.claims
    certificate = find_proof(claim.statement.assertion, claim.hints).certificate
    return certificate is not None and bool(check_assertion(claim.statement.assertion, certificate))


def test_known_facts_are_added_up():
    assert is_proved("3*norm(x)^p <= 2*norm(z)^p - 1", CHAIN)


def test_a_lemma_on_powers_of_norms_is_applied_as_written():
    hints = [
        "triangle",
        "power-increasing with a = norm(x + y), b = norm(x) + norm(y)",
    ]
    assert is_proved("norm(x + y)^p <= (norm(x) + norm(y))^p", "x, y vector; p > 1", hints)


def test_powers_one_apart_do_not_hide_a_plain_goal():
    given = f"{VECTORS}; norm(z)^p >= norm(z)^(p - 1)*norm(x)"
    assert is_proved("dot(y, z) <= norm(y)*norm(z)", given)


def test_a_vector_recurrence_is_determined_by_its_noise():
    given = (
        "n integer; Y, Z random; Y, u vector; Y[1] == 0; Y[t + 1] == Y[t] + Z[t]*u[t] for t in 1..n"
    )
    assert is_proved("Y[t] determined by Z[1..n] for t in 1..n + 1", given, ["induction on t"])


@pytest.mark.parametrize("seed", range(20))
def test_weights_are_found_just_where_a_linear_program_has_them(seed):
    from scipy.optimize import linprog

    table = np.random.default_rng(seed).integers(-2, 3, (6, 3))
    *columns, target = ({k: Fraction(int(a)) for k, a in enumerate(row) if a} for row in table)
    found = _weights(columns, target)
    assert (found is not None) == linprog(np.zeros(5), A_eq=table[:5].T, b_eq=table[5]).success
    if found is not None:
        assert min(found) >= 0 and list(np.array(found) @ table[:5]) == list(table[5])
