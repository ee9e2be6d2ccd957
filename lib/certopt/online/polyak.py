"""Gradient descent with Polyak feasibility steps, which is safe without curvature."""

import math

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import TINY, Array, any_run, dot, norm, positive_part, times
from certopt.online.domains import Domain
from certopt.online.rounding import GRAIN
from certopt.online.safety import SafeLearner
from certopt.online.steps import regret_bound

LENIENCY = 1e-9  # a gradient may exceed its bound by this share, which is rounding


class PolyakSteps(SafeLearner):
    """Keep g(x) <= 0 in every round, for a convex g that may have kinks.

    After each gradient step, the point is moved to where the tangent of g is at most
    -margin. The step size is the longest that is safe, and is worked out for you.

    Suppose that g is fixed, that the domain holds every point with g <= 0, and that
    g(start) <= -margin. On the feasible set, the costs' gradients are no longer than
    `gradient_bound` and the subgradients of g no longer than `steepness`. Where g
    equals -margin, or some lower level, all are at least as long as `sharpness`. Then
    every action is feasible, and the regret is at most `regret_bound(T)`. The method
    is Hutchinson and Alizadeh's (ICML 2025); `polyak_margin` tunes it.

    >>> from certopt.online import Box
    >>> learner = PolyakSteps(Box(-1, 1), 1, 1, 1, margin=0.1, start=0.35)
    >>> learner.update(-1, abs(0.35) - 0.5, 1)
    >>> learner.action.round(6)
    array([0.4])
    """

    _suspects = (
        "sharpness is too large, steepness is too small, or the constraint changed"
    )

    def __init__(
        self,
        domain: Domain,
        gradient_bound: ArrayLike,
        steepness: ArrayLike,
        sharpness: ArrayLike,
        margin: ArrayLike,
        start: ArrayLike,
    ) -> None:
        self.gradient_bound = G = inputs.positive("gradient_bound", gradient_bound)
        self.steepness = G_g = inputs.positive("steepness", steepness)
        self.sharpness = sigma = inputs.positive("sharpness", sharpness)
        self.margin = rho = inputs.positive("margin", margin)
        super().__init__(
            domain, start, gradient_bound=G, steepness=G_g, sharpness=sigma, margin=rho
        )
        # A round's rounding moves the action as a longer step would, so allow for it.
        size = norm(self._action) + domain.diameter
        rounding = GRAIN * math.sqrt(domain.shape[-1]) * size * G_g / sigma
        stride = _contraction(G_g, sigma) * rho / G_g * (1 - 4 * LENIENCY) - rounding
        if (stride <= 0).any():
            raise ValueError("margin is too small: rounding alone could use it up")
        self.step_size = stride / G

    def regret_bound(self, rounds: ArrayLike) -> Array:
        """OGD's bound, and G T margin / sharpness for the strip that is given up."""
        G, T = self.gradient_bound, inputs.counts("rounds", rounds)
        descent = regret_bound(self.step_size, self.domain.diameter, G, T)
        return descent + G * T * self.margin / self.sharpness

    def update(
        self,
        cost_gradient: ArrayLike,
        constraint_value: ArrayLike,
        constraint_gradient: ArrayLike,
    ) -> None:
        """Take the feedback at `action`, and move on to the next round."""
        slope, value, normal = self._read(
            cost_gradient, constraint_value, constraint_gradient
        )
        self._refuse_violation(value)
        _refuse_longer("cost_gradient", slope, "gradient_bound", self.gradient_bound)
        _refuse_longer("constraint_gradient", normal, "steepness", self.steepness)
        shallow = value > -self.margin * (1 - LENIENCY)
        if self.round == 1 and any_run(shallow):
            raise ValueError(
                f"the start is not deep enough{inputs.first_run(shallow)}: g is "
                f"{value[shallow][0]:.3g} there, and must be at most -margin"
            )
        action = self._step(self._action, slope, value, normal)
        # Under the assumptions this point is feasible, and so already in the domain.
        if any_run(outside := ~self.domain._contains(action)):
            raise ValueError(
                f"the step leaves the domain{inputs.first_run(outside)}, which must "
                "hold every point with g <= 0: make the domain's limits part of g, "
                "with Maximum, and enlarge the domain"
            )
        self._action = self.domain._project(action)
        self.round += 1

    def _step(self, x: Array, slope: Array, value: Array, normal: Array) -> Array:
        move = times(-self.step_size, slope)
        excess = positive_part(value + dot(normal, move) + self.margin)
        back = times(excess / (dot(normal, normal) + TINY), normal)
        return x + (move - back)


def polyak_margin(
    diameter: ArrayLike,
    steepness: ArrayLike,
    sharpness: ArrayLike,
    rounds: ArrayLike,
    depth: ArrayLike,
) -> Array:
    """The margin, up to `depth`, that minimises the regret bound of `PolyakSteps`.

    `sharpness` must hold where g = -depth, and the start must have g <= -depth.
    """
    D, T = inputs.positive("diameter", diameter), inputs.counts("rounds", rounds)
    G_g = inputs.positive("steepness", steepness)
    sigma = inputs.positive("sharpness", sharpness)
    xi = _contraction(G_g, sigma)
    best = D * G_g / np.sqrt(xi * (xi + 2 * G_g / sigma) * T)
    return np.minimum(best, inputs.positive("depth", depth))


def _contraction(G_g: Array, sigma: Array) -> Array:
    """1 - sqrt(1 - sigma^2 / G_g^2), in a form that does not cancel."""
    if (sigma > G_g).any():
        raise ValueError("sharpness exceeds steepness, which no function allows")
    ratio = (sigma / G_g) ** 2
    return ratio / (1 + np.sqrt(1 - ratio))


def _refuse_longer(name: str, vector: Array, bound_name: str, bound: Array) -> None:
    if any_run(longer := norm(vector) > bound * (1 + LENIENCY)):
        where = inputs.first_run(longer)
        raise ValueError(f"{name} is longer than {bound_name}{where}")
