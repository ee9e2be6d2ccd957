"""What a solver is, and the loop that all fixed-point solvers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.checks import Array
from certopt.parametric.problems import Problems, as_batch, count_rows, split


@dataclass(frozen=True, eq=False, repr=False)
class Iterate:
    """Where a solver stands on a batch. Each array has one row for each problem.

    `iterate[name]` is a copy of the candidate value of a variable. `state` is the
    point z^k of a fixed-point solver, which can warm-start another run.
    """

    variables: Mapping[str, Array]
    residual: Array
    steps_taken: Array | int
    state: Array | None = None

    def __getitem__(self, name: str) -> Array:
        if name not in self.variables:
            raise ValueError(f"no variable {name!r}, only {list(self.variables)}")
        return copy(self.variables[name])

    def __repr__(self) -> str:
        return f"Iterate of {len(self.residual)} problems: {', '.join(self.variables)}"


class Solver(Protocol):
    def run(self, problems: Problems, steps: Iterable[int]) -> Iterator[Iterate]:
        """Yield the iterate after each of these increasing numbers of steps."""


def as_steps(steps: int | Iterable[int]) -> Array:
    """An increasing array of step counts. One number k stands for 0, 1, ..., k."""
    if not isinstance(steps, Iterable):
        return np.arange(checks.count("steps", steps) + 1)
    counts = checks.whole("steps", list(steps)).astype(int)
    if counts.ndim != 1 or counts.size == 0 or np.any(np.diff(counts) <= 0):
        raise ValueError("steps must be a non-empty, strictly increasing sequence")
    return counts


def starting_point(start: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    """Zero, or a warm start: one for each problem, or one for all of them."""
    if start is None:
        return np.zeros(shape)
    start = checks.real("start", start)
    if start.shape not in (shape, shape[1:], (1, *shape[1:])):
        raise ValueError(f"start must have shape {shape}, not {start.shape}")
    return np.broadcast_to(start, shape).copy()


class FixedPointSolver(ABC):
    """A solver that repeats one step. A subclass supplies `iterates`."""

    batch_size = 256  # how many problems to advance together

    @abstractmethod
    def iterates(
        self, problems: Problems, start: ArrayLike | None = None
    ) -> Iterator[Iterate]:
        """Yield z^0, z^1, ... without end, each with its residual |F(z^k) - z^k|."""

    def run(self, problems: Problems, steps: Iterable[int]) -> Iterator[Iterate]:
        return self._select(problems, as_steps(steps), None)

    def solve(
        self,
        problems: Mapping[str, ArrayLike],
        steps: int,
        start: ArrayLike | None = None,
    ) -> Iterate:
        """The iterate after exactly `steps` steps, from zero or from `start`."""
        batch, only = as_batch(problems), [checks.count("steps", steps)]
        n = count_rows(batch)
        if n <= self.batch_size:
            return next(self._select(batch, only, start))
        if start is not None:
            start = starting_point(start, (n, *np.shape(start)[-1:]))
        parts = [
            next(self._select(piece, only, None if start is None else start[rows]))
            for rows, piece in split(batch, self.batch_size)
        ]
        states = [part.state for part in parts if part.state is not None]
        return Iterate(
            {
                name: np.concatenate([p[name] for p in parts])
                for name in parts[0].variables
            },
            np.concatenate([part.residual for part in parts]),
            only[0],
            np.concatenate(states) if states else None,
        )

    def _select(
        self,
        problems: Mapping[str, ArrayLike],
        steps: Iterable[int],
        start: ArrayLike | None,
    ) -> Iterator[Iterate]:
        numbered = enumerate(self.iterates(as_batch(problems), start))
        for wanted in steps:
            yield next(iterate for k, iterate in numbered if k == wanted)
