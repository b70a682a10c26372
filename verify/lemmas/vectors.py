"""Norms, and powers with a real exponent. What is said of vectors also holds of numbers."""

from verify.claims.paper import Paper

paper = Paper("Norms and powers")

TANGENT = "b^p >= a^p + p*a^(p - 1)*(b - a)"
# The gradient of norm(y)^p is this multiple of y.
WEIGHT = "if({0} > 0, p*{0}^(p - 2), 0)"
OF_A, OF_Y = WEIGHT.format("a"), WEIGHT.format("norm(y)")

paper.claim(
    "norm-scaled",
    "norm(a*x) == a*norm(x)",
    given="x vector; a >= 0",
    title="The norm of a multiple",
)
paper.claim(
    "triangle",
    "norm(x + y) <= norm(x) + norm(y)",
    given="x, y vector",
    title="The triangle inequality",
)
paper.claim(
    "radial-step",
    "dot(w*y, z - y) <= w*norm(y)*(norm(z) - norm(y))",
    given="y, z vector; w >= 0",
    by=["dot(y, z - y) <= norm(y)*(norm(z) - norm(y))"],
    title="A step gains no more along its start than the norm does",
)
paper.claim(
    "power-increasing",
    "0 <= a^p <= b^p",
    given="0 <= a <= b; p > 0",
    title="A positive power increases",
)
paper.claim(
    "power-tangent",
    TANGENT,
    given="a, b >= 0; p > 1",
    by=[f"a == 0 implies {TANGENT}", f"a > 0 implies {TANGENT}"],
    title="A power above 1 lies above its tangents",
)
paper.claim(
    "power-weight",
    f"{OF_A} >= 0 and {OF_A}*a == p*a^(p - 1)",
    given="a >= 0; p > 1",
    title="The slope of a power, as a multiple of its base",
)
paper.claim(
    "power-weight-tangent",
    f"b^p >= a^p + {OF_A}*a*(b - a)",
    given="a, b >= 0; p > 1",
    by=["power-tangent", f"{OF_A}*a*(b - a) == p*a^(p - 1)*(b - a)"],
    title="The tangent of a power, in that form",
)
paper.claim(
    "norm-power-gradient",
    f"norm({OF_Y}*y) == p*norm(y)^(p - 1)",
    given="y vector; p > 1",
    by=["power-weight with a = norm(y)", f"norm-scaled with a = {OF_Y}, x = y"],
    title="The size of the gradient of a power of the norm",
)
paper.claim(
    "norm-power-tangent",
    f"norm(z)^p >= norm(y)^p + dot({OF_Y}*y, z - y)",
    given="y, z vector; p > 1",
    by=[
        "power-weight with a = norm(y)",
        "power-weight-tangent with a = norm(y), b = norm(z)",
        f"radial-step with w = {OF_Y}",
    ],
    title="A power of the norm lies above its tangent planes",
)

# Two functions have the values a, b and the subgradients v, w at a point.
paper.claim(
    "maximum-tangent",
    "max(A, B) >= max(a, b) + dot(if(b > a, w, v), d)",
    given="v, w, d vector; A >= a + dot(v, d); B >= b + dot(w, d)",
    title="A subgradient of the larger function is one of the maximum",
)
paper.claim(
    "maximum-first",
    "max(a, b) == a and if(b > a, w, v) == v",
    given="v, w vector; b <= a",
    title="The maximum and that subgradient, where the first is the larger",
)
paper.claim(
    "maximum-size",
    "0 <= max(a, b) <= V and norm(if(b > a, c*w, v)) <= G",
    given="v, w vector; c >= 0; 0 <= a <= V; b <= V; norm(v) <= G; c*norm(w) <= G",
    title="Bounds on both functions and their subgradients hold of the maximum",
)
paper.claim(
    "tangent-chord",
    "a <= t*A + (1 - t)*B",
    given="0 <= t <= 1; g, y, z vector; A >= a + (1 - t)*dot(g, y - z); B >= a + t*dot(g, z - y)",
    title="A function with a subgradient at a point of a chord lies below the chord there",
)
