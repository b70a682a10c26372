"""The variables of a goal about information, and the instances of the axioms about them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from verify.kernel.general import canonical
from verify.kernel.general.canonical import polynomial, variables_of
from verify.language.printing import quantifiers, to_text
from verify.prove.general.information import shannon
from verify.prove.general.information.goals import by_step
from verify.prove.general.information.shannon import Chain, Triple, members
from verify.prove.general.pages import EVIDENT, LIGHT, Page, Proof, closing
from verify.prove.general.probability.bounds import Bounds
from verify.prove.general.probability.moves import sure_relations
from verify.terms import chance, logic, tree
from verify.terms.sorts import is_vector
from verify.terms.tree import Determined, Expr, Formula, Information, Joint, Relation, Slice

_MOST_SOURCES, _MOST_TRIES = 3, 24


def parts_of(*terms: Expr) -> list[Expr]:
    """The variables that informations, or several variables together, are about."""
    sides = (
        s for one in terms for s in (tree.children(one) if type(one) is Information else [one])
    )
    return sorted(set[Expr]().union(*map(variables_of, sides)), key=to_text)  # type: ignore[arg-type]


def random_names(*nodes: tree.Node) -> set[str]:
    return {name for name, one in logic.unknowns(*nodes).items() if isinstance(one, tree.Random)}


def axiom(page: Page, name: str, *terms: Expr, way: int = 0, level: int = EVIDENT) -> list[str]:
    """The labels of what it says, once its premise is shown."""
    label = list(by_step(page, {"rule": "information", "axiom": name, "of": terms}))[way]
    found = page.use(label, level=level)
    page.passing.add(label)
    return list(found or ())


def whole_range(page: Page, part: Expr) -> tuple[Expr, Expr] | None:
    """Bounds on a variable whose values are shown to be whole."""
    if isinstance(part, Slice) or is_vector(part):
        return None
    ends = (tree.ZERO, tree.ONE) if chance.is_indicator(part) else Bounds(page).both(part)
    is_whole = tree.Surely(Relation("==", tree.Call("floor", (part,)), part))
    return ends if ends and page.show(is_whole, LIGHT) else None


class Variables:
    def __init__(self, page: Page, parts: list[Expr]) -> None:
        self.page, self.parts = page, parts
        self.everything = (1 << len(parts)) - 1
        self.finite: dict[Triple, Chain | None] = {}
        self._shown: dict[Chain, str | None] = {}

    def joint(self, several: int) -> Expr:
        found = [one for place, one in enumerate(self.parts) if several >> place & 1]
        return found[0] if len(found) == 1 else Joint(tuple(found))

    def triple(self, term: tree.Node) -> Triple | None:
        if not (isinstance(term, Information) and set(parts_of(term)) <= set(self.parts)):
            return None
        sides = (variables_of(side) for side in (term.left, term.right, term.given))
        return shannon.triple(*(sum(1 << self.parts.index(one) for one in s) for s in sides))

    def linear(self, term: Expr) -> dict[Hashable, Fraction]:
        def key(monomial: canonical.Monomial) -> Hashable:
            is_single = [power for _, power in monomial] == [1]
            return (self.triple(monomial[0][0]) if is_single else None) or monomial

        return {key(monomial): size for monomial, size in polynomial(term).items()}

    def cite(self, source: object) -> str | None:
        """The label of a row of the program, which is made known if it is an axiom's."""
        if isinstance(source, str):
            return source
        if isinstance(source, Chain):
            return self._chain(source)
        assert isinstance(source, tuple)
        self.show_finite(source)
        found = axiom(self.page, "nonnegative information", *map(self.joint, source))
        return found[-1] if found else None

    def show_finite(self, term: Triple) -> None:
        if (link := self.finite.get(term)) is not None:
            self._chain(link)

    def _chain(self, link: Chain) -> str | None:
        if link not in self._shown:
            is_upward = self.finite.get(link.whole) == link
            for term in link.parts if is_upward else [link.whole]:
                self.show_finite(term)
            found = axiom(self.page, "chain rule", *map(self.joint, link.of), way=is_upward)
            self._shown[link] = found[-1] if found else None
        return self._shown[link]

    def add_values(self) -> None:
        for part in self.parts:
            if ends := whole_range(self.page, part):
                axiom(self.page, "number of values", part, *ends, level=LIGHT)

    def add_functions(self) -> None:
        """That a variable has no entropy given the fewest others that determine it."""
        stated = [one for one in sure_relations(self.page) if one.operator == "=="]
        links = [*stated, *(f for f in self.page.state.known.values() if _has(f, Determined))]
        for one in members(self.everything):
            part, done = self.joint(one), list[int]()
            for several in self._subsets(self.everything & ~one, range(1, _MOST_SOURCES + 1)):
                given = self.joint(several)
                own, theirs = random_names(part), random_names(given)
                reach = theirs.union(*(n for f in links if (n := random_names(f)) & theirs))
                is_new = not any(old & several == old for old in done)
                if own <= reach and is_new and self._is_determined(part, given):
                    done.append(several)

    def _is_determined(self, part: Expr, given: Expr) -> bool:
        page = self.page
        if isinstance(part, Slice) and (found := _by_its_pieces(page, part, given)):
            given, proof = found
            page.have(Determined(part, given), proof)
        elif (
            isinstance(part, Slice) and isinstance(given, Joint) and len(given.parts) > 2
        ) or not (page.show(Determined(part, given), LIGHT) or _is_solved_for(page, part, given)):
            return False
        return bool(axiom(page, "entropy of a determined variable", part, given))

    def add_independence(self) -> None:
        """That a variable tells nothing of the most others that it is independent of."""
        facts = (one for one in self.page.state.known.values() if _has(one, tree.Independent))
        names, tries = random_names(*facts), 0
        among = sum(
            one for one in members(self.everything) if random_names(self.joint(one)) <= names
        )
        for one in members(among):
            done = list[int]()
            for several in self._subsets(among & ~one, range(len(self.parts), 0, -1)):
                pair = self.joint(one), self.joint(several)
                if any(old & several == several for old in done) or _overlap(*pair):
                    continue
                if (tries := tries + 1) > _MOST_TRIES:
                    return
                if self.page.show(tree.Independent(Joint(pair)), LIGHT):
                    axiom(self.page, "information of independent variables", *pair)
                    done.append(several)

    @staticmethod
    def _subsets(several: int, sizes: range) -> Iterator[int]:
        return (sum(chosen) for size in sizes for chosen in combinations(members(several), size))


def _has(formula: Formula, kind: type) -> bool:
    """Whether it says so, and not just as a part of an axiom."""
    return isinstance(quantifiers(formula)[0], kind)


def _overlap(first: Expr, second: Expr) -> bool:
    """Whether they plainly share a variable."""

    def inside(several: Expr) -> set[tree.Node]:
        found = {one for one in tree.walk(several) if isinstance(one, tree.Random)}
        slices = (one for one in tree.walk(several) if isinstance(one, Slice))
        ends = (tree.substitute(one.body, {one.variable: one.upper}) for one in slices)
        return found | set(map(canonical.canonical, ends))

    return bool(inside(first) & inside(second))


def _by_its_pieces(page: Page, whole: Slice, given: Expr) -> tuple[Expr, Proof] | None:
    """A slice is determined by its last member and the others, or by its two blocks."""
    for head in variables_of(given) if len(variables_of(given)) == 2 else ():
        if not isinstance(head, Slice):
            continue
        pieces = Joint((replace(whole, upper=head.upper), replace(whole, lower=head.upper + 1)))
        if variables_of(pieces) != variables_of(given):
            continue
        name = page.new_name("i", whole, given)
        member = tree.substitute(whole.body, {whole.variable: (index := tree.Name(name))})
        inner = page.beside(
            logic.over_range(Determined(member, pieces), name, whole.lower, whole.upper)
        )
        inner.fix()
        if proof := inner.by_cases(Relation("<=", index, head.upper), LIGHT):
            return pieces, closing({"rule": "determined", "parts": [proof]}, proof)
    return None


def _is_solved_for(page: Page, part: Expr, given: Expr) -> bool:
    """X is determined by X + Y and Y."""
    for other in parts_of(given) if isinstance(part, tree.Random) else ():
        if size := polynomial(other).get(((part, 1),)):
            rest = canonical.canonical(other - tree.number(size) * part)
            values = {"X": part, "Y": (other - rest) / tree.number(size), "H": given}
            if page.cite("equal to a determined variable", LIGHT, True, **values):
                return True
    return False
