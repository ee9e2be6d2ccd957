"""Checks on weights, problems and a reader's functions, with errors that say why."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array
from certopt.parametric.problems import Problems, as_batch

Named = Mapping[str, Any]  # of NumPy or JAX arrays
Weights = Mapping[str, Array]


def weights(name: str, arrays: Mapping[str, ArrayLike]) -> Weights:
    """Read-only float64 copies, so that nothing can change under a certificate."""
    if not isinstance(arrays, Mapping) or not arrays:
        raise ValueError(f"{name} must be a non-empty dict from names to arrays")
    copies = {}
    for key, value in arrays.items():
        copies[key] = checks.finite(f"{name}[{key!r}]", value).copy()
        copies[key].flags.writeable = False
        if copies[key].size == 0:
            raise ValueError(f"{name}[{key!r}] is empty")
    return copies


def numeric(problems: Mapping[str, ArrayLike]) -> Problems:
    """Floats become float64. Integers stay, since they may serve as indices."""
    return {
        name: array if array.dtype.kind in "biu" else checks.real(repr(name), array)
        for name, array in as_batch(problems).items()
    }


def finite_problems(problems: Mapping[str, ArrayLike]) -> Problems:
    batch = numeric(problems)
    for name, array in batch.items():
        finite = np.isfinite(array).all(axis=tuple(range(1, array.ndim)))
        if not finite.all():
            raise ValueError(f"{name!r} is not finite in problem {finite.argmin()}")
    return batch


def iterate(source: str, result: object, like: Named | None = None) -> Named:
    if not isinstance(result, Mapping) or not result:
        kind = type(result).__name__
        raise ValueError(f"{source} must return a dict of named arrays, not a {kind}")
    arrays = {name: jnp.asarray(value, dtype=float) for name, value in result.items()}
    if like is not None and shapes(arrays) != shapes(like):
        raise ValueError(
            f"{source} must keep the names and shapes {shapes(like)} of the iterate, "
            f"but gave {shapes(arrays)}"
        )
    return arrays


def score(result: Any) -> Any:
    if shape := jnp.shape(result):
        raise ValueError(f"the metric must give one number a problem, not {shape}")
    return result


def shapes(arrays: Named, skip: int = 0) -> dict[str, tuple[int, ...]]:
    return {name: np.shape(array)[skip:] for name, array in arrays.items()}


@contextmanager
def explained(problems: Problems) -> Iterator[None]:
    """Report the shapes that a reader's function was given when it failed."""
    try:
        yield
    except (TypeError, ValueError, KeyError, IndexError, AttributeError) as error:
        raise ValueError(
            f"the optimizer failed on problems of shapes {shapes(problems, skip=1)}. "
            "Its functions and the metric get one problem, and an iterate as a dict. "
            f"{type(error).__name__}: {error}"
        ) from error
