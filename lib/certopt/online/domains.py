"""The known set that actions come from: closed, convex and bounded."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import cuts, inputs
from certopt.online.arrays import (
    EPS,
    Array,
    Mask,
    Shape,
    any_run,
    choose,
    norm,
)

# How far outside a domain a point may lie and still count as a member, as a share of
# the diameter. It forgives the rounding in a point that was computed to be on the edge.
MEMBERSHIP_TOLERANCE = 1e-12


class Domain(ABC):
    """A closed, convex and bounded set, with a projection."""

    # Methods that start with an underscore trust their input, and so are faster.

    shape: Shape  # the batch of runs, if they have different domains, then d
    diameter: Array

    def project(self, y: ArrayLike) -> Array:
        """The point of the domain nearest to y."""
        return self._project(self._points("y", y))

    def project_cut(self, y: ArrayLike, center: ArrayLike, radius: ArrayLike) -> Array:
        """The point nearest to y among those of the domain in the given ball."""
        y, center = self._points("y", y), self._points("center", center)
        radius = inputs.non_negative("radius", radius)
        runs = inputs.batch_shape(
            y=y.shape[:-1], center=center.shape[:-1], radius=radius.shape
        )
        if (norm(self._project(center) - center) > radius + self._slack(center)).any():
            raise ValueError("the ball does not meet the domain")
        y, center = (np.broadcast_to(v, (*runs, self.shape[-1])) for v in (y, center))
        return self._project_cut(y, center, np.broadcast_to(radius, runs)).copy()

    def contains(self, x: ArrayLike) -> Mask:
        """Whether x is in the domain, to within rounding."""
        return self._contains(self._points("x", x))

    def _points(self, name: str, given: ArrayLike) -> Array:
        """Read `given` as points of the domain's space, one for each run."""
        x = inputs.vectors(name, given)
        if x.shape[-1] != self.shape[-1]:
            raise ValueError(
                f"{name} has shape {x.shape}, "
                f"but the domain's points have {self.shape[-1]} coordinates"
            )
        runs = inputs.batch_shape(**{name: x.shape[:-1]}, domain=self.shape[:-1])
        return np.broadcast_to(x, (*runs, x.shape[-1])).copy()

    def _contains(self, x: Array) -> Mask:
        return norm(self._project(x) - x) <= self._slack(x)

    def _slack(self, x: Array) -> Array:
        return MEMBERSHIP_TOLERANCE * self.diameter + 4 * EPS * norm(x)

    def _project_cut(self, y: Array, center: Array, radius: Array) -> Array:
        nearest = self._project(y)
        missed = norm(nearest - center) > radius
        if not any_run(missed):
            return nearest
        return choose(missed, self._cut(y, center, radius, missed), nearest)

    @abstractmethod
    def _project(self, y: Array) -> Array: ...

    @abstractmethod
    def _cut(self, y: Array, center: Array, radius: Array, missed: Mask) -> Array:
        """The projection in the runs where projecting on the domain misses the ball."""


class Ball(Domain):
    """The points within `radius` of `center`.

    >>> Ball([0, 0], 1).project([3, 4])
    array([0.6, 0.8])
    """

    def __init__(self, center: ArrayLike, radius: ArrayLike) -> None:
        self.center = inputs.vectors("center", center)
        self.radius = inputs.positive("radius", radius)
        runs = inputs.batch_shape(
            center=self.center.shape[:-1], radius=self.radius.shape
        )
        self.shape = (*runs, self.center.shape[-1])
        self.diameter = 2 * self.radius
        self._outer_radius = self.radius + 4 * EPS * (self.radius + norm(self.center))

    def __repr__(self) -> str:
        return f"Ball({self.center}, {self.radius})"

    def _project(self, y: Array) -> Array:
        return cuts.project_on_ball(y, self.center, self.radius)

    def _cut(self, y: Array, center: Array, radius: Array, missed: Mask) -> Array:
        nearest = cuts.project_on_ball(y, center, radius)
        # Two nearly equal balls have no well-defined rim, so rounding must not send
        # us there.
        outside = norm(nearest - self.center) > self._outer_radius
        if not any_run(outside & missed):
            return nearest
        rim = cuts.nearest_on_rim(y, self.center, self.radius, center, radius)
        return choose(outside, rim, nearest)


class Box(Domain):
    """The points between `lower` and `upper` in every coordinate.

    >>> Box([0, 0], [1, 2]).project([3, -1])
    array([1., 0.])
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        lower, upper = inputs.vectors("lower", lower), inputs.vectors("upper", upper)
        self.shape = inputs.batch_shape(lower=lower.shape, upper=upper.shape)
        if (lower > upper).any():
            raise ValueError("lower exceeds upper, so the box is empty")
        self.lower, self.upper = np.broadcast_arrays(lower, upper)
        self.diameter = norm(self.upper - self.lower)

    def __repr__(self) -> str:
        return f"Box({self.lower}, {self.upper})"

    def _project(self, y: Array) -> Array:
        return np.minimum(np.maximum(y, self.lower), self.upper)

    def _cut(self, y: Array, center: Array, radius: Array, missed: Mask) -> Array:
        return cuts.cut_box(y, self.lower, self.upper, center, radius)


class ConvexSet(Domain):
    """A set of your own, given by a function that projects one point on it.

    `diameter` may be any upper bound on the distance between two of its points.

    >>> segment = ConvexSet(lambda y: [y.mean().clip(0, 1)] * 2, 2, diameter=2**0.5)
    >>> segment.project([0, 1])
    array([0.5, 0.5])
    """

    def __init__(
        self, projection: Callable[[Array], ArrayLike], dimension: int, diameter: float
    ) -> None:
        self.shape = (inputs.count("dimension", dimension),)
        self.diameter = inputs.positive("diameter", diameter)
        self._projection = projection

    def _project(self, y: Array) -> Array:
        nearest = np.empty(y.shape)
        for run in np.ndindex(y.shape[:-1]):
            result = self._projection(y[run].copy())
            nearest[run] = inputs.vectors("the projection", result, self.shape)
        return nearest

    def _cut(self, y: Array, center: Array, radius: Array, missed: Mask) -> Array:
        nearest = y.copy()
        for run in map(tuple, np.argwhere(missed)):
            nearest[run] = cuts.cut_any(y[run], self._project, center[run], radius[run])
        return nearest
