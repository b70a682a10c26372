"""Guesses at antiderivatives. None is trusted: `integrals` differentiates each one back.

Here log(u) stands for log|u|.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import lcm

from verify.symbolic import forms, operations
from verify.symbolic.context import Context
from verify.symbolic.derivatives import differentiate
from verify.symbolic.factoring import tidy
from verify.symbolic.forms import (
    HALF,
    PI,
    ZERO,
    Atom,
    Form,
    Monomial,
    apply,
    exp,
    linear,
    of,
    polynomial,
    separate,
    single,
    total,
    variable,
)
from verify.symbolic.operations import compose

# A part of the antiderivative, and an integrand that is still to be done.
Progress = tuple[Form, Form]

_MOST_STEPS = 600
_MOST_DEPTH = 6
_HIGHEST_POWER = 40


def antiderivative(context: Context, form: Form, name: str) -> Progress:
    """F and r with F' + r = `form`. r is zero unless some term met no rule."""
    return _Integrator(context, name).run(form, 0)


def partial_fractions(context: Context, monomial: Monomial, name: str) -> Form | None:
    """One step of separating two linear denominators, or of dividing by one."""
    here = variable(name)
    poles = [
        (atom.argument if atom.kind == "inverse" else here)
        for atom, count in monomial
        if (atom.kind == "inverse" and linear(atom.argument, name))
        or (atom.kind == "variable" and count < 0)
    ]
    if not poles:
        return None
    a, b = linear(poles[0], name) or (ZERO, ZERO)
    if len(poles) > 1:
        c, d = linear(poles[1], name) or (ZERO, ZERO)
        if context.is_zero(a * d - b * c):
            return None
        first, second = (_lowered(monomial, pole) for pole in poles[:2])
        return (first * d - second * b) / (a * d - b * c)
    if any(atom.kind == "variable" and count > 0 for atom, count in monomial):
        if context.is_zero(b):
            return None
        return (_lowered(monomial, poles[0]) - single(monomial) * a) / here / b
    return None


def _lowered(monomial: Monomial, pole: Form) -> Form:
    """`monomial` times one of its denominators."""
    if pole.atom:
        return single(monomial) * pole
    return single(monomial) * of(Atom("inverse", (pole,)), -1)


class _Integrator:
    def __init__(self, context: Context, name: str) -> None:
        self.context, self.name, self.here = context, name, variable(name)
        self.steps = 0

    def run(self, form: Form, depth: int) -> Progress:
        done, stuck, failed = [], ZERO, set[Monomial]()
        while groups := {m: size for m, size in separate(form, self.name).items() if tidy(size)}:
            monomial = max(groups, key=self.difficulty)
            size = tidy(groups.pop(monomial))
            form = total(single(key) * value for key, value in groups.items())
            progress = None if monomial in failed else self.step(monomial, depth)
            if progress is None:
                failed.add(monomial)
                stuck += single(monomial) * size
            else:
                done.append(progress[0] * size)
                form += progress[1] * size
        return total(done), tidy(stuck)

    def difficulty(self, monomial: Monomial) -> tuple[float, ...]:
        """Hard terms go first, because what they leave may cancel the easy ones."""
        kinds = (("log", "Phi"), ("inverse",), ("variable",))
        return tuple(
            sum(abs(float(k)) for atom, k in monomial if atom.kind in kind) for kind in kinds
        )

    def step(self, monomial: Monomial, depth: int) -> Progress | None:
        self.steps += 1
        stepped = (
            atom.kind == "floor" and self.name in atom.names for atom in single(monomial).walk()
        )
        if self.steps > _MOST_STEPS or depth > _MOST_DEPTH or any(stepped):
            return None
        n, rest = self.split(monomial)
        if abs(n) > _HIGHEST_POWER and any(atom.kind == "inverse" for atom, _ in rest):
            return None
        rules: tuple[Callable[[Monomial, int], Progress | None], ...] = (
            self.power_times_exponential,
            self.chain_rule,
            self.fractions,
            self.powers_by_parts,
            self.function_by_parts,
            self.exponential_substitution,
            self.root_substitution,
        )
        return next(filter(None, (rule(monomial, depth) for rule in rules)), None)

    def split(self, monomial: Monomial) -> tuple[int, Monomial]:
        """The power of the variable, and the other factors."""
        rest = tuple(part for part in monomial if part[0].kind != "variable")
        return int(sum(k for atom, k in monomial if atom.kind == "variable")), rest

    def power_times_exponential(self, monomial: Monomial, depth: int) -> Progress | None:
        """x^n times the exponential of a line or of a parabola that opens downwards."""
        (n, rest), x = self.split(monomial), self.here
        if not rest:
            return apply("log", x) if n == -1 else x ** (n + 1) / (n + 1), ZERO
        term = single(rest)
        if not term.atom or term.atom.kind != "exp":
            return None
        sizes = polynomial(term.atom.argument, self.name)
        if sizes is None or len(sizes) > 3 or n == -1:
            return None
        if self.context.is_zero(sizes[-1]):
            return ZERO, x**n * exp(total(size * x**k for k, size in enumerate(sizes[:-1])))
        if n < 0:
            found = x ** (n + 1) * term / (n + 1)
        elif n or len(sizes) == 2:
            found = x ** (n + 2 - len(sizes)) * term / (sizes[-1] * (len(sizes) - 1))
        elif self.context.sign(sizes[2]) < 0:
            width = operations.power(self.context, -sizes[2] * 2, HALF)
            height = exp(-sizes[1] * sizes[1] / sizes[2] / 4) * forms.root(PI, HALF) / width
            standard = tidy(width * (x + sizes[1] / sizes[2] / 2))
            return forms.normal_cdf(standard) * height * forms.root(forms.lift(2), HALF), ZERO
        else:
            return None
        return found, single(monomial) - differentiate(found, self.name)

    def chain_rule(self, monomial: Monomial, depth: int) -> Progress | None:
        """g' times a power of g, or times exp(g)."""
        term = single(monomial)
        for inner in self.inner_functions(monomial):
            slope = differentiate(inner, self.name)
            if not tidy(slope) or not self.is_usable(slope):
                continue
            outer = tidy(term / slope)
            rate = tidy(differentiate(outer, self.name) / outer / slope)
            order = tidy(rate * inner)
            if self.name not in order.names:
                if self.context.is_zero(order + 1):
                    return tidy(outer * inner) * apply("log", inner), ZERO
                return tidy(outer * inner) / (order + 1), ZERO
            if self.name not in rate.names and not self.context.is_zero(rate):
                return outer / rate, ZERO
        return None

    def is_usable(self, slope: Form) -> bool:
        """Whether a derivative is not zero throughout this case."""
        return any(not self.context.is_zero(size) for size in separate(slope, self.name).values())

    def inner_functions(self, monomial: Monomial) -> list[Form]:
        found = [of(atom) for atom, _ in monomial if atom.kind in ("Phi", "log")]
        for atom, _ in monomial:
            if atom.kind in ("inverse", "root", "exp"):
                found.append(atom.argument)
            if atom.kind == "exp":
                logs = (inner for inner in atom.argument.atoms if inner.kind == "log")
                found += [inner.argument for inner in logs if self.name in inner.names]
        return found

    def fractions(self, monomial: Monomial, depth: int) -> Progress | None:
        if all(atom.kind in ("variable", "inverse") for atom, _ in monomial):
            if (parts := partial_fractions(self.context, monomial, self.name)) is not None:
                return ZERO, parts
            n, rest = self.split(monomial)
            sizes = polynomial(rest[0][0].argument, self.name) if len(rest) == 1 else None
            if sizes and n >= len(sizes) - 1 and not self.context.is_zero(sizes[-1]):
                lower = single(monomial) * self.here ** (1 - len(sizes)) / sizes[-1]
                left = _lowered(monomial, rest[0][0].argument) * self.here ** (1 - len(sizes))
                return ZERO, left / sizes[-1] - lower * total(
                    size * self.here**k for k, size in enumerate(sizes[:-1])
                )
        return None

    def powers_by_parts(self, monomial: Monomial, depth: int) -> Progress | None:
        """A whole power of x times a power of a line, or x^(k+n) times exp(x^(k+1))."""
        n, rest = self.split(monomial)
        if not 0 < n <= _HIGHEST_POWER or any(atom.kind in ("log", "Phi") for atom, _ in rest):
            return None
        for spare in range(n, 0, -1):
            inner = single(monomial) * self.here**-spare
            progress = self.chain_rule(next(iter(inner.terms)), depth)
            if progress:
                return progress[0] * self.here**spare, -progress[0] * self.here ** (
                    spare - 1
                ) * spare
        return None

    def function_by_parts(self, monomial: Monomial, depth: int) -> Progress | None:
        """Differentiate the logarithms and the Phis, and integrate the rest."""
        special = tuple(part for part in monomial if part[0].kind in ("log", "Phi"))
        if not special or any(count < 0 for _, count in special):
            return None
        rest = tuple(part for part in monomial if part not in special)
        # A new logarithm or Phi would only go round in a circle, so that part is left as it is.
        parts = separate(self.run(single(rest), depth + 1)[0], self.name)
        found = total(
            single(key) * size
            for key, size in parts.items()
            if key and not any(atom.kind in ("log", "Phi") for atom, _ in key)
        )
        if not found:
            return None
        stuck = tidy(single(rest) - differentiate(found, self.name))
        factor = single(special)
        return found * factor, stuck * factor - found * differentiate(factor, self.name)

    def exponential_substitution(self, monomial: Monomial, depth: int) -> Progress | None:
        term = single(monomial)
        arguments = [atom.argument for atom in term.walk() if atom.kind == "exp"]
        if any(next(iter((self.here**2).terms)) in separate(one, self.name) for one in arguments):
            return None
        slopes = [
            size
            for argument in arguments
            if (size := separate(argument, self.name).get(next(iter(self.here.terms))))
        ]
        if not slopes or self.context.is_zero(slopes[0]):
            return None
        ratios = [tidy(slope / slopes[0]).rational for slope in slopes]
        if None in ratios:
            return None
        rate = slopes[0] / lcm(*(Fraction(ratio or 1).denominator for ratio in ratios))
        if (
            not any(atom.kind != "exp" and atom.arguments for atom, _ in monomial)
            and len(slopes) < 2
        ):
            return None
        inward = apply("log", self.here) / rate
        return self.substituted(term, inward, exp(rate * self.here), depth)

    def root_substitution(self, monomial: Monomial, depth: int) -> Progress | None:
        term = single(monomial)
        for atom in term.walk():
            line = linear(atom.argument, self.name) if atom.kind in ("root", "log") else None
            if line and not self.context.is_zero(line[1]):
                if atom.kind == "root":
                    inward = (self.here * self.here - line[0]) / line[1]
                    return self.substituted(term, inward, of(atom, HALF), depth)
                if depth < 2 and atom not in dict(monomial):
                    return self.substituted(
                        term, (exp(self.here) - line[0]) / line[1], of(atom), depth
                    )
        return None

    def substituted(self, term: Form, inward: Form, outward: Form, depth: int) -> Progress | None:
        """Integrate with x = inward(u), and go back with u = outward(x)."""
        positive = "" if outward.atom and outward.atom.kind == "log" else self.name
        changed = compose(term, self.name, inward, positive) * differentiate(inward, self.name)
        found, stuck = self.run(tidy(changed), depth + 2)
        if not found:
            return None
        back = compose(stuck, self.name, outward) * differentiate(outward, self.name)
        return (compose(found, self.name, outward), back) if tidy(back - term) else None
