"""The quantities of the refuted claims again, in plain mpmath, for the stand-alone scripts."""

import mpmath


def region_mass(
    m: int, k: int, height: mpmath.mpf, move: mpmath.mpf, scale: mpmath.mpf
) -> mpmath.mpf:
    # The largest noisy value of S is at t, and the m - k others lie above it.
    centre = mpmath.mpf(height - move) / scale

    def cdf(z: mpmath.mpf) -> mpmath.mpf:
        return mpmath.exp(z) / 2 if z < 0 else 1 - mpmath.exp(-z) / 2

    def integrand(t: mpmath.mpf) -> mpmath.mpf:
        density = mpmath.exp(-abs(t - centre)) / 2
        return k * density * cdf(t - centre) ** (k - 1) * cdf(-t) ** (m - k)

    return mpmath.quad(integrand, sorted({-mpmath.inf, centre, 0, mpmath.inf}))


def loss(
    pair: str, queries: str, output: str, m: int, k: int, s: mpmath.mpf, scale: mpmath.mpf
) -> mpmath.mpf:
    import itertools

    assert (pair, queries) == ("tied", "any") and output in ("set", "fresh-values")
    shift = mpmath.mpf(s) / scale
    tied, moved = [0] * m, [shift] * k + [-shift] * (m - k)

    def cdf(z: mpmath.mpf) -> mpmath.mpf:
        return mpmath.exp(z) / 2 if z < 0 else 1 - mpmath.exp(-z) / 2

    def chance(x: list[mpmath.mpf], chosen: tuple[int, ...]) -> mpmath.mpf:
        # The largest noisy value of the set is at t, and the others lie above it.
        def integrand(t: mpmath.mpf) -> mpmath.mpf:
            sides = mpmath.fprod(cdf(t - x[i] if i in chosen else x[i] - t) for i in range(m))
            return sides * sum(mpmath.exp(-abs(t - x[i])) / 2 / cdf(t - x[i]) for i in chosen)

        return mpmath.quad(integrand, sorted({-mpmath.inf, *x, mpmath.inf}))

    sets = itertools.combinations(range(m), k)
    of_set = max(abs(mpmath.log(chance(tied, one) / chance(moved, one))) for one in sets)
    # Each fresh value that lands beyond both of its centres adds s/scale.
    return of_set + (k * shift if output == "fresh-values" else 0)


def at_most(shape: str, m: int, total: mpmath.mpf, k: mpmath.mpf) -> mpmath.mpf:
    assert shape == "equal"
    q = mpmath.mpf(total) / m
    return sum(mpmath.binomial(m, j) * q**j * (1 - q) ** (m - j) for j in range(int(k) + 1))
