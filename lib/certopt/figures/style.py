"""One look for every figure, and one colour for each idea."""

from collections.abc import Iterable
from dataclasses import dataclass

import matplotlib as mpl
from cycler import cycler
from matplotlib.axis import Axis
from matplotlib.ticker import NullLocator


@dataclass(frozen=True)
class Palette:
    """Okabe and Ito's colour-blind-safe hues, and greys, by what they mean."""

    learner: str = "#0072B2"  # the method under study, and what it was seen to do
    optimistic: str = "#E69F00"
    pessimistic: str = "#009E73"
    violation: str = "#D55E00"  # also any method or claim that fails
    baseline: str = "#CC79A7"  # the method that it is compared with
    variant: str = "#56B4E9"  # the same on another input, or a close relative
    bound: str = "#000000"  # what a theorem promises, usually dashed
    comparator: str = "#000000"  # the truth or the best in hindsight, never dashed
    feasible: str = "#D9D9D9"
    guide: str = "#666666"  # domains, reference lines and notes


COLORS = Palette()


def use_style() -> None:
    """Set matplotlib's defaults: narrow figures with large type suit a phone."""
    mpl.rcParams.update(
        {
            "figure.figsize": (6.0, 3.7),
            "figure.dpi": 110,
            "figure.facecolor": "white",
            "figure.constrained_layout.use": True,
            "font.size": 11.5,
            "axes.titlesize": 11.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(
                color=[COLORS.learner, COLORS.baseline, COLORS.variant]
            ),
            "lines.linewidth": 1.8,
            "legend.frameon": False,
            "legend.fontsize": 10.5,
        }
    )


def plain_ticks(axis: Axis, values: Iterable[float]) -> None:
    """Label a short logarithmic axis with plain numbers, which do not overlap."""
    ticks = list(values)
    axis.set_ticks(ticks, [f"{tick:,g}" for tick in ticks])
    axis.set_minor_locator(NullLocator())
