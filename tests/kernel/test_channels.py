"""The rules about a variable whose law is stated, on random finite spaces and under forgery."""

import math
import random
from fractions import Fraction

import pytest

from verify.kernel.general import channels, densities, lemmas
from verify.kernel.instances.drawn import hypotheses_left
from verify.kernel.models import require_hypotheses
from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.language import shelf
from verify.language.parser import parse_statement
from verify.prove.general import find_proof
from verify.prove.general.writing import text
from verify.terms import shapes, tree

from .finite_spaces import HERE, OUTCOMES
from .test_information import DIVERGENCES, Laws, Rounded, read, several

SOURCES = ["X", "Z", "D[1]", "joint(X, Z)", "joint(X, D[1])", "joint(X, Z, D[1])"]
ANSWER = read("ind(Y > 0)")


class Coins(Rounded):
    """It knows Bernoulli laws. X and Z are two of the coins, and the other variables read all."""

    def __init__(self, seed):
        super().__init__(seed)
        weights = {w: self.rng.choice([0, 1, 2, 3, 5]) + (not any(w)) for w in OUTCOMES}
        self.chance = {w: Fraction(one, sum(weights.values())) for w, one in weights.items()}
        self.likely = [w for w in OUTCOMES if weights[w]]

    def variable(self, key, sort):
        place = {"X": 0, "Z": 1}.get(key[0])
        if key not in self.table:
            draws = (self.rng.randrange(2) if place is None else w[place] for w in OUTCOMES)
            self.table[key] = dict(zip(OUTCOMES, draws, strict=True))
        return self.table[key]

    def quantity(self, node, bound):
        if not isinstance(node, tree.Divergence):
            return super().quantity(node, bound)
        p, q = (self.value(law.arguments[0], bound) for law in (node.left, node.right))
        pairs = ((p, q), (1 - p, 1 - q))
        return sum(a * math.log(a / b) if b else math.inf for a, b in pairs if a)

    def truth(self, node, bound):
        if not isinstance(node, tree.Distributed):
            return super().truth(node, bound)
        [chance] = node.law.arguments
        actual = tree.Expectation(node.variable, tree.Joint((node.given, chance)))
        return all(
            self.value(actual, {HERE: w}) == self.value(chance, {HERE: w}) for w in self.likely
        )


def coin(given):
    """The answer's true law given some variables."""
    return tree.Law("Bernoulli", (tree.Expectation(ANSWER, given),))


def stated_laws(count):
    for seed in range(count):
        rng, space = random.Random(seed), Coins(seed)
        given = several(rng.choice(SOURCES[3:]))
        yield rng, space, tree.Distributed(ANSWER, coin(given), given)


def test_the_radius_bounds_information_and_needs_both_premises_on_what_is_determined():
    sharp, needed = 0, set()
    for rng, space, stated in stated_laws(120):
        about, given = (several(rng.choice(["Y", *SOURCES])) for _ in range(2))
        reference = coin(rng.choice([given, given, stated.given]))
        gap = tree.Divergence("KL", stated.law, reference)
        rule = channels.by_radius(stated, about, given, reference, gap)
        premises = list(shapes.conjuncts(rule.premise))
        broken = [one for one in premises if not space.holds(one)]
        if not space.holds(rule.conclusion):
            assert broken
            if len(broken) == 1 and isinstance(broken[0], tree.Determined):
                needed.add(broken[0].given == given)
        elif not broken:
            *_, bound = shapes.conjuncts(rule.conclusion)
            sharp += space.value(bound.left, {}) > 1e-3
    assert sharp >= 5
    assert needed == {True, False}


def test_a_law_holds_given_less_and_not_given_more():
    kept = lost = 0
    for rng, space, stated in stated_laws(60):
        wanted = tree.Distributed(ANSWER, stated.law, several(rng.choice(["Y", *SOURCES])))
        if all(map(space.holds, channels.restating(stated, wanted))):
            assert space.holds(wanted)
            kept += 1
        else:
            lost += not space.holds(wanted)
    assert min(kept, lost) >= 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("X ~ Normal(a, 1)", "X ~ Normal(b, 1)"),
        ("X ~ Normal(a, 1)", "X ~ Laplace(a, 1)"),
        ("X ~ Normal(a, 1)", "W ~ Normal(a, 1)"),
        ("X ~ Categorical(a, 30)", "X ~ Categorical(b, 30)"),
        ("p law; X ~ p[a]", "p law; X ~ p[b]"),
        ("p law; X ~ p", "q law; X ~ q"),
    ],
)
def test_another_law_is_no_restatement(first, second):
    def law(given):
        return parse_statement("P(V > 0) >= 0", f"{given}; V random").assertion.hypotheses[-1]

    channels.restating(law(first), law(first))
    with pytest.raises(CertificateError, match="it is another"):
        channels.restating(law(first), law(second))


class Channels(Laws):
    """A law with indices is a random channel from three points to two, which may miss one."""

    def weights(self, law, bound):
        if not getattr(law, "indices", ()):
            return super().weights(law, bound)
        rows = [self.rng.choice([0, 1, 3, 4]) for _ in range(3)]
        rows = self.masses.setdefault(law.name, [Fraction(one, 4) for one in rows])
        inputs = self.weights(law.indices[-1], bound)
        first = sum(a * b for a, b in zip(inputs, rows, strict=True))
        return [first, 1 - first]


def outputs(written, left, right):
    statement = parse_statement(f"{written.format(left, right)} >= 0", "p, q, k, l law")
    return statement.assertion.formula.left


@pytest.mark.parametrize("written", DIVERGENCES)
def test_no_channel_moves_two_laws_apart(written):
    rule = densities.data_processing(outputs(written, "k[p]", "k[q]"))
    spaces = [Channels(seed, {}) for seed in range(25)]
    assert all(one.holds(rule) for one in spaces)
    assert any(one.holds(rule.premise) for one in spaces)


@pytest.mark.parametrize("laws", [("k[p]", "l[q]"), ("k[1, p]", "k[2, q]"), ("k[p]", "k[1]")])
def test_data_processing_needs_one_channel(laws):
    with pytest.raises(CertificateError):
        densities.data_processing(outputs("KL({}, {})", *laws))


def test_a_channel_stands_only_for_a_channel_with_the_same_input():
    lemma, x = shelf.lemma("divergence-processing"), tree.Name("x")

    def instance(*indices):
        value = tree.Template(("x",), tree.Unknown("l", tree.Sort.LAW, indices))
        return lemmas.instance(lemma, True, {"k": value}, frozenset())

    instance(tree.ONE, x)
    for indices in ((x, x), (x + 1,), (x, tree.ONE)):
        with pytest.raises(CertificateError):
            instance(*indices)


RADIUS = "information(M, Y) <= E[KL(p[M], q)]", "p, q law; M random; Y ~ p[M]"


def radius_step(steps):
    if isinstance(steps, dict) and steps.get("rule") == "radius":
        return steps
    parts = steps.values() if isinstance(steps, dict) else steps if isinstance(steps, list) else ()
    return next(filter(None, map(radius_step, parts)), None)


@pytest.mark.parametrize(
    "forged",
    [
        {"bound": "0"},
        {"known": "f1"},
        {"reference": "$M"},
        {"reference": text(tree.Copies(tree.Unknown("q", tree.Sort.LAW), tree.ONE))},
        {"about": text(tree.Random("Y", tree.Sort.REAL))},
    ],
)
def test_a_forged_radius_is_refused(forged):
    assertion = parse_statement(*RADIUS).assertion
    certificate = find_proof(assertion).certificate
    assert "information radius" in check_assertion(assertion, certificate).trusts
    radius_step(certificate["steps"]).update(forged)
    with pytest.raises(CertificateError):
        check_assertion(assertion, {"format": FORMAT, "steps": certificate["steps"]})


def test_a_named_law_does_not_stand_for_an_arbitrary_one_that_a_variable_has():
    invalid = tree.Template(("m", "x"), tree.Law("Bernoulli", (tree.number(2),)))
    with pytest.raises(CertificateError, match="expected an arbitrary law"):
        lemmas.instance(shelf.lemma("information-radius"), True, {"p": invalid}, frozenset())


def test_a_lemma_keeps_the_index_that_its_law_is_stated_given():
    """Y may tell the sign of M, unless M is declared first, and so is among what is given."""

    def check(order):
        lemma, claim = (
            parse_statement(f"information(M, Y) <= E[KL({law}, q)]", order.format(law)).assertion
            for law in ("p[M]", "p[M^2]")
        )
        value = ["m", text(tree.Unknown("p", tree.Sort.LAW, (tree.Name("m") ** 2,)))]
        use = {"rule": "use", "lemma": "l", "values": {"p": value}, "with": [None], "as": "k"}
        steps = [use, {"rule": "evident"}]
        check_assertion(claim, {"format": FORMAT, "steps": steps}, {"l": lemma})

    check("p, q law; M random; Y ~ {}")
    with pytest.raises(CertificateError, match="each random index"):
        check("p, q law; Y ~ {}; M random")


def test_an_instance_declines_a_channel_on_no_draws():
    assertion = parse_statement("x >= 0", "p, k law; TV(k[Copies(p, 0)], p) == 0").assertion
    with pytest.raises(CertificateError, match="single numbers"):
        require_hypotheses(assertion, {"x": "1", "p": "[1, 0]", "k[i]": "[1, 0]"}, {})


def test_an_instance_gives_a_law_at_whole_numbers_only():
    assertion = parse_statement("x >= 0", "p, q law; KL(p[x], q) <= 0").assertion
    laws = {"p[1]": "[1/2, 1/2]", "p[i]": "[1/3, 2/3]", "q": "[1/2, 1/2]"}
    require_hypotheses(assertion, {"x": "1", **laws}, {})
    with pytest.raises(CertificateError):
        require_hypotheses(assertion, {"x": "3/2", **laws}, {})


@pytest.mark.parametrize(
    ("statement", "clause", "is_free"),
    [
        ("information(M, Y) >= 0", "Z determined by joint(M, Y)", True),
        ("information(M, Y) >= 0", "Y determined by joint(M, Z)", False),
        ("information(M, Y) >= 0", "Z determined by joint(M, 1/Y)", False),
        ("information(Y, Y + Z) >= 0", "Z determined by M", False),
    ],
)
def test_a_drawn_variable_may_determine_and_tell_but_not_be_constrained(statement, clause, is_free):
    given = f"M random; Y ~ Normal(M, 1); Z random; {clause}"
    assertion = parse_statement(statement, given).assertion
    if is_free:
        assert all("Y" not in tree.free_names(one) for one in hypotheses_left(assertion, {"Y"}))
    else:
        with pytest.raises(CertificateError):
            hypotheses_left(assertion, {"Y"})
