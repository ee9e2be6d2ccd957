"""The real SCS, OSQP and Clarabel, called through CVXPY, one problem at a time."""

import pickle
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.lin_ops.lin_utils import get_id

from certopt import checks
from certopt.checks import Array
from certopt.parametric.modelling import (
    Slot,
    check_model,
    read_parameters,
    refuse_cones,
)
from certopt.parametric.problems import Problems, as_batch
from certopt.parametric.solver import Iterate, as_steps

_STEP_LIMIT = {"SCS": "max_iters", "OSQP": "max_iter", "CLARABEL": "max_iter"}
_Prepared = tuple[Any, Any, Any]  # CVXPY's solver data, reductions and their inverses


@dataclass(frozen=True)
class _Outcome:
    values: list[Array]
    residual: float = np.nan
    steps_taken: float = np.inf


class CvxpySolver:
    """Run "SCS", "OSQP" or "CLARABEL" with a limit on its iterations.

    `options` go to the solver. Every solve starts cold, so no problem affects another.
    The residual is the largest of the primal residual, dual residual and duality gap
    that the solver reports. A solve that errors, or ends with no point, is a failure,
    and a warning passes on any exception.

    Each step count costs a solve of its own until the solver converges, so list a few.
    """

    batch_size = 64

    def __init__(self, problem: cp.Problem, solver: str, **options: Any) -> None:
        self.name = str(solver).upper()
        checks.one_of("solver", self.name, _STEP_LIMIT)
        check_model(problem)
        if reserved := {"warm_start", *_STEP_LIMIT.values()} & set(options):
            raise ValueError(
                f"{reserved.pop()} cannot be set: solves start cold, "
                "and `steps` limits them"
            )
        self.options = options
        self._pickled = pickle.dumps(cp.Problem(problem.objective, problem.constraints))
        self._last_id = get_id()
        self.slots = [Slot.of(parameter) for parameter in problem.parameters()]
        self.names = [variable.name() for variable in problem.variables()]
        self._recompile = not problem.is_dpp()
        self._check_options()
        if self.name == "OSQP" and not problem.is_qp():
            model = self._private_model()
            for parameter in model.parameters():  # any values give the same cones
                parameter.value = parameter.project(np.ones(parameter.shape))
            data, _, _ = model.get_problem_data(cp.SCS, ignore_dpp=self._recompile)
            refuse_cones(data["dims"], "OSQP", supported=())

    def solve(self, problems: Problems, steps: int) -> Iterate:
        """The result of at most `steps` iterations."""
        return next(self.run(problems, [steps]))

    def run(self, problems: Problems, steps: Iterable[int]) -> Iterator[Iterate]:
        values, finite = read_parameters(self.slots, as_batch(problems))
        model = self._private_model()
        failed = _Outcome([np.full(v.shape, np.nan) for v in model.variables()])
        outcomes = [failed] * len(finite)
        limits = as_steps(steps).tolist()
        prepared: dict[int, _Prepared | None] = {}  # kept for any further limit
        for previous, limit in pairwise([0, *limits]):
            for i in np.flatnonzero(finite).tolist():
                # A solve that stopped short of its limit is the same under any higher
                # one. One that converged at the limit may not be: OSQP tests for
                # convergence there, and otherwise only every so many iterations.
                if limit == 0 or outcomes[i].steps_taken < previous:
                    continue
                if i not in prepared:
                    prepared[i] = self._prepare(model, [array[i] for array in values])
                data = prepared.pop(i) if limit == limits[-1] else prepared[i]
                outcomes[i] = self._solve_one(model, data, limit) or failed
            columns = zip(*(outcome.values for outcome in outcomes), strict=True)
            yield Iterate(
                dict(zip(self.names, map(np.array, columns), strict=True)),
                np.array([outcome.residual for outcome in outcomes]),
                np.array([outcome.steps_taken for outcome in outcomes]),
            )

    def _private_model(self) -> cp.Problem:
        """A copy, which keeps threads apart and the caller's variables unchanged."""
        # CVXPY numbers its objects afresh in each process. A worker must pass the
        # numbers that the model uses, or its auxiliary variables would share them.
        while get_id() < self._last_id:
            pass
        return pickle.loads(self._pickled)

    def _prepare(self, model: cp.Problem, theta: list[Array]) -> _Prepared | None:
        for parameter, value in zip(model.parameters(), theta, strict=True):
            parameter.value = value
        try:
            return model.get_problem_data(
                self.name, ignore_dpp=self._recompile, solver_opts=dict(self.options)
            )
        except Exception as error:  # such as a division by a parameter that is zero
            self._warn(error)
            return None

    def _solve_one(
        self, model: cp.Problem, prepared: _Prepared | None, limit: int
    ) -> _Outcome | None:
        if prepared is None:
            return None
        data, chain, inverse = prepared
        options = {**self.options, _STEP_LIMIT[self.name]: limit}
        try:
            raw = chain.solver.solve_via_data(data, False, False, options)
        except Exception as error:
            self._warn(error)
            return None
        solution = chain.invert(raw, inverse)
        if solution.status not in cp.settings.SOLUTION_PRESENT:
            return None
        point = [solution.primal_vars[variable.id] for variable in model.variables()]
        residual, iterations = _report(self.name, raw)
        converged = solution.status == cp.OPTIMAL
        return _Outcome(point, residual, iterations if converged else np.inf)

    def _warn(self, error: Exception) -> None:
        message = f"A solve by {self.name} counts as a failure. It raised {error!r}"
        warnings.warn(message, stacklevel=2)

    def _check_options(self) -> None:
        """A misspelt option would otherwise count as a failure of every solve."""
        x = cp.Variable()
        trial = cp.Problem(cp.Minimize(x**2), [x >= 1])
        data, chain, _ = trial.get_problem_data(self.name)
        try:
            chain.solver.solve_via_data(data, False, False, dict(self.options))
        except Exception as error:
            raise ValueError(f"{self.name} refused {self.options}: {error}") from None


def _report(solver: str, raw: Any) -> tuple[float, int]:
    """The residual and the iteration count, from a solver's own result."""
    if solver == "SCS":
        info = raw["info"]
        errors, iterations = (
            [info["res_pri"], info["res_dual"], info["gap"]],
            info["iter"],
        )
    elif solver == "OSQP":
        info = raw.info
        errors, iterations = [info.prim_res, info.dual_res, info.duality_gap], info.iter
    else:
        errors = [raw.r_prim, raw.r_dual, raw.obj_val - raw.obj_val_dual]
        iterations = raw.iterations
    return float(np.max(np.abs(errors))), iterations
