"""Constraints g(x) <= 0, and ways to make new ones from them."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import TINY, Array, choose, dot, times
from certopt.online.functions import ConvexFunction, points_like


class Ellipsoid(ConvexFunction):
    """g(x) = (x - center) . matrix (x - center) / 2 - level.

    L and M are the largest and the least eigenvalue of the matrix.

    >>> g = Ellipsoid([0, 0], [[4, 0], [0, 1]], level=0.5)
    >>> print(g.value([0, 1]), g.smoothness, g.strong_convexity)
    0.0 4.0 1.0
    """

    def __init__(self, center: ArrayLike, matrix: ArrayLike, level: ArrayLike) -> None:
        self.center = inputs.vectors("center", center)
        self.level = inputs.positive("level", level)
        matrix, d = inputs.numbers("matrix", matrix), self.center.shape[-1]
        if matrix.shape[-2:] != (d, d):
            raise ValueError(f"matrix must have shape {(d, d)}, not {matrix.shape}")
        self.matrix = (matrix + matrix.mT) / 2  # the same g, whatever was given
        self._curvatures, self._axes = np.linalg.eigh(self.matrix)
        self.strong_convexity = self._curvatures.min(axis=-1)
        self.smoothness = self._curvatures.max(axis=-1)
        if (self.strong_convexity <= 0).any():
            raise ValueError("matrix must be positive definite")

    def value(self, x: ArrayLike) -> Array:
        offset = points_like(x, self.center) - self.center
        return dot(offset, _apply(offset, self.matrix)) / 2 - self.level

    def gradient(self, x: ArrayLike) -> Array:
        return _apply(points_like(x, self.center) - self.center, self.matrix)

    def _project_below(self, y: Array, level: Array | float) -> Array:
        # Along the axes the answer is w / (1 + multiplier * a). Newton's method on
        # 1 / sqrt(height) rises to the multiplier that lands just inside.
        goal = np.maximum((self.level + level) * (1 - 1e-11), TINY**0.5)
        a, w = self._curvatures, _apply(y - self.center, self._axes)
        multiplier = np.zeros(w.shape[:-1])
        for _ in range(100):
            shrink = 1 / (1 + times(multiplier, a))
            z = w * shrink
            height = dot(a * z, z) / 2
            excess = np.maximum(np.sqrt(height / goal) - 1, 0)
            if excess.max() < 1e-13:
                break
            fall = np.maximum(dot(a * z, a * z * shrink), TINY)
            multiplier = multiplier + 2 * excess * height / fall
        return self.center + _apply(z, self._axes.mT)


def _apply(x: Array, matrix: Array) -> Array:
    """x @ matrix, for one matrix or for one in each run."""
    return x @ matrix if matrix.ndim == 2 else np.vecmat(x, matrix)


class SoftPolytope(ConvexFunction):
    """g(x) = log sum_i exp(normals_i . x - offsets_i) + (M / 2) |x|^2.

    Its feasible set is the polytope normals @ x <= offsets, shrunk a little and with
    its corners rounded. Long normals make sharp corners: L = M + max |normals_i|^2.
    """

    def __init__(
        self, normals: ArrayLike, offsets: ArrayLike, strong_convexity: float
    ) -> None:
        self.normals = inputs.vectors("normals", normals)
        if self.normals.ndim != 2:
            raise ValueError("normals must be a matrix with one row for each face")
        self.offsets = inputs.vectors("offsets", offsets, self.normals.shape[:1])
        self.strong_convexity = inputs.positive("strong_convexity", strong_convexity)
        self.smoothness = self.strong_convexity + dot(self.normals, self.normals).max()

    def value(self, x: ArrayLike) -> Array:
        x = points_like(x, self.normals)
        return self._soft_max(x)[0] + self.strong_convexity / 2 * dot(x, x)

    def gradient(self, x: ArrayLike) -> Array:
        x = points_like(x, self.normals)
        return self._soft_max(x)[1] @ self.normals + times(self.strong_convexity, x)

    def _soft_max(self, x: Array) -> tuple[Array, Array]:
        """The log-sum-exp over the faces, and the weight of each face in it."""
        heights = x @ self.normals.T - self.offsets
        top = heights.max(axis=-1)
        weights = np.exp(heights - top[..., None])
        total = weights.sum(axis=-1)
        return top + np.log(total), weights / total[..., None]


class Relaxed(ConvexFunction):
    """g(x) - slack. More slack gives a larger feasible set, with the same L and M."""

    def __init__(self, constraint: ConvexFunction, slack: ArrayLike) -> None:
        self.constraint = constraint
        self.slack = inputs.numbers("slack", slack)

    def value(self, x: ArrayLike) -> Array:
        return self.constraint.value(x) - self.slack

    def gradient(self, x: ArrayLike) -> Array:
        return self.constraint.gradient(x)

    def _project_below(self, y: Array, level: Array | float) -> Array | None:
        return self.constraint._project_below(y, level + self.slack)


class Maximum(ConvexFunction):
    """Several constraints at once. The gradient is that of the largest.

    It has kinks, so no smoothness L holds: it suits `PolyakSteps`, not ROGD.

    >>> from certopt.online import Linear
    >>> g = Maximum([Relaxed(Linear(side), 0.5) for side in (1, -1)])  # |x| - 1/2
    >>> print(g.value(-2), g.gradient(-2))
    1.5 [-1.]
    """

    def __init__(self, constraints: Sequence[ConvexFunction]) -> None:
        self.constraints = tuple(constraints)
        if not self.constraints:
            raise ValueError("constraints is empty")

    def value(self, x: ArrayLike) -> Array:
        return reduce(np.maximum, (g.value(x) for g in self.constraints))

    def gradient(self, x: ArrayLike) -> Array:
        first, *others = self.constraints
        top, gradient = first.value(x), first.gradient(x)
        for g in others:
            value = g.value(x)
            gradient = choose(value > top, g.gradient(x), gradient)
            top = np.maximum(top, value)
        return gradient
