"""A quadcopter that follows a path by model predictive control."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import expm

from certopt import checks
from certopt.checks import Array
from certopt.parametric.problems import Problems, Seed

if TYPE_CHECKING:
    import cvxpy as cp

GRAVITY = 9.81


@dataclass(frozen=True)
class Quadcopter:
    """A quadcopter, linearised about hovering, in metres, seconds and radians.

    The state is position (3), velocity (3) and tilt (2). The input is the rate of
    tilt (2) and the vertical acceleration. A problem has the current "state" and the
    "reference" positions for the next `horizon` ticks.
    """

    horizon: int = 10
    time_step: float = 0.1
    speed_limit: float = 3.0
    tilt_limit: float = 0.5
    rate_limit: float = 2.0
    climb_limit: float = 4.0
    input_weight: float = 0.01
    gust_deviation: float = 0.3

    def __post_init__(self) -> None:
        object.__setattr__(self, "horizon", checks.count("horizon", self.horizon, 1))
        checks.positive("time_step", self.time_step)
        for name in "speed_limit", "tilt_limit", "rate_limit", "climb_limit":
            checks.positive(name, getattr(self, name))
        for name in "input_weight", "gust_deviation":
            checks.non_negative(name, getattr(self, name))

    @property
    def input_limits(self) -> Array:
        return np.array([self.rate_limit, self.rate_limit, self.climb_limit])

    @property
    def state_limits(self) -> Array:
        """The limits on velocity and tilt. The position is free."""
        return np.array([self.speed_limit] * 3 + [self.tilt_limit] * 2)

    def dynamics(self) -> tuple[Array, Array]:
        """The matrices that carry a state, and an input held for a tick, onwards."""
        rates = np.zeros((11, 11))  # of the state, then the input
        rates[0:3, 3:6] = np.eye(3)
        rates[3:5, 6:8] = GRAVITY * np.eye(2)  # a tilt turns the thrust sideways
        rates[6:8, 8:10] = np.eye(2)
        rates[5, 10] = 1
        flow = expm(rates * self.time_step)
        flow[np.abs(flow) < 1e-15] = 0  # keep the model sparse
        return flow[:8, :8], flow[:8, 8:]

    def problem(self) -> "cp.Problem":
        """Plan the inputs u, and the states x, that stay closest to the reference."""
        import cvxpy as cp

        A, B = self.dynamics()
        state = cp.Parameter(8, name="state")
        reference = cp.Parameter((self.horizon, 3), name="reference")
        x = cp.Variable((self.horizon + 1, 8), name="x")
        u = cp.Variable((self.horizon, 3), name="u")
        tracking = cp.sum_squares(x[1:, :3] - reference)
        constraints = [x[0] == state, x[1:] == x[:-1] @ A.T + u @ B.T]
        for limited, limits in (x[1:, 3:], self.state_limits), (u, self.input_limits):
            limits = np.tile(limits, (self.horizon, 1))
            constraints += [-limits <= limited, limited <= limits]
        cost = tracking + self.input_weight * cp.sum_squares(u)
        return cp.Problem(cp.Minimize(cost), constraints)

    def sample(self, n: int, rng: Seed) -> Problems:
        """Draw `n` independent problems: the first tick of `n` flights."""
        flights = self.sample_flights(n, rng, ticks=1)
        return {"state": flights["start"], "reference": flights["path"][:, 1:]}

    def sample_flights(self, n: int, rng: Seed, ticks: int = 60) -> Problems:
        """Draw `n` independent flights, each with a "start", a "path" and "gusts".

        A path is a figure of eight of random size, pace and phase, which rises and
        falls. The craft starts level and near it, at about its velocity. A gust is a
        random acceleration that lasts one tick.
        """
        n, rng = checks.count("n", n, least=1), np.random.default_rng(rng)
        ticks = checks.count("ticks", ticks, least=1)
        size = rng.uniform(1.0, 2.0, (n, 1, 1)) * [1, 0.5, 0.2]
        pace = rng.uniform(0.7, 1.1, (n, 1, 1))
        phase = rng.uniform(0, 2 * np.pi, (n, 1, 1))
        time = self.time_step * np.arange(ticks + self.horizon)[:, None]
        harmonics = np.array([1, 2, 1])
        angle = harmonics * (pace * time + phase)
        path = size * np.sin(angle)
        velocity = (size * harmonics * pace * np.cos(angle[:, :1]))[:, 0]
        start = np.zeros((n, 8))
        start[:, :3] = path[:, 0] + rng.uniform(-0.05, 0.05, (n, 3))
        start[:, 3:6] = velocity.clip(-self.speed_limit, self.speed_limit)
        gusts = rng.normal(0, self.gust_deviation, (n, ticks, 3))
        return {"start": start, "path": path, "gusts": gusts}
