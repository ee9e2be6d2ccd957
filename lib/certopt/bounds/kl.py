"""The Kullback-Leibler divergence between two coins, and its upper inverse."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from certopt import checks
from certopt.checks import Array

# Rounding leaves Newton's answer within a few parts in 1e16 of the root.
_OUTWARD = 1 + 1e-14
_NEWTON_STEPS = 6
_TINY = 1e-300


def bernoulli_kl(q: ArrayLike, p: ArrayLike) -> Array:
    """kl(q, p) = q log(q / p) + (1 - q) log((1 - q) / (1 - p)), with 0 log 0 = 0."""
    q, p = checks.probability("q", q), checks.probability("p", p)
    return np.maximum(rel_entr(q, p) + rel_entr(1 - q, 1 - p), 0)


def kl_inverse(q: ArrayLike, c: ArrayLike) -> Array:
    """The largest p in [q, 1] with kl(q, p) <= c, rounded up. Broadcasts.

    The result is never below the true value, and at most 1e-13 above it.

    >>> print(f"{kl_inverse(0.1, 0.05):.4f}")
    0.2201
    """
    q, c = checks.probability("q", q), checks.non_negative("c", c, infinite=True)
    # The clips raise the answer, or change it only where it rounds up to 1 anyway.
    p = _newton(np.clip(q, _TINY, np.nextafter(1, 0)), np.clip(c, _TINY, 50))
    return np.where(c == 0, q, np.minimum(p * _OUTWARD, 1))[()]


def _newton(q: Array, c: Array) -> Array:
    """Solve kl(q, p) = c for u = log((1 - q) / (1 - p)).

    In u the divergence is convex and increasing, with slope (p - q) / p, so Newton's
    method descends to the root from above and never crosses it.
    """
    rest = 1 - q
    u = _upper_start(q, c)
    for _ in range(_NEWTON_STEPS):
        gap = -rest * np.expm1(-u)  # p - q, without cancellation
        excess = rest * u - q * np.log1p(gap / q) - c
        # The clip matters only where p is within rounding error of q.
        u = np.clip(u - excess / gap * (q + gap), u / 4, u)
    return q - rest * np.expm1(-u)


def _upper_start(q: Array, c: Array) -> Array:
    """A value of u above the root, from three lower bounds on the divergence.

    They are (p - q)^2 / (2p), (p - q)^2 / (2(1 - q)) and (1 - q) u + q log q.
    """
    rest = 1 - q
    gap = np.minimum(
        c + np.sqrt(c) * np.sqrt(c + 2 * q), np.sqrt(2 * rest) * np.sqrt(c)
    )
    with np.errstate(divide="ignore"):
        near = -np.log1p(-np.minimum(gap / rest, 1))
    return np.minimum(near, (c - q * np.log(q)) / rest)
