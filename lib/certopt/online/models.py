"""The quadratic models of a constraint that one reading gives."""

from typing import NamedTuple, Self

from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import (
    TINY,
    Array,
    dot,
    larger,
    positive_part,
    times,
    where,
)
from certopt.online.functions import ConvexFunction


class QuadraticModel(NamedTuple):
    """m(x) = value + gradient . (x - point) + (curvature / 2) |x - point|^2.

    With curvature M it lies below the constraint, and with curvature L above it.
    The set where m <= 0 is a ball.
    """

    point: Array  #: Where the reading was taken.
    value: Array  #: The constraint's value there.
    gradient: Array  #: Its gradient there.
    curvature: Array  #: M for the lower model, and L for the upper.

    @classmethod
    def of(cls, g: ConvexFunction, x: ArrayLike, curvature: ArrayLike) -> Self:
        """The model that a reading of g at x gives."""
        x, curvature = inputs.vectors("x", x), inputs.positive("curvature", curvature)
        return cls(x, g.value(x), g.gradient(x), curvature)

    def __call__(self, x: Array) -> Array:
        step = x - self.point
        bend = self.curvature / 2 * dot(step, step)
        return self.value + dot(self.gradient, step) + bend

    @property
    def center(self) -> Array:
        return self.point - times(1 / self.curvature, self.gradient)

    @property
    def radius(self) -> Array:
        """The radius of the ball, or 0 if the model is positive everywhere."""
        squared = dot(self.gradient, self.gradient) - 2 * self.curvature * self.value
        return positive_part(squared) ** 0.5 / self.curvature

    def reach(self, direction: Array) -> Array:
        """The largest mu in [0, 1] with m(point + mu direction) <= 0, if any."""
        # Along the line, m is a mu^2 / 2 + b mu + value.
        a = self.curvature * dot(direction, direction)
        b = dot(self.gradient, direction)
        # Each sign of b has a form of the larger root that adds and never subtracts.
        total = abs(b) + positive_part(b * b - 2 * a * self.value) ** 0.5
        top = positive_part(where(b > 0, -2 * self.value, total)) + TINY
        return top / larger(where(b > 0, total, a), top)
