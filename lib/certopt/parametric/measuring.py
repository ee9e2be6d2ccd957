"""Run a solver on many problems, and keep only the scores."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array
from certopt.parametric.measurements import Measurements
from certopt.parametric.metrics import Metric, residual
from certopt.parametric.problems import Problems, count_rows
from certopt.parametric.scheduling import Sample, map_batches
from certopt.parametric.solver import Iterate, Solver, as_steps


def measure(
    solver: Solver,
    problems: Sample,
    steps: int | Iterable[int],
    metrics: Mapping[str, Metric] | None = None,
    *,
    n_jobs: int | None = None,
    progress: bool = True,
) -> dict[str, Measurements]:
    """Score a solver after each of `steps`. One number k stands for 0, 1, ..., k.

    `problems` is a dict of arrays with one row for each problem, or an iterable of
    such pieces. `metrics` maps names to functions of (iterate, problems), and the
    result has the same keys. By default it has one, "residual".

    Batches go to `n_jobs` workers of the active joblib backend, and the result does
    not depend on how many there are. A run of more than two seconds shows progress.
    """
    if not hasattr(solver, "run"):
        raise ValueError(
            f"a {type(solver).__name__} is not a solver; wrap a CVXPY problem in "
            "CvxpySolver or DouglasRachford, or give a function to measure_each"
        )
    metrics = {"residual": residual} if metrics is None else metrics
    if not isinstance(metrics, Mapping) or not metrics:
        raise ValueError("metrics must be a non-empty dict from names to functions")
    counts = as_steps(steps)
    task = partial(_score_batch, solver, counts, dict(metrics))
    size = getattr(solver, "batch_size", 128)
    scores = map_batches(task, problems, size, n_jobs, progress)
    return {
        name: Measurements(np.concatenate([one[name] for one in scores]), counts, name)
        for name in metrics
    }


def measure_each(
    function: Callable[[Problems], float],
    problems: Sample,
    metric: str = "value",
    *,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Measurements:
    """Score each problem by any function, which gets a dict of that problem's values.

    A call that raises an exception is a failure, and one warning reports the first.
    The other arguments are those of `measure`.
    """
    if isinstance(problems, list | tuple):
        # Read as pieces, a list of problems would make a sample of each of their rows.
        raise ValueError(
            "problems must be a dict of arrays with one row for each problem, as from "
            "draw_problems, or a generator of such dicts, and not a list"
        )
    batches = map_batches(partial(_call_each, function), problems, 8, n_jobs, progress)
    errors = [error for _, messages in batches for error in messages]
    if errors:
        message = f"{len(errors)} calls count as failures. The first raised {errors[0]}"
        warnings.warn(message, stacklevel=2)
    return Measurements(np.concatenate([values for values, _ in batches]), None, metric)


def _score_batch(
    solver: Solver, steps: Array, metrics: Mapping[str, Metric], problems: Problems
) -> dict[str, Array]:
    n = count_rows(problems)
    scores = {name: np.empty((n, len(steps))) for name in metrics}
    # A metric that works in place must not change the run, or what the next one sees.
    shown = {name: _read_only(array) for name, array in problems.items()}
    # A run that diverges ends in inf or NaN, which is a failure and needs no warning.
    with np.errstate(over="ignore", invalid="ignore"):
        iterates = solver.run(problems, steps)
        for column, iterate in zip(range(len(steps)), iterates, strict=True):
            seen = replace(iterate, residual=_read_only(iterate.residual))
            for name, metric in metrics.items():
                scores[name][:, column] = _score(name, metric(seen, shown), iterate)
    return scores


def _read_only(array: Array) -> Array:
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def _score(name: str, result: ArrayLike, iterate: Iterate) -> Array:
    """Check a metric's result. A run without a finite residual has failed."""
    if not isinstance(result, np.ndarray) and getattr(result, "dtype", 0) == np.float32:
        raise ValueError(
            f"the metric {name!r} was computed in single precision, as JAX does by "
            "default, which can round an error to zero: write it in NumPy"
        )
    values = checks.real(f"the metric {name!r}", result)
    if values.shape != iterate.residual.shape:
        raise ValueError(
            f"the metric {name!r} must give one number for each problem, shape "
            f"{iterate.residual.shape}, but gave shape {values.shape}"
        )
    return np.where(np.isfinite(iterate.residual), values, np.nan)


def _call_each(
    function: Callable[[Problems], float], problems: Problems
) -> tuple[Array, list[str]]:
    values, errors = np.full(count_rows(problems), np.nan), []
    for i in range(len(values)):
        problem = {name: copy(array[i]) for name, array in problems.items()}
        try:
            result = function(problem)
        except Exception as error:
            errors.append(repr(error))
        else:
            values[i] = checks.single("the result", checks.real("the result", result))
    return values, errors
