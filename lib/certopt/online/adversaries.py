"""Adversaries that see the action before they choose a linear cost of slope G."""

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array, choose, dot, norm, times, unit
from certopt.online.functions import Linear
from certopt.online.restraint import RestrainedLearner


class Sideways:
    """Forces regret G r sqrt(T) or more on any learner in a ball of radius r about 0.

    Each slope is perpendicular to the action, so the learner gains nothing, and never
    points against the sum of the earlier ones, so that sum grows. It needs d >= 2.
    """

    def __init__(self, gradient_bound: ArrayLike) -> None:
        self.gradient_bound = inputs.positive("gradient_bound", gradient_bound)

    def __call__(self, t: int, action: Array) -> Linear:
        if t == 1:
            self._total = np.zeros_like(action)
        slope = times(self.gradient_bound, _quarter_turn(action))
        # A right angle is common, and rounding should not be what settles it.
        agrees = dot(unit(slope), unit(self._total)) >= -1e-12
        slope = choose(agrees, slope, -slope)
        self._total += slope
        return Linear(slope)


class Stretch:
    """Drives ROGD's optimistic point straight away from its action.

    That makes the gap between them as wide and as costly as it can be. While there
    is no gap, it pushes at right angles to the action. It needs d >= 2.
    """

    def __init__(self, gradient_bound: ArrayLike, learner: RestrainedLearner) -> None:
        self.gradient_bound = inputs.positive("gradient_bound", gradient_bound)
        self._learner = learner

    def __call__(self, t: int, action: Array) -> Linear:
        gap = action - self._learner.optimistic_point
        direction = choose(norm(gap) > 0, unit(gap), _quarter_turn(action))
        return Linear(times(self.gradient_bound, direction))


def _quarter_turn(x: Array) -> Array:
    """A unit vector perpendicular to x, in the plane of the first two coordinates."""
    if x.shape[-1] < 2:
        raise ValueError("this adversary needs at least two dimensions")
    angle = np.arctan2(x[..., 1], x[..., 0])
    turned = np.zeros_like(x)
    turned[..., 0], turned[..., 1] = -np.sin(angle), np.cos(angle)
    return turned
