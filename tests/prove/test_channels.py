"""Information through a stated law: each statement is proved, and its false twin refuted."""

import pytest

import verify
from verify.kernel.theorem import check_assertion
from verify.language.parser import parse_statement
from verify.prove.general import find_proof
from verify.refute.general import find_fault

CHANNEL = "p, q law; M random; Y ~ p[M]"
ADAPTIVE = (
    "p, q law; M, U random; Y[t] ~ p[M, X[t]] for t in 1..2; X random;"
    " X[t] determined by joint({}, Y[1..t - 1]) for t in 1..2"
)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("information(M, Y) <= E[KL(p[M], q)]", CHANNEL),
        ("information(Y, M) <= c", f"{CHANNEL}; KL(p[M], q) <= c"),
        (
            "information(M, Y[2] given U, Y[1]) <= E[KL(p[M, X[2]], q[X[2]])]",
            ADAPTIVE.format("U"),
        ),
        ("TV(k[p], k[q]) <= sqrt(KL(p, q)/2)", "p, q, k law"),
        ("Renyi(l[k[p]], l[k[q]], a) <= Renyi(p, q, a)", "p, q, k, l law; a > 1"),
        ("KL(Normal(X, 1), Normal(0, 1)) == X^2/2", "X random"),
    ],
)
def test_is_proved(statement, given):
    assertion = parse_statement(statement, given).assertion
    check_assertion(assertion, find_proof(assertion).certificate)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("information(M, Y) <= E[KL(p[M], q)]/2", CHANNEL),
        ("information(M, Y) <= E[KL(p[M], q[M])]", CHANNEL),
        ("KL(k[p], k[q]) <= KL(p, q)/2", "p, q, k law"),
        ("KL(k[p], l[q]) <= KL(p, q)", "p, q, k, l law"),
    ],
)
def test_is_refuted(statement, given):
    assert find_fault(parse_statement(statement, given).assertion, range(2))


def test_an_arbitrary_law_stands_alone_after_the_tilde():
    with pytest.raises(verify.StatementError, match="or alone in a clause"):
        parse_statement("E[X] >= 0", "p, q law; X ~ Mixture(1/2, p, q)")
