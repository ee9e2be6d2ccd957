"""The smooth stand-in for the certificate that training descends."""

from typing import Any

import jax
import jax.numpy as jnp
from jax.scipy.special import logit, rel_entr

from certopt.learned.gaussian import best_prior_deviation, gaussian_kl
from certopt.learned.sampling import blocked_scores
from certopt.learned.unrolled import Metric, Unrolled
from certopt.learned.validation import Named

# The derivatives of the KL inverse are infinite on the edge of its domain.
_EDGE = 1e-6
_SOFTNESS = 0.25
# The choices and the confidence of a typical certificate cost about this many nats.
_OVERHEAD = 40.0


@jax.custom_jvp
def differentiable_kl_inverse(q: Any, c: Any) -> jax.Array:
    """The largest p with kl(q, p) <= c, for use under `jit` and `grad`. Broadcasts.

    It is not rounded outward: certificates use `certopt.bounds.kl_inverse`.
    """
    q, c = jnp.broadcast_arrays(jnp.asarray(q, float), jnp.asarray(c, float))

    def halve(_: int, interval: tuple[Any, Any]) -> tuple[Any, Any]:
        low, high = interval
        p = (low + high) / 2
        inside = rel_entr(q, p) + rel_entr(1 - q, 1 - p) <= c
        return jnp.where(inside, p, low), jnp.where(inside, high, p)

    _, high = jax.lax.fori_loop(0, 50, halve, (q, jnp.ones_like(q)))
    return jnp.where((q >= 0) & (q <= 1) & (c >= 0), high, jnp.nan)


@differentiable_kl_inverse.defjvp
def kl_inverse_derivative(point: Any, direction: Any) -> tuple[Any, Any]:
    """Differentiate the equation kl(q, p) = c, not the search that solved it."""
    (q, c), (dq, dc) = point, direction
    value = differentiable_kl_inverse(q, c)
    q = jnp.clip(q, _EDGE, 1 - 2 * _EDGE)
    p = jnp.clip(value, q + _EDGE, 1 - _EDGE)
    dp_dc = p * (1 - p) / (p - q)
    dp_dq = dp_dc * (logit(p) - logit(q))
    return value, dp_dq * dq + dp_dc * dc


def smooth_risk(scores: jax.Array, quantile: float) -> jax.Array:
    """The share of scores above their own quantile, with a sigmoid for the step.

    Gradients treat the tolerance and the width as constants.
    """
    seen = jax.lax.stop_gradient(scores)
    tolerance = jnp.quantile(seen, quantile)
    width = _SOFTNESS * seen.std() + 1e-12
    return jax.nn.sigmoid((scores - tolerance) / width).mean()


def smooth_bound(risk: Any, c: Any) -> jax.Array:
    """The bound. Past c = 1 it is useless and nearly flat, so a slope is added."""
    return differentiable_kl_inverse(risk, c) + jax.nn.relu(c - 1)


def training_loss(
    prior: Unrolled,
    shifts: Named,
    deviations: Named,
    noise: Named,
    batch: Named,
    metric: Metric,
    quantile: float,
    n: int,
) -> tuple[jax.Array, jax.Array]:
    """The smoothed bound for `n` problems, judged on one batch, and its scores."""
    weights, kl = {}, 0.0
    for name, shift in shifts.items():
        deviation = deviations[name]
        weights[name] = prior.weights[name] + shift + deviation * noise[name]
        kl += gaussian_kl(shift, deviation, best_prior_deviation(shift, deviation))
    scores = blocked_scores(prior, metric, weights, batch, every_step=False)
    return smooth_bound(smooth_risk(scores, quantile), (kl + _OVERHEAD) / n), scores
