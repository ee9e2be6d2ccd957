"""Upper bounds on a quantile, by order statistics."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from certopt import checks
from certopt.bounds.risk import METHODS, risk_bound
from certopt.checks import Array


def supports(failures: int, n: int, quantile: float, delta: float, method: str) -> bool:
    """Whether `failures` in `n` trials certify a success rate of `quantile`."""
    if failures >= n:
        return False
    if method == "binomial":
        # P(Binomial(n, 1 - quantile) <= failures), which needs no inversion.
        return bool(betainc(n - failures, failures + 1, quantile) <= delta)
    return bool(risk_bound(failures, n, delta, method) <= 1 - quantile)


def allowed_failures(
    n: int, quantile: float, delta: float, method: str = "binomial"
) -> int:
    """The most failures in `n` trials that still certify a success rate of `quantile`.

    It is -1 if even a perfect record is not enough.
    """
    checks.one_of("method", method, METHODS)
    n = checks.count("n", n)
    quantile, delta = checks.level("quantile", quantile), checks.level("delta", delta)

    def too_many(failures: int) -> bool:
        return not supports(failures, n, quantile, delta, method)

    return bisect_left(range(n), True, key=too_many) - 1


def quantile_bound(
    values: ArrayLike, quantile: float, delta: float, method: str = "binomial"
) -> Array:
    """A number that a fresh value stays at or below with probability `quantile`.

    The claim is false for at most a share `delta` of samples. The first axis of
    `values` holds independent draws from one distribution. Each column gets its own
    bound, and each spends its own `delta`. NaN counts as larger than any number, and
    the bound is infinite if the sample is too small (Wilks, 1941).

    >>> print(quantile_bound(range(1, 101), 0.9, 0.05))
    96.0
    """
    values = checks.real("values", values)
    if values.ndim == 0:
        raise ValueError("values must be a sequence, with one entry for each sample")
    n = len(values)
    rank = n - allowed_failures(n, quantile, delta, method)
    if rank > n:
        return np.full(values.shape[1:], np.inf)[()]
    bound = np.partition(values, rank - 1, axis=0)[rank - 1]  # NaN sorts last
    return np.where(np.isnan(bound), np.inf, bound)[()]
