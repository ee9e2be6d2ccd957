"""Metrics: functions of (iterate, problems) that give each problem a score.

Smaller is better, and NaN is a failure.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from certopt.checks import Array
from certopt.parametric.arrays import as_array, namespace
from certopt.parametric.problems import Problems
from certopt.parametric.solver import Iterate

Metric = Callable[[Iterate, Problems], ArrayLike]


def residual(iterate: Iterate, problems: Problems) -> Array:
    """The solver's own measure of how far it is from finished."""
    return iterate.residual


def steps_taken(iterate: Iterate, problems: Problems) -> Array:
    """The iterations used. For a `CvxpySolver`, inf if it has not yet converged."""
    return np.broadcast_to(iterate.steps_taken, iterate.residual.shape)


def nmse_db(estimate: Any, signal: Any) -> Any:
    """10 log10(|estimate - signal|^2 / |signal|^2), along the last axis.

    It also runs on JAX arrays, under `jit` and `grad`. The smallest normal float is
    added to both squares, so the estimate zero scores 0 dB even on a zero signal.
    """
    estimate, signal = as_array(estimate), as_array(signal)
    xp = namespace(estimate, signal)
    error = xp.sum((estimate - signal) ** 2.0, axis=-1)
    energy = xp.sum(signal**2.0, axis=-1)
    error, energy = (x + xp.finfo(x.dtype).tiny for x in (error, energy))
    return 10 * (xp.log10(error) - xp.log10(energy))
