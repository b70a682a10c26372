"""Hints, which guide the search for a proof and are never trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from verify.terms import tree
from verify.terms.sequent import Assertion
from verify.terms.tree import Expr, Formula, Template


@dataclass(frozen=True)
class Use:
    """Apply `lemma`. The search finds the values that are not given.

    With `ranges`, it is applied at each value of those indices, the outermost first.
    """

    name: str
    lemma: Assertion
    values: Mapping[str, Expr | Template] = field(default_factory=dict)
    is_shipped: bool = False
    ranges: tuple[tuple[str, Expr, Expr], ...] = ()

    @property
    def source(self) -> dict[str, str]:
        """How a certificate names the lemma."""
        return {"library" if self.is_shipped else "lemma": self.name}


@dataclass(frozen=True)
class Induct:
    variable: str


@dataclass(frozen=True)
class Show:
    """Prove `formula` first, and then use it."""

    formula: Formula


Hint: TypeAlias = Use | Induct | Show


def is_law(node: tree.Node) -> bool:
    """Whether a hint may give it for a random variable, which then stands for its density."""
    return isinstance(node, tree.Mixture) or getattr(node, "sort", None) is tree.Sort.LAW


def body_of(value: Expr | Template) -> Expr:
    return value.body if isinstance(value, Template) else value
