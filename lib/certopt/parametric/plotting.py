"""How a certificate draws itself. Imported only when a plot is asked for."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from certopt.checks import Array
from certopt.parametric.certificate import Certificate
from certopt.parametric.wording import percent, round_share_down


def plot_certificate(
    certificate: Certificate, quantiles: tuple[float, ...] | None, ax: Axes | None
) -> Axes:
    if ax is None:
        _, ax = plt.subplots()
    if certificate.steps is None or len(certificate.steps) == 1:
        _success_against_tolerance(certificate, ax)
    else:
        levels = _levels(certificate) if quantiles is None else quantiles
        _quantiles_against_step(certificate, certificate.steps, np.ravel(levels), ax)
    ax.set_title(
        f"Certified from {certificate.samples} samples, δ = {certificate.delta:g}"
    )
    return ax


def _levels(certificate: Certificate) -> tuple[float, ...]:
    """The few quantiles that were fixed in advance, or else the usual ones."""
    rates = np.unique(certificate.success_rates)
    rates = rates[(rates > 0) & (rates < 1)]
    if len(rates) <= 4:
        return tuple(round_share_down(rate) for rate in rates)
    usual = tuple(level for level in (0.5, 0.9, 0.99) if level <= rates[-1])
    return usual or (round_share_down(rates[-1]),)


def _quantiles_against_step(
    certificate: Certificate, steps: Array, quantiles: Array, ax: Axes
) -> None:
    curves = np.array([certificate.tolerance(quantile) for quantile in quantiles])
    marker = "o" if len(steps) <= 25 else None
    for quantile, curve in zip(quantiles, curves, strict=True):
        label = f"{percent(quantile)} of problems"
        if np.all(curve == np.inf):
            label += ": not certified"
        ax.plot(steps, curve, marker=marker, markersize=4, label=label)
    ax.set(
        xlabel="steps", ylabel=f"bound on {certificate.metric}", yscale=_scale(curves)
    )
    if len(quantiles):
        ax.legend()


def _success_against_tolerance(certificate: Certificate, ax: Axes) -> None:
    order = np.argsort(certificate.tolerances[:, 0])
    tolerances = certificate.tolerances[order, 0]
    rates = np.maximum.accumulate(certificate.success_rates[order, 0])
    marker = "o" if len(order) <= 25 else None
    ax.plot(tolerances, rates, drawstyle="steps-post", marker=marker, markersize=4)
    ax.set(
        xlabel=f"tolerance on {certificate.metric}",
        ylabel="certified success rate",
        xscale=_scale(tolerances),
        ylim=(0, 1.02),
    )


def _scale(values: Array) -> str:
    """Logarithmic for positive values that span more than a decade."""
    shown = values[np.isfinite(values)]
    return "log" if shown.size and 0 < 10 * shown.min() < shown.max() else "linear"
