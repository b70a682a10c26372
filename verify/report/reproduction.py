"""A stand-alone mpmath script that reproduces an exact refutation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from verify.claims.bounds import disjoint, ends, short
from verify.claims.evidence import Evidence, Method, Witness
from verify.claims.result import ClaimResult, Verdict
from verify.claims.wording import as_stored
from verify.errors import StatementError
from verify.language.printing import to_text
from verify.report.reproduction_code import NoRecipe, Writer, closing_lines
from verify.report.reproduction_instances import instance_scripts
from verify.report.reproduction_laws import HELPERS
from verify.report.reproduction_layout import in_steps, introduced
from verify.report.reproduction_trial import reproduces
from verify.terms import tree

# Quadrature and series acceleration crawl beyond this.
_NUMERICAL_DIGITS = 70


@dataclass(frozen=True)
class Reproduction:
    """`trusted` lists the terms whose values the script takes from the run."""

    script: str
    trusted: list[str]


def reproduction(claim: ClaimResult) -> Reproduction | None:
    """The most self-contained script that gets both sides right."""
    exact = [one for one in claim.evidence if one.witness and one.method is not Method.SIMULATION]
    if claim.verdict is not Verdict.REFUTED or not exact:
        return None
    witness = exact[0].witness
    assert witness is not None
    for computes in (True, False):
        with suppress(NoRecipe, StatementError):
            for made, runs_authors_code in _scripts(claim, exact[0], witness, computes):
                if runs_authors_code or reproduces(made.script, witness):
                    return replace(made, script=_introduced(made.script, claim, exact[0], witness))
    return None


def _introduced(script: str, claim: ClaimResult, evidence: Evidence, witness: Witness) -> str:
    wording, count = claim.wording, len(as_stored(claim.wording).parts)
    texts = [
        ("Claim", claim.id),
        ("Statement", wording.statement),
        ("Given", wording.given),
        *(("Where", definition) for definition in wording.definitions),
        ("The part that fails", f"{evidence.part + 1} of {count}" * (count > 1)),
        ("The left side is measured by", evidence.route or ""),
        ("At", ", ".join(f"{name} = {value}" for name, value in witness.point.items())),
    ]
    return introduced(script, [f"{heading}: {text}" for heading, text in texts if text])


def _scripts(
    claim: ClaimResult, evidence: Evidence, witness: Witness, computes: bool
) -> Iterator[tuple[Reproduction, bool]]:
    """At rising precision. Without `computes`, every term has the value that the run stored."""
    statement = as_stored(claim.wording)
    if any(
        type(one) in (tree.Order, tree.Reach) for one in tree.walk(statement.parts[evidence.part])
    ):
        return  # No values at one point would show it.
    if statement.is_general and evidence.measurements:
        return  # Its instance has laws or samplers, or it rests on a route.
    if statement.is_general:
        assertion = statement.assertions[evidence.part]
        digits = 60 + 2 * sum(map(_digits, [*witness.point.values(), to_text(assertion.formula)]))
        for script in (
            instance_scripts(assertion, witness.point, min(digits, 2000)) if computes else ()
        ):
            yield Reproduction(script, []), False
        return
    relation = statement.relations[evidence.part]
    if evidence.route is not None:
        route = statement.routes[claim.wording.measured_by.index(evidence.route)]
        relation = tree.Relation(relation.operator, route, relation.right)
    stored = _stored(claim, relation, witness)
    writer = Writer(claim.wording.reproductions, stored)
    values = [
        f"{writer.name(name)} = {writer.value(name, text)}" for name, text in witness.point.items()
    ]
    left, right = (writer.side(side, computes) for side in (relation.left, relation.right))
    is_close = not (witness.left and witness.right and disjoint(witness.left, witness.right))
    is_tie = is_close and relation.operator in ("<", ">", "!=")
    test = "mp.almosteq(left, right, 1e-25)" if is_tie else f"not left {relation.operator} right"
    body = "\n".join([*values, f"left = {left}", f"right = {right}"])
    helpers = [source for name, source in HELPERS.items() if re.search(rf"\b{name}\(", body)]
    sources = [
        source.strip()
        for name, source in claim.wording.reproductions.items()
        if name in writer.called
    ]
    laid = in_steps(body, "\n".join(helpers), claim.wording.reproductions)
    digits = 40 + 2 * sum(map(_digits, [*witness.point.values(), to_text(relation)]))
    digits += len(witness.left.lo) if witness.left else 0
    if re.search(r"\bintegral\(|\btotal\(.*mp\.inf", body):
        ladder = [min(digits, _NUMERICAL_DIGITS)]
    elif sources:
        ladder = [digits + 3000 * (is_close and not is_tie)]
    else:
        ladder = [digits + more for more in (0, 500, 3000)]
    for precision in ladder:
        blocks = [
            *["from __future__ import annotations"] * bool(sources),
            f"import mpmath\nfrom mpmath import mp, mpf\n\nmp.dps = {min(precision, 20_000)}",
            *helpers,
            *sources,
            "\n".join([laid, *closing_lines(relation.operator, test), ""]),
        ]
        yield Reproduction("\n\n".join(blocks), writer.trusted), bool(sources)


def _stored(claim: ClaimResult, relation: tree.Relation, witness: Witness) -> dict[str, str]:
    known = {
        to_text(side): bounds
        for side, bounds in ((relation.left, witness.left), (relation.right, witness.right))
        if bounds
    }
    for item in claim.evidence:
        for one in item.measurements:
            known |= one.values if one.at == witness.point and not one.estimates else {}
    return {text: short(ends(bounds)[0], 2500) for text, bounds in known.items()}


def _digits(text: str) -> int:
    """About how many digits the numbers in `text` can cancel."""
    exponents = [int(found) for found in re.findall(r"\de-?(\d{1,5})", text)]
    return max([0, *exponents, *map(len, re.findall(r"[\d.]{8,}", text))])
