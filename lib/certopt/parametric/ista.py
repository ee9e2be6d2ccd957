"""ISTA and FISTA for the lasso: minimise |Phi z - b|^2 / 2 + penalty |z|_1.

Signals and observations are rows. `soft_threshold` and `ista_step` also run on JAX
arrays, under `jit` and `grad`.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array
from certopt.parametric.arrays import as_array, namespace
from certopt.parametric.problems import Problems, entry
from certopt.parametric.solver import FixedPointSolver, Iterate, starting_point


def soft_threshold(z: Any, threshold: Any) -> Any:
    """Move each entry towards zero by `threshold` >= 0, and stop at zero."""
    z, threshold = as_array(z), as_array(threshold)
    return z - namespace(z, threshold).clip(z, -threshold, threshold)


def ista_step(
    z: Any,
    observation: Any,
    dictionary: Any,
    step_size: Any,
    threshold: Any,
    feedback: Any = None,
) -> Any:
    """A gradient step on |Phi z - b|^2 / 2, then soft thresholding.

    `feedback`, shaped like the dictionary, replaces it in carrying the misfit back.
    """
    z, observation, dictionary = map(as_array, (z, observation, dictionary))
    feedback = dictionary if feedback is None else as_array(feedback)
    misfit = z @ dictionary.T - observation
    return soft_threshold(z - (step_size * misfit) @ feedback, threshold)


class ISTA(FixedPointSolver):
    """Proximal gradient descent on the lasso, with the step size 1 / |Phi|^2.

    It reads "observation" from the problems, and its variable is "signal".
    """

    def __init__(self, dictionary: ArrayLike, penalty: float = 0.1) -> None:
        self.dictionary = checks.finite("dictionary", dictionary)
        if self.dictionary.ndim != 2 or not self.dictionary.any():
            raise ValueError("dictionary must be a matrix that is not all zero")
        self.penalty = checks.single("penalty", checks.non_negative("penalty", penalty))
        self.step_size = float(np.linalg.norm(self.dictionary, 2) ** -2)

    def operator(self, z: Array, observation: Array) -> Array:
        """The map F whose fixed points solve the lasso."""
        threshold = self.step_size * self.penalty
        return ista_step(z, observation, self.dictionary, self.step_size, threshold)

    def iterates(
        self, problems: Problems, start: ArrayLike | None = None
    ) -> Iterator[Iterate]:
        z, observation = self._begin(problems, start)
        for k in count():
            following = self.operator(z, observation)
            yield Iterate({"signal": z}, _distance(following, z), k, z)
            z = following

    def _begin(
        self, problems: Problems, start: ArrayLike | None
    ) -> tuple[Array, Array]:
        rows, atoms = self.dictionary.shape
        observation = entry(problems, "observation", (rows,))
        return starting_point(start, (len(observation), atoms)), observation


class FISTA(ISTA):
    """ISTA with momentum (Beck and Teboulle, 2009). Its residual is that of ISTA."""

    def iterates(
        self, problems: Problems, start: ArrayLike | None = None
    ) -> Iterator[Iterate]:
        z, observation = self._begin(problems, start)
        threshold = self.step_size * self.penalty
        previous, t, momentum = None, 1.0, 0.0
        for k in count():
            # The gradient step is affine, so it commutes with extrapolation, and one
            # gradient serves both the residual at z and the step from beyond z.
            misfit = z @ self.dictionary.T - observation
            descent = z - (self.step_size * misfit) @ self.dictionary
            residual = _distance(soft_threshold(descent, threshold), z)
            yield Iterate({"signal": z}, residual, k, z)
            ahead = descent
            if previous is not None:
                ahead = descent + momentum * (descent - previous)
            z, previous = soft_threshold(ahead, threshold), descent
            t_next = (1 + np.sqrt(1 + 4 * t**2)) / 2
            t, momentum = t_next, (t - 1) / t_next


def _distance(a: Array, b: Array) -> Array:
    difference = a - b
    return np.sqrt(np.vecdot(difference, difference))
