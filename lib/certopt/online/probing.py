"""Multi-point ROGD, which is safe with function values alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import EPS, Array, any_run, times
from certopt.online.domains import Domain
from certopt.online.restraint import RestrainedLearner
from certopt.online.rounding import rounding_allowance


class MPROGD(RestrainedLearner):
    """Keep g <= 0 at every point played, told only the values of the cost and of g.

    Each round plays the d + 1 `probes`: the action, and the action moved by
    `probe_radius` along each axis. Differences stand in for gradients in a step of
    ROGD. The action then gives up the share `shrinkage` of its distance from the
    start, which makes room for the next probes.

    Suppose that g is fixed, L-smooth and M-strongly convex, and that every point
    within `safe_radius` of the start is feasible. Then so is every probe. With
    `probe_settings` the regret grows like sqrt(T) (Hutchinson and Alizadeh, L4DC
    2024). `margin` is as in `ROGD`.

    >>> from certopt.online import Box
    >>> probing = dict(safe_radius=0.5, shrinkage=0.1, probe_radius=0.01)
    >>> learner = MPROGD(Box(-1, 1), 4, 1, 0.1, start=0, **probing)
    >>> x = learner.probes[:, 0]
    >>> learner.update(cost_values=-x, constraint_values=x**2 - 0.25)
    >>> learner.action.round(6)
    array([0.09])
    """

    _suspects = (
        "smoothness is too small, safe_radius is too large, the constraint changed, "
        "or the feedback is less exact than margin allows"
    )

    def __init__(
        self,
        domain: Domain,
        smoothness: ArrayLike,
        strong_convexity: ArrayLike,
        step_size: ArrayLike,
        start: ArrayLike,
        safe_radius: ArrayLike,
        shrinkage: ArrayLike,
        probe_radius: ArrayLike,
        margin: ArrayLike = 0,
    ) -> None:
        self.safe_radius = r = inputs.positive("safe_radius", safe_radius)
        self.shrinkage = alpha = inputs.positive("shrinkage", shrinkage)
        self.probe_radius = h = inputs.positive("probe_radius", probe_radius)
        start = domain._points("start", start)
        runs = inputs.batch_shape(
            start=start.shape[:-1],
            safe_radius=r.shape,
            shrinkage=alpha.shape,
            probe_radius=h.shape,
        )
        starts = np.broadcast_to(start, (*runs, start.shape[-1]))
        super().__init__(
            domain, smoothness, strong_convexity, step_size, starts, margin
        )
        if (alpha > 0.5).any():
            raise ValueError(f"shrinkage must be at most 0.5, not {alpha.max()}")
        if (h > alpha * r).any():
            raise ValueError("probe_radius must be at most shrinkage * safe_radius")
        for axis in range(start.shape[-1]):
            farthest = start + times(r, np.eye(1, start.shape[-1], axis)[0])
            if not domain.contains(farthest).all():
                raise ValueError("safe_radius reaches outside the domain")
        if (h < 4 * EPS * (abs(start).max(axis=-1) + domain.diameter)).any():
            raise ValueError("probe_radius is too small to change a stored action")
        self._start = start

    @property
    def probes(self) -> Array:
        """The points to play, as the rows of a (d + 1, d) array, action first."""
        x, axes = self._action, np.arange(self._action.shape[-1])
        points = x[..., None, :].repeat(len(axes) + 1, axis=-2)
        points[..., axes + 1, axes] += self.probe_radius[..., None]
        return points

    def update(self, cost_values: ArrayLike, constraint_values: ArrayLike) -> None:
        """Take the values at `probes`, in their order, and go on to the next round."""
        *runs, d = self._action.shape
        costs = inputs.numbers("cost_values", cost_values, (*runs, d + 1))
        values = inputs.numbers("constraint_values", constraint_values, (*runs, d + 1))
        self._refuse_violation(values.max(axis=-1))

        x, value = self._action, values[..., 0][()]
        moves = (x + self.probe_radius[..., None]) - x  # as stored, after rounding
        cost_gradient = (costs[..., 1:] - costs[..., :1]) / moves
        gradient = (values[..., 1:] - values[..., :1]) / moves
        if self.round == 1:
            self._error = self._tangent_error(value, gradient)
        self._advance(cost_gradient, value, gradient, self._error)
        self._action = self._action - times(self.shrinkage, self._action - self._start)

    def _tangent_error(self, value: Array, gradient: Array) -> Array:
        """How far an estimated tangent can be from the true one, within the domain.

        The first reading's optimistic ball holds every action, so it serves for all.
        """
        L, M, D = self.smoothness, self.strong_convexity, self.domain.diameter
        x, h = self._action, self.probe_radius
        noise = rounding_allowance(x, value, gradient, L, M, D) + self.margin / 2
        bending, rounding = L * h / 2, 2 * noise / h
        error = math.sqrt(x.shape[-1]) * D * (bending + rounding)
        if any_run(blind := error >= -value):
            fault = "large" if (bending > rounding)[blind].any() else "small"
            raise ValueError(
                f"probe_radius is too {fault}{inputs.first_run(blind)}: the error in "
                "the differences exceeds all the room that there is at the start"
            )
        return error
