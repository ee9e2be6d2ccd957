"""From the scores of sampled weights to a certificate, and an account of delta."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from certopt.bounds import kl_inverse, pac_bayes_bound
from certopt.checks import Array
from certopt.parametric import Certificate


@dataclass(frozen=True)
class Budget:
    """How delta is spent, and what that costs.

    Half of delta goes to sampling the weights, and half to PAC-Bayes. Each half is
    shared by all steps and tolerances, and the second also by all priors.
    """

    delta: float
    samples: int
    draws: int
    steps: int
    tolerances: int
    log_priors: float
    kl: float

    @property
    def share(self) -> float:
        """The part of delta for one half, one step and one tolerance."""
        return self.delta / (2 * self.steps * self.tolerances)

    @property
    def nats(self) -> dict[str, float]:
        """The terms that add up to `samples` times the PAC-Bayes bound's radius."""
        return {
            "divergence from the prior": self.kl,
            "choice of prior": self.log_priors,
            "choice of tolerance": float(np.log(self.tolerances)),
            "choice of step": float(np.log(self.steps)),
            "confidence": float(np.log(2 / self.delta)),
            "Maurer's constant": float(np.log(2 * np.sqrt(self.samples))),
        }

    def __repr__(self) -> str:
        return (
            f"{self.samples} samples, Maurer's bound, KL = {self.kl:.1f}. Half of "
            f"delta = {self.delta:g} covers {self.draws} draws of the weights, and "
            f"half covers the samples and exp({self.log_priors:.1f}) priors. Each half "
            f"is shared by {self.steps} step(s) and {self.tolerances} tolerance(s)."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PacBayesCertificate(Certificate):
    """A certificate for an optimizer that draws fresh weights for each problem.

    Its probabilities are over both the problem and the weights. `observed_rates`
    holds the share of successes in the sample, beside each of `success_rates`.
    """

    budget: Budget
    observed_rates: Array

    def claim(self, **question: Any) -> str:
        """As for any certificate, with a reminder that the weights are random."""
        sentence = super().claim(**question).removesuffix(".")
        return f"{sentence}, with fresh weights for each problem."


def posterior_risk_bound(failures: Array, block: int, budget: Budget) -> Array:
    """Bound the empirical risk from the draws, and then the risk from that."""
    n, draws, share = budget.samples, budget.draws, budget.share
    slots = draws * block  # more than n if the last block is short
    sampled = kl_inverse(failures / slots, -np.log(share) / draws)
    empirical = np.minimum(sampled * (slots / n), 1)
    return pac_bayes_bound(empirical, budget.kl + budget.log_priors, n, share)


def calibrate(
    scores: Array, grid: Array, block: int, budget: Budget, metric: str
) -> PacBayesCertificate:
    """Certify each column of `scores` at each tolerance of an increasing grid."""
    n, steps = scores.shape
    columns = []
    for column in scores.T:
        # Only the first tolerance that each score meets can add a statement.
        first, counts = np.unique(np.searchsorted(grid, column), return_counts=True)
        met = first < len(grid)  # NaN sorts last, and so meets none
        columns.append((grid[first[met]], n - np.cumsum(counts[met])))
    rows = max(1, *(len(levels) for levels, _ in columns))
    tolerances, failures = np.full((rows, steps), np.inf), np.full((rows, steps), n)
    for k, (levels, counts) in enumerate(columns):
        tolerances[: len(levels), k], failures[: len(levels), k] = levels, counts
    distinct, index = np.unique(failures, return_inverse=True)
    risks = posterior_risk_bound(distinct, block, budget)[index]
    return PacBayesCertificate(
        tolerances,
        1 - risks,
        np.arange(steps),
        budget.delta,
        n,
        metric,
        repr(budget),
        budget=budget,
        observed_rates=1 - failures / n,
    )


@cache
def three_digit_numbers() -> Array:
    """Zero, and each number of three significant digits from 1e-16 to 1e16 in size."""
    sizes = [float(f"{m}e{e}") for e in range(-18, 14) for m in range(100, 1000)]
    return np.concatenate([np.negative(sizes[::-1]), [0], sizes])
