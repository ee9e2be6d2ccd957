"""Convex functions: the two kinds of cost, and a wrapper for a reader's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array, dot, times


class ConvexFunction(ABC):
    """A cost or a constraint. Both methods take one point or a batch of them."""

    @abstractmethod
    def value(self, x: ArrayLike) -> Array:
        """The value at x."""

    @abstractmethod
    def gradient(self, x: ArrayLike) -> Array:
        """The gradient at x, or at a kink a subgradient."""

    def _project_below(self, y: Array, level: Array | float) -> Array | None:
        """The point nearest y with value <= level, if there is a fast way to it."""
        return None


def points_like(x: ArrayLike, parameter: Array) -> Array:
    """Read x as points with as many coordinates as a function's parameter has."""
    x = np.array(x, dtype=float, copy=None, ndmin=1)
    if x.shape[-1] != parameter.shape[-1]:
        raise ValueError(
            f"x has shape {x.shape}, "
            f"but the function takes {parameter.shape[-1]} coordinates"
        )
    return x


class Linear(ConvexFunction):
    """f(x) = slope . x."""

    def __init__(self, slope: ArrayLike) -> None:
        self.slope = inputs.vectors("slope", slope)

    def value(self, x: ArrayLike) -> Array:
        return dot(self.slope, points_like(x, self.slope))

    def gradient(self, x: ArrayLike) -> Array:
        return self.slope + np.zeros(points_like(x, self.slope).shape)


class Quadratic(ConvexFunction):
    """f(x) = (curvature / 2) |x - target|^2."""

    def __init__(self, target: ArrayLike, curvature: ArrayLike = 1) -> None:
        self.target = inputs.vectors("target", target)
        self.curvature = inputs.positive("curvature", curvature)

    def value(self, x: ArrayLike) -> Array:
        offset = points_like(x, self.target) - self.target
        return self.curvature / 2 * dot(offset, offset)

    def gradient(self, x: ArrayLike) -> Array:
        return times(self.curvature, points_like(x, self.target) - self.target)


class Function(ConvexFunction):
    """A convex function of your own, from two callables that each take one point.

    At a kink, `gradient` may return any subgradient.

    >>> distance = Function(lambda x: abs(x).sum(), np.sign)
    >>> distance.value([[1, -2], [0, 1]])
    array([3., 1.])
    """

    def __init__(
        self,
        value: Callable[[Array], ArrayLike],
        gradient: Callable[[Array], ArrayLike],
    ) -> None:
        if not (callable(value) and callable(gradient)):
            raise TypeError(
                "value and gradient must both be callable. A run records the gradient, "
                "and regret needs it, even if the learner is not told it"
            )
        self._value, self._gradient = value, gradient

    def value(self, x: ArrayLike) -> Array:
        x = np.array(x, dtype=float, ndmin=1)
        if x.ndim > 1:
            return np.array([self.value(row) for row in x])
        return inputs.values("the value", self._value(x), x.shape)

    def gradient(self, x: ArrayLike) -> Array:
        x = np.array(x, dtype=float, ndmin=1)
        if x.ndim > 1:
            return np.array([self.gradient(row) for row in x])
        return inputs.vectors("the gradient", self._gradient(x), x.shape)
