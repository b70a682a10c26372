"""What defines independence, and having one law. H may stand for several variables together."""

from verify.library.declarations import Fact

_ENDS = "a, b integer; X random"
_FAMILY = f"{_ENDS}; X[i] independent for i in a..b"
_PAIR = "X, Y random; X, Y vector; X, Y independent"
_ALIKE = "X, Y random; X, Y vector; X, Y identical; f function"

INTEGRABLE_PRODUCT = Fact(
    name="integrable product",
    statement="dot(X, Y) integrable",
    given=f"{_PAIR}; X integrable; Y integrable",
)
PRODUCT = Fact(name="product rule", statement="E[dot(X, Y)] == dot(E[X], E[Y])", given=_PAIR)
IRRELEVANT = Fact(
    name="independent condition",
    statement="E[X given H] == E[X]",
    given="X, H random; X vector; X, H independent",
)

ONE_AND_THE_OTHERS = Fact(
    name="one member and the others",
    statement="X[c], joint(X[a..c - 1], X[c + 1..b]) independent",
    given=f"{_FAMILY}; c in a..b",
)
BLOCKS = Fact(
    name="independent blocks",
    statement="X[a..c], X[c + 1..b] independent",
    given=f"{_FAMILY}; c in a..b",
)
FUNCTIONS = Fact(
    name="functions of independent members",
    statement="Y[i] independent for i in c..d",
    given=f"{_FAMILY}; Y random; c, d integer; a <= c; d <= b; "
    "Y[i] determined by X[i] for i in c..d",
)
FINITE_PART = Fact(
    name="finitely many members",
    statement="X[i] independent for i in a..b",
    given=f"{_ENDS}; X[i] independent for i in a..inf",
)
ONE_BY_ONE = Fact(
    name="independent of those before",
    statement="X[i] independent for i in a..b",
    given=f"{_ENDS}; (X[i], X[a..i - 1] independent) for i in a..b",
)
AFTER_A_PAST = Fact(
    name="independent of a past",
    statement="X[a..b], H independent",
    given=f"{_ENDS}; H random; (X[i], joint(H, X[a..i - 1]) independent) for i in a..b",
)

SAME_MEAN = Fact(name="one law", statement="E[f(X)] == E[f(Y)]", given=_ALIKE)
SAME_VECTOR = Fact(name="one law of vectors", statement="E[X] == E[Y]", given=_ALIKE)
BOTH_INTEGRABLE = Fact(
    name="integrable with one law", statement="f(X) integrable iff f(Y) integrable", given=_ALIKE
)
