"""A variable that is 0 or 1."""

from verify.claims.paper import Paper

paper = Paper("Coins")

COIN = "Z random; Z == 0 or Z == 1; E[Z] == q"

paper.claim(
    "coin-variance",
    "0 <= q <= 1 and Var[Z] == q*(1 - q)",
    given=COIN,
    by=["0 <= Z <= 1", "E[Z^2] == E[Z]"],
    title="The variance of a coin",
)
paper.claim(
    "two-values",
    "E[Y] == b + r*q and Var[Y] == r^2*q*(1 - q) and |E[Y] - Y| <= |r|",
    given=f"{COIN}; Y random; Y == b + r*Z",
    by=[
        "coin-variance",
        "0 <= Z <= 1",
        "E[Y] == b + r*E[Z]",
        "Y^2 == b^2 + (2*b*r + r^2)*Z",
        "E[Y^2] == b^2 + (2*b*r + r^2)*E[Z]",
    ],
    title="The mean, the variance and the reach of a variable with two values",
)
