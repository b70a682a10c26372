from verify import Paper

paper = Paper("Sums, vectors and chance")
RANGE = "n integer; n >= 1; a[i] <= 1 for i in 1..n"


@paper.sampler(within=(0, 1))
def coin(rng, size):
    return rng.random(size) < 0.25


paper.claim("number", "log(1 + x) <= x", given="x > -1")
paper.claim("lemma", "sum(a[i], i, 1, n) <= n", given=RANGE)
paper.claim("mean", "sum(a[i], i, 1, n)/n <= 1", given=RANGE, by="lemma", theorem="Theorem 1")
paper.claim("false", "sum(a[i], i, 1, n) <= 1", given=RANGE, expect="refuted")
paper.claim("vectors", "2*dot(x, y) <= norm(x)^2 + norm(y)^2", given="x, y vector")
paper.claim(
    "markov", "P(X >= t) <= E[X]/t", given="X random; X >= 0; t > 0", at={"X": coin, "t": 0.5}
)
paper.claim("spread", "E[X^2] <= E[X]^2", given="X random", expect="refuted")
paper.claim("pinsker", "TV(p, q) <= sqrt(KL(p, q)/2)", given="p, q law")
