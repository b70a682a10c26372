"""Statements and their hypotheses, read from text. Text is never executed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from verify.errors import StatementError
from verify.language import misreadings, random_variables
from verify.language.builder import (
    CONSTANTS,
    RESERVED,
    RESERVED_CALLS,
    Definition,
    Reading,
    Vocabulary,
    branches,
)
from verify.language.chance import ChanceBuilder, needs_outcomes
from verify.language.hypotheses import is_infinite, is_of_numbers, read_hypotheses
from verify.language.printing import to_text
from verify.language.sizes import limit_powers, limit_size, limit_vectors
from verify.language.syntax import FORMULAS, MAX_LENGTH, Source, Syntax
from verify.terms import chance, shapes, tree
from verify.terms.sequent import Assertion, Domain, Sequent

_NO_VOCABULARY = Vocabulary()


@dataclass(frozen=True)
class Statement:
    """Parts that must all hold on a domain, wherever the `assumptions` do too.

    `domain` has the hypotheses that are plain comparisons of numbers, and `assumptions` the others.
    `routes` are other expressions for the left side, and `definitions` those that the text uses.
    `whole` is the statement that it was taken out of, if that assumes a divergence finite.
    """

    parts: tuple[tree.Formula, ...]
    domain: Domain
    routes: tuple[tree.Expr, ...] = ()
    definitions: tuple[Definition, ...] = ()
    assumptions: tuple[tree.Formula, ...] = ()
    reading: Reading | None = field(default=None, compare=False, repr=False)
    whole: tree.Formula | None = None

    @property
    def is_general(self) -> bool:
        """Whether it is beyond the engines that take one comparison of numbers."""
        return bool(self.assumptions or self.whole) or not all(map(is_of_numbers, self.parts))

    @property
    def has_order(self) -> bool:
        return any(isinstance(part, tree.Order) for part in self.parts)

    @property
    def assumes_finite(self) -> bool:
        """Whether it names a mean or a divergence of something arbitrary."""
        arbitrary = chance.arbitrary_names(self.assertion)
        parts = (part for one in (*self.parts, *self.assumptions) for part in tree.walk(one))
        return any(chance.is_assumed_finite(part, arbitrary) for part in parts)

    @property
    def relations(self) -> tuple[tree.Relation, ...]:
        """The parts, unless the statement is general."""
        return () if self.is_general else cast(tuple[tree.Relation, ...], self.parts)

    @property
    def problems(self) -> list[Sequent]:
        return [Sequent(relation, self.domain) for relation in self.relations]

    @property
    def hypotheses(self) -> tuple[tree.Formula, ...]:
        return (*self.domain.conditions, *self.assumptions)

    @property
    def assertions(self) -> list[Assertion]:
        is_shared = len(self.parts) > 1 and self.assumes_finite
        whole = self.assertion.formula if is_shared else self.whole
        return [Assertion(one, self.hypotheses, self.domain.integers, whole) for one in self.parts]

    @property
    def assertion(self) -> Assertion:
        """All the parts at once."""
        formula = shapes.joined("and", self.parts)
        return Assertion(formula, self.hypotheses, self.domain.integers, self.whole)

    def alone(self, formula: tree.Formula) -> Statement:
        """A part, or what one comes down to, where the other parts' divergences are finite too."""
        whole = self.assertion.formula
        named = (one for one in tree.walk(whole) if isinstance(one, tree.Divergence))
        is_narrowed = len(self.parts) > 1 and any(map(chance.has_chance, named))
        return replace(self, parts=(formula,), whole=whole if is_narrowed else self.whole)

    @property
    def variables(self) -> tuple[str, ...]:
        parts: list[Assertion] | list[Sequent] = self.problems or self.assertions
        return tuple(sorted({name for part in parts for name in part.variables}))


def parse_statement(
    statement: str,
    given: str = "",
    vocabulary: Vocabulary = _NO_VOCABULARY,
    routes: tuple[str, ...] = (),
    expand: bool = True,
    strict: bool = True,
) -> Statement:
    """For display only: without `expand`, defined names stay as written, and without `strict`,
    misleading notation is read as the releases that accepted it read it.
    """
    clauses = [(source, source.parse("clause")) for source in _clauses(given)]
    for source, clause in clauses:
        if clause.data == "definition":
            vocabulary = with_definition(vocabulary, _definition(source, clause))
    source, fields = _source(statement, "The statement"), set[str]()
    syntax = source.parse("formula")
    own = [*vocabulary.definitions, *vocabulary.externals]
    has_outcomes = needs_outcomes([syntax, *(clause for _, clause in clauses)], own)
    while True:  # Only its use shows that a function takes vectors, and a clause may come first.
        reading = Reading(vocabulary, expand, strict=strict and expand, fields=set(fields))
        reading.has_outcomes = has_outcomes
        domain, assumptions = read_hypotheses(clauses, reading)
        builder = ChanceBuilder(source, reading)
        whole = builder.stated(builder.finished(builder.formula(syntax)), syntax)
        if has_outcomes:
            assumptions += tuple(random_variables.stated_laws(clauses, reading, assumptions))
        if fields == (fields := reading.fields):
            break
    parts = tuple(shapes.conjuncts(_with_reaches(whole, reading)))
    others = tuple(_route(route, reading) for route in routes)
    nodes: list[tree.Node] = [*parts, *others, *domain.conditions, *assumptions]
    nodes += domain.laws.values()
    for node in nodes:
        _validate(node, reading, is_part=any(node is part for part in parts))
    if reading.strict:
        texts = [(one, one.parse("formula")) for one in map(Source, (statement, *routes))]
        _refuse_misreadings([*texts, *clauses], nodes, reading)
    families = {name for name, count in reading.indices.items() if count}
    domain = replace(domain, integers=domain.integers - families)
    parsed = Statement(parts, domain, others, tuple(reading.used.values()), assumptions, reading)
    if reading.strict and parsed.is_general:
        _validate_general(parsed, nodes, reading)
    return parsed


def parse_beside(
    statement: Statement, text: str, whole: tuple[str, ...] = ()
) -> tree.Expr | tree.Formula:
    """An expression or a formula, with the statement's definitions and declarations.

    The names in `whole` are also whole numbers.
    """
    known = statement.reading or Reading(_NO_VOCABULARY)
    reading = replace(
        known, integers=known.integers.union(whole), fields=set(known.fields), used={},
        indices={name: count for name, count in known.indices.items() if name not in whole},
        loose_ends=[], expansions=0, depth=0,
    )  # fmt: skip
    source = _source(text, "A formula")
    syntax, builder = source.parse("formula"), ChanceBuilder(source, reading)
    built = builder.formula(syntax) if syntax.data in FORMULAS else builder.value(syntax)
    built = builder.stated(built, syntax) if isinstance(built, tree.Formula) else built
    _validate(built := builder.finished(built), reading)
    _refuse_misreadings([(source, syntax)], [built], reading)
    for error in reading.loose_ends:
        raise error
    return built


def parse_problem(statement: str, given: str = "") -> Sequent:
    """A statement that is a single comparison."""
    parsed = parse_statement(statement, given)
    if parsed.is_general:
        raise StatementError(f"`{statement}` must be a comparison of numbers here.")
    problems = parsed.problems
    if len(problems) != 1:
        raise StatementError(f"`{statement}` has {len(problems)} comparisons. Give one at a time.")
    return problems[0]


def parse_expression(text: str, vocabulary: Vocabulary = _NO_VOCABULARY) -> tree.Expr:
    expression = _expression(text, Reading(vocabulary))
    limit_powers(limit_size(expression))
    return expression


def parse_formula(
    text: str,
    vocabulary: Vocabulary = _NO_VOCABULARY,
    laws: Mapping[str, tree.Law | tree.Mixture] | None = None,
) -> tree.Expr | tree.Formula:
    """An expression or a comparison, with its defined names kept, for display."""
    source = _source(text, "A formula")
    reading = Reading(vocabulary, False, dict(laws or {}), is_fragment=True)
    syntax, builder = source.parse("formula"), ChanceBuilder(source, reading)
    reading.has_outcomes = needs_outcomes(
        [syntax], [*vocabulary.definitions, *vocabulary.externals]
    )
    is_formula = syntax.data in FORMULAS
    built = builder.formula(syntax) if is_formula else builder.expression(syntax, infinite=True)
    return builder.finished(built)


def parse_definition(text: str) -> Definition:
    source = _source(text, "A definition")
    clause = source.parse("clause")
    if clause.data != "definition":
        raise source.error(0, "A definition reads `c = 1.9` or `h(u) = (1 + u)*log(1 + u) - u`.")
    return _definition(source, clause)


def try_definition(vocabulary: Vocabulary, definition: Definition) -> None:
    """Report any fault that does not depend on what a claim declares."""
    listed = ", ".join(definition.parameters or ())
    use = (
        ""
        if definition.parameters is None
        else f"[{listed}]"
        if definition.is_family
        else f"({listed})"
    )
    reading = Reading(vocabulary, is_fragment=True)
    limit_powers(limit_size(_expression(definition.name + use, reading)))


def with_definition(vocabulary: Vocabulary, definition: Definition) -> Vocabulary:
    require_new_name(vocabulary, definition.name, is_function=definition.parameters is not None)
    return replace(vocabulary, definitions={**vocabulary.definitions, definition.name: definition})


def require_new_name(vocabulary: Vocabulary, name: str, is_function: bool) -> None:
    if name in CONSTANTS or name in (RESERVED_CALLS if is_function else RESERVED):
        raise StatementError(f"`{name}` is part of the language. Choose another name.")
    if name in vocabulary.definitions or name in vocabulary.externals:
        raise StatementError(f"`{name}` is defined twice. Rename one of the two.")


def _source(text: object, what: str) -> Source:
    if not isinstance(text, str):
        raise StatementError(f"{what} must be a string, and is {text!r}. Put it in quotes.")
    return Source(text)


def _expression(text: str, reading: Reading) -> tree.Expr:
    source = _source(text, "An expression")
    builder = ChanceBuilder(source, reading)
    return builder.finished(builder.expression(source.parse("formula")))


def _route(text: str, reading: Reading) -> tree.Expr:
    """One that calls a sampler has a probability space of its own."""
    words = set(_source(text, "An expression").parse("formula").scan_values(bool))
    is_own = reading.has_outcomes and words.isdisjoint(reading.randoms)
    is_own = is_own and not words.isdisjoint(reading.vocabulary.externals)
    return _expression(text, replace(reading, has_outcomes=False) if is_own else reading)


def _clauses(given: str) -> list[Source]:
    source = _source(given, "`given`")
    if len(given) > MAX_LENGTH:
        return [source]  # Parsing it states the limit.
    return [Source(clause.strip()) for clause in given.split(";") if clause.strip()]


def _definition(source: Source, clause: Syntax) -> Definition:
    head, body = branches(clause)
    parameters = branches(head)
    if head.data == "name":
        return Definition(str(head.children[0]), None, source, body)
    if head.data in ("call", "indexed") and all(
        parameter.data == "name" for parameter in parameters
    ):
        names = tuple(str(parameter.children[0]) for parameter in parameters)
        if len(set(names)) < len(names) or set(names) & set(CONSTANTS):
            raise source.error(0, "Parameters need distinct names, other than e, pi and inf.")
        if head.children[0] not in RESERVED_CALLS:
            return Definition(str(head.children[0]), names, source, body, head.data == "indexed")
    at = source.text.index("=")
    problem = "`=` gives a name to something. An equation is written `==`."
    raise source.error(at, problem, source.spliced(at, at + 1, "=="))


def _validate_general(statement: Statement, nodes: list[tree.Node], reading: Reading) -> None:
    for error in reading.loose_ends:
        raise error
    limit_vectors(nodes)
    misreadings.refuse_hidden_ranges(statement.parts, statement.hypotheses)
    stated = (*statement.parts, *statement.hypotheses)
    if any(isinstance(part, tree.External) for node in stated for part in tree.walk(node)):
        raise StatementError(
            "A Python quantity needs a statement that compares numbers, with no family, vector, "
            "quantifier or `or`. Put it in `measured_by`, or state it as a claim of its own."
        )


def _with_reaches(node: tree.N, reading: Reading) -> tree.N:
    """A limit, a sum or an integral may be compared with inf."""
    if isinstance(node, tree.Relation):
        finite = [side for side in (node.left, node.right) if not is_infinite(side)]
        may_be = all(isinstance(side, tree.Limit | tree.Accumulation) for side in finite)
        if len(finite) == 1 and (may_be or not reading.expand):
            return tree.map_children(node, lambda side: tree.Reach(cast(tree.Expr, side)))
    elif isinstance(node, tree.Formula):
        return tree.map_children(node, lambda part: _with_reaches(part, reading))
    return node


def _validate(node: tree.Node, reading: Reading, is_part: bool = False) -> None:
    limit_powers(limit_size(node))
    for part in tree.walk(node):
        is_order = isinstance(part, tree.Order) or getattr(part, "operator", "") == "<~"
        if is_order and is_part and node == tree.Surely(cast(tree.Formula, part)):
            raise StatementError(
                f"`{to_text(part)}` compares numbers, and a side of it is random. Put that side "
                "inside E[...], or name the constant."
            )
        if is_order and not (is_part and part is node):
            raise StatementError(
                f"`{to_text(part)}` speaks of the whole domain, so it can only be a statement, or "
                "be joined to one by `and`. Put its conditions in `given`, or name its constant."
            )
        is_link = isinstance(part, tree.Relation | tree.Order)
        if is_link and any(is_infinite(cast(tree.Expr, side)) for side in tree.children(part)):
            raise StatementError(
                f"`{to_text(part)}` compares with inf, which is not a number. State a finite bound."
                " Only a limit, a sum or an integral, standing alone, may be infinite."
            )
    if isinstance(node, tree.AnyLaw):
        node = tree.substitute(node, dict.fromkeys(reading.laws, tree.ZERO))
    if reading.expand:
        _require_not_random(node, reading)


def _refuse_misreadings(
    texts: list[tuple[Source, Syntax]], nodes: list[tree.Node], reading: Reading
) -> None:
    definitions = reading.used.values()
    for source, syntax in [*texts, *((one.source, one.body) for one in definitions)]:
        misreadings.refuse_notation(source, syntax)
    for definition in definitions:
        defined = {**reading.vocabulary.definitions, **reading.declared}
        misreadings.refuse_indexed_parameters(definition, defined)
    for node in nodes:
        misreadings.refuse_terms(node, reading.vocabulary.random)


def _require_not_random(node: tree.Node, reading: Reading) -> None:
    """Randomness must be inside a functional, and never in a sampler's parameters."""
    is_sampler = isinstance(node, tree.External) and node.function in reading.vocabulary.random
    if is_sampler or (isinstance(node, tree.Name) and node.name in reading.laws):
        note = " A sampler is no parameter, and takes no random one." * bool(
            reading.vocabulary.random
        )
        raise StatementError(
            f"{to_text(node)} is random, and stands where a number is needed. "
            f"Put it inside P(...), E[...] or Var[...].{note}"
        )
    fixed = tree.children(node)
    if isinstance(node, tree.Drawing):
        inner = [part for part in tree.walk(fixed[0]) if isinstance(part, tree.External)]
        drawn = dict.fromkeys(tree.bound_names(node), tree.ZERO)
        fixed = tuple(tree.substitute(part, drawn) for part in fixed[1:])
        fixed = (*fixed, *(argument for part in inner for argument in part.arguments))
        fixed += tuple(map(tree.Name, sorted(tree.free_names(node))))
    for child in fixed:
        _require_not_random(child, reading)
