"""A claim's hypotheses as a reader wants them: what the variables are, and then each bound once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from markupsafe import Markup

from verify.language.parser import Statement
from verify.language.syntax import NAME
from verify.report.html.inline import italic
from verify.report.html.mathml import typeset

_COMPARISON = re.compile(r" (<=|>=|==|!=|<|>) ")


def hypotheses(variables: Mapping[str, str], given: str, written: Statement) -> list[Markup]:
    """`variables` has each one's range in words. They come in the order of `given`."""
    order = list(dict.fromkeys([*re.findall(NAME, given), *variables]))
    kinds, bounds, laws = defaultdict[str, list[str]](list), list[str](), list[Markup]()
    for name in sorted(variables, key=order.index):
        if (law := written.domain.laws.get(name)) is not None:
            laws.append(italic(name) + " ∼ " + typeset(law))
            continue
        for part in variables[name].partition(": ")[0].split("; "):
            if _COMPARISON.search(part):
                bounds.append(part)
            else:
                kinds[part].append(name)
    declared = [Markup(", ").join(map(italic, names)) + " " + kind for kind, names in kinds.items()]
    stated = [*map(italic, _without_repeats(bounds)), *laws, *map(typeset, written.assumptions)]
    return list(dict.fromkeys([*declared, *stated]))


def _links(chain: str) -> list[str]:
    pieces = _COMPARISON.split(chain)
    return [" ".join(pieces[start : start + 3]) for start in range(0, len(pieces) - 2, 2)]


def _without_repeats(chains: list[str]) -> list[str]:
    """`k < m` goes without saying beside `1 <= k < m`."""
    said, kept = set[str](), set[str]()
    for chain in sorted(chains, key=len, reverse=True):
        if not (links := set(_links(chain))) <= said:
            kept.add(chain)
            said |= links
    return [chain for chain in chains if chain in kept]
