"""An optimizer with a fixed number of steps, and weights that can be trained."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.learned import validation
from certopt.learned.validation import Named, Weights
from certopt.parametric import FixedPointSolver, Iterate
from certopt.parametric.problems import Problems

Metric = Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Unrolled(FixedPointSolver):
    """`steps` steps of an algorithm, written in JAX for one problem at a time.

    `start(weights, problem)` gives the first iterate, a dict of named arrays, and
    `step(weights, iterate, problem)` gives the next. A weight named in `per_step` has
    one row for each step, and a step sees only its own row. `start` sees the others.

    It is a solver in the sense of `certopt.parametric`, and runs there in float64.
    Steps past the last repeat the last. `trained` records that data chose the weights.

    >>> descent = Unrolled(
    ...     start=lambda w, problem: {"z": 1.0},
    ...     step=lambda w, it, problem: {"z": (1 - w["eta"] * problem["a"]) * it["z"]},
    ...     steps=2,
    ...     weights={"eta": [0.5, 0.25]},
    ...     per_step=["eta"],
    ... )
    >>> descent.solve({"a": [1.0, 2.0]}, steps=2)["z"]
    array([0.375, 0.   ])
    """

    start: Callable[[Named, Named], Named]
    step: Callable[[Named, Named, Named], Named]
    steps: int
    weights: Weights
    per_step: Sequence[str] = ()
    trained: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        steps = checks.count("steps", self.steps, least=1)
        weights = validation.weights("weights", self.weights)
        names = [self.per_step] if isinstance(self.per_step, str) else self.per_step
        for name in names:
            checks.one_of("each name in per_step", name, weights)
            if weights[name].shape[:1] != (steps,):
                raise ValueError(
                    f"the weight {name!r} needs one row for each of {steps} steps, "
                    f"but has shape {weights[name].shape}"
                )
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "per_step", tuple(names))

    @property
    def size(self) -> int:
        """The number of weights."""
        return sum(array.size for array in self.weights.values())

    def scores(
        self, weights: Named, problem: Named, metric: Metric, every_step: bool = True
    ) -> jax.Array:
        """Run on one problem, and score steps 0, 1, ..., or only the last step.

        An iterate that is not finite scores NaN. This is a pure JAX function.
        """
        shared, rows = self._split(weights)

        def score(iterate: Named) -> jax.Array:
            value = validation.score(metric(iterate, problem))
            finite = [jnp.isfinite(array).all() for array in iterate.values()]
            return jnp.where(jnp.array(finite).all(), value, jnp.nan)

        def advance(iterate: Named, row: Named) -> tuple[Named, jax.Array | None]:
            following = self._step({**shared, **row}, iterate, problem)
            return following, score(following) if every_step else None

        first = self._start(shared, problem)
        last, later = jax.lax.scan(advance, first, rows, length=self.steps)
        return score(last) if later is None else jnp.append(score(first), later)

    def iterates(
        self, problems: Problems, start: ArrayLike | None = None
    ) -> Iterator[Iterate]:
        if start is not None:
            raise ValueError("an unrolled optimizer chooses its own start")
        begin, advance = self._compiled
        shared, rows = self._split(self.weights)
        with jax.enable_x64(True), validation.explained(problems):
            batch = jax.device_put(validation.numeric(problems))
            iterate = begin(shared, batch)
        for k in count():
            row = {name: rows[name][min(k, self.steps - 1)] for name in rows}
            with jax.enable_x64(True), validation.explained(problems):
                following, residual = advance({**shared, **row}, iterate, batch)
            variables = {name: np.asarray(array) for name, array in iterate.items()}
            yield Iterate(variables, np.asarray(residual), k)
            iterate = following

    def __repr__(self) -> str:
        state = "Trained" if self.trained else "Untrained"
        names = ", ".join(self.weights)
        return (
            f"{state} optimizer of {self.steps} steps; {self.size:,} weights: {names}"
        )

    def __getstate__(self) -> dict[str, Any]:
        """Compiled code stays behind when the optimizer goes to another process."""
        return {key: value for key, value in vars(self).items() if key != "_compiled"}

    def _split(self, weights: Named) -> tuple[Named, Named]:
        shared = {name: w for name, w in weights.items() if name not in self.per_step}
        return shared, {name: weights[name] for name in self.per_step}

    def _start(self, weights: Named, problem: Named) -> Named:
        return validation.iterate("start", self.start(weights, problem))

    def _step(self, weights: Named, iterate: Named, problem: Named) -> Named:
        following = self.step(weights, dict(iterate), problem)
        return validation.iterate("step", following, like=iterate)

    @cached_property
    def _compiled(self) -> tuple[Callable[..., Any], Callable[..., Any]]:
        def advance(weights: Named, iterate: Named, problem: Named) -> Any:
            following = self._step(weights, iterate, problem)
            moves = [
                jnp.sum((following[name] - iterate[name]) ** 2) for name in iterate
            ]
            return following, jnp.sqrt(sum(moves))

        begin = jax.vmap(self._start, in_axes=(None, 0))
        return jax.jit(begin), jax.jit(jax.vmap(advance, in_axes=(None, 0, 0)))
