"""A table of statements that are all true together, and the questions it answers."""

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from certopt import checks
from certopt.checks import Array
from certopt.parametric import wording
from certopt.parametric.solver import as_steps

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """Statements about a fresh problem, which all hold with confidence 1 - delta.

    Entry (i, j) of the table says: after `steps[j]` steps, the metric is at most
    `tolerances[i, j]` with probability at least `success_rates[i, j]`. The two arrays
    broadcast against each other. If `steps` is None there is one column.

    Every answer below follows from the table by logic alone, so you may ask as many
    questions as you like, in any order. `basis` says how delta was spent.
    """

    tolerances: Array
    success_rates: Array
    steps: Array | None
    delta: float
    samples: int
    metric: str = "value"
    basis: str = ""

    def __post_init__(self) -> None:
        steps = None if self.steps is None else as_steps(self.steps)
        tolerances = checks.real("tolerances", self.tolerances)
        rates = checks.probability("success_rates", self.success_rates)
        columns = 1 if steps is None else len(steps)
        shape = np.broadcast_shapes(tolerances.shape, rates.shape, (1, columns))
        if shape[1:] != (columns,):
            raise ValueError(f"the table has shape {shape}, but {columns} steps")
        object.__setattr__(self, "tolerances", np.broadcast_to(tolerances, shape))
        object.__setattr__(self, "success_rates", np.broadcast_to(rates, shape))
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "delta", checks.level("delta", self.delta))

    def success_rate(self, tolerance: float, step: int | None = None) -> Array:
        """A lower bound on P(metric <= tolerance), at one step or at each of them."""
        implies = self._within(tolerance)
        return self._at(step, self.success_rates.max(0, where=implies, initial=0))

    def tolerance(self, quantile: float, step: int | None = None) -> Array:
        """An upper bound on a quantile of the metric, at one step or at each of them.

        It is infinite where nothing is certified.
        """
        implies = self.success_rates >= checks.level("quantile", quantile)
        implies &= ~np.isnan(self.tolerances)
        return self._at(step, self.tolerances.min(0, where=implies, initial=np.inf))

    def steps_needed(self, tolerance: float, quantile: float) -> int | None:
        """The first step at which that share meets the tolerance, or else None."""
        if self.steps is None:
            raise ValueError("this certificate has no steps")
        enough = self.success_rate(tolerance) >= checks.level("quantile", quantile)
        return int(self.steps[enough][0]) if enough.any() else None

    def claim(
        self,
        *,
        quantile: float | None = None,
        tolerance: float | None = None,
        step: int | None = None,
    ) -> str:
        """State a guarantee in a sentence, with its numbers rounded to the safe side.

        What you leave out is filled in: first the highest share, then the least
        tolerance, then the earliest step.
        """
        fits = (self.tolerances < np.inf) & (self.success_rates > 0)
        if step is not None:
            fits &= np.arange(fits.shape[1]) == self._column(step)
        if tolerance is not None:
            fits &= self._within(tolerance)
        if quantile is not None:
            fits &= self.success_rates >= checks.level("quantile", quantile)
        if not fits.any():
            return wording.no_claim(self, quantile, tolerance, step)
        if quantile is None:
            best = self.success_rates[fits].max()
            fits &= self.success_rates == best
            quantile = wording.round_share_down(best)
        if tolerance is None:
            least = self.tolerances[fits].min()
            fits &= self.tolerances == least
            tolerance = wording.round_up(least)
        if self.steps is not None:
            step = int(self.steps[fits.any(axis=0)][0])
        return wording.claim(self, quantile, tolerance, step)

    def plot(
        self, quantiles: tuple[float, ...] | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the certified quantiles against the step. Needs matplotlib.

        A certificate of one column draws the success rate against the tolerance.
        """
        from certopt.parametric.plotting import plot_certificate

        return plot_certificate(self, quantiles, ax)

    def __repr__(self) -> str:
        return self.claim()

    def _repr_html_(self) -> str:
        claim, basis = html.escape(self.claim()), html.escape(self.basis)
        return f"<p>{claim}<br><small>{basis}</small></p>"

    def _within(self, tolerance: float) -> Array:
        limit = checks.single("tolerance", checks.finite("tolerance", tolerance))
        return self.tolerances <= limit

    def _column(self, step: int) -> int:
        if self.steps is None or step not in self.steps:
            raise ValueError(f"step {step} was not measured, so nothing is known of it")
        return int(np.searchsorted(self.steps, step))

    def _at(self, step: int | None, columns: Array) -> Array:
        if step is not None:
            return columns[self._column(step)]
        return columns[0] if self.steps is None else columns
