"""How a batch of problems meets a CVXPY model: by the names of its parameters."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np

from certopt import checks
from certopt.checks import Array
from certopt.parametric.problems import Problems, count_rows, entry

_CONES = {
    "soc": "second-order",
    "exp": "exponential",
    "psd": "positive semidefinite",
    "p3d": "power",
    "pnd": "power",
}


def check_model(problem: cp.Problem) -> None:
    if not isinstance(problem, cp.Problem):
        raise ValueError(f"expected a cvxpy.Problem, not a {type(problem).__name__}")
    if problem.is_mixed_integer():
        raise ValueError("integer and boolean variables are not supported")
    if not problem.is_dcp():
        raise ValueError("the problem is not convex by CVXPY's rules (DCP)")
    if not problem.parameters():
        raise ValueError("the problem has no cvxpy.Parameter, so nothing can vary")
    if not problem.variables():
        raise ValueError("the problem has no cvxpy.Variable, so nothing can be chosen")
    for leaves in problem.parameters(), problem.variables():
        name, uses = Counter(leaf.name() for leaf in leaves).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"{uses} parameters or variables share the name {name!r}")
        for leaf in leaves:
            if leaf.is_complex():
                raise ValueError(f"{leaf.name()!r} is complex, which is not supported")


def refuse_cones(dims: Any, solver: str, supported: tuple[str, ...]) -> None:
    """Name any cone in CVXPY's `dims` beyond the linear ones and the supported."""
    needed = {
        name
        for key, name in _CONES.items()
        if getattr(dims, key) and key not in supported
    }
    if needed:
        raise ValueError(
            f"this problem needs the {' and '.join(sorted(needed))} cone, which "
            f"{solver} does not support; try CvxpySolver with SCS or CLARABEL"
        )


@dataclass(frozen=True)
class Slot:
    """What a model asks of one parameter. Unlike CVXPY's objects, it is plain data."""

    name: str
    shape: tuple[int, ...]
    nonneg: bool
    nonpos: bool

    @classmethod
    def of(cls, parameter: cp.Parameter) -> "Slot":
        signs = parameter.is_nonneg(), parameter.is_nonpos()
        return cls(parameter.name(), parameter.shape, *signs)

    def read(self, problems: Problems) -> Array:
        values = entry(problems, self.name, self.shape)
        wrong = (self.nonneg & (values < 0)) | (self.nonpos & (values > 0))
        return checks.require(~wrong, self.name, values, "of the sign that it declares")


def read_parameters(slots: list[Slot], problems: Problems) -> tuple[list[Array], Array]:
    """Each parameter's values, and which problems have only finite ones."""
    values = [slot.read(problems) for slot in slots]
    n = count_rows(problems)
    finite = [np.isfinite(array).reshape(n, -1).all(axis=1) for array in values]
    return values, np.all(finite, axis=0)
