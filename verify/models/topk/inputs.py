"""What the top-k functions accept, and what they say about anything else."""

import math
import sys
from collections.abc import Iterable
from enum import StrEnum
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.models.balls import fraction

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Output(StrEnum):
    """What the mechanism releases about the k smallest noisy values."""

    SET = "set"
    FRESH_VALUES = "fresh-values"
    ORDERED = "ordered"
    SAME_VALUES = "same-values"


def output_mode(output: str) -> Output:
    try:
        return Output(output)
    except ValueError:
        raise InputError(
            f"{output!r} is not an output mode. Choose from {', '.join(Output)}."
        ) from None


def finite_values(x: Any, name: str = "x") -> Floats:
    try:
        if np.iscomplexobj(x):
            raise TypeError("it is complex")
        values = np.asarray(x, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as cause:
        raise InputError(f"{name} must be a list of real numbers: {cause}.") from None
    if values.ndim != 1 or values.size == 0:
        raise InputError(f"{name} has shape {values.shape}. Pass one number for each item.")
    if not np.isfinite(values).all():
        index = int(np.argmin(np.isfinite(values)))
        raise InputError(f"{name}[{index}] is {values[index]}. Every value must be finite.")
    return values


def positive_fraction(value: Any, name: str) -> Fraction:
    number = fraction(value, name)
    if number <= 0:
        raise InputError(f"{name} is {value}. It must be above 0.")
    return number


def positive_number(value: Any, name: str) -> float:
    number = positive_fraction(value, name)
    if not math.ulp(0.0) <= number <= sys.float_info.max:
        raise InputError(f"{name} does not fit in a float. Change the units of the values.")
    return float(number)


def failure_chance(delta: Any) -> Fraction:
    number = fraction(delta, "delta")
    if not 0 <= number < 1:
        raise InputError(f"delta is {delta}. It must be at least 0 and below 1.")
    return number


def whole_number(value: Any, name: str, least: int, most: float = math.inf) -> int:
    number = fraction(value, name)
    if number.denominator != 1 or not least <= number <= most:
        limits = f"from {least} to {most}" if most < math.inf else f"of at least {least}"
        raise InputError(f"{name} is {value!r}. It must be a whole number {limits}.")
    return number.numerator


def distinct_indices(subset: Iterable[int], m: int) -> Indices:
    if not isinstance(subset, Iterable):
        raise InputError(f"The selection is {subset!r}. Pass a list of indices, such as [0, 2].")
    indices = np.asarray(subset if isinstance(subset, np.ndarray) else list(subset))
    if indices.ndim != 1 or indices.size == 0:
        raise InputError(f"The selection has shape {indices.shape}. List at least one index.")
    if indices.dtype.kind not in "iu":
        raise InputError(
            f"The selection holds {indices.dtype} values. Pass integer indices; "
            "numpy.flatnonzero turns a mask into indices."
        )
    outside = indices[(indices < 0) | (indices >= m)]
    if outside.size:
        raise InputError(f"Index {outside[0]} is not an item. Indices run from 0 to {m - 1}.")
    ordered = np.sort(indices)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if repeated.size:
        raise InputError(f"Index {repeated[0]} is listed twice. List each item once.")
    return indices.astype(np.int64)
