"""Conversion of arguments, with errors that name the cause."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def real(name: str, value: ArrayLike) -> Array:
    """Convert to floats. None and masked entries become NaN."""
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype == float):
        return np.asarray(value)  # a learner comes this way several times a round
    if isinstance(value, list | tuple) and any(map(np.ma.isMaskedArray, value)):
        value = [real(name, row) for row in value]
    try:
        kind = np.asarray(value).dtype.kind
        if kind == "c":
            raise TypeError("it is complex")
        if kind in "mM":  # a missing time, NaT, would become a huge negative number
            raise TypeError("it holds times, so divide durations by a unit")
        if isinstance(value, np.ma.MaskedArray):
            return np.ma.filled(value.astype(float), np.nan)
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def require(valid: Array | np.bool_, name: str, array: Array, rule: str) -> Array:
    if not valid.all():
        raise ValueError(f"{name} must be {rule}, but got {array[~valid].flat[0]:.15g}")
    return array


def finite(name: str, value: ArrayLike) -> Array:
    array = real(name, value)
    return require(np.isfinite(array), name, array, "finite")


def non_negative(name: str, value: ArrayLike, *, infinite: bool = False) -> Array:
    array = real(name, value) if infinite else finite(name, value)
    return require(array >= 0, name, array, "non-negative")


def positive(name: str, value: ArrayLike) -> Array:
    array = finite(name, value)
    return require(array > 0, name, array, "positive")


def probability(name: str, value: ArrayLike) -> Array:
    array = real(name, value)
    return require((array >= 0) & (array <= 1), name, array, "between 0 and 1")


def open_probability(name: str, value: ArrayLike) -> Array:
    array = real(name, value)
    return require((array > 0) & (array < 1), name, array, "strictly between 0 and 1")


def whole(name: str, value: ArrayLike, least: int = 0) -> Array:
    array = finite(name, value)
    valid = (array == np.floor(array)) & (array >= least)
    return require(valid, name, array, f"a whole number, at least {least}")


def single(name: str, array: Array) -> float:
    if array.ndim:
        raise ValueError(f"{name} must be one number, but has shape {array.shape}")
    return float(array)


def count(name: str, value: ArrayLike, least: int = 0) -> int:
    return int(single(name, whole(name, value, least)))


def level(name: str, value: ArrayLike) -> float:
    """One number strictly between 0 and 1, such as delta or a quantile."""
    return single(name, open_probability(name, value))


def one_of(name: str, value: str, options: Collection[str]) -> None:
    if value not in options:
        raise ValueError(f"{name} must be one of {list(options)}, but got {value!r}")
