"""Common denominators, factors and the exact zero test, with atoms as the unknowns."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from verify.symbolic.failures import NoMethod
from verify.symbolic.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    Monomial,
    Rational,
    apply,
    exp,
    lift,
    of,
    product,
    root,
    single,
    total,
)

Factors = tuple[tuple[Form, int], ...]

_MOST_UNKNOWNS = 40
_MOST_DEGREE = 200
_MOST_BITS = 90


def over_denominator(form: Form) -> tuple[Form, dict[Form, int]]:
    """A numerator with no `inverse` atom, and the power of each factor of the denominator."""
    below: dict[Form, int] = {}
    while found := [atom for atom in form.atoms if atom.kind == "inverse"]:
        atom = found[0]
        groups = form.collect(atom.__eq__)
        powers = {monomial: int(monomial[0][1]) if monomial else 0 for monomial in groups}
        most = max(powers.values())
        form = total(part * atom.argument ** (most - powers[key]) for key, part in groups.items())
        below[atom.argument] = below.get(atom.argument, 0) + most
    return form, below


def is_zero(form: Form) -> bool:
    """True only if `form` is zero wherever it is defined."""
    return not form or not over_denominator(form)[0]


@lru_cache(maxsize=20_000)
def factor(form: Form) -> tuple[Form, Factors]:
    """A monomial, and powers of sums, whose product is `form`."""
    numerator, below = over_denominator(form)
    if not numerator:
        return ZERO, ()
    unit, factors = _factor_numerator(numerator)
    powers = {part: -power for part, power in below.items()}
    for part, power in factors:
        powers[part] = powers.get(part, 0) + power
    kept = sorted((item for item in powers.items() if item[1]), key=lambda item: item[0].key)
    return unit, tuple(kept)


@lru_cache(maxsize=20_000)
def inverse(form: Form) -> Form:
    """One over a form that the caller knows not to be zero."""
    unit, factors = factor(form)
    if not unit:
        raise NoMethod("a step divides by zero")
    [(monomial, size)] = unit.terms.items()
    parts = [_inverse_atom(atom, power) for atom, power in monomial]
    parts += [apply("inverse", part, k) if k > 0 else part**-k for part, k in factors]
    return product(parts) / size


@lru_cache(maxsize=20_000)
def tidy(form: Form) -> Form:
    """Each coefficient that is a ratio of polynomials, in lowest terms."""
    if not any(atom.kind == "inverse" for atom in form.atoms):
        return form
    if is_zero(form):
        return ZERO
    groups = form.collect(lambda atom: atom.kind not in ("variable", "inverse"))
    return total(
        single(monomial) * multiply_out(*factor(part)) for monomial, part in groups.items()
    )


def multiply_out(unit: Form, factors: Factors) -> Form:
    return product([unit, *(f**k if k > 0 else apply("inverse", f, -k) for f, k in factors)])


def prime_powers(value: Fraction) -> list[tuple[int, int]]:
    """Whole numbers and powers whose product is `value`. Only a large number is left composite."""
    found: list[tuple[int, int]] = []
    for number, side in ((value.numerator, 1), (value.denominator, -1)):
        for prime in (2, 3, 5, 7) if number.bit_length() > _MOST_BITS else ():
            count = 0
            while number % prime == 0:
                number, count = number // prime, count + 1
            found += [(prime, side * count)] * bool(count)
        parts = fmpz(number).factor() if number.bit_length() <= _MOST_BITS else [(number, 1)]
        found += [(int(part), side * int(count)) for part, count in parts]
    return found


def _inverse_atom(atom: Atom, power: Rational) -> Form:
    match atom.kind:
        case "exp":
            return exp(-atom.argument)
        case "root":
            return root(atom.argument, -power)
        case "alternating":
            return of(atom)
    return of(atom, -power)


def _is_indivisible(atom: Atom) -> bool:
    return atom.kind in ("exp", "root", "alternating")


def _factor_numerator(form: Form) -> tuple[Form, Factors]:
    unit, form = _pull_out_monomial(form)
    if len(form.terms) == 1:
        return unit * form, ()
    found: list[tuple[Form, int]] = []
    for part, power in _irreducible_parts(form):
        scale, rest = _pull_out_monomial(part)
        if len(rest.terms) <= 1:
            scale, rest = scale * rest, ONE
        else:
            found.append((rest, power))
        unit = unit * scale**power
    # Roots that multiply to a sum can spill out of the monomial.
    return (unit, tuple(found)) if len(unit.terms) == 1 else _unfactored(unit, found)


def _unfactored(unit: Form, found: list[tuple[Form, int]]) -> tuple[Form, Factors]:
    if not unit:
        return ZERO, ()
    scale, rest = _pull_out_monomial(unit)
    return scale, (*found, (rest, 1))


def _pull_out_monomial(form: Form) -> tuple[Form, Form]:
    """The greatest common monomial, and the rest, scaled in the same way for every multiple."""
    if len(form.terms) <= 1:
        return form, ONE
    rows = [dict(monomial) for monomial in form.terms]
    common: dict[Atom, Rational] = {}
    for atom in form.atoms:
        least = min(row.get(atom, 0) for row in rows)
        if least:
            common[atom] = least
    rest = Form({_without(monomial, common): size for monomial, size in form.terms.items()})
    scale = single(tuple(common.items()))
    exponents = {_exponent(monomial) for monomial in rest.terms}
    if len(exponents) > 1 and all(_is_plain(exponent) for exponent in exponents):
        shift = min(exponents, key=lambda one: sorted((other - one).key for other in exponents))
        if not any(atom.kind == "exp" for atom in common):
            scale, rest = scale * exp(shift), rest * exp(-shift)
    size = rest.ordered[0][1]
    return scale * size, rest / size


def _is_plain(exponent: Form) -> bool:
    """Whether shifting by this exponent can bring no power out of an exponential."""
    alone = (single(monomial).atom for monomial in exponent.terms)
    return not any(atom and atom.kind == "log" for atom in alone) and not any(
        atom.kind == "inverse" for atom in exponent.atoms
    )


def _exponent(monomial: Monomial) -> Form:
    return next((atom.argument for atom, _ in monomial if atom.kind == "exp"), ZERO)


def _without(monomial: Monomial, common: dict[Atom, Rational]) -> Monomial:
    powers = dict(monomial)
    for atom, power in common.items():
        powers[atom] = powers.get(atom, 0) - power
    return tuple(sorted((part for part in powers.items() if part[1]), key=lambda p: p[0].key))


def _irreducible_parts(form: Form) -> list[tuple[Form, int]]:
    """FLINT's factors, if they multiply back to `form`."""
    rows = [
        {(atom, k) if _is_indivisible(atom) else (atom, 1): 1 if _is_indivisible(atom) else int(k)
         for atom, k in monomial}
        for monomial, _ in form.ordered
    ]  # fmt: skip
    unknowns = list(dict.fromkeys(unknown for row in rows for unknown in row))
    degree = max(sum(row.values()) for row in rows)
    if degree <= 1 or degree > _MOST_DEGREE or len(unknowns) > _MOST_UNKNOWNS:
        return [(form, 1)]
    ring = fmpq_mpoly_ctx.get(("u", len(unknowns)), "lex")
    terms = {
        tuple(row.get(unknown, 0) for unknown in unknowns): fmpq(size.numerator, size.denominator)
        for row, (_, size) in zip(rows, form.ordered, strict=True)
    }
    content, factors = ring.from_dict(terms).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return [(form, 1)]
    parts = [(lift(Fraction(int(content.p), int(content.q))), 1)]
    for part, power in factors:
        summands = (
            product(of(*unknown) ** int(k) for unknown, k in zip(unknowns, row, strict=True) if k)
            * Fraction(int(size.p), int(size.q))
            for row, size in part.to_dict().items()
        )
        parts.append((total(summands), int(power)))
    return parts if product(part**power for part, power in parts) == form else [(form, 1)]
