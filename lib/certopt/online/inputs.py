"""Read the input of online learning, on top of `certopt.checks`.

Numbers here are copied and limited in size, and a lone one is a scalar, which is fast.
"""

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.online.arrays import Array, Mask, Shape

# ROGD forms fourth powers, which must neither overflow nor vanish.
LARGEST = 1e50


def numbers(name: str, given: ArrayLike, shape: Shape | None = None) -> Array:
    """A copy of `given` as finite floats, of exactly the shape named, if one is."""
    array = checks.real(name, given).copy()
    if np.asarray(given).dtype.kind not in "biuf":  # such as text, which would convert
        raise ValueError(f"{name} must be an array of real numbers")
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    # One fast pass clears ordinary input. NaN fails the comparison too.
    if not np.vdot(array, array) <= LARGEST**2:
        checks.finite(name, array)
        if np.abs(array).max() > LARGEST:
            raise ValueError(f"{name} exceeds the limit of {LARGEST:g} in size")
    return array if array.ndim else array[()]


def vectors(name: str, given: ArrayLike, shape: Shape | None = None) -> Array:
    """Like `numbers`, with a lone number read as a vector of one coordinate."""
    lone = shape in (None, (1,)) and numbers(name, given).ndim == 0
    array = numbers(name, given)[None] if lone else numbers(name, given, shape)
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    return array


def values(name: str, given: ArrayLike, points: Shape) -> Array:
    """A function's values at points of this shape. In one dimension, x**2 will do."""
    if points[-1] == 1 and np.shape(given) == points:
        return numbers(name, given)[..., 0][()]
    return numbers(name, given, points[:-1])


def positive(name: str, given: ArrayLike) -> Array:
    array, rule = numbers(name, given), f"positive (at least {1 / LARGEST:g})"
    return checks.require(array >= 1 / LARGEST, name, array, rule)


def non_negative(name: str, given: ArrayLike) -> Array:
    return checks.non_negative(name, numbers(name, given))[()]


def counts(name: str, given: ArrayLike) -> Array:
    return checks.whole(name, numbers(name, given), least=1)[()]


def count(name: str, given: ArrayLike) -> int:
    return checks.count(name, numbers(name, given), least=1)


def curvatures(
    smoothness: ArrayLike, strong_convexity: ArrayLike
) -> tuple[Array, Array]:
    """L and M."""
    L = positive("smoothness", smoothness)
    M = positive("strong_convexity", strong_convexity)
    batch_shape(smoothness=L.shape, strong_convexity=M.shape)
    if (L < M).any():
        raise ValueError(
            f"smoothness L is less than strong_convexity M{first_run(L < M)}, "
            "which no function allows"
        )
    return L, M


def batch_shape(**shapes: Shape) -> Shape:
    """The shape that the named batches of runs broadcast to."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"these batch shapes do not match: {listed}") from None


def first_run(mask: Mask) -> str:
    """Name the first run at fault, for an error message about a batch."""
    return f" in run {np.argwhere(mask)[0].tolist()}" if mask.ndim else ""
