"""From measurements to a certificate: the ways to spend delta."""

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.bounds import quantile_bound, risk_bound
from certopt.checks import Array
from certopt.parametric.certificate import Certificate
from certopt.parametric.measurements import Measurements

# Tolerances, success rates, and how delta was spent.
Table = tuple[Array, Array, str]


def certify(
    measurements: Measurements | ArrayLike,
    delta: float = 0.01,
    *,
    quantile: ArrayLike | None = None,
    tolerance: ArrayLike | None = None,
    method: str = "binomial",
) -> Certificate:
    """Certify a solver from its scores on independent problems of one distribution.

    By default the certificate covers every measured step, every tolerance and every
    quantile together, so you may choose all three after looking at it.

    Giving `quantile`, `tolerance` or both (a number or a list) concentrates delta on
    them, for a tighter result. They must be fixed before you see the measurements.
    `method` is that of `risk_bound`. A plain sequence holds one score a problem.

    >>> certify(range(1, 1001), quantile=0.99)
    With 99% confidence, at least 99% of problems have value at most 998.
    """
    if isinstance(measurements, dict):
        raise ValueError(f"pick one metric to certify from {list(measurements)}")
    if not isinstance(measurements, Measurements):
        measurements = Measurements(checks.real("measurements", measurements))
    delta = checks.level("delta", delta)
    values = measurements.values.reshape(len(measurements), -1)
    if quantile is not None:
        quantile = _grid("quantile", checks.open_probability("quantile", quantile))
    if tolerance is not None:
        tolerance = _grid("tolerance", checks.finite("tolerance", tolerance))

    if quantile is not None and tolerance is not None:
        table = settling_steps(values, quantile, tolerance, delta, method)
    elif quantile is not None:
        table = fixed_quantiles(values, quantile, delta, method)
    elif tolerance is not None:
        table = fixed_tolerances(values, tolerance, delta, method)
    else:
        table = every_rank(values, delta, method)
    tolerances, success_rates, spending = table
    n, steps, metric = len(values), measurements.steps, measurements.metric
    basis = f"{n} samples, {method} bound; delta = {delta:g} is shared by {spending}."
    return Certificate(tolerances, success_rates, steps, delta, n, metric, basis)


def every_rank(values: Array, delta: float, method: str) -> Table:
    """Each sampled value is a tolerance. Row m has m samples above it."""
    n, steps = values.shape
    m = np.arange(n)[:, None]
    tolerances = np.sort(values, axis=0)[::-1]  # NaN comes first
    shares = 1 / ((m + 1.0) * (m + 2.0))  # they sum to less than 1
    risks = risk_bound(m, n, delta * shares / steps, method)
    return tolerances, 1 - risks, f"{steps} step(s) and all tolerances and quantiles"


def fixed_tolerances(values: Array, grid: Array, delta: float, method: str) -> Table:
    """Count the failures at each step and tolerance, and bound each risk."""
    n, steps = values.shape
    failures = np.array([n - (values <= tolerance).sum(axis=0) for tolerance in grid])
    counts, index = np.unique(failures, return_inverse=True)
    risks = risk_bound(counts, n, delta / failures.size, method)[index]
    return grid[:, None], 1 - risks, f"{steps} step(s) and {len(grid)} tolerance(s)"


def fixed_quantiles(values: Array, grid: Array, delta: float, method: str) -> Table:
    """One order statistic at each step and quantile."""
    steps = values.shape[1]
    share = delta / (steps * len(grid))
    tolerances = np.array([quantile_bound(values, q, share, method) for q in grid])
    return tolerances, grid[:, None], f"{steps} step(s) and {len(grid)} quantile(s)"


def settling_steps(
    values: Array, quantiles: Array, tolerances: Array, delta: float, method: str
) -> Table:
    """Bound a quantile of the step from which a run stays within the tolerance.

    That is one number for each problem, so the steps need no union bound. A run has
    settled by a step exactly when its worst score from there on is within tolerance.
    """
    worst_ahead = np.maximum.accumulate(values[:, ::-1], axis=1)[:, ::-1]  # keeps NaN
    share = delta / (len(quantiles) * len(tolerances))
    rates = np.zeros((len(tolerances), values.shape[1]))
    for quantile in quantiles:  # in increasing order
        bounds = quantile_bound(worst_ahead, quantile, share, method)
        rates[bounds <= tolerances[:, None]] = quantile
    spending = f"{len(quantiles)} quantile(s) and {len(tolerances)} tolerance(s)"
    return tolerances[:, None], rates, spending


def _grid(name: str, values: Array) -> Array:
    if values.size == 0:
        raise ValueError(f"{name} is empty")
    return np.unique(values)
