"""The secure-optimisation claims can fail, follow their parameters, and match known values."""

import importlib
import json
import pkgutil
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import proofs.sco
from proofs.sco import paper, reproductions
from proofs.sco.grid import exact_queries
from verify import InputError
from verify.claims.settings import Settings
from verify.cli import main
from verify.empirical.chunks import in_process
from verify.kernel.points import enclose_constant
from verify.language.parser import parse_statement
from verify.models.optimization import Setting, schedule
from verify.pipeline.conclusion import check_claim
from verify.terms import tree

for module in pkgutil.iter_modules(proofs.sco.__path__):
    importlib.import_module(f"proofs.sco.{module.name}")

CLAIMS = {claim.id: claim for claim in paper.claims}


def checked(id, change=("", ""), **pinned):
    """The claim alone, without its figures, and with one piece of its statement replaced."""
    claim = CLAIMS[id]
    assert change[0] in claim.wording.statement
    wording = replace(claim.wording, statement=claim.wording.statement.replace(*change))
    parsed = parse_statement(
        wording.statement, wording.given, paper._vocabulary, wording.measured_by
    )
    settings = Settings(error_budget=1e-8, pinned={name: str(x) for name, x in pinned.items()})
    return check_claim(
        replace(claim, wording=wording, statement=parsed, figures=()), settings, in_process
    )


def middle(bounds):
    return float(Fraction(bounds.lo) + Fraction(bounds.hi)) / 2


def first_measurement(result):
    return next(one for item in result.evidence for one in item.measurements)


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("sco.c-of-p", "== c(p)", "== 0.999*c(p)"),
        ("sco.c-of-p.capacity", "4*", "4.1*"),
        ("sco.gaussian-kl", "^2, sigma)", "^2, 1.001*sigma)"),
        ("sco.gaussian-kl", "(v1 - v2)^2 + ", ""),
        ("sco.sampling", "<= T", "<= 0.99*T"),
        ("sco.fano.two-points", "log(2)", "log(2.2)"),
        ("sco.kl-order.constant", "<= ", "<= 0.99*"),
        ("sco.kl-order.mended.slack", "66*", "64*"),
        ("sco.pair.far-root.bounded", "2*4.5^", "2*4.4^"),
        ("sco.posterior.bound", "<= 1/S", "<= 0.98/S"),
        ("sco.protocol.privacy.naive", "<= 1/", "<= 0.7/"),
        ("sco.two-stage.wrong-cell", "<= 2*", "<= 1.6*"),
    ],
)
def test_a_slightly_false_version_is_refuted(id, old, new):
    assert checked(id, (old, new)).verdict == "refuted"


@pytest.mark.parametrize("id", ["sco.protocol.coverage", "sco.protocol.accuracy.any-level"])
def test_a_whole_number_of_cells_lifts_the_refutation(id):
    assert checked(id).verdict == "refuted"
    assert checked(id, delta_adv=0.25).verdict == "supported"


def test_set_moves_the_instance_from_the_command_line(tmp_path, capsys):
    arguments = ["sco.protocol.coverage", "--set", "delta_adv=0.25", "--jobs", "1", "--json"]
    main(["run", *arguments, "--out", str(tmp_path)])
    assert json.loads(capsys.readouterr().out)["claims"][0]["verdict"] == "supported"


@pytest.mark.parametrize(
    ("id", "pinned", "condition"),
    [
        ("sco.protocol.accuracy.epoch", {"kappa": 1}, "kappa > 1"),
        ("sco.noisy-bisection", {"p": 0.5}, "1/2 < p"),
        ("sco.protocol.privacy", {"eps_adv": 0.05}, "2*eps_adv < delta_adv"),
        ("sco.protocol.privacy", {"T": 1000}, ">= ceil(2*288*log("),
        ("sco.protocol.accuracy.gaussian", {"T": 1000}, ">= ceil(2*288*log("),
        ("sco.two-stage.accuracy", {"T": 1000}, ">= ceil(2*288*log("),
        ("sco.protocol.privacy", {"adversary": "nobody"}, "maximum_likelihood"),
    ],
)
def test_values_outside_a_theorem_name_the_condition(id, pinned, condition):
    try:
        result = checked(id, **pinned)
    except InputError as error:
        message = str(error)
    else:
        assert result.verdict == "error"
        message = result.reason
    assert condition in message


def test_the_leak_is_established_by_an_exact_lower_limit():
    result = checked("sco.protocol.privacy.leak", adversary="maximum_likelihood")
    (estimate,) = first_measurement(result).estimates
    assert estimate.kind == "proportion" and estimate.alpha <= 1e-8
    assert Fraction(estimate.bounds.lo) > Fraction(9, 10)


@pytest.mark.parametrize(
    ("id", "left", "right"),
    [
        ("sco.sampling.ball-equality", 0.25, 1),
        ("sco.fano.conditioning", 1, 0.1),
        ("sco.information.independence", np.log(2), 0),
        ("sco.information.uniform", 0.48064287629229799, 0.51497451031317642),
        ("sco.packing.per-ball", 6, 10),
        ("sco.bisection", 99, 72.116633802859885),
        ("sco.pair.figure", -91 / 60, 0),
        ("sco.pair.near-root", 17 / 5, 25 / 8),
        ("sco.pair.ball", 0.00500055125, 0),
        ("sco.kl-order", 0.005, 0),
        ("sco.posterior.bound", 97 / 980, 0.1),
        ("sco.protocol.privacy.function-error", 0.4, 0.1),
    ],
)
def test_the_first_instance_has_the_known_values(id, left, right):
    one = first_measurement(checked(id))
    assert middle(one.right) == pytest.approx(right)
    assert left is None or middle(one.left) == pytest.approx(left)


@pytest.mark.parametrize(
    ("id", "bound"),
    [
        ("sco.noisy-bisection", 91.001059987282849),
        ("sco.noisy-bisection.capacity", 382.1318201516244),
    ],
)
def test_the_noisy_bounds_have_the_known_values(id, bound):
    point = {"eps": "1e-4", "eps_adv": "0.04", "delta": "0.05", "delta_adv": "0.1", "p": "0.75"}
    values = {name: tree.number(Fraction(text)) for name, text in point.items()}
    (relation,) = CLAIMS[id].statement.parts
    assert float(enclose_constant(tree.substitute(relation.right, values)).lo) == pytest.approx(
        bound
    )


def test_replicated_bisection_beats_a_bound_that_is_a_fifth_larger():
    claim = CLAIMS["sco.bisection"]
    close = claim.instances[-1]
    values = {name: close[name] for name in ("eps", "eps_adv", "delta", "delta_adv")}
    bound = float(enclose_constant(tree.substitute(claim.statement.parts[0].right, values)).lo)
    assert bound < exact_queries(values["eps"].value, values["delta_adv"].value) < 1.2 * bound


def test_the_centre_of_the_right_cell_would_fail_every_accuracy_instance():
    for one in proofs.sco.theorem_5_b_accuracy.REAL_RUNS:
        S, z = one["S"], one["z"]
        setting = Setting(**{name: one[name] for name in ("kappa", "lam", "W", "delta")})
        plan = schedule(setting, one["T"] // S)
        assert len(plan.epochs) == one["N"]
        assert plan.radius < abs((z * S // 1 + 0.5) / S - z)


@pytest.mark.parametrize("independent", [0, 1])
@pytest.mark.parametrize("strategy", ["median", "decoys"])
def test_the_stand_alone_kl_sum_agrees_with_the_enumeration(strategy, independent):
    exact = proofs.sco.lemma_3_information.kl_sum(4, 3, Fraction(3, 4), strategy, independent)
    alone = reproductions.kl_sum(4, 3, mpmath.mpf(0.75), strategy, independent)
    assert float(alone) == pytest.approx(float(exact))


@pytest.mark.parametrize("m", [Fraction(2), Fraction(1), Fraction(1, 2)])
def test_the_half_moment_is_the_integral_it_stands_for(m):
    integral = mpmath.quad(lambda t: mpmath.ncdf(-(t ** float(1 / m))), [0, 1, 10, 200])
    assert float(proofs.sco.theorem_5_c_repair.half_moment(m)) == pytest.approx(float(integral))


def test_every_refutation_is_explained_and_mended():
    for claim in CLAIMS.values():
        if claim.notes.expect == "refuted":
            assert claim.notes.finding and claim.notes.consequence, claim.id
            assert CLAIMS[claim.notes.mended_by].notes.expect is None, claim.id
