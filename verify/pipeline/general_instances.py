"""A general statement at the instances that its author names."""

from __future__ import annotations

from dataclasses import replace

from verify.claims.claim import Claim
from verify.claims.evidence import UNBOUNDED, Evidence, Measurement, Method, Outcome
from verify.claims.extent import counted
from verify.claims.instances import Instance, as_text, describe, listed_singly, subject
from verify.errors import InputError
from verify.kernel.reading import CertificateError
from verify.language.instances import read_entries
from verify.language.printing import to_text
from verify.pipeline.assertions import own_values
from verify.pipeline.supply import Supply, is_drawn
from verify.refute.general import evaluate, evidence_of
from verify.terms import tree
from verify.terms.sequent import Assertion


def require_instance(claim: Claim, instance: Instance) -> None:
    """Raise `InputError` unless it gives each variable a value, and meets the hypotheses."""
    whole, point = claim.statement.assertion, as_text(instance)
    of_routes = set[str]().union(*map(tree.free_names, claim.statement.routes))
    of_routes.difference_update(whole.variables)
    try:
        if is_drawn(claim, instance):
            Supply(claim, instance).require_used(claim)
            return
        point = {k: text for k, text in listed_singly(point).items() if subject(k) not in of_routes}
        named = {entry.name for entry in read_entries(whole, point)}
    except InputError as error:
        raise InputError(f"{claim.id}: in `at`: {error}") from None
    for name in sorted(named.difference(whole.variables)):
        raise InputError(
            f"{claim.id}: `at` sets {name}, which is not a variable of the claim. "
            f"Its variables are: {', '.join(whole.variables) or 'none'}."
        )
    hypotheses = replace(whole, formula=tree.Relation("==", tree.ZERO, tree.ZERO))
    # The hypotheses may fix a family by themselves, as a recurrence with its start does.
    fixed = set(hypotheses.variables).difference(claim.variables)
    if missing := sorted(set(whole.variables) - named - fixed):
        raise InputError(
            f"{claim.id}: the instance ({describe(point)}) has no value for {', '.join(missing)}. "
            'Give every variable one in `at`, as in {"a[i]": "1/i", "x": "(1, 0)", "f(u)": "u^2"}.'
        )
    try:
        evaluate(hypotheses, own_values(hypotheses, point))
    except CertificateError as error:
        raise InputError(
            f"{claim.id}: the instance ({describe(point)}) is not shown to lie in `given`: "
            f"{error}. Move the instance, or widen `given`."
        ) from None


def at_instances(part: Assertion, instances: list[Instance]) -> Evidence:
    measurements, skipped, reasons = [], [], []
    for at in map(as_text, instances):
        try:
            checked = evaluate(part, own_values(part, at))
        except CertificateError as error:
            skipped.append(at)
            reasons.append(f"It is not decided at {describe(at)}: {error}.")
            continue
        finding = checked.finding
        assert finding is not None
        if not finding.truth:
            return replace(evidence_of(part, checked), method=Method.EXACT)
        left, right = finding.left or UNBOUNDED, finding.right or UNBOUNDED
        proofs = {"instance": {"point": checked.point, **checked.certificate}}
        measurements.append(
            Measurement(at, to_text(part.formula), Outcome.HELD, left, right, derivations=proofs)
        )
    outcome = Outcome.INCONCLUSIVE if reasons else Outcome.HELD
    summary = reasons[0] if reasons else f"Held at {counted(len(measurements), 'instance')}."
    return Evidence(Method.EXACT, outcome, summary, measurements=measurements, skipped=skipped)
