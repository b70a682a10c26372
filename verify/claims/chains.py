"""The verdict of a claim whose proof uses others.

The kernel proves a claim from the statements that its hints name, so claims can be checked in any
order. A hint names only an earlier claim, so one pass in their order settles them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from verify.claims.claim import Claim
from verify.claims.extent import counted, not_checked, scope
from verify.claims.links import with_links
from verify.claims.result import ClaimResult, Verdict
from verify.claims.verdict import Judgement, judge
from verify.claims.wording import as_stored


def settled_in_order(results: Iterable[ClaimResult]) -> list[ClaimResult]:
    earlier: dict[str, ClaimResult] = {}
    for result in results:
        earlier[result.id] = settled(result, earlier)
    return list(earlier.values())


def settled(result: ClaimResult, earlier: Mapping[str, ClaimResult]) -> ClaimResult:
    """`result`, judged again in the light of `earlier` ones, which are settled themselves."""
    if not any(item.lemmas for item in result.evidence):
        return result
    named, statement = lemmas_of(result, earlier), as_stored(result.wording)
    evidence = result.evidence
    judgement = judge(evidence, len(statement.parts), bool(result.pinned), granted(named))
    behind = [
        step
        for name in judgement.follows_from
        if name in named
        for step in named[name].follows_from
    ]
    used = [named[name] for item in evidence for name in item.lemmas if name in named]
    trusted = [item.trusts for item in evidence]
    trusted += [lemma.trusts for lemma in used if not lemma.wording.cited]
    points = {frozenset(one.at.items()) for e in evidence if not e.probed for one in e.measurements}
    claim = Claim(result.id, result.wording, statement, notes=result.notes)
    before = not_checked(
        claim, Judgement(result.verdict, "", assumes=tuple(result.assumes)), evidence
    )
    # What was said of the author's code, and of the effort, does not depend on the verdict.
    kept = [gap for gap in result.not_checked if gap not in before]
    result = replace(
        result,
        verdict=judgement.verdict,
        witness=judgement.witness,
        reason=judgement.reason,
        scope=scope(
            judgement, evidence, result.pinned, counted(len(points), "instance") * bool(points)
        ),
        not_checked=list(dict.fromkeys([*not_checked(claim, judgement, evidence), *kept])),
        assumes=list(judgement.assumes),
        follows_from=list(dict.fromkeys([*judgement.follows_from, *behind])),
        trusts=sorted({name for names in trusted for name in names}),
    )
    return with_links(result, len(statement.parts), granted(named))


def lemmas_of(result: ClaimResult, earlier: Mapping[str, ClaimResult]) -> dict[str, ClaimResult]:
    """Those that its hints name, if they still say what they said when it was checked."""
    return {
        name: earlier[name]
        for name, lemma in result.wording.lemmas.items()
        if name in earlier and earlier[name].wording.as_lemma == lemma
    }


def granted(lemmas: Mapping[str, ClaimResult]) -> dict[str, list[str]]:
    """Those that a proof may use, each with the cited results that it then assumes."""
    found = {}
    for name, lemma in lemmas.items():
        if lemma.wording.cited and lemma.verdict not in (Verdict.REFUTED, Verdict.ERROR):
            found[name] = [name]
        elif lemma.verdict is Verdict.PROVED:
            found[name] = lemma.assumes
    return found
