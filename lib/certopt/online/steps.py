"""The regret bound of OGD and ROGD, and the step sizes that come from it."""

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array


def regret_bound(
    step_size: ArrayLike,
    diameter: ArrayLike,
    gradient_bound: ArrayLike,
    rounds: ArrayLike,
    kappa: ArrayLike = 1,
    path_length: ArrayLike = 0,
) -> Array:
    """(D^2 + 2 D P) / (2 eta) + (kappa - 1/2) G^2 eta T.

    OGD has kappa = 1, and static regret has path length P = 0.

    >>> print(regret_bound(0.2, diameter=2, gradient_bound=1, rounds=100))
    20.0
    """
    eta = inputs.positive("step_size", step_size)
    travel, drift = _weights(diameter, gradient_bound, rounds, kappa, path_length)
    return travel / eta + drift * eta


def ogd_step(
    diameter: ArrayLike, gradient_bound: ArrayLike, rounds: ArrayLike
) -> Array:
    """D / (G sqrt(T)): best for OGD's bound. With it, ROGD's is kappa D G sqrt(T).

    Hutchinson and Alizadeh's talk uses this step for ROGD.
    """
    return rogd_step(diameter, gradient_bound, rounds, kappa=1)


def rogd_step(
    diameter: ArrayLike, gradient_bound: ArrayLike, rounds: ArrayLike, kappa: ArrayLike
) -> Array:
    """The step that minimises ROGD's static bound, to D G sqrt((2 kappa - 1) T)."""
    return path_length_step(diameter, gradient_bound, rounds, kappa, path_length=0)


def path_length_step(
    diameter: ArrayLike,
    gradient_bound: ArrayLike,
    rounds: ArrayLike,
    kappa: ArrayLike,
    path_length: ArrayLike,
) -> Array:
    """The step that minimises the bound against comparators of this path length."""
    travel, drift = _weights(diameter, gradient_bound, rounds, kappa, path_length)
    return np.sqrt(travel / drift)


def _weights(
    diameter: ArrayLike,
    gradient_bound: ArrayLike,
    rounds: ArrayLike,
    kappa: ArrayLike,
    path_length: ArrayLike,
) -> tuple[Array, Array]:
    """The coefficients of 1 / eta and of eta in the bound."""
    D = inputs.positive("diameter", diameter)
    G = inputs.positive("gradient_bound", gradient_bound)
    T = inputs.counts("rounds", rounds)
    P = inputs.non_negative("path_length", path_length)
    kappa = inputs.numbers("kappa", kappa)
    if (kappa < 1).any():
        raise ValueError(f"kappa = L / M must be at least 1, not {kappa.min()}")
    return D**2 / 2 + D * P, (kappa - 0.5) * G**2 * T
