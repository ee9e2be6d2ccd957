"""Train any unrolled optimizer: on its mean score, or on its PAC-Bayes bound."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.learned import validation
from certopt.learned.descent import Descent
from certopt.learned.objective import training_loss
from certopt.learned.posterior import Posterior
from certopt.learned.unrolled import Metric, Unrolled
from certopt.learned.validation import Named, Weights
from certopt.parametric.problems import Problems, Seed, count_rows

# The first noise on an array of weights has about this length, in learning rates.
_FIRST_NOISE = 1 / 3
# Noise that grew as fast as the means move would drown steps before they are learned.
_NOISE_PACE = 0.045
_WEIGHTS_PER_UPDATE = 2**16


def train(
    optimizer: Unrolled,
    problems: Mapping[str, ArrayLike],
    metric: Metric,
    *,
    rng: Seed,
    updates: int = 1000,
    batch_size: int = 64,
    learning_rate: float = 0.3,
    progress: bool = True,
) -> Unrolled:
    """Lower the mean of `metric(iterate, problem)` after the last step, by Adam.

    An update moves each array of weights a distance of about `learning_rate` at most.
    A run of more than two seconds shows progress, and one that diverges raises
    FloatingPointError. To certify the result, `measure` it on problems held out.
    """
    _require_unrolled(optimizer)
    descent = Descent(updates, batch_size, learning_rate, progress)
    sample, rng = validation.finite_problems(problems), np.random.default_rng(rng)
    return _fit_weights(optimizer, sample, metric, descent, rng)


def train_on_bound(
    optimizer: Unrolled,
    problems: Mapping[str, ArrayLike],
    metric: Metric,
    *,
    rng: Seed,
    quantile: float = 0.9,
    prior_share: float = 0.0,
    updates: int = 1000,
    batch_size: int = 64,
    learning_rate: float = 0.3,
    progress: bool = True,
) -> Posterior:
    """Train a Gaussian posterior by minimising its PAC-Bayes bound at the last step.

    The bound is taken at the tolerance that a share `quantile` of runs now meet, so
    the tolerance falls as training goes on. The other settings are those of `train`.

    The prior is centred on the optimizer's weights. Neither they nor its start, its
    step or the metric may depend on `problems`, even through a scale or a mean. With
    `prior_share`, a random share of the problems first trains the centre as `train`
    would, and the posterior and its certificate use only the rest.
    """
    _require_unrolled(optimizer)
    if optimizer.trained:
        raise ValueError(
            "these weights were trained on data, so a prior centred on them may have "
            "seen the problems. Pass the untrained optimizer, and set prior_share"
        )
    descent = Descent(updates, batch_size, learning_rate, progress)
    quantile, rng = checks.level("quantile", quantile), np.random.default_rng(rng)
    for_prior, rest = _split(validation.finite_problems(problems), prior_share, rng)
    if for_prior is not None:
        optimizer = _fit_weights(optimizer, for_prior, metric, descent, rng)
    return _fit_posterior(optimizer, rest, metric, quantile, descent, rng)


def _fit_weights(
    optimizer: Unrolled,
    problems: Problems,
    metric: Metric,
    descent: Descent,
    rng: np.random.Generator,
) -> Unrolled:
    def loss(weights: Named, batch: Named, noise: Named) -> tuple[Any, Any]:
        run = partial(optimizer.scores, weights, metric=metric, every_step=False)
        scores = jax.vmap(run)(batch)
        return scores.mean(), scores

    with validation.explained(problems):
        weights = descent.minimise(loss, optimizer.weights, problems, {}, rng)
    return _with_weights(optimizer, weights)


def _fit_posterior(
    prior: Unrolled,
    problems: Problems,
    metric: Metric,
    quantile: float,
    descent: Descent,
    rng: np.random.Generator,
) -> Posterior:
    n, rate = count_rows(problems), descent.learning_rate
    most = max(1, min(_WEIGHTS_PER_UPDATE // prior.size, descent.batch_size))
    draws = next(d for d in range(most, 0, -1) if descent.batch_size % d == 0)

    def loss(parameters: Any, batch: Named, noise: Named) -> tuple[Any, Any]:
        shifts = {name: own["shift"] for name, own in parameters.items()}
        deviations = {name: _deviation(parameters[name], rate, jnp) for name in shifts}
        return training_loss(
            prior, shifts, deviations, noise, batch, metric, quantile, n
        )

    start = {
        name: {"shift": np.zeros_like(w), "spread": np.zeros_like(w), "scale": 0.0}
        for name, w in prior.weights.items()
    }
    shapes = {name: (draws, *w.shape) for name, w in prior.weights.items()}
    with validation.explained(problems):
        result = descent.minimise(loss, start, problems, shapes, rng)
    mean = {name: w + result[name]["shift"] for name, w in prior.weights.items()}
    deviation = {name: _deviation(result[name], rate, np) for name in mean}
    trained = _with_weights(prior, mean)
    return Posterior(trained, deviation, prior.weights, metric, problems)


def _require_unrolled(optimizer: object) -> None:
    if not isinstance(optimizer, Unrolled):
        kind = type(optimizer).__name__
        raise ValueError(f"only an Unrolled optimizer has weights to train, not {kind}")


def _deviation(own: Named, rate: float, xp: Any) -> Any:
    """One factor for the array and one for each weight."""
    rate = min(rate, 0.3)  # a rate below the default means that the weights are small
    first = _FIRST_NOISE * rate / own["shift"].size ** 0.5
    return first * xp.exp(_NOISE_PACE / rate * (own["scale"] + own["spread"]))


def _split(
    problems: Problems, prior_share: float, rng: np.random.Generator
) -> tuple[Problems | None, Problems]:
    n = count_rows(problems)
    share = checks.single("prior_share", checks.probability("prior_share", prior_share))
    if share == 0:
        return None, problems
    cut = round(share * n)
    if not 0 < cut < n:
        raise ValueError(f"prior_share = {share} of {n} problems leaves a part empty")
    # At random, since the two ends of a sorted sample are not samples themselves.
    chosen = rng.permutation(n) < cut
    first = {name: array[chosen] for name, array in problems.items()}
    return first, {name: array[~chosen] for name, array in problems.items()}


def _with_weights(optimizer: Unrolled, weights: Weights) -> Unrolled:
    in_order = {name: weights[name] for name in optimizer.weights}  # JAX sorts names
    return replace(optimizer, weights=in_order, trained=True)
