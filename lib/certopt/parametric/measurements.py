"""The scores of a solver on a sample of problems."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from certopt import checks
from certopt.checks import Array
from certopt.parametric.solver import as_steps


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """One metric on independent problems. NaN marks a run that failed.

    `values[i, j]` is the score of problem i after `steps[j]` steps. Without `steps`,
    `values[i]` is the only score of problem i.
    """

    values: Array
    steps: Array | None = None
    metric: str = "value"

    def __post_init__(self) -> None:
        values = checks.real("values", self.values)
        steps = None if self.steps is None else as_steps(self.steps)
        columns = () if steps is None else steps.shape
        if values.ndim == 0 or values.shape[1:] != columns:
            expected = "(problems,)" if steps is None else f"(problems, {len(steps)})"
            raise ValueError(
                f"values must have shape {expected}, not {values.shape}; "
                "Measurements(values, steps) names the step of each column"
            )
        if len(values) == 0:
            raise ValueError("values is empty")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "steps", steps)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, problems: slice | Array) -> "Measurements":
        """The measurements of some of the problems, such as `runs[:100]`."""
        if isinstance(problems, tuple | int | np.integer):
            raise ValueError("give a slice or a list of problems, or index `.values`")
        return Measurements(self.values[problems], self.steps, self.metric)

    def __repr__(self) -> str:
        when = "" if self.steps is None else f" at {len(self.steps)} step counts"
        failed = np.isnan(self.values).reshape(len(self), -1).any(axis=1).sum()
        return f"{self.metric} of {len(self)} problems{when}; {failed} runs failed"
