"""PAC-Bayes bounds on the risk of a randomised, trained predictor."""

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.bounds.kl import kl_inverse
from certopt.checks import Array


def pac_bayes_bound(
    empirical_risk: ArrayLike,
    kl: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike,
    method: str = "maurer",
) -> Array:
    """Bound the risk of a posterior that lies `kl` nats from the prior. Broadcasts.

    The bound is kl_inverse(empirical_risk, (kl + log(m / delta)) / n), where m is
    2 sqrt(n) for "maurer" and n for "mcallester". With probability 1 - delta it holds
    for all posteriors at once, if the prior was chosen without the `n` samples and
    the loss lies in [0, 1]. `empirical_risk` is the exact mean over the posterior,
    or an upper bound on it.

    Both forms need m >= E exp(n kl(sample mean, true mean)). Maurer (2004) proves
    this of 2 sqrt(n) for n >= 8, and the finite sum confirms it for n < 8. It is false
    of m = n for n < 3, so "mcallester" never uses less than 2 sqrt(n).
    """
    checks.one_of("method", method, ("maurer", "mcallester"))
    empirical_risk = checks.probability("empirical_risk", empirical_risk)
    kl = checks.non_negative("kl", kl, infinite=True)
    n = checks.whole("n", n, least=1)
    delta = checks.open_probability("delta", delta)
    moment = 2 * np.sqrt(n) if method == "maurer" else np.maximum(n, 2 * np.sqrt(n))
    return kl_inverse(empirical_risk, (kl + np.log(moment) - np.log(delta)) / n)
