"""Learners that know nothing of a constraint: follow-the-leader and OGD."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array, times, unit
from certopt.online.domains import Domain


class Learner:
    """Plays `action`, and is then told numbers through `update`.

    Leading axes of the start, the domain and the parameters are independent runs.
    Feedback has one entry for each run. An update that raises changes nothing.
    """

    def __init__(self, domain: Domain, start: ArrayLike, **parameters: Array) -> None:
        if not isinstance(domain, Domain):
            raise TypeError("domain must be a Ball, a Box or a ConvexSet")
        start = domain._points("start", start)
        outside = ~domain.contains(start)
        if outside.any():
            where = inputs.first_run(outside)
            raise ValueError(
                f"the start is infeasible{where}: it is outside the domain"
            )
        shapes = {name: value.shape for name, value in parameters.items()}
        runs = inputs.batch_shape(start=start.shape[:-1], **shapes)
        self.domain = domain
        self.round = 1
        self._action = np.broadcast_to(start, (*runs, start.shape[-1])).copy()

    @property
    def action(self) -> Array:
        """The action of the current round."""
        return self._action.copy()

    def _read(
        self,
        cost_gradient: ArrayLike,
        constraint_value: ArrayLike,
        constraint_gradient: ArrayLike,
    ) -> tuple[Array, Array, Array]:
        shape = self._action.shape
        slope = inputs.vectors("cost_gradient", cost_gradient, shape)
        value = inputs.values("constraint_value", constraint_value, shape)
        gradient = inputs.vectors("constraint_gradient", constraint_gradient, shape)
        return slope, value, gradient


class CostLearner(Learner, ABC):
    """A learner that accepts feedback on a constraint, and ignores it."""

    def update(
        self,
        cost_gradient: ArrayLike,
        constraint_value: ArrayLike | None = None,
        constraint_gradient: ArrayLike | None = None,
    ) -> None:
        """Take the feedback at `action`, and move on to the next round."""
        gradient = inputs.vectors("cost_gradient", cost_gradient, self._action.shape)
        self._action = self._next_action(gradient)
        self.round += 1

    @abstractmethod
    def _next_action(self, cost_gradient: Array) -> Array: ...


class FollowTheLeader(CostLearner):
    """Play the action that would have done best in the rounds so far.

    The learner sees only gradients, so it rebuilds each cost as the quadratic with
    that gradient and the given `curvature`. This is exact for `Linear` costs, with
    curvature 0, and for `Quadratic` costs of the same curvature. With linear costs
    it stays put on a tie, and its regret can grow linearly.

    >>> from certopt.online import Box
    >>> learner = FollowTheLeader(Box(-1, 1), start=0)
    >>> learner.update(0.5)
    >>> learner.action
    array([-1.])
    """

    def __init__(self, domain: Domain, start: ArrayLike, curvature: float = 0) -> None:
        super().__init__(domain, start)
        self.curvature = float(inputs.non_negative("curvature", curvature))
        self._slope = np.zeros_like(self._action)

    def _next_action(self, cost_gradient: Array) -> Array:
        # The costs so far add up to slope . x + (round * curvature / 2) |x|^2.
        slope = self._slope + cost_gradient - self.curvature * self._action
        if self.curvature > 0:
            aim = -slope / (self.round * self.curvature)
        else:  # a linear function is least at the projection of a point far downhill
            aim = self._action - times(1e8 * self.domain.diameter, unit(slope))
        leader = self.domain._project(aim)
        self._slope = slope
        return leader


class OGD(CostLearner):
    """Online gradient descent: step against the gradient, then project on the domain.

    For convex costs with gradients no longer than G, on a domain of diameter D, the
    regret after T rounds is at most D^2 / (2 step_size) + step_size G^2 T / 2
    (Zinkevich, 2003).

    >>> from certopt.online import Box
    >>> learner = OGD(Box(-1, 1), step_size=0.5, start=0)
    >>> learner.update(1)
    >>> learner.action
    array([-0.5])
    """

    def __init__(self, domain: Domain, step_size: ArrayLike, start: ArrayLike) -> None:
        self.step_size = inputs.positive("step_size", step_size)
        super().__init__(domain, start, step_size=self.step_size)

    def _next_action(self, cost_gradient: Array) -> Array:
        y = self._action - times(self.step_size, cost_gradient)
        return self.domain._project(y)
