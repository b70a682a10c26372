"""Instances for independent families that no small space carries."""

import pytest

from verify.kernel.models import check_counterexample, require_model
from verify.kernel.reading import CertificateError
from verify.language.parser import parse_statement
from verify.refute.general import member_of

SIGNS = "X, Y random; X[i] iid for i in 1..inf; E[X[1]] == 0; Var[X[1]] == 1"
POINT = {"P(outcome)": "[1/2, 1/2]", "X[i]": "[1, -1]"}
MEMBER = {"point": POINT, "freed": ["X"]}


def test_an_endless_family_of_signs_has_an_instance():
    assertion = parse_statement("E[X[1]*X[2]] == 0", SIGNS).assertion
    require_model(assertion, MEMBER)
    require_model(assertion, member_of(assertion))
    with pytest.raises(CertificateError):
        require_model(assertion, {"point": POINT})
    assert check_counterexample(assertion, POINT, {"freed": ["X"]}) is None


@pytest.mark.parametrize(
    "more",
    [
        "X[1] == X[2]",
        "E[X[1]*X[2]] == 1",
        "E[sum(X[i], i, 1, 2)^2] == 4",
        "X[1] == Y; X[2] == Y",
        "P(X[i] > 0 for i in 1..2) == 1/2",
        "X[2] determined by X[1]",
        "E[X[2] given X[1]] == X[1]",
    ],
)
def test_no_instance_is_accepted_for_what_independent_signs_cannot_meet(more):
    assertion = parse_statement("E[X[1]] == 0", f"{SIGNS}; {more}").assertion
    with pytest.raises(CertificateError, match="ties a freed member"):
        require_model(assertion, MEMBER)


def test_the_law_of_each_member_is_still_checked():
    assertion = parse_statement("E[X[1]] == 0", f"{SIGNS}; Var[X[2]] == 2").assertion
    with pytest.raises(CertificateError, match="not shown to hold"):
        require_model(assertion, MEMBER)


def test_a_mean_of_endless_members_is_not_taken_to_be_finite():
    assertion = parse_statement("E[sum((X[i] - X[1])^2, i, 1, inf)] == 0", SIGNS).assertion
    with pytest.raises(CertificateError, match="endless"):
        require_model(assertion, MEMBER)


@pytest.mark.parametrize(
    ("statement", "more"),
    [
        ("KL(Bernoulli(P(X[1] != X[2])), Bernoulli(0)) < 0", ""),
        ("P(X[1] != X[2]) > 0 implies KL(p, q) < 0", "; p, q law; TV(p, q) == 1"),
    ],
)
def test_a_divergence_that_is_finite_only_for_dependent_members_gives_no_instance(statement, more):
    point = POINT | ({"p": "[1, 0]", "q": "[0, 1]"} if more else {})
    with pytest.raises(CertificateError, match="ties a freed member"):
        require_model(parse_statement(statement, SIGNS + more).assertion, MEMBER | {"point": point})


def test_whether_a_divergence_must_be_finite_may_not_depend_on_a_drawn_variable():
    given = "p, q law; TV(p, q) == 1; Y ~ Normal(0, 1)"
    assertion = parse_statement("P(Y > 0) > 0 implies KL(p, q) < 0", given).assertion
    point = {"P(outcome)": "[1]", "Y": "[0]", "p": "[1, 0]", "q": "[0, 1]"}
    with pytest.raises(CertificateError, match="constrained"):
        require_model(assertion, {"point": point, "drawn": ["Y"]})


@pytest.mark.parametrize(
    ("key", "clause"), [("freed", "X random; X[i] independent"), ("drawn", "X[i] ~ Normal(0, 1)")]
)
def test_a_clause_that_is_not_checked_must_still_be_defined(key, clause):
    assertion = parse_statement("P(X[1] > 0) < 0", f"{clause} for i in 1..floor(1/a)").assertion
    require_model(assertion, {"point": POINT | {"a": "1"}, key: ["X"]})
    with pytest.raises(CertificateError, match="not shown to hold"):
        require_model(assertion, {"point": POINT | {"a": "0"}, key: ["X"]})
