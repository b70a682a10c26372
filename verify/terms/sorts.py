"""What kind of thing a node stands for, as far as its form shows."""

from __future__ import annotations

from collections.abc import Mapping

from verify.terms import tree
from verify.terms.tree import Sort as Sort

FUNCTION_SORTS = (Sort.FUNCTION, Sort.FIELD)


def sort_of(node: tree.Node, variables: Mapping[str, Sort], functions: Mapping[str, Sort]) -> Sort:
    """A variable or a function that is not listed is real. `2*n - 1` is whole, and `2*n/2` not."""

    def is_whole(part: tree.Node) -> bool:
        return sort_of(part, variables, functions) is Sort.WHOLE

    match node:
        case _ if isinstance(node, tree.Formula):
            return Sort.FORMULA
        case tree.Law() | tree.Mixture() | tree.Copies() | tree.Categorical() | tree.Draw():
            return Sort.LAW
        case tree.Joint() | tree.Slice():
            return Sort.JOINT
        case tree.Name(name):
            return variables.get(name, Sort.REAL)
        case tree.Unknown(_, sort):
            return sort
        case tree.Call("abs" | "min" | "max", arguments) if all(map(is_whole, arguments)):
            return Sort.WHOLE
        case tree.Call(function):
            return functions.get(function, Sort.REAL)
        case tree.Number(value) if value.denominator == 1:
            return Sort.WHOLE
        case tree.Negative(operand):
            return sort_of(operand, variables, functions)
        case tree.Accumulation("sum", body, index) | tree.Fold(_, body, index) if (
            node.kind != "prod" or node.upper != tree.INFINITY
        ):
            return sort_of(body, {**variables, index: Sort.WHOLE}, functions)
        case tree.Binary("+" | "-" | "*", left, right) | tree.Conditional(_, left, right) if (
            is_whole(left) and is_whole(right)
        ):
            return Sort.WHOLE
        case tree.Binary("^", base, tree.Number(power) as exponent) if power >= 0:
            if is_whole(base) and is_whole(exponent):
                return Sort.WHOLE
    return Sort.VECTOR if is_vector(node) else Sort.REAL


@tree.remembered
def is_vector(node: tree.Node) -> bool:
    match node:
        case tree.Unknown(_, sort):
            return sort is Sort.VECTOR
        case tree.Gradient(function):
            return function.sort is Sort.FIELD
        case tree.Negative(inner) | tree.Binary("/", inner) | tree.Accumulation("sum", inner):
            return is_vector(inner)
        case tree.Expectation(operand):
            return is_vector(operand)
        case tree.Binary("+" | "-" | "*", left, right) | tree.Conditional(_, left, right):
            return is_vector(left) or is_vector(right)
    return False


def fits_vector(node: tree.Node) -> bool:
    """`0` is also the zero vector, and so is what is plainly made of it."""
    match node:
        case _ if node == tree.ZERO or is_vector(node):
            return True
        case tree.Negative(inner) | tree.Binary("/", inner) | tree.Accumulation("sum", inner):
            return fits_vector(inner)
        case tree.Expectation(operand):
            return fits_vector(operand)
        case tree.Binary("+" | "-", left, right) | tree.Conditional(_, left, right):
            return fits_vector(left) and fits_vector(right)
        case tree.Binary("*", left, right):
            return fits_vector(left) or fits_vector(right)
    return False


@tree.remembered
def mix_of_sorts(node: tree.Node) -> str | None:
    """What is wrong, and the fix, if this node puts a vector or a function where none can be."""
    parts = tree.children(node)
    if isinstance(node, tree.Applied | tree.Gradient | tree.Property):
        if getattr(parts[0], "sort", None) not in FUNCTION_SORTS:
            return "A function is needed here."
        parts = parts[1:]
    if any(isinstance(part, tree.Unknown) and part.sort in FUNCTION_SORTS for part in parts):
        return "A function needs its argument, as in f(x)."
    if problem := _mix_of_chance(node):
        return problem
    has_vector = any(map(is_vector, parts))
    match node:
        case tree.Dot() | tree.Norm() if not all(map(fits_vector, parts)):
            return (
                "A norm and an inner product need vectors, and this is given a number. Declare "
                "them, as in `x, y vector`. For numbers, write |x| and x*y."
            )
        case tree.Applied(function) | tree.Gradient(function) if function.sort is Sort.FIELD:
            if not fits_vector(parts[0]):
                return f"{function.name} takes a vector elsewhere. Declare this one a vector too."
        case _ if not has_vector:
            pass
        case tree.Dot() | tree.Norm() | tree.Negative() | tree.Joint() | tree.Slice():
            pass
        case tree.Expectation() | tree.Information() | tree.Integrable() | tree.Determined():
            pass
        case tree.Distributed() | tree.Unknown(_, Sort.LAW):
            pass
        case (
            tree.Binary("+" | "-") | tree.Relation("==" | "!=") | tree.Conditional() | tree.Alike()
        ):
            if not all(map(fits_vector, parts[-2:])):
                return (
                    "A vector meets a number. Declare both as vectors, or use norm(x) or dot(x, y)."
                )
        case tree.Binary("*", left, right):
            if is_vector(left) and is_vector(right):
                return "Two vectors have no product. Write dot(x, y)."
        case tree.Binary("/") | tree.Accumulation("sum") if not any(map(is_vector, parts[1:])):
            pass
        case tree.Relation():
            return "Vectors have no order. Compare them with `==`, or compare norm(x) or dot(x, y)."
        case _:
            return "A number is needed here, and this is given a vector. Use norm(x) or dot(x, y)."
    return None


def _mix_of_chance(node: tree.Node) -> str | None:
    parts = tree.children(node)
    takes_several = tree.Joint | tree.Information | tree.Independent | tree.Determined
    single = () if isinstance(node, takes_several | tree.Categorical) else parts
    if isinstance(node, tree.Expectation | tree.Distributed):
        single = parts[:-1]
    elif isinstance(node, tree.Slice):
        single = parts[1:]
        if any(map(tree.is_random, single)) or any(map(is_vector, single)):
            return "The ends of a slice cannot be random."
    if any(isinstance(part, tree.Joint | tree.Slice) for part in single):
        return "One variable is needed here, and this stands for several."
    laws = parts[:2] if isinstance(node, tree.Divergence) else ()
    laws = parts[1:] if isinstance(node, tree.Mixture) else laws
    laws = parts[:1] if isinstance(node, tree.Copies) else laws
    laws = parts[1:2] if isinstance(node, tree.Distributed) else laws
    if isinstance(node, tree.Unknown) and node.sort is Sort.LAW:
        if Sort.LAW in (sort_of(part, {}, {}) for part in parts[:-1]):
            return "Only the last index of a law may be a law, as in k[t, p]."
        laws = tuple(part for part in parts if sort_of(part, {}, {}) is Sort.LAW)
    for part in parts:
        if isinstance(part, tree.Unknown) and (part.sort is Sort.LAW) != (part in laws):
            return "An arbitrary law stands only in a divergence, as in KL(p, q), or after `~`."
    if isinstance(node, tree.Conditional) and tree.is_random(node.condition):
        for inner in tree.walk(node.condition):
            is_real = isinstance(inner, tree.Quantifier) and inner.sort is not Sort.WHOLE
            if is_real and tree.is_random(inner):
                return "An event may run over whole numbers only, as in `for i in 1..n`."
    return None
