"""A Gaussian distribution over an optimizer's weights, which can certify itself."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from certopt import checks
from certopt.learned import calibration, gaussian, sampling, validation
from certopt.learned.calibration import Budget, PacBayesCertificate
from certopt.learned.unrolled import Metric, Unrolled
from certopt.learned.validation import Weights
from certopt.parametric import Measurements
from certopt.parametric.problems import Problems, Seed, count_rows

# About a minute of drawing normal numbers on two cores.
_AFFORDABLE_WEIGHTS = 2**33


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Independent normal weights around those of `mean`. Made by `train_on_bound`.

    It keeps the `problems` that its prior has never seen, and certifies on no others.
    """

    mean: Unrolled
    deviation: Weights
    prior_mean: Weights
    metric: Metric
    problems: Problems

    def __post_init__(self) -> None:
        expected = validation.shapes(self.mean.weights)
        for name in ("deviation", "prior_mean"):
            arrays = validation.weights(name, getattr(self, name))
            if validation.shapes(arrays) != expected:
                raise ValueError(f"{name} must have the weights' shapes, {expected}")
            object.__setattr__(self, name, arrays)
        for array in self.deviation.values():
            checks.positive("deviation", array)
        object.__setattr__(self, "problems", validation.finite_problems(self.problems))

    @property
    def prior_deviation(self) -> dict[str, float]:
        """For each array of weights, the deviation of the prior, from a fixed grid."""
        return {
            name: gaussian.tuned_prior_deviation(shift, self.deviation[name])
            for name, shift in self._shifts().items()
        }

    @property
    def kl(self) -> float:
        """The divergence from the prior, in nats."""
        prior = self.prior_deviation
        total = sum(
            gaussian.gaussian_kl(shift, self.deviation[name], prior[name])
            for name, shift in self._shifts().items()
        )
        return max(float(total), 0.0)

    def draw(self, rng: Seed) -> Unrolled:
        """One optimizer from the posterior. The certificate is for their average."""
        rng = np.random.default_rng(rng)
        draws = sampling.draw_weights(self.mean.weights, self.deviation, 1, rng)
        return replace(self.mean, weights={name: w[0] for name, w in draws.items()})

    def measure(
        self, problems: Mapping[str, ArrayLike], rng: Seed, *, progress: bool = True
    ) -> Measurements:
        """Score every step on any problems, with fresh weights for each problem."""
        return self._measure(validation.finite_problems(problems), 1, rng, progress)

    def certify(
        self,
        delta: float = 0.01,
        *,
        rng: Seed,
        tolerance: ArrayLike | None = None,
        problems_per_draw: int | None = None,
        progress: bool = True,
    ) -> PacBayesCertificate:
        """Bound the chance of failure on a fresh problem with fresh weights.

        The certificate covers every step, every tolerance of three significant digits
        and the tuning of the prior, all together. Naming tolerances in advance is a
        little tighter. Each call spends its own `delta`: do not pick among several.

        It takes one pass over the problems, and each has its own draw of the weights.
        If that needs more than 2**33 random numbers, or if `problems_per_draw` says
        so, blocks of problems share a draw, which is faster and looser.
        """
        delta, n = checks.level("delta", delta), count_rows(self.problems)
        if tolerance is None:
            grid = calibration.three_digit_numbers()
        elif not (grid := np.unique(checks.finite("tolerance", tolerance))).size:
            raise ValueError("tolerance is empty")
        if problems_per_draw is None:
            problems_per_draw = -(-n * self.mean.size // _AFFORDABLE_WEIGHTS)
        block = min(checks.count("problems_per_draw", problems_per_draw, least=1), n)
        grids = [gaussian.prior_grid(array.size) for array in self.deviation.values()]
        budget = Budget(
            delta=delta,
            samples=n,
            draws=-(-n // block),
            steps=self.mean.steps + 1,
            tolerances=len(grid),
            log_priors=float(sum(np.log(len(choices)) for choices in grids)),
            kl=self.kl,
        )
        runs = self._measure(self.problems, block, rng, progress)
        return calibration.calibrate(runs.values, grid, block, budget, runs.metric)

    def __repr__(self) -> str:
        return (
            f"Posterior over {self.mean.size:,} weights, {self.kl:.1f} nats from its "
            f"prior, with {count_rows(self.problems):,} problems to certify on"
        )

    def _shifts(self) -> Weights:
        return {
            name: w - self.prior_mean[name] for name, w in self.mean.weights.items()
        }

    def _measure(
        self, problems: Problems, block: int, rng: Seed, progress: bool
    ) -> Measurements:
        scores = sampling.sampled_scores(
            self.mean, self.deviation, self.metric, problems, block, rng, progress
        )
        name = getattr(self.metric, "__name__", "")
        steps = np.arange(self.mean.steps + 1)
        return Measurements(scores, steps, name if name.isidentifier() else "value")
