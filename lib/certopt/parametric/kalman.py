"""Robust Kalman filtering: estimate a vehicle's path from noisy positions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from certopt import checks
from certopt.checks import Array
from certopt.parametric.problems import Problems, Seed, entry
from certopt.parametric.solver import Iterate

if TYPE_CHECKING:
    import cvxpy as cp


@dataclass(frozen=True)
class RobustKalman:
    """A vehicle in the plane, pushed by random forces and seen through noise.

    A state is a position and a velocity. A problem has the measurements "y" and the
    true "states". The defaults are the setting of Sambharya and Stellato (2024).
    With `huber_radius=inf` the estimator is the ordinary Kalman smoother.
    """

    horizon: int = 50
    time_step: float = 0.5
    drag: float = 0.05
    fit_weight: float = 2.0
    huber_radius: float = 2.0
    force_deviation: float = 0.1
    noise_deviation: float = 0.1
    outlier_deviation: float = 0.5
    outlier_probability: float = 0.1

    def __post_init__(self) -> None:
        object.__setattr__(self, "horizon", checks.count("horizon", self.horizon, 2))
        checks.probability("outlier_probability", self.outlier_probability)
        for name in "time_step", "fit_weight":
            checks.positive(name, getattr(self, name))
        for name in "drag", "force_deviation", "noise_deviation", "outlier_deviation":
            checks.non_negative(name, getattr(self, name))
        if self.huber_radius != np.inf:
            checks.positive("huber_radius", self.huber_radius)

    def dynamics(self) -> tuple[Array, Array]:
        """The matrices that carry a state and a force to the next state."""
        dt, drag = self.time_step, self.drag
        A = [[1, (1 - drag * dt / 2) * dt], [0, 1 - drag * dt]]
        B = [[dt**2 / 2], [dt]]
        return np.kron(A, np.eye(2)), np.kron(B, np.eye(2))

    def problem(self) -> "cp.Problem":
        """Explain the measurements y by small forces u and small errors v."""
        import cvxpy as cp

        A, B = self.dynamics()
        y = cp.Parameter((self.horizon, 2), name="y")
        x = cp.Variable((self.horizon + 1, 4), name="x")
        u = cp.Variable((self.horizon, 2), name="u")
        v = cp.Variable((self.horizon, 2), name="v")
        if self.huber_radius == np.inf:
            misfit = cp.sum_squares(v)
        else:
            misfit = cp.sum(cp.huber(cp.norm(v, axis=1), self.huber_radius))
        return cp.Problem(
            cp.Minimize(cp.sum_squares(u) + self.fit_weight * misfit),
            [x[1:] == x[:-1] @ A.T + u @ B.T, y == x[:-1, :2] + v],
        )

    def sample(self, n: int, rng: Seed) -> Problems:
        """Simulate `n` independent journeys, each from rest at the origin."""
        n, rng = checks.count("n", n, least=1), np.random.default_rng(rng)
        A, B = self.dynamics()
        forces = rng.normal(0, self.force_deviation, (n, self.horizon, 2))
        states = np.zeros((n, self.horizon + 1, 4))
        for t in range(self.horizon):
            states[:, t + 1] = states[:, t] @ A.T + forces[:, t] @ B.T
        outlier = rng.random((n, self.horizon, 1)) < self.outlier_probability
        deviation = np.where(outlier, self.outlier_deviation, self.noise_deviation)
        noise = deviation * rng.standard_normal((n, self.horizon, 2))
        return {"y": states[:, :-1, :2] + noise, "states": states}

    @staticmethod
    def state_error(iterate: Iterate, problems: Problems) -> Array:
        """The metric max_t |x_t - x*_t|. Add the solutions x* as "optimum"."""
        error = iterate["x"] - entry(problems, "optimum", iterate["x"].shape[1:])
        return np.sqrt(np.einsum("ntj,ntj->nt", error, error).max(axis=1))
