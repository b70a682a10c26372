"""`Paper`: how an author states claims."""

from __future__ import annotations

import difflib
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_args, overload

from verify.claims import quantities
from verify.claims.claim import Claim, Quantity
from verify.claims.evidence import Figure
from verify.claims.hint_reading import hint_texts, read_hints
from verify.claims.hints import Use
from verify.claims.instances import At, Instance, read_instances, subject
from verify.claims.privacy_claims import DefinitionName, stated_privacy
from verify.claims.quantities import Amount, Range
from verify.claims.result import Caveat, Consequence, Notes, Verdict, Wording
from verify.claims.typed import Tex, stated
from verify.claims.wording import note_loaded
from verify.errors import InputError
from verify.language.builder import RESERVED, RESERVED_CALLS, Definition, Vocabulary
from verify.language.parser import (
    Statement,
    parse_definition,
    parse_statement,
    require_new_name,
    try_definition,
    with_definition,
)
from verify.language.printing import to_text
from verify.language.syntax import NAME
from verify.latex.draft import OPEN
from verify.terms import tree

F = TypeVar("F", bound=Callable[..., Any])

# While a claim file loads, this collects its papers, even one whose name is used again.
CREATED: ContextVar[list[Paper] | None] = ContextVar("created", default=None)

_CHOICES = {
    "expect": ("refuted", "undecided"),
    "consequence": get_args(Consequence),
    "caveat": get_args(Caveat),
}
_POSITIVE: dict[str, tuple[tuple[type, ...], str]] = {
    "draws": ((int,), "whole number, such as 10**6"),
    "quick": ((int,), "whole number of instances"),
    "timeout": ((int, float), "number of seconds"),
}


class ClaimOptions(TypedDict, total=False):
    """The options of `Paper.claim` and `Paper.audit`. None of the words affects a verdict."""

    uses: str | Iterable[str]  # Ids of the steps that this claim rests on.
    expect: Literal["refuted", "undecided"] | None  # A known erratum, or a known open step.
    mended_by: str | None  # Id of the claim that repairs this one.
    title: str
    where: str  # Its place in the paper.
    theorem: str  # The paper's result that this claim states, or mends: "Theorem 2.1".
    note: str
    finding: str  # For a refuted claim: two neutral sentences that could go into a review.
    consequence: Consequence | None
    caveat: Caveat | None  # The fault may lie in a transcription or a reconstruction.
    unchecked: str  # What the checks leave out.
    figure: Callable[..., Figure] | Sequence[Callable[..., Figure]]
    draws: int | None  # The most draws for each simulated term, at standard effort.
    timeout: float | None
    quick: int | None  # At quick effort, only so many of the first instances are tried.


class Paper:
    """A set of claims, with the definitions and Python quantities that they share.

    `tex` is the path of a LaTeX source, relative to the claim file.
    """

    def __init__(
        self,
        title: str,
        *,
        citation: str = "",
        note: str = "",
        tex: str | os.PathLike[str] | None = None,
    ) -> None:
        for name, text in (("title", title), ("citation", citation), ("note", note)):
            _require_text(name, text)
        self.title = title
        self.citation = citation
        self.note = _flowed(note)
        self.tex = tex
        self.file, self.line = _caller()
        self.source = None if tex is None else Tex(tex, self.file)
        self.claims: list[Claim] = []
        self._vocabulary = Vocabulary()
        self._quantities: dict[str, Quantity] = {}
        self._derived: dict[str, str] = {}
        self._shared: list[str] = []
        if (created := CREATED.get()) is not None:
            created.append(self)

    def __repr__(self) -> str:
        return f"<Paper {self.title!r} with {len(self.claims)} claims>"

    def define(self, definition: str) -> None:
        """Name a function, `h(u) = (1 + u)*log(1 + u) - u`, or a value, `c = 1.9`."""
        parsed = parse_definition(definition)
        vocabulary = with_definition(self._vocabulary, parsed)
        # Reading it once now reports a fault at the line that has it.
        try_definition(vocabulary, parsed)
        self._vocabulary = vocabulary

    @contextmanager
    def given(self, hypotheses: str) -> Iterator[None]:
        """In a `with` block, each claim and cited result has these hypotheses before its own."""
        _require_text("`given`", hypotheses)
        self._shared.append(hypotheses.strip().rstrip(";"))
        try:
            yield
        finally:
            self._shared.pop()

    def claim(
        self,
        id: str,
        statement: str | None = None,
        given: str | EllipsisType = "",
        *,
        at: At | None = None,
        measured_by: str | Iterable[str] = (),
        by: str | Iterable[str] = (),
        **options: Unpack[ClaimOptions],
    ) -> None:
        """Assert `statement` on the domain `given`, and test it at the instances `at`.

        Put the quantity on the left and its bound on the right. Each expression in `measured_by`
        is another route to the left side, such as a simulation of the real mechanism.
        `by` has hints for its proof: "lem:tail with t = 2*x", "induction on n", or a formula.
        With no statement, it is the display that has the label `id` in the paper's `tex`.
        """
        routes = _texts("measured_by", measured_by)
        self._state(id, statement, given, options, at, routes, hint_texts(by))

    def cite(
        self,
        id: str,
        statement: str,
        given: str = "",
        *,
        source: str,
        at: At | None = None,
        **options: Unpack[ClaimOptions],
    ) -> None:
        """Take a result from `source` on trust, for later hints to name.

        What rests on it is "proved, assuming" it. It is still searched for a counterexample.
        """
        if not isinstance(source, str) or not source.strip():
            raise InputError(f"{id}: `source` is {source!r}. Give one such as 'Bennett (1962)'.")
        options.setdefault("expect", "undecided")
        self._state(id, statement, given, options, at, cited=_flowed(source))

    def _hypotheses(self, given: str) -> str:
        if not (self._shared and isinstance(given, str)):
            return given
        return "; ".join(part for part in (*self._shared, given) if part.strip())

    def _state(
        self,
        id: str,
        statement: str | None,
        given: str | EllipsisType,
        options: ClaimOptions,
        at: At | None = None,
        routes: tuple[str, ...] = (),
        by: tuple[str, ...] = (),
        cited: str = "",
    ) -> None:
        self._require_new_id(id)
        given = self._hypotheses(OPEN if given is ... else given)
        found = stated(id, statement, given, self.source, self._vocabulary)
        statement, given = found.statement, found.given
        parsed = parse_statement(statement, given, self._vocabulary, routes)
        earlier = {claim.id: claim for claim in self.claims} if by else {}
        hints = read_hints(by, parsed, earlier, id)
        lemmas = {
            one.name: earlier[one.name].wording.as_lemma
            for one in hints
            if isinstance(one, Use) and not one.is_shipped
        }
        if routes and [type(part) for part in parsed.parts] != [tree.Relation]:
            raise InputError(f"{id}: `measured_by` needs a statement with one comparison.")
        called = {
            node.function
            for part in (*parsed.relations, *parsed.routes, *parsed.domain.laws.values())
            for node in tree.walk(part)
            if isinstance(node, tree.External)
        }
        used = {name: self._quantities[name] for name in sorted(called)}
        instances = self._instances(id, at, parsed, used)
        shared = [one for one in parsed.definitions if one.name in self._vocabulary.definitions]
        texts = (text for one in instances for text in one.values() if isinstance(text, str))
        shared += self._named_in(" ".join(texts) * parsed.is_general, shared)
        described = {quantity.signature: quantity.description for quantity in used.values()}
        scripts = {name: one.reproduction for name, one in used.items() if one.reproduction}
        definitions = tuple(one.source.text for one in shared)
        wording = Wording(
            statement, given, definitions, described, routes, scripts, by, lemmas, cited
        )
        note_loaded(wording, parsed)
        derived = [self._derived[one.name] for one in shared if one.name in self._derived]
        notes, figure = _notes(id, options, derived), options.get("figure", ())
        figures = tuple(figure) if isinstance(figure, Sequence) else (figure,)
        if not all(map(callable, figures)):
            raise InputError(
                f"{id}: `figure` is {figure!r}. Give a function that returns a Figure."
            )
        file, line = _caller()
        self.claims.append(
            Claim(
                id, wording, parsed, instances, used, notes, figures,
                options.get("draws"), options.get("timeout"), self.title, file, line,
                options.get("quick"), hints, found.typed, found.unfilled,
            )
        )  # fmt: skip

    def _instances(
        self, id: str, at: At | None, parsed: Statement, used: dict[str, Quantity]
    ) -> list[Instance]:
        """The functions that they name join `used`, and each is written as its signature."""
        at = list(at) if isinstance(at, Iterator) else at
        tables = at if isinstance(at, list | tuple) else [at]
        keys = {subject(str(key)) for one in tables if isinstance(one, Mapping) for key in one}

        def name_of(function: Callable[..., Any]) -> str:
            known = (one for one in (self._quantities | used).values() if one.function is function)
            taken = {
                *used,
                *self._quantities,
                *self._vocabulary.definitions,
                *RESERVED,
                *RESERVED_CALLS,
            }
            taken |= {*parsed.variables, *(one.name for one in parsed.definitions)}
            found = next(known, None) or quantities.of_variables(function, taken, keys)
            if found.kind == "sampler" and not parsed.is_general:
                raise InputError(
                    f"{id}: `at` has a sampler, and `given` declares no variable that it could "
                    "stand for. Add a clause such as `X random`, or use `measured_by`."
                )
            if found.kind == "mechanism" or found.max_weight is not None:
                raise InputError(f"{id}: {found.name} is in `at`, which takes only plain samplers.")
            used[found.name] = found
            return found.signature

        return read_instances(at, name_of, parsed.reading.vectors if parsed.reading else ())

    def _named_in(self, text: str, known: list[Definition]) -> list[Definition]:
        """The other definitions that a text names, at any depth."""
        found: list[Definition] = []
        for one in reversed(list(self._vocabulary.definitions.values())):
            if one not in known and one.name in re.findall(NAME, text):
                found.insert(0, one)
                text += f" {one.source.text}"
        return found

    def audit(
        self,
        id: str,
        mechanism: Callable[..., Any],
        *,
        epsilon: Amount | None = None,
        delta: Amount = 0,
        gdp: Amount | None = None,
        zcdp: Amount | None = None,
        rdp: tuple[float, Amount] | None = None,
        pairs: Iterable[tuple[Any, Any]] | None = None,
        base: Any = None,
        neighbours: str | None = None,
        extreme: bool = False,
        floats: bool = False,
        score: Callable[[Any], Any] | None = None,
        **options: Unpack[ClaimOptions],
    ) -> None:
        """Claim that `mechanism` is private, and test it. The keywords are `verify.audit`'s."""
        self._require_new_id(id)
        definition, order, value = stated_privacy(epsilon, gdp, zcdp, rdp)
        prefix = "loss" if definition == "epsilon" else definition
        name = f"{prefix}_of_" + re.sub(r"[^A-Za-z0-9]", "_", id)
        while name in self._quantities:
            name += "_"
        inputs = {"pairs": pairs, "base": base, "neighbours": neighbours, "extreme": extreme}
        inputs |= {"definition": definition, "order": order, "floats": floats, "score": score}
        bound = quantities.read_amount(definition, value, (), self._vocabulary)
        self._add(quantities.mechanism(mechanism, self._vocabulary, delta, inputs, name))
        self._state(id, f"{name}() <= {to_text(bound)}", "", options)

    @overload
    def sampler(self, function: F, /) -> F: ...
    @overload
    def sampler(
        self,
        /,
        *,
        within: Range = None,
        max_weight: Amount | None = None,
    ) -> Callable[[F], F]: ...
    def sampler(
        self,
        function: F | None = None,
        /,
        *,
        within: Range = None,
        max_weight: Amount | None = None,
    ) -> F | Callable[[F], F]:
        """Make `f(a, b, rng)` a random variable, for use as `E[f(a, b)]` or `P(f(a, b) > t)`.

        With a `size` parameter it returns that many runs. `within` is its range, as numbers or as
        text in its parameters; without one, an interval for its mean is only asymptotic. With
        `max_weight` it is an importance sampler and returns `(value, weight)`: the weight is the
        true density over the sampled one, and at most `max_weight` wherever the draw counts.
        """

        def register(function: F) -> F:
            self._add(quantities.sampler(function, self._vocabulary, within, max_weight))
            return function

        return register if function is None else register(function)

    @overload
    def exact(self, function: F, /) -> F: ...
    @overload
    def exact(
        self, /, *, within: Range = None, reproduce: Callable[..., Any] | None = None
    ) -> Callable[[F], F]: ...
    def exact(
        self,
        function: F | None = None,
        /,
        *,
        within: Range = None,
        reproduce: Callable[..., Any] | None = None,
    ) -> F | Callable[[F], F]:
        """Make `f(a, b)` a quantity that is computed exactly at each instance.

        It gets an int, a Fraction, a label or, for an irrational argument, a `flint.arb`, and
        returns an int, a Fraction or an arb. It may be called again at a higher `flint.ctx.prec`.
        `within` is the range that the quantity has by its nature, such as (0, 1) for a chance.
        `reproduce` is a self-contained version in plain mpmath, for a refutation's script.
        """

        def register(function: F) -> F:
            self._add(quantities.exact(function, self._vocabulary, within, reproduce))
            return function

        return register if function is None else register(function)

    def formula(self, function: F, /) -> F:
        """Define `f(a, b)` as the SymPy expression that `function` builds from real symbols."""
        definition = quantities.derive(function)
        self.define(definition)
        if function.__doc__:
            name = function.__name__
            self._derived[name] = f"{name}: {quantities.description(function)}"
        return function

    def mechanism(
        self,
        *,
        pairs: Iterable[tuple[Any, Any]] | Callable[..., Iterable[tuple[Any, Any]]] | None = None,
        base: Any = None,
        neighbours: str | None = None,
        delta: Amount = 0,
        definition: DefinitionName = "epsilon",
        order: float = 0,
        extreme: bool = False,
        floats: bool = False,
        score: Callable[[Any], Any] | None = None,
    ) -> Callable[[F], F]:
        """Make `f(a, b)` the privacy loss at `delta` of the mechanism `f(x, a, b, rng, size)`.

        The auditor bounds it from below. `pairs` and `base` may be functions of some parameters.
        With `definition`, it is the mu of "gdp", the rho of "zcdp", or the "rdp" of an `order`.
        """
        inputs = {"pairs": pairs, "base": base, "neighbours": neighbours, "extreme": extreme}
        inputs |= {"definition": definition, "order": order, "floats": floats, "score": score}

        def register(function: F) -> F:
            self._add(quantities.mechanism(function, self._vocabulary, delta, inputs))
            return function

        return register

    def _add(self, quantity: Quantity) -> None:
        known = self._vocabulary
        require_new_name(known, quantity.name, is_function=True)
        self._quantities[quantity.name] = quantity
        self._vocabulary = replace(
            known,
            externals={**known.externals, quantity.name: quantity.parameters},
            random=known.random | {quantity.name} if quantity.kind == "sampler" else known.random,
        )

    def _require_new_id(self, id: str) -> None:
        if not isinstance(id, str) or not id.strip():
            raise InputError(f"A claim's id is {id!r}. Give it a name such as 'lem:tail'.")
        for claim in self.claims:
            if claim.id == id:
                raise InputError(
                    f"Duplicate id {id!r}: the claim at line {claim.line} of "
                    f"{Path(claim.file).name} has it too. Rename one of the two."
                )


def _notes(id: str, options: ClaimOptions, derived: list[str]) -> Notes:
    for name, value in options.items():
        if name not in ClaimOptions.__annotations__:
            known = [*ClaimOptions.__annotations__, "given", "at", "measured_by", "by"]
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"{id}: there is no option `{name}`. Did you mean `{nearest}`?")
        if name in _CHOICES and value is not None and value not in _CHOICES[name]:
            choices = ", ".join(map(repr, _CHOICES[name]))
            raise InputError(f"{id}: `{name}` is {value!r}. It can be {choices}, or left out.")
        if name in _POSITIVE and value is not None:
            kinds, wanted = _POSITIVE[name]
            if not (isinstance(value, kinds) and value > 0):  # type: ignore[operator]
                raise InputError(f"{id}: `{name}` is {value!r}. Give a positive {wanted}.")
    expect, mended_by = options.get("expect"), options.get("mended_by")
    if mended_by is not None:
        _require_text("mended_by", mended_by)
    return Notes(
        title=_flowed(options.get("title", "")),
        where=_flowed(options.get("where", "")),
        note=" ".join([_flowed(options.get("note", "")), *derived]).strip(),
        finding=_flowed(options.get("finding", "")),
        unchecked=_flowed(options.get("unchecked", "")),
        consequence=options.get("consequence"),
        caveat=options.get("caveat"),
        uses=_texts("uses", options.get("uses", ())),
        expect=Verdict(expect) if expect else None,
        mended_by=mended_by,
        theorem=_flowed(options.get("theorem", "")),
    )


def _require_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise InputError(f"{name} is {value!r}. Give a string.")


def _flowed(text: str) -> str:
    _require_text("A claim's wording", text)
    return " ".join(text.split())


def _texts(name: str, given: str | Iterable[str]) -> tuple[str, ...]:
    texts = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    for text in texts:
        _require_text(f"An entry of `{name}`", text)
    return texts


def _caller() -> tuple[str, int]:
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals is globals():
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
