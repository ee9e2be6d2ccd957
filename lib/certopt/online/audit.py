"""Every inequality in ROGD's regret proof, evaluated on a run."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array, dot, norm
from certopt.online.models import QuadraticModel
from certopt.online.pessimist import PessimisticOGD
from certopt.online.regret import Regret
from certopt.online.rogd import ROGD
from certopt.online.run import Run
from certopt.online.steps import regret_bound

TOLERANCE = 1e-7  # of an inequality's unit; it covers ROGD's rounding allowance


@dataclass(frozen=True, repr=False)
class Inequality:
    """left <= right, with one row for each round. `unit` is the sides' natural size."""

    left: Array
    right: Array
    unit: Array | float

    def __repr__(self) -> str:
        return f"Inequality(holds={self.holds}, least_slack={self.slack.min():.3g})"

    @property
    def slack(self) -> Array:
        """Room to spare, in units: 0 is tight, and below 0 is false."""
        return (self.right - self.left) / self.unit

    @property
    def holds(self) -> bool:
        return bool(np.all(self.slack >= -TOLERANCE))


def audit(
    run: Run, learner: ROGD, regret: Regret, gradient_bound: ArrayLike
) -> dict[str, Inequality]:
    """Check a run of `learner` against the proof, for static or dynamic `regret`."""
    if isinstance(learner, PessimisticOGD):
        raise ValueError("audit checks ROGD's proof, which does not cover this learner")
    x, lead, next_lead = run.actions, run.optimistic_points, run.next_optimistic_points
    value, gradient, gamma = run.feedback_values, run.feedback_gradients, run.gammas
    if lead is None or next_lead is None or gamma is None:
        raise ValueError("the run is not one of ROGD: it has no optimistic points")
    if value is None or gradient is None:
        raise ValueError("the run has no constraint")
    u, slope = regret.comparators, run.cost_gradients
    eta, kappa, D = learner.step_size, learner.kappa, run.domain.diameter
    G = inputs.positive("gradient_bound", gradient_bound)
    one = np.ones_like(gamma)
    t = one.cumsum(axis=0)
    last_u = np.concatenate([u[:1], u[:-1]])
    moves = norm(u - last_u)
    path = moves.cumsum(axis=0)

    ball = QuadraticModel(x, value, gradient, learner.strong_convexity)
    # ROGD never lets gamma fall below 1 / kappa, so work out what was really safe.
    upper = QuadraticModel(x, value, gradient, learner.smoothness)
    followed = np.minimum(gamma, upper.reach(next_lead - x))
    gap, most_gap = norm(x - lead), (kappa - 1) * eta * G
    lag, pull = dot(slope, x - lead), dot(slope, lead - u)
    progress = (norm(lead - u) ** 2 - norm(next_lead - u) ** 2) / (2 * eta)
    ogd_bound = regret_bound(eta, D, G, t, path_length=path)
    bound = regret_bound(eta, D, G, t, kappa, path)
    lines = {
        "gradient bound": Inequality(norm(slope), G * one, G),
        "optimism": Inequality(norm(u - ball.center), ball.radius, D),
        "convexity": Inequality(regret.per_round, lag + pull, G * D),
        "Cauchy-Schwarz": Inequality(lag, G * gap, kappa * eta * G**2),
        "gamma lemma": Inequality(one / kappa, followed, 1.0),
        "gap growth": Inequality(norm(next_lead - x), gap + eta * G, eta * G),
        "gap lemma": Inequality(gap, most_gap * one, kappa * eta * G),
        "descent step": Inequality(pull, progress + eta * G**2 / 2, eta * G**2),
        "Term I": Inequality(
            G * gap.cumsum(axis=0), G * most_gap * t, kappa * eta * G**2 * t
        ),
        "Term II": Inequality(pull.cumsum(axis=0), ogd_bound, ogd_bound),
        "theorem": Inequality(regret.cumulative, bound, bound),
    }
    if moves.any():
        refill = norm(lead - u) ** 2 - norm(lead - last_u) ** 2
        lines["moving comparator"] = Inequality(refill, 2 * D * moves, D**2)
    return lines
