"""Run an optimizer with random weights, in batches that fit in memory."""

from typing import Any

import jax
import numpy as np
from joblib import cpu_count, parallel_config

from certopt.checks import Array
from certopt.learned import validation
from certopt.learned.unrolled import Metric, Unrolled
from certopt.learned.validation import Named, Weights
from certopt.parametric.problems import Problems, Seed, count_rows
from certopt.parametric.scheduling import map_batches

_WEIGHTS_IN_MEMORY = 2**21
_NUMBERS_IN_CACHE = 2**16
_ROWS_IN_A_BATCH = 256, 2048
_MOST_THREADS = 4
_ROW = "row of the sample"


def blocked_scores(
    optimizer: Unrolled, metric: Metric, draws: Named, batch: Named, every_step: bool
) -> jax.Array:
    """Cut the batch into equal blocks, and run each on its own draw of the weights."""

    def run(weights: Named, problem: Named) -> jax.Array:
        return optimizer.scores(weights, problem, metric, every_step)

    count = count_rows(draws)
    if count == count_rows(batch):
        return jax.vmap(run)(draws, batch)
    blocks = {name: a.reshape(count, -1, *a.shape[1:]) for name, a in batch.items()}
    scores = jax.vmap(jax.vmap(run, in_axes=(None, 0)))(draws, blocks)
    return scores.reshape(-1, *scores.shape[2:])


def draw_weights(
    mean: Weights, deviation: Weights, count: int, rng: np.random.Generator
) -> Weights:
    """Independent draws, stacked along a new first axis."""
    draws = {name: rng.standard_normal((count, *mean[name].shape)) for name in mean}
    for name, array in draws.items():
        array *= deviation[name]
        array += mean[name]
    return draws


def sampled_scores(
    mean: Unrolled,
    deviation: Weights,
    metric: Metric,
    problems: Problems,
    block: int,
    rng: Seed,
    progress: bool,
) -> Array:
    """Score every step in float64, with fresh weights for each `block` problems."""
    n = count_rows(problems)
    numbers = sum(array[0].size for array in problems.values()) + mean.size
    rows = int(np.clip(_NUMBERS_IN_CACHE // numbers, *_ROWS_IN_A_BATCH))
    draws = max(1, min(_WEIGHTS_IN_MEMORY // mean.size, min(rows, n) // block))
    # The seed that drew the problems may be passed again, so its stream is not used.
    seed = int(np.random.default_rng(rng).integers(2**63))

    @jax.jit
    def run(weights: Named, batch: Named) -> jax.Array:
        return blocked_scores(mean, metric, weights, batch, every_step=True)

    def task(batch: Problems) -> Array:
        stream = np.random.default_rng([seed, batch[_ROW][0]])
        weights = draw_weights(mean.weights, deviation, draws, stream)
        full = {name: _padded(batch[name], draws * block) for name in problems}
        with jax.enable_x64(True), validation.explained(problems):
            return np.asarray(run(weights, full))[: count_rows(batch)]

    numbered = {**problems, _ROW: np.arange(n)}
    threads = min(cpu_count(), _MOST_THREADS)
    with parallel_config("threading"):
        parts = map_batches(task, numbered, draws * block, threads, progress)
    return np.concatenate(parts)


def _padded(array: Array, rows: int) -> Any:
    """Repeat rows to fill the last batch, which then needs no second compilation."""
    return array if len(array) == rows else np.resize(array, (rows, *array.shape[1:]))
