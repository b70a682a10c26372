"""An inequality that is linear in divergences, from one between the densities at each point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from verify.kernel.general import canonical, outcomes
from verify.kernel.general.canonical import polynomial, written
from verify.kernel.general.definedness import conditions, validity
from verify.kernel.reading import CertificateError
from verify.language import declared
from verify.library import DIVERGENCES
from verify.prove.general import ranges
from verify.prove.general.information.goals import IN_DENSITIES, by_step, closed_quantities
from verify.prove.general.monomials import grouped
from verify.prove.general.pages import DIRECT, EVIDENT, LIGHT, Page, Proof, closing, without
from verify.prove.general.probability.dependence import by_rule
from verify.prove.general.probability.moves import at_an_outcome
from verify.terms import chance, logic, tree
from verify.terms.tree import ONE, ZERO, Call, Defined, Divergence, Expr, Relation, Surely

# Each has its divergence as its mean, and vanishes with its slope where the densities agree.
_CENTRED = {
    "KL": "value - p + q",
    "TV": "value - (p - q)/2",
    "Hellinger2": "(p + q)/2 - value",
    "Chi2": "value - 2*p + q",
    "Renyi": "value - (a - 1)*(p - q)",
}
_ON_THE_FIRST = {"Hellinger2": "p - value", "Chi2": "value - p"}
# A constant is the mean of this share of the first density, and the rest of the second.
_SHARES = (Fraction(1), Fraction(1, 2), Fraction(0), Fraction(1, 3))


def is_supremum(term: Expr) -> bool:
    return isinstance(term, Divergence) and tree.INFINITY in term.arguments


def divergences_in(*nodes: tree.Node) -> list[Divergence]:
    return [one for one in closed_quantities(*nodes) if isinstance(one, Divergence)]


def laws_of(*nodes: tree.Node) -> list[tree.Node]:
    """Those of the divergences, and the parts of each mixture."""

    def of(law: tree.Node) -> list[tree.Node]:
        return [law, *of(law.first), *of(law.second)] if isinstance(law, tree.Mixture) else [law]

    terms = divergences_in(*nodes)
    return list(dict.fromkeys(law for one in terms for law in of(one.left) + of(one.right)))


@dataclass
class Densities:
    """A page on the laws' own space, where all that defines the `terms` is known."""

    page: Page
    of: dict[tree.Node, Expr]
    terms: list[Divergence]

    @classmethod
    def opened(cls, outer: Page, goal: tree.Formula, terms: list[Divergence]) -> Densities:
        page, names = outer.beside(goal), dict[str, tree.Node]()
        laws = laws_of(*terms)
        known = divergences_in(*page.state.known.values())
        bounds = [t for t in known if is_supremum(t) and set(laws_of(t)) <= set(laws)]
        terms = list(dict.fromkeys([*terms, *bounds]))
        for law in laws:
            wish = f"d{law.name}" if isinstance(law, tree.Unknown) else "dm"
            names[tree.fresh(wish, page.state.names | names.keys())] = law
        found = by_step(page, {"rule": "densities", "names": names, "of": terms}, *names)
        for label, formula in found.items():
            if isinstance(formula, tree.Implication) and not isinstance(
                formula.conclusion, Defined
            ):
                page.use(label, level=LIGHT)
            if isinstance(formula, tree.Implication | tree.Quantifier):
                page.passing.add(label)
        page.mark(IN_DENSITIES)
        return cls(page, {v: tree.Random(k, tree.Sort.REAL) for k, v in names.items()}, terms)

    def values(self, term: Divergence) -> dict[str, Expr]:
        parameters = zip(DIVERGENCES[term.kind].parameters, term.arguments, strict=True)
        return dict(parameters) | {"p": self.of[term.left], "q": self.of[term.right]}

    def integrand(self, term: Divergence) -> Expr:
        return declared.term(DIVERGENCES[term.kind].integrand, **self.values(term))

    def shows(self, page: Page, claim: Relation) -> bool:
        """Make known that it holds almost surely."""
        inner = page.beside(Surely(claim))
        inner.passing |= {k for k, one in inner.state.known.items() if _is_of_means(one)}
        if proof := at_an_outcome(inner, partial(_at_a_point, densities=list(self.of.values()))):
            page.have(Surely(claim), proof)
        return proof is not None

    def averages(self, page: Page, term: Expr) -> bool:
        """Make known that its mean is not negative."""
        if not (self.shows(page, Relation(">=", term, ZERO)) and _is_integrable(page, term)):
            return False
        return page.cite("nonnegative mean", EVIDENT, X=term) is not None


def _is_of_means(formula: tree.Formula) -> bool:
    return any(isinstance(one, tree.Expectation | tree.Integrable) for one in tree.walk(formula))


def _is_integrable(page: Page, term: Expr) -> bool:
    goal = tree.Integrable(term)
    if proof := by_rule(page.beside(goal), {"rule": "integrable"}, outcomes.linear_parts(term)):
        page.have(goal, proof)
    return proof is not None


def _at_a_point(page: Page, densities: list[Expr]) -> Proof | None:
    """Each density that would leave the goal undefined at 0 is a case of its own."""
    goal = page.state.goal
    assert isinstance(goal, Relation)
    strict = (one for one in conditions(goal) if getattr(one, "operator", "") != ">=")
    singular = {part for one in strict for part in tree.walk(one)}
    density = next((one for one in densities if one in singular), None)
    if density is None:
        _add_at_log_ratios(page, goal)
        return _in_logarithms(page) or _by_tangents(page) or page.finish(DIRECT)
    others, test = [one for one in densities if one != density], Relation("==", density, ZERO)
    labels, proofs = [page.prover.label(one) for one in (logic.negated(test), test)], []
    for label, case in zip(labels, (logic.negated(test), test), strict=True):
        inner = Page(page.prover, page.state.knowing(label, case))
        proof = (
            _at_zero(inner, label, density, others) if case is test else _at_a_point(inner, others)
        )
        if proof is None:
            return None
        proofs.append(without(proof, label))
    data = {"rule": "cases", "on": test, "as": labels[::-1]}
    return page.closed_by(closing(data | {"then": proofs[1], "otherwise": proofs[0]}, *proofs))


def _in_logarithms(page: Page) -> Proof | None:
    """With each bound on a ratio of positive densities as a bound on its logarithm."""
    trial = page.copy()
    for label, fact in page.state.known.items():
        match fact:
            case Relation("<=", tree.Random() as p, tree.Binary("*", Call("exp", (bound,)), q)):
                if trial.show(Relation("<=", Call("log", (p / q,)), bound), LIGHT):
                    trial.passing.add(label)
    return trial.finish(DIRECT) if trial.passing != page.passing else None


def _by_tangents(page: Page) -> Proof | None:
    """Each logarithm is compared with that of a mixture, which gives the log-sum inequality."""
    equations = (one for one in page.state.known.values() if getattr(one, "operator", "") == "==")
    mixed = {one.left for one in equations if isinstance(one, Relation) and one.right != ZERO}
    calls = (one for one in tree.walk(page.state.goal) if isinstance(one, Call))
    ratios = list(dict.fromkeys(one.arguments[0] for one in calls if one.function == "log"))
    centre = next((one for one in ratios if mixed.intersection(tree.walk(one))), None)
    if centre is None or len(ratios) < 2:
        return None
    trial, level = page.copy(), Call("log", (centre,)) + 1
    for one in filter(tree.is_random, ratios):
        if one != centre:
            trial.show(Relation(">=", Call("log", (one,)), level - centre / one), DIRECT)
    return trial.finish(DIRECT)


def _add_at_log_ratios(page: Page, goal: Relation) -> None:
    """What is known of every real number is used at the logarithm of the densities' ratio."""
    ratios = (
        one for one in tree.walk(goal) if isinstance(one, tree.Binary) and one.operator == "/"
    )
    pairs = [(one.left, one.right) for one in ratios if isinstance(one.right, tree.Random)]
    for label, formula in list(page.state.known.items()):
        if isinstance(formula, tree.Quantifier) and formula.sort is tree.Sort.REAL:
            for q, p in dict.fromkeys(pairs):
                page.use(label, -Call("log", (q / p,)), level=LIGHT)
            page.passing.add(label)


def _at_zero(page: Page, label: str, density: Expr, others: list[Expr]) -> Proof | None:
    goal, absurd = page.state.goal, page.copy()
    assert isinstance(goal, Relation)
    absurd.suppose()
    absurd.passing.add(page.prover.label(tree.Not(goal)))
    if proof := absurd.finish(LIGHT):
        return proof
    zeros = {density: label}
    for other in others:
        if page.show(vanishes := Relation("==", other, ZERO), LIGHT):
            zeros[other] = page.find(vanishes) or ""
    values = dict.fromkeys(logic.unknowns(*zeros), ZERO)
    rest = canonical.canonical(tree.substitute(ranges.oriented(goal), values))
    inner = page.beside(claim := Relation(">=", rest, ZERO))
    if (proof := _at_a_point(inner, [one for one in others if one not in zeros])) is None:
        return None
    [shown] = page.have(claim, proof)
    rewrite = [[source, one] for one, source in zeros.items()]
    data = {"rule": "combination", "rewrite": rewrite, "weights": [[shown, ONE, None]]}
    return page.closed_by(closing(data, uses=[*zeros.values(), shown]))


def as_mean(atom: Expr) -> Divergence | None:
    """The divergence of which this is a mean of densities, up to a constant."""
    match atom:
        case Divergence(kind) if kind != "Renyi":
            return atom
        case Call("exp", (exponent,)):
            for term in closed_quantities(exponent):
                match term:
                    case Divergence("Renyi", _, _, (order,)) if order != tree.INFINITY:
                        if polynomial(exponent) == polynomial((order - 1) * term):
                            return term
    return None


def _integrands(densities: Densities, parts: dict[Divergence, Expr], rest: Expr) -> Iterator[Expr]:
    """Terms whose mean is the sum of `rest` and of the multiples in `parts`."""
    first = next(iter(parts))
    p, q = densities.of[first.left], densities.of[first.right]
    for forms in (_CENTRED, _ON_THE_FIRST):
        total: Expr = ZERO
        for term, size in parts.items():
            values = densities.values(term) | {"value": densities.integrand(term)}
            part = size * declared.term(forms.get(term.kind, "value"), **values)
            total = part if total == ZERO else total + part
        for share in _SHARES if forms is _CENTRED else _SHARES[:1]:
            mass = canonical.canonical(p * tree.number(share) + q * tree.number(1 - share))
            yield total if rest == ZERO else total + rest * mass


def show_linear(page: Page, gap: Expr) -> bool:
    """Make known that it is not negative, if it is linear in means of densities."""
    groups = grouped(polynomial(gap), lambda atom: as_mean(atom) is not None)
    rest = groups.pop(ONE, ZERO)
    parts = {term: size for core, size in groups.items() if (term := as_mean(core))}
    if not parts or len(parts) < len(groups):
        return False
    if any(page.find(Defined(term)) is None and not add_finite(page, term) for term in parts):
        return False
    densities = Densities.opened(page, claim := Relation(">=", gap, ZERO), list(parts))
    for integrand in dict.fromkeys(_integrands(densities, parts, rest)):
        trial = densities.page.copy()
        if densities.averages(trial, integrand) and (proof := _by_the_means(trial)):
            page.have(claim, proof)
            return True
    return False


def _by_the_means(page: Page) -> Proof | None:
    page.passing |= {k for k, one in page.state.known.items() if _is_of_points(one)}
    return page.finish(DIRECT)


def _is_of_points(formula: tree.Formula) -> bool:
    return any(isinstance(one, Surely | tree.Integrable) for one in tree.walk(formula))


def show_supremum(page: Page, term: Divergence, bound: Expr | None) -> bool:
    """Make known that one of infinite order is at most `bound`, or with none, at least 0."""
    claim = Relation(">=", term, ZERO) if bound is None else Relation("<=", term, bound)
    densities = Densities.opened(page, claim, divergences_in(claim))
    inner, p, q = densities.page, densities.of[term.left], densities.of[term.right]
    if bound is None:
        densities.averages(inner, Call("exp", (term,)) * q - p)
    elif densities.shows(inner, Relation("<=", p, Call("exp", (bound,)) * q)):
        for label, formula in list(inner.state.known.items()):
            if isinstance(formula, tree.Quantifier) and term in tree.walk(formula):
                inner.use(label, bound, level=LIGHT)
    if proof := _by_the_means(inner):
        page.have(claim, proof)
    return proof is not None


def add_copies(page: Page, term: Divergence) -> Divergence | None:
    """The divergence of one copy, once it is tied to this one."""
    first, second = term.left, term.right
    if not (isinstance(first, tree.Copies) and isinstance(second, tree.Copies)):
        return None
    if first.count != second.count or DIVERGENCES[term.kind].copies is None:
        return None
    one = replace(term, left=first.law, right=second.law)
    if page.find(Defined(term)) is None:
        add_finite(page, one)
    ways = list(by_step(page, {"rule": "copies", "of": term}))
    way = ways[page.find(Defined(term)) is None]
    return one if page.use(way, level=LIGHT) is not None else None


def add_inputs(page: Page, term: Divergence) -> Divergence | None:
    """The divergence of a channel's inputs, once it bounds this one of its outputs."""
    first, second = map(chance.input_law, (term.left, term.right))
    if first is None or second is None:
        return None
    before = replace(term, left=first, right=second)
    with suppress(CertificateError):  # The channels differ.
        [rule] = by_step(page, {"rule": "processed", "of": term})
        page.passing.add(rule)
        if add_finite(page, before) and page.use(rule, level=LIGHT) is not None:
            return before
    return None


def add_finite(page: Page, term: Divergence) -> bool:
    return page.show(Defined(term), LIGHT)


def finite(page: Page, term: Divergence) -> Proof | None:
    """By its formula for copies, or as its integrand is bounded by the densities."""
    if add_copies(page, term) or add_inputs(page, term):
        return page.finish(EVIDENT)
    if DIVERGENCES[term.kind].values[1] is None:
        return None
    if not all(page.show(one, LIGHT) for one in validity(term)):
        return None
    densities = Densities.opened(page, Defined(term), [term])
    inner, value = densities.page, densities.integrand(term)
    total = written(polynomial(densities.of[term.left] + densities.of[term.right]))
    sides = (Relation("<=", ZERO, value), Relation("<=", value, total))
    if not all(densities.shows(inner, one) for one in sides):
        return None
    inner.cite("between integrable variables", LIGHT, X=value, Y=ZERO, Z=total)
    for label, formula in list(inner.state.known.items()):
        if isinstance(formula, tree.Implication) and formula.conclusion == Defined(term):
            inner.use(label)
    return page.closed_by(inner.finish(EVIDENT))
