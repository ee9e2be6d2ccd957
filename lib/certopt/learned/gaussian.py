"""Gaussian posteriors and priors: their divergence, and the price of tuning a prior."""

from typing import Any

import numpy as np

from certopt.checks import Array
from certopt.parametric.arrays import namespace

# A prior's deviation lies between exp(-20) and exp(20).
_LOG_RANGE = 20


def gaussian_kl(shift: Any, deviation: Any, prior_deviation: Any) -> Any:
    """KL(Q, Q_0) for independent normal weights whose means differ by `shift`."""
    xp = namespace(shift, deviation)
    ratio, distance = deviation / prior_deviation, shift / prior_deviation
    return xp.sum(distance**2 + (ratio**2 - 1) - 2 * xp.log(ratio)) / 2


def best_prior_deviation(shift: Any, deviation: Any) -> Any:
    """The one deviation for a whole array of weights that minimises `gaussian_kl`."""
    return namespace(shift, deviation).mean(shift**2 + deviation**2) ** 0.5


def prior_grid(size: int) -> Array:
    """The prior deviations allowed for an array of `size` weights.

    They depend on nothing else, so a union bound pays for choosing one. The nearest
    to the best deviation adds less than 0.4 to the divergence.
    """
    points = int(np.ceil(2 * _LOG_RANGE * np.sqrt(size))) + 1
    return np.exp(np.linspace(-_LOG_RANGE, _LOG_RANGE, points))


def tuned_prior_deviation(shift: Array, deviation: Array) -> float:
    """The point of the grid that is nearest to the best deviation, in ratio."""
    grid = prior_grid(shift.size)
    best = best_prior_deviation(shift, deviation)
    return float(grid[np.abs(np.log(grid / best)).argmin()])
