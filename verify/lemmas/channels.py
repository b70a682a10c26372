"""What the answers to adaptive queries tell, if each has a known law given what came before."""

from verify.claims.paper import Paper

paper = Paper("Channels")

paper.claim(
    "divergence-processing",
    "KL(k[p], k[q]) <= KL(p, q)",
    given="p, q, k law",
    title="Data processing: no channel moves two laws apart",
)
paper.claim(
    "estimator-variation",
    "TV(k[Copies(p, n)], k[Copies(q, n)]) <= sqrt(n*KL(p, q)/2)",
    given="p, q, k law; n integer; n >= 1",
    by=["TV(Copies(p, n), Copies(q, n)) <= sqrt(n*KL(p, q)/2)"],
    title="What is computed from n draws tells two laws apart no better than Pinsker allows",
)
paper.claim(
    "information-radius",
    "information(M, Y given X) <= E[KL(p[M, X], q[X])]",
    given="p, q law; M, X random; Y ~ p[M, X]",
    title="Information is at most the mean divergence from any one law",
)
paper.claim(
    "mean-pairwise-divergence",
    "information(M, Y) <= E[KL(p[M], p[M'])]",
    given="p law; M, M' random; M, M' independent; Y ~ p[M]",
    title="Information is at most the mean divergence between two hypotheses",
)
paper.claim(
    "largest-pairwise-divergence",
    "information(M, Y) <= c",
    given="p law; N integer; M random; M in 1..N; Y ~ p[M];"
    " KL(p[m], p[n]) <= c for m in 1..N for n in 1..N",
    by=["KL(p[M], p[1]) <= c"],
    title="Information is at most the largest divergence between two hypotheses",
)
paper.claim(
    "gaussian-channel",
    "information(M, Y given H) <= E[(A - B)^2]/(2*s^2)",
    given="s > 0; M, H, A random; Y ~ Normal(A, s); B random; B determined by H",
    by=["KL(Normal(A, s), Normal(B, s)) == (A - B)^2/(2*s^2)"],
    title="What a measurement with Gaussian noise tells",
)
paper.claim(
    "conditional-chain-rule",
    "information(M, Y[1..n] given H) == sum(information(M, Y[i] given H, Y[1..i - 1]), i, 1, n)",
    given="n integer; n >= 0; M, H, Y random",
    title="The chain rule for information, given anything",
)
paper.claim(
    "gaussian-coordinates",
    "information(M, Y[1..n] given H) <= E[C]",
    given="n integer; n >= 0; s > 0; M, H random; Y[j] ~ Normal(A[j], s) for j in 1..n;"
    " A, B, C, D random; B[j] determined by H for j in 1..n;"
    " (A[j] - B[j])^2/(2*s^2) <= D[j] for j in 1..n; sum(D[j], j, 1, n) <= C",
    by=[
        "D[j] >= 0 for j in 1..n",
        "D[j] <= C for j in 1..n",
        "D[j] integrable for j in 1..n",
        "KL(Normal(A[j], s), Normal(B[j], s)) <= D[j] for j in 1..n",
        "information(M, Y[j] given H, Y[1..j - 1]) <= E[D[j]] for j in 1..n",
        "sum(E[D[j]], j, 1, n) <= E[C]",
        "conditional-chain-rule",
    ],
    title="What several measurements with Gaussian noise tell",
)
paper.claim(
    "one-more-term",
    "sum(if(j <= n, a[j], x), j, 1, n + 1) == sum(a[j], j, 1, n) + x",
    given="n integer; n >= 0",
    by=["sum(if(j <= n, a[j], x), j, 1, n) == sum(a[j], j, 1, n)"],
    title="A sum over a family and one more number",
)
paper.claim(
    "transcript-information",
    "information(M, Z given K) <= sum(information(M, Y[t] given K, U, Y[1..t - 1]), t, 1, T)",
    given="T integer; T >= 0; K, M, U, Y, Z random; U, joint(K, M) independent;"
    " Z determined by joint(K, U, Y[1..T])",
    by=["conditional-chain-rule with n = T, H = joint(K, U)"],
    title="What a learner with coins U concludes, it has from its answers one by one",
)
