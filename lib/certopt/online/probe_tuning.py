"""Settings of MP-ROGD whose regret does not grow with the dimension."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import Array
from certopt.online.domains import Domain
from certopt.online.rounding import rounding_allowance
from certopt.online.steps import rogd_step


class ProbeSettings(TypedDict):
    step_size: Array
    start: Array
    safe_radius: Array
    shrinkage: Array
    probe_radius: Array
    margin: Array


def probe_settings(
    domain: Domain,
    smoothness: ArrayLike,
    strong_convexity: ArrayLike,
    gradient_bound: ArrayLike,
    rounds: ArrayLike,
    start: ArrayLike,
    safe_radius: ArrayLike,
    depth: ArrayLike,
    margin: ArrayLike = 0,
) -> ProbeSettings:
    """The other arguments of `MPROGD`, for regret near D G sqrt((4 kappa - 1) T).

    `depth` is a number with g(start) <= -depth. If the theory asks for a probe radius
    that rounding or noise would swamp, a larger one is used. That is safe, but gives
    up a strip along the boundary, which the regret bound does not count.
    """
    L, M = inputs.curvatures(smoothness, strong_convexity)
    G, D = inputs.positive("gradient_bound", gradient_bound), domain.diameter
    r = inputs.positive("safe_radius", safe_radius)
    beta = inputs.positive("depth", depth)
    margin = inputs.non_negative("margin", margin)
    start, kappa = domain._points("start", start), L / M
    if (kappa == 1).any():
        raise ValueError("smoothness must exceed strong_convexity: round it up")

    step_size = rogd_step(D, G, rounds, 2 * kappa)
    alpha = step_size * G / D
    # Half of what the proof allows, which leaves the other half for rounding.
    widest = (kappa - 1) / (kappa + 1) * beta / (math.sqrt(start.shape[-1]) * L * D)
    # Below this radius, noise adds more error to a difference than bending does.
    noise = rounding_allowance(start, -beta, 0 * start, L, M, D) + margin / 2
    finest = 2 * np.sqrt(noise / L)
    alpha = np.minimum(np.maximum(alpha, finest / r), 0.5)
    return ProbeSettings(
        step_size=step_size,
        start=start,
        safe_radius=r,
        shrinkage=alpha,
        probe_radius=np.minimum(
            alpha * r, np.maximum(step_size * G / D * widest, finest)
        ),
        margin=margin,
    )
