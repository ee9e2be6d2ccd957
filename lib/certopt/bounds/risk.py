"""Upper bounds on a failure probability, from independent trials."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainccinv

from certopt import checks
from certopt.bounds.kl import kl_inverse
from certopt.checks import Array


def binomial_bound(failures: Array, n: Array, delta: Array) -> Array:
    """The risk p at which P(Binomial(n, p) <= failures) has fallen to delta."""
    p = betainccinv(failures + 1, n - failures, delta)
    p = p * (1 + 1e-12) + 1e-15  # outward, past the error of SciPy's inverse
    # SciPy gives NaN if every trial failed, and for some delta below 1e-100.
    return np.fmin(p, kl_inverse(failures / n, -np.log(delta) / n))


def kl_bound(failures: Array, n: Array, delta: Array) -> Array:
    return kl_inverse(failures / n, (np.log(2) - np.log(delta)) / n)


def hoeffding_bound(failures: Array, n: Array, delta: Array) -> Array:
    return failures / n + np.sqrt(-np.log(delta) / (2 * n))


METHODS = {"binomial": binomial_bound, "kl": kl_bound, "hoeffding": hoeffding_bound}


def risk_bound(
    failures: ArrayLike, n: ArrayLike, delta: ArrayLike, method: str = "binomial"
) -> Array:
    """Bound the probability of failure, given `failures` in `n` independent trials.

    The bound is below the true probability for at most a share `delta` of samples,
    provided that "failure" was defined before the trials were seen. Broadcasts.

    `method` is "binomial" (Clopper and Pearson's exact bound, the tightest), "kl"
    (the sample-convergence bound, with log(2 / delta)) or "hoeffding".

    >>> print(f"{risk_bound(0, 459, 0.01):.5f}")
    0.00998
    """
    checks.one_of("method", method, METHODS)
    failures, n = checks.whole("failures", failures), checks.whole("n", n, least=1)
    delta = checks.open_probability("delta", delta)
    failures, n = np.broadcast_arrays(failures, n)
    checks.require(failures <= n, "failures", failures, "at most n")
    return np.minimum(METHODS[method](failures, n, delta), 1.0)
