"""How many samples a guarantee needs."""

from bisect import bisect_left

from certopt import checks
from certopt.bounds.quantile import supports


def samples_needed(
    quantile: float,
    delta: float,
    *,
    failures: int = 0,
    claims: int = 1,
    method: str = "binomial",
) -> int:
    """The fewest samples that can certify a success rate of `quantile`.

    Up to `failures` of them may fail, and `claims` statements share `delta` equally.

    >>> samples_needed(0.95, 0.05)
    59
    """
    quantile = checks.level("quantile", quantile)
    delta = checks.level("delta", delta) / checks.count("claims", claims, least=1)
    failures = checks.count("failures", failures)

    def enough(n: int) -> bool:
        return supports(failures, n, quantile, delta, method)

    limit = 1
    while not enough(limit):
        limit *= 2
        if limit > 2**53:
            raise ValueError(f"a quantile of {quantile} needs more than 2**53 samples")
    return bisect_left(range(limit), True, key=enough)
