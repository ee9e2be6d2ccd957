"""The LISTA family: unrolled optimizers for sparse coding.

Each reads "observation" from a problem and calls its variable "signal". Step sizes and
thresholds are stored as logarithms, so that any real weights give a valid algorithm.
"""

from collections.abc import Callable, Mapping
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array
from certopt.learned.unrolled import Unrolled
from certopt.learned.validation import Named
from certopt.parametric import ISTA, ista_step, soft_threshold
from certopt.parametric.arrays import as_array, namespace


def lista(dictionary: ArrayLike, steps: int = 10, penalty: float = 0.1) -> Unrolled:
    """Two free matrices and a threshold at each step (Gregor and LeCun, 2010).

    At its initial weights it is ISTA for the lasso with this penalty.
    """
    ista = ISTA(dictionary, float(checks.positive("penalty", penalty)))
    phi, eta = ista.dictionary, ista.step_size

    def step(w: Named, iterate: Named, problem: Named) -> Named:
        mixed = w["W1"] @ iterate["signal"] + w["W2"] @ problem["observation"]
        return {"signal": soft_threshold(mixed, jnp.exp(w["log_threshold"]))}

    row = {
        "W1": np.eye(phi.shape[1]) - eta * phi.T @ phi,
        "W2": eta * phi.T,
        "log_threshold": np.log(eta * ista.penalty),
    }
    return _from_zero(phi, step, steps, row)


def tilista(dictionary: ArrayLike, steps: int = 10) -> Unrolled:
    """ALISTA, with its one feedback matrix trained too (Liu et al., 2019)."""
    phi, feedback = _matrices(dictionary)

    def step(w: Named, iterate: Named, problem: Named) -> Named:
        z, b = iterate["signal"], problem["observation"]
        return {"signal": _learned_step(w, z, b, phi, w["feedback"])}

    return _from_zero(phi, step, steps, _scalars(phi), {"feedback": feedback})


def alista(dictionary: ArrayLike, steps: int = 10) -> Unrolled:
    """The analytic feedback, and two numbers at each step (Liu et al., 2019)."""
    phi, feedback = _matrices(dictionary)

    def step(w: Named, iterate: Named, problem: Named) -> Named:
        z, b = iterate["signal"], problem["observation"]
        return {"signal": _learned_step(w, z, b, phi, feedback)}

    return _from_zero(phi, step, steps, _scalars(phi))


def glista(dictionary: ArrayLike, steps: int = 10) -> Unrolled:
    """ALISTA with two gates (Wu et al., 2020): five numbers at each step.

    The gain gate restores what thresholding took from an entry, and the overshoot
    gate lengthens the step. At the initial weights both are idle.
    """
    phi, feedback = _matrices(dictionary)

    def step(w: Named, iterate: Named, problem: Named) -> Named:
        z, b = iterate["signal"], problem["observation"]
        fading = jnp.exp(-jnp.exp(w["log_fade"]) * jnp.abs(z))
        gain = 1 + w["gain"] * jnp.exp(w["log_threshold"]) * fading
        move = _learned_step(w, gain * z, b, phi, feedback) - z
        overshoot = 1 + w["overshoot"] / (1 + 10 * jnp.abs(move))
        return {"signal": z + overshoot * move}

    gates = {"gain": 0.0, "log_fade": 0.0, "overshoot": 0.0}
    return _from_zero(phi, step, steps, _scalars(phi) | gates)


def firm_alista(dictionary: ArrayLike, steps: int = 10) -> Unrolled:
    """The book's variant: ALISTA with a firm threshold that follows the error.

    The threshold is a learned multiple of the size of the correction, so it falls as
    fast as each problem allows, and scaling the observation scales the answer.
    """
    phi, feedback = _matrices(dictionary)

    def step(w: Named, iterate: Named, problem: Named) -> Named:
        z, b = iterate["signal"], problem["observation"]
        correction = (b - z @ phi.T) @ feedback
        lower = jnp.exp(w["log_threshold"]) * _root_mean_square(correction)
        upper = lower * (1 + jnp.exp(w["log_ramp"]))
        moved = z + jnp.exp(w["log_step"]) * correction
        return {"signal": firm_threshold(moved, lower, upper)}

    row = {"log_step": 0.0, "log_threshold": 0.5, "log_ramp": 1.0}
    return _from_zero(phi, step, steps, row)


def firm_threshold(z: Any, lower: Any, upper: Any) -> Any:
    """Zero up to `lower`, z itself from `upper` >= `lower` on, and linear between."""
    z, lower, upper = map(as_array, (z, lower, upper))
    xp = namespace(z, lower, upper)
    slope = upper / xp.where(upper > lower, upper - lower, 1)
    return xp.where(abs(z) < upper, slope * soft_threshold(z, lower), z)


def analytic_feedback(dictionary: ArrayLike) -> Array:
    """The W that minimises |W^T Phi| in Frobenius norm, with a diagonal of ones."""
    phi = checks.finite("dictionary", dictionary)
    if phi.ndim != 2 or not phi.size or not phi.any(axis=0).all():
        raise ValueError("dictionary must be a matrix with no column of zeros")
    directions = np.linalg.pinv(phi).T  # (Phi Phi^T)^-1 Phi, if that inverse exists
    return directions / np.sum(directions * phi, axis=0)


def _learned_step(w: Named, z: Any, b: Any, phi: Array, feedback: Any) -> Any:
    step_size, threshold = jnp.exp(w["log_step"]), jnp.exp(w["log_threshold"])
    return ista_step(z, b, phi, step_size, threshold, feedback)


def _root_mean_square(x: Any) -> Any:
    """Never quite zero, so that it has a gradient and can be divided by."""
    return jnp.sqrt(jnp.mean(x**2) + np.finfo(x.dtype).tiny ** 0.5)


def _matrices(dictionary: ArrayLike) -> tuple[Array, Array]:
    feedback = analytic_feedback(dictionary)
    return np.array(dictionary, dtype=float), feedback


def _scalars(phi: Array) -> dict[str, float]:
    """W^T Phi is about atoms / rank times a projection, so this step is stable."""
    step_size = min(phi.shape) / phi.shape[1]
    return {"log_step": np.log(step_size), "log_threshold": np.log(0.1)}


def _from_zero(
    phi: Array,
    step: Callable[[Named, Named, Named], Named],
    steps: int,
    row: Mapping[str, ArrayLike],
    shared: Mapping[str, Array] | None = None,
) -> Unrolled:
    """Start at z = 0, and give each step its own copy of the weights in `row`."""
    (rows, atoms), steps = phi.shape, checks.count("steps", steps, least=1)

    def start(w: Named, problem: Named) -> Named:
        for name, shape in [("observation", (rows,)), ("signal", (atoms,))]:
            if name in problem and problem[name].shape != shape:
                raise ValueError(f"the dictionary needs {name!r} of shape {shape}")
        return {"signal": jnp.zeros(atoms)}

    copies = {
        name: np.broadcast_to(w, (steps, *np.shape(w))) for name, w in row.items()
    }
    return Unrolled(start, step, steps, {**copies, **(shared or {})}, list(row))
