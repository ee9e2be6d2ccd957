"""The step that ROGD and MP-ROGD share: follow an optimistic point, if safe."""

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import (
    Array,
    any_run,
    choose,
    larger,
    positive_part,
    times,
    where,
)
from certopt.online.domains import Domain
from certopt.online.models import QuadraticModel
from certopt.online.rounding import rounding_allowance
from certopt.online.safety import SafeLearner


class RestrainedLearner(SafeLearner):
    _suspects = (
        "smoothness is too small, the feasible set shrank, "
        "or the feedback is less exact than margin allows"
    )

    def __init__(
        self,
        domain: Domain,
        smoothness: ArrayLike,
        strong_convexity: ArrayLike,
        step_size: ArrayLike,
        start: ArrayLike,
        margin: ArrayLike = 0,
    ) -> None:
        L, M = inputs.curvatures(smoothness, strong_convexity)
        self.smoothness, self.strong_convexity, self.kappa = L, M, L / M
        self.step_size = inputs.positive("step_size", step_size)
        self.margin = inputs.non_negative("margin", margin)
        super().__init__(
            domain,
            start,
            smoothness=L,
            strong_convexity=M,
            step_size=self.step_size,
            margin=self.margin,
        )
        self._least_gamma = larger(M / L, 1 / self.kappa)  # equal but for rounding
        self._optimistic_point = self._action
        self._gamma = np.ones(self._action.shape[:-1])

    @property
    def optimistic_point(self) -> Array:
        """The point that the action is following. It may be infeasible."""
        return self._optimistic_point.copy()

    @property
    def gamma(self) -> Array:
        """How much of the way to it the latest update went; 1 before the first."""
        return self._gamma.copy()[()]

    def _advance(
        self, cost_gradient: Array, value: Array, gradient: Array, error: Array | float
    ) -> None:
        """Take a step, from a reading whose tangent may be off by `error`."""
        x, L, M = self._action, self.smoothness, self.strong_convexity
        allowance = rounding_allowance(x, value, gradient, L, M, self.domain.diameter)
        raised = value + allowance + self.margin
        pessimistic = QuadraticModel(x, raised + error, gradient, L)
        # A step of 1 / kappa must be safe, even from within the allowance of the edge.
        deep_enough = larger(raised - error, self.kappa * pessimistic.value)
        optimistic = QuadraticModel(x, deep_enough, gradient, M)
        target, gamma, action = self._step(cost_gradient, optimistic, pessimistic)

        # Safety rests on this test of the action as stored. It must clear the margin,
        # or else have a lower g than x has. If it does neither, we stay where we are.
        ceiling = allowance / 2 + positive_part(value + self.margin)
        unproved = ~(pessimistic(action) <= ceiling)
        if any_run(unproved):
            target, action = choose(unproved, x, target), choose(unproved, x, action)
            gamma = where(unproved, np.ones_like(gamma), gamma)
        self._optimistic_point, self._gamma, self._action = target, gamma, action
        self.round += 1

    def _step(
        self,
        cost_gradient: Array,
        optimistic: QuadraticModel,
        pessimistic: QuadraticModel,
    ) -> tuple[Array, Array, Array]:
        y = self._optimistic_point - times(self.step_size, cost_gradient)
        target = self.domain._project_cut(y, optimistic.center, optimistic.radius)
        direction = target - self._action
        gamma = larger(pessimistic.reach(direction), self._least_gamma)
        # x + gamma * direction, in a form that rounding cannot carry past the target.
        return target, gamma, target - times(1 - gamma, direction)
