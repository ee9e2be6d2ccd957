"""The loop that both kinds of training share: Adam on random batches of problems."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import jax
import numpy as np
import optax
from tqdm import tqdm

from certopt import checks
from certopt.parametric.problems import Problems, count_rows
from certopt.parametric.scheduling import PROGRESS_DELAY

# A loss takes the parameters, a batch of problems and some standard normal noise.
# It gives the number to lower, and the score of each problem.
Loss = Callable[[Any, Any, Any], tuple[jax.Array, jax.Array]]


@dataclass(frozen=True)
class Descent:
    updates: int
    batch_size: int
    learning_rate: float
    progress: bool

    def __post_init__(self) -> None:
        rate = checks.positive("learning_rate", self.learning_rate)
        object.__setattr__(self, "learning_rate", checks.single("learning_rate", rate))
        for name, least in [("updates", 1), ("batch_size", 2)]:
            object.__setattr__(
                self, name, checks.count(name, getattr(self, name), least)
            )

    def minimise(
        self,
        loss: Loss,
        start: Any,
        problems: Problems,
        noise_shapes: Mapping[str, tuple[int, ...]],
        rng: np.random.Generator,
    ) -> Any:
        """Descend from `start`, a nest of arrays, and return it as float64 arrays."""
        adam = self._adam()

        @jax.jit
        def update(parameters: Any, state: Any, batch: Any, noise: Any) -> Any:
            gradient, scores = jax.grad(loss, has_aux=True)(parameters, batch, noise)
            length = optax.tree.norm(gradient)
            # One freak batch must not throw the weights far, and a loss has any scale.
            direction = jax.tree.map(lambda part: part / (length + 1e-30), gradient)
            change, state = adam.update(direction, state)
            return optax.apply_updates(parameters, change), state, (scores, length)

        # A Python float changes type in the first update, which would compile again.
        start = jax.tree.map(np.asarray, start)
        # Dispatched one by one, each of these small operations would be compiled.
        parameters, state = jax.jit(lambda start: (start, adam.init(start)))(start)
        n = count_rows(problems)
        with tqdm(
            range(self.updates),
            unit=" updates",
            delay=PROGRESS_DELAY,
            disable=not self.progress,
        ) as bar:
            for done in bar:
                rows = rng.integers(n, size=self.batch_size)
                batch = {name: array[rows] for name, array in problems.items()}
                noise = {
                    name: rng.standard_normal(shape, dtype=np.float32)
                    for name, shape in noise_shapes.items()
                }
                parameters, state, seen = update(parameters, state, batch, noise)
                scores, length = map(np.asarray, seen)
                if not np.isfinite(np.append(scores, length)).all():
                    _diverged(f"a score or gradient is not finite after {done} updates")
                if done == 0:
                    ceiling = scores.max() + max(np.abs(scores).max(), 1)
        if np.median(scores) > ceiling:
            _diverged(f"the median score has risen to {np.median(scores):.3g}")
        return jax.tree.map(lambda array: np.asarray(array, dtype=float), parameters)

    def _adam(self) -> optax.GradientTransformation:
        """An update moves each array by about the learning rate, whatever its size."""
        warm_up = self.updates // 20
        rate = optax.warmup_cosine_decay_schedule(
            0, self.learning_rate, warm_up, self.updates
        )
        by_size = optax.stateless_with_tree_map(lambda step, _: step / step.size**0.5)
        return optax.chain(optax.adam(rate, b2=0.99), by_size)


def _diverged(reason: str) -> NoReturn:
    raise FloatingPointError(
        f"training diverged: {reason}. Lower the learning rate, and check that the "
        "metric and its gradient are finite. A norm, root or logarithm that can be "
        "taken at zero needs a small number added inside it"
    )
