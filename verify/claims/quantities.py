"""Reading the functions that an author registers."""

from __future__ import annotations

import inspect
import math
import re
import textwrap
from collections.abc import Callable, Container, Iterator, Mapping, Set
from fractions import Fraction
from functools import wraps
from typing import Any, Literal, TypeAlias

from verify.claims.claim import Quantity
from verify.claims.faults import ClaimFault, place_of
from verify.claims.instances import read_value
from verify.claims.privacy_claims import EXTREME_NEEDS_A_BASE, check_definition
from verify.errors import InputError
from verify.language.builder import Vocabulary
from verify.language.parser import parse_expression
from verify.language.printing import to_text
from verify.language.syntax import NAME
from verify.terms import tree

Amount: TypeAlias = float | Fraction | str
Range: TypeAlias = tuple[Amount | None, Amount | None] | None

_SUPPLIED = ("rng", "size")
_NEEDS_RNG = (
    "The sampler {} has no `rng` parameter. Add one and draw from it (it is a "
    "numpy.random.Generator), so that the same seed gives the same draws."
)


def sampler(
    function: Callable[..., Any], vocabulary: Vocabulary, within: Range, max_weight: Amount | None
) -> Quantity:
    name, parameters = _name(function), _parameters(function, _SUPPLIED)
    accepted = inspect.signature(function).parameters
    if "rng" not in accepted:
        raise InputError(_NEEDS_RNG.format(name))
    return Quantity(
        name,
        "sampler",
        function,
        parameters,
        description(function),
        _range(within, parameters, vocabulary),
        batched="size" in accepted,
        max_weight=None
        if max_weight is None
        else read_amount("max_weight", max_weight, parameters, vocabulary),
    )


def of_variables(function: Callable[..., Any], taken: Container[str], keys: Set[str]) -> Quantity:
    """A function that `at` names: a sampler if it takes `rng`, and otherwise a number's rule.

    It also gets those parameters with defaults that are in `keys`.
    """
    plain = getattr(function, "func", function)
    name = getattr(plain, "__name__", "")
    name = tree.fresh(name if re.fullmatch(NAME, name) else "sampler", taken)
    try:
        accepted = inspect.signature(function).parameters
    except (TypeError, ValueError):
        accepted = inspect.Signature().parameters
    if "rng" not in accepted and "size" in accepted:
        raise InputError(_NEEDS_RNG.format(name))
    kind: Literal["sampler", "exact"] = "sampler" if "rng" in accepted else "exact"
    parameters = tuple(
        one.name
        for one in accepted.values()
        if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) and one.name not in _SUPPLIED
        if one.default is one.empty or one.name in keys
    )
    return Quantity(
        name, kind, function, parameters, description(plain), batched="size" in accepted
    )


def exact(
    function: Callable[..., Any],
    vocabulary: Vocabulary,
    within: Range,
    reproduce: Callable[..., Any] | None,
) -> Quantity:
    name, parameters = _name(function), _parameters(function)
    ends = _range(within, parameters, vocabulary)
    source = "" if reproduce is None else _source_as(name, reproduce)
    return Quantity(
        name,
        "exact",
        _finite(function),
        parameters,
        description(function),
        ends,
        reproduction=source,
    )


def _finite(function: Callable[..., Any]) -> Callable[..., Any]:
    """A NaN or infinite ball encloses everything, so `within` alone would then pass the claim."""

    @wraps(function)
    def checked(**arguments: Any) -> Any:
        from flint import arb

        value = function(**arguments)
        is_finite = (
            value.is_finite() if isinstance(value, arb) else getattr(value, "is_finite", None)
        )
        if is_finite is False:  # SymPy's numbers say so too.
            call = ", ".join(f"{name}={argument}" for name, argument in arguments.items())
            raise ClaimFault(
                f"{function.__name__}({call}) at {place_of(function)} returned {value}, which is "
                "no number. Look for a division by zero, or a root or logarithm outside its domain."
            )
        return value

    return checked


def _source_as(name: str, function: Callable[..., Any]) -> str:
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except (OSError, TypeError):
        source = ""
    if not source.startswith("def "):
        raise InputError(f"`reproduce` of {name} must be a plain `def` whose source is in a file.")
    return re.sub(rf"\b{_name(function)}\(", f"{name}(", source)


def mechanism(
    function: Callable[..., Any],
    vocabulary: Vocabulary,
    delta: Amount,
    inputs: Mapping[str, Any],
    plain_name: str | None = None,
) -> Quantity:
    """With `plain_name`, the mechanism has no parameters, and may be any callable."""
    name = plain_name or _name(function)
    if not callable(function):
        raise InputError(f"The mechanism is {function!r}. Give a function of the input.")
    if (inputs["pairs"] is None) == (inputs["base"] is None):
        raise InputError(f"{name} needs either `pairs`, or a `base` input with its `neighbours`.")
    if inputs["extreme"] and inputs["base"] is None:
        raise InputError(EXTREME_NEEDS_A_BASE)
    check_definition(inputs["definition"], inputs["order"], delta)
    parameters = () if plain_name else _parameters(function, _SUPPLIED)[1:]
    return Quantity(
        name,
        "mechanism",
        function,
        parameters,
        description(function),
        within=(tree.number(0), None),
        batched=_takes_size(function),
        delta=read_amount("delta", delta, parameters, vocabulary),
        inputs={
            key: list(value) if isinstance(value, Iterator) else value
            for key, value in inputs.items()
        },
    )


def derive(function: Callable[..., Any]) -> str:
    """The definition, as text, that `function` builds with SymPy."""
    import sympy

    from verify.claims.algebra import from_sympy

    name, parameters = _name(function), _parameters(function)
    built = function(**{one: sympy.Symbol(one, real=True) for one in parameters})
    if isinstance(built, int | Fraction):
        built = sympy.Rational(built.numerator, built.denominator)
    if not isinstance(built, sympy.Expr):
        raise InputError(f"The formula {name} returned {built!r}. Return a SymPy expression.")
    return f"{name}({', '.join(parameters)}) = {to_text(from_sympy(built))}"


def description(function: Callable[..., Any]) -> str:
    text = inspect.getdoc(function) if inspect.isroutine(function) else None
    return " ".join((text or "").split("\n\n")[0].split())


def read_amount(
    what: str, amount: object, parameters: tuple[str, ...], vocabulary: Vocabulary
) -> tree.Expr:
    text = amount if isinstance(amount, str) else None
    value = read_value(what, amount) if text is None else parse_expression(text, vocabulary)
    assert not isinstance(value, str)
    if not tree.is_elementary(value) or tree.free_names(value) - set(parameters):
        allowed = f", or a formula in {', '.join(parameters)}" if parameters else ""
        raise InputError(f"`{what}` is {amount!r}. Give a number{allowed}.")
    return value


def _range(
    within: Range, parameters: tuple[str, ...], vocabulary: Vocabulary
) -> tuple[tree.Expr | None, tree.Expr | None]:
    if within is None:
        return None, None
    if not isinstance(within, tuple | list) or len(within) != 2:
        raise InputError(f"`within` is {within!r}. Give the two ends of the range, as in (0, 1).")
    low, high = (
        None if end in (None, open_end) else read_amount("within", end, parameters, vocabulary)
        for end, open_end in zip(within, (-math.inf, math.inf), strict=True)
    )
    if isinstance(low, tree.Number) and isinstance(high, tree.Number) and low.value > high.value:
        raise InputError(f"`within` is {within!r}. Give the lower end first.")
    return low, high


def _takes_size(function: Callable[..., Any]) -> bool:
    try:
        return "size" in inspect.signature(function).parameters
    except (TypeError, ValueError):  # Compiled callables may have no signature.
        return False


def _name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    if not callable(function) or not re.fullmatch(NAME, name):
        raise InputError(
            f"{function!r} cannot be named in a statement. Decorate a function made with `def`, "
            "and pass the decorator's options by name, as in `within=(0, 1)`."
        )
    return name


def _parameters(function: Callable[..., Any], supplied: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The parameters that a statement gives: those without a default."""
    names = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(
                f"{_name(function)} has the parameter `{parameter}`. "
                "Use plain named parameters, without `/`, `*args` or `**kwargs`."
            )
        if parameter.name not in supplied and parameter.default is parameter.empty:
            names.append(parameter.name)
    return tuple(names)
