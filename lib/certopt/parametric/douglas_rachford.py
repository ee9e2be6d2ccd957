"""Douglas-Rachford splitting for cone programs: the iteration inside SCS.

It has none of SCS's embedding, scaling and acceleration, so its residual never rises.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike

from certopt.checks import Array
from certopt.parametric import kernels
from certopt.parametric.cone_form import ConeForm, Variables
from certopt.parametric.problems import Problems
from certopt.parametric.resolvent import Resolvent, SeparateResolvents
from certopt.parametric.solver import FixedPointSolver, Iterate, starting_point

Map = Callable[[Array], Array]


def douglas_rachford_step(
    z: Array, q: Array, resolvent: Map, project: Map, free: int
) -> Array:
    """F(z) = z + project(2 z_bar - z) - z_bar, where z_bar = (I + S)^{-1} (z - q).

    The first `free` rows are unconstrained, and there the formula reduces to z_bar.
    """
    z_bar = resolvent(z - q)
    reflection = 2 * z_bar[free:] - z[free:]
    z_bar[free:] += project(reflection) - reflection
    return z_bar


class DouglasRachford(FixedPointSolver):
    """Solve a batch of instances of a parametrised CVXPY problem, step by step.

    The problem must follow CVXPY's DPP rules, and need only zero, non-negative and
    second-order cones. Problems give each parameter under its name, and an iterate
    gives each variable under its name. The residual of an infeasible or unbounded
    problem levels off, and that of a problem with non-finite data is NaN.

    One factorisation serves all problems, unless parameters enter P or A.
    """

    def __init__(self, problem: cp.Problem) -> None:
        self.form = ConeForm(problem)
        # About a megabyte of iterates, so that a batch stays in the processor's cache.
        self.batch_size = 16 * int(np.clip(10_000 // sum(self.form.shape), 1, 16))
        self._shared = None
        if not self.form.matrices_vary:
            self._shared = Resolvent(*self.form.matrices(np.ones(self.form.size)))

    def iterates(
        self, problems: Problems, start: ArrayLike | None = None
    ) -> Iterator[Iterate]:
        theta, finite = self.form.parameter_vectors(problems)
        theta[:-1, ~finite] = 0
        q = self.form.vectors(theta)
        q[:, ~finite] = np.nan
        resolvent = self._shared or SeparateResolvents(
            [self.form.matrices(column) for column in theta.T]
        )
        z = np.ascontiguousarray(starting_point(start, q.T.shape).T)
        # The zero cone's dual is the whole line, and the other cones are self-dual.
        cone = self.form.cone
        free = self.form.shape[1] + cone.zero
        project = partial(
            kernels.project, cone.nonneg, np.array(cone.second_order, int)
        )
        for k in count():
            following = douglas_rachford_step(z, q, resolvent, project, free)
            residual = kernels.distances(following, z)
            yield Iterate(Variables(self.form.layout, z), residual, k, z.T)
            z = following
