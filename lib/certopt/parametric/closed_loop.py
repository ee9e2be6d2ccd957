"""Whole flights of the quadcopter, with a fixed number of solver steps a tick."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from certopt.checks import Array
from certopt.parametric.douglas_rachford import DouglasRachford
from certopt.parametric.problems import Problems, as_batch, entry
from certopt.parametric.quadcopter import Quadcopter
from certopt.parametric.solver import Iterate, as_steps


class ClosedLoop:
    """Fly the quadcopter. To `measure`, it is a solver whose problems are flights.

    With `warm_start`, each solve begins where that of the previous tick ended.
    """

    def __init__(self, quadcopter: Quadcopter, warm_start: bool = True) -> None:
        self.quadcopter, self.warm_start = quadcopter, warm_start
        self.solver = DouglasRachford(quadcopter.problem())
        self.batch_size = self.solver.batch_size

    def fly(self, flights: Mapping[str, ArrayLike], budget: int) -> Iterate:
        """Give the "states", "inputs" and "residuals" of each flight, tick by tick."""
        craft, (state, path, gusts) = self.quadcopter, self._unpack(flights)
        A, B = craft.dynamics()
        z, states, inputs, residuals = None, [state], [], []
        for t in range(gusts.shape[1]):
            theta = {"state": state, "reference": path[:, t + 1 :][:, : craft.horizon]}
            plan = self.solver.solve(theta, budget, start=z)
            u = plan["u"][:, 0].clip(-craft.input_limits, craft.input_limits)
            state = state @ A.T + u @ B.T
            state[:, 3:6] += craft.time_step * gusts[:, t]
            z = plan.state if self.warm_start else None
            states.append(state)
            inputs.append(u)
            residuals.append(plan.residual)
        record = {"states": states, "inputs": inputs, "residuals": residuals}
        variables = {name: np.stack(ticks, axis=1) for name, ticks in record.items()}
        return Iterate(variables, np.max(residuals, axis=0), budget)

    def run(self, problems: Problems, steps: Iterable[int]) -> Iterator[Iterate]:
        return (self.fly(problems, budget) for budget in as_steps(steps))

    @staticmethod
    def tracking_error(flown: Iterate, flights: Problems) -> Array:
        """The metric: the greatest distance from the path during a flight."""
        positions = flown["states"][:, :, :3]
        misses = positions - flights["path"][:, : positions.shape[1]]
        return np.linalg.norm(misses, axis=2).max(axis=1)

    def _unpack(self, flights: Mapping[str, ArrayLike]) -> tuple[Array, Array, Array]:
        batch = as_batch(flights)
        ticks = max(np.shape(batch.get("gusts", ()))[1:2], default=0)
        gusts = entry(batch, "gusts", (max(ticks, 1), 3))
        path = entry(batch, "path", (ticks + self.quadcopter.horizon, 3))
        return entry(batch, "start", (8,)), path, gusts
