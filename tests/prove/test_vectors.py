"""The search for weights and squares, with a false twin for each proof."""

import json

import pytest

from verify.kernel.reading import CertificateError
from verify.kernel.theorem import check_assertion
from verify.language.parser import parse_statement
from verify.prove.general import find_proof
from verify.prove.general.explanation import explained

CONVEX = "L > 0; x, y, z vector; f smooth(L); f convex"
STRONG = "0 < mu < L; x, y, z vector; f smooth(L); f strongly_convex(mu)"
CHANGE = "grad(f, x) - grad(f, y)"

# A statement, its hypotheses, and the replacement in either that makes it false.
STEPS = {
    "a square": (
        "norm(x + y)^2 <= (1 + a)*norm(x)^2 + (1 + 1/a)*norm(y)^2",
        "x, y vector; a > 0",
        ("1 + 1/a", "1/a"),
    ),
    "an equation between parameters": (
        "norm(x + y + z)^2 <= norm(x)^2/a + norm(y)^2/b + norm(z)^2/c",
        "a, b, c > 0; a + b + c == 1; x, y, z vector",
        ("== 1", "== 2"),
    ),
    "a class that may be degenerate": (
        f"(mu + L)*dot({CHANGE}, x - y) >= mu*L*norm(x - y)^2 + norm({CHANGE})^2",
        STRONG.replace("mu < L", "mu <= L"),
        ("mu*L", "L^2"),
    ),
    "a tight rate": (
        "f(x - grad(f, x)/L) - f(z) <= L/6*norm(x - z)^2",
        f"{CONVEX}; grad(f, z) == 0",
        ("L/6", "L/7"),
    ),
    "a contraction": (
        "norm(x - 2/(L + mu)*grad(f, x) - z) <= (L - mu)/(L + mu)*norm(x - z)",
        f"{STRONG}; grad(f, z) == 0",
        ("(L - mu)/(L + mu)", "(L - mu)/(2*L)"),
    ),
    "a whole parameter": (
        "V(n + 1, x - grad(f, x)/L) <= V(n, x)",
        f"n integer; n >= 0; {CONVEX}; grad(f, z) == 0;"
        "V(k, u) = (2*k + 1)*L*(f(u) - f(z)) + k*(k + 2)*norm(grad(f, u))^2 + L^2*norm(u - z)^2",
        ("2*k + 1", "3*k + 1"),
    ),
    "an implicit step": (
        "h(p) - h(z) <= norm(x - z)^2/(4*eta)",
        "eta > 0; x, p, z vector; h convex; p == x - eta*grad(h, p)",
        ("4*eta", "5*eta"),
    ),
    "an absolute value": (
        "|f(y) - f(x) - dot(grad(f, x), y - x)| <= L/2*norm(y - x)^2",
        "L > 0; x, y vector; f smooth(L)",
        ("L/2", "L/3"),
    ),
    "Cauchy-Schwarz": (
        "f(x) - f(z) <= G*D",
        "x, z vector; f convex; norm(grad(f, x)) <= G; norm(x - z) <= D",
        ("G*D", "G*D/2"),
    ),
    "a triangle": (
        "norm(x - z) <= norm(x - p)/(1 - q)",
        "0 <= q < 1; x, p, z vector; norm(p - z) <= q*norm(x - z)",
        ("1 - q", "1 + q"),
    ),
    "weights that depend on a norm": (
        "norm(C*x/norm(x) - y) <= norm(x - y)",
        "C > 0; x, y vector; norm(x) >= C; norm(y) <= C",
        ("norm(y) <= C", "norm(y) <= 2*C"),
    ),
    "weights that depend on inner products": (
        "dot(x, u)^2 + dot(x, v)^2 <= norm(x)^2",
        "x, u, v vector; norm(u) == 1; norm(v) == 1; dot(u, v) == 0",
        ("dot(u, v) == 0", "dot(u, v) >= 0"),
    ),
    "equal vectors": (
        "x == y",
        "mu > 0; x, y vector; f strongly_convex(mu); grad(f, x) == 0; grad(f, y) == 0",
        ("mu > 0", "mu >= 0"),
    ),
    "a strict goal": (
        "norm(x + y)^2 < 4",
        "x, y vector; norm(x) <= 1; norm(y) <= 1; norm(x - y)^2 > 0",
        ("^2 > 0", "^2 >= 0"),
    ),
    "a function of a number": (
        "(f(y) - f(x))/(y - x) <= (f(z) - f(y))/(z - y)",
        "x < y < z; f convex",
        ("convex", "concave"),
    ),
    "a smooth minimiser": (
        "f(x) - f(z) <= L/2*norm(x - z)^2",
        "L > 0; x, z, u vector; f smooth(L); f(z) <= f(u) for all u",
        ("L/2", "L/3"),
    ),
    "quadratic growth": (
        "f(x) - f(z) >= mu/2*norm(x - z)^2",
        "mu > 0; x, z, u vector; f strongly_convex(mu); f(z) <= f(u) for all u",
        ("mu/2", "mu"),
    ),
    "the vertex of a bound": (
        "norm(g)^2 <= 4*c*m",
        "c > 0; g, u vector; dot(g, u) <= c*norm(u)^2 + m for all u",
        ("4*c", "3*c"),
    ),
}


def proof_of(statement, given):
    assertion = parse_statement(statement, given).assertion
    attempt = find_proof(assertion)
    assert attempt.certificate, attempt.left
    certificate = json.loads(json.dumps(attempt.certificate))
    return check_assertion(assertion, certificate), certificate


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_and_its_twin_is_not(name):
    statement, given, (old, new) = STEPS[name]
    _, certificate = proof_of(statement, given)
    twin = parse_statement(statement.replace(old, new), given.replace(old, new)).assertion
    with pytest.raises(CertificateError):
        check_assertion(twin, certificate)
    assert find_proof(twin).certificate is None


def test_a_proof_names_the_familiar_facts_and_few_of_them():
    theorem, certificate = proof_of(
        "f(x - grad(f, x)/L) - f(z) <= L/2*(norm(x - z)^2 - norm(x - grad(f, x)/L - z)^2)", CONVEX
    )
    assert sum("By the fact" in step.text for step in explained(theorem)) == 2
    assert "smooth and convex" not in json.dumps(certificate)


def test_an_explanation_speaks_of_norms_and_names_cauchy_schwarz():
    theorem, _ = proof_of("norm(x + y) <= norm(x) + norm(y)", "x, y vector")
    told = " ".join(f"{step.text} {step.formula}" for step in explained(theorem))
    assert "Cauchy-Schwarz" in told
    assert "sqrt" not in told
    assert set(theorem.trusts) <= {"z3", "square of a vector"}


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("10^400*dot(x, y) <= norm(x)^2", "x, y vector"),
        ("norm(sum(x[i], i, 1, 20)) <= 1", "x vector"),
        ("dot(x, y) <= log(a)*norm(x)", "x, y vector; 0 < a < 1/10^30"),
    ],
)
def test_what_is_beyond_the_solver_is_declined(statement, given):
    assert find_proof(parse_statement(statement, given).assertion).certificate is None
