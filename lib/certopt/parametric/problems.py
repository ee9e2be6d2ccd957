"""Batches of problems: named arrays whose first axis counts the problems."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array

Problems = Mapping[str, Array]
Seed = np.random.Generator | int


def draw_problems(
    sampler: Callable[[np.random.Generator], Mapping[str, ArrayLike]], n: int, rng: Seed
) -> Problems:
    """Make a batch from `n` calls of `sampler(rng)`, which draws one problem."""
    rng = np.random.default_rng(rng)
    drawn = []
    for _ in range(checks.count("n", n, least=1)):
        problem = sampler(rng)
        if not isinstance(problem, Mapping):
            raise ValueError("the sampler must return a dict from names to values")
        # A copy, in case the sampler fills the same array each time.
        drawn.append({name: _array(name, problem[name]).copy() for name in problem})
    layouts = [{name: value.shape for name, value in one.items()} for one in drawn]
    for layout in layouts:
        if layout != layouts[0]:
            raise ValueError(f"the sampler gave shapes {layouts[0]} and then {layout}")
    return {name: np.stack([one[name] for one in drawn]) for name in drawn[0]}


def as_batch(problems: Mapping[str, ArrayLike]) -> Problems:
    """Convert to arrays, and check that they hold the same number of problems."""
    if not isinstance(problems, Mapping):
        kind = type(problems).__name__
        raise ValueError(f"problems must be a dict from names to arrays, not a {kind}")
    batch = {name: _array(name, value) for name, value in problems.items()}
    sizes = {name: len(value) if value.ndim else 0 for name, value in batch.items()}
    if len(set(sizes.values())) != 1 or 0 in sizes.values():
        raise ValueError(
            f"each array needs one row for each problem, but the lengths are {sizes}"
        )
    return batch


def count_rows(problems: Problems) -> int:
    return len(next(iter(problems.values())))


def split(problems: Problems, size: int) -> Iterator[tuple[slice, Problems]]:
    """Consecutive batches of at most `size` problems, each with its rows."""
    for first in range(0, count_rows(problems), size):
        rows = slice(first, first + size)
        yield rows, {name: array[rows] for name, array in problems.items()}


def entry(problems: Problems, name: str, shape: tuple[int, ...]) -> Array:
    """The array called `name`, checked to hold one value of this shape a problem."""
    if name not in problems:
        raise ValueError(f"the problems have no {name!r}, only {list(problems)}")
    values = checks.real(name, problems[name])
    if values.ndim == 0 or values.shape[1:] != shape:
        raise ValueError(
            f"{name!r} must have shape {shape} for each problem, after a first axis "
            f"that counts the problems, but its shape is {values.shape}"
        )
    return values


def _array(name: str, value: ArrayLike) -> Array:
    """Any kind of array. Masked entries become NaN."""
    return checks.real(name, value) if np.ma.is_masked(value) else np.asarray(value)
