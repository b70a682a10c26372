"""The normal law, by its standard deviation and not its variance."""

from verify.library.declarations import LawFamily, Need

NORMAL = LawFamily(
    name="Normal",
    parameters=("mean", "sd"),
    needs=(Need("sd > 0", "the standard deviation is not positive"),),
    weight="exp(-(x - mean)^2/(2*sd^2))/(sd*sqrt(2*pi))",
    all_moments=True,
    gaussian_tails=True,
    total=("Normal", "copies*mean", "sqrt(copies)*sd"),
    sufficient="mean",
    synonyms=("N", "Gaussian"),
    deviation="sd",
    location_scale=True,
    draw=lambda rng, size, mean, sd: rng.normal(mean, sd, size),
    cdf="Phi((x - mean)/sd)",
    centre="mean",
)
