"""Conditional means. H may stand for any variables together."""

from verify.claims.paper import Paper

paper = Paper("Conditioning")

KNOWN = "X, Z, H random; X, Z vector; Z determined by H"
PULLED_OUT = "dot(Z, E[X given H]) == E[dot(Z, X) given H]"

paper.claim(
    "conditioning-integrable",
    "dot(Z, E[X given H]) integrable",
    given=f"{KNOWN}; dot(Z, X) integrable",
    by=[PULLED_OUT],
    title="A known factor times a conditional mean",
)
paper.claim(
    "conditioning",
    "E[dot(Z, X)] == E[dot(Z, E[X given H])]",
    given=KNOWN,
    by=[
        PULLED_OUT,
        "E[E[dot(Z, X) given H]] == E[dot(Z, X)]",
        "E[dot(Z, E[X given H])] == E[E[dot(Z, X) given H]]",
    ],
    title="Conditioning on a known factor",
)
# The weight w makes each factor bounded, since m^2 is not yet known to have a mean.
paper.claim(
    "conditional-variance",
    "m^2 <= E[X^2 given H] and m^2 integrable",
    given="X, H random; m = E[X given H]; w = 1/(1 + m^2)",
    by=[
        "0 <= w <= 1",
        "-1 <= w*m <= 1",
        "0 <= w*m^2 <= 1",
        "E[w*(X - m)^2 given H] >= 0",
        "E[w*(X - m)^2 given H] == w*(E[X^2 given H] - m^2)",
    ],
    title="A conditional variance is not negative",
)
paper.claim(
    "conditioning-narrows",
    "E[E[X given H]^2] <= E[X^2]",
    given="X, H random",
    by=[
        "conditional-variance",
        "E[E[X^2 given H]] == E[X^2]",
        "E[E[X given H]^2] <= E[E[X^2 given H]]",
    ],
    title="Conditioning lowers the second moment",
)
# Likewise, since A and B need have no means.
paper.claim(
    "conditional-tangent",
    "A + B*E[X given H] <= E[Y given H]",
    given="X, Y, A, B, H random; A determined by H; B determined by H; A + B*X <= Y; "
    "w = 1/(1 + A^2 + B^2)",
    by=[
        "0 <= w <= 1",
        "-1 <= w*A <= 1",
        "-1 <= w*B <= 1",
        "E[w*(Y - A - B*X) given H] >= 0",
        "E[w*(Y - A - B*X) given H] == w*(E[Y given H] - A - B*E[X given H])",
    ],
    title="A line with known coefficients stays below, in the conditional mean",
)
paper.claim(
    "conditional-jensen",
    "f(E[X given H]) <= E[f(X) given H]",
    given="X, H random; f convex",
    title="Jensen's inequality, conditionally",
)
