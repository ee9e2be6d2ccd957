"""A parametrised CVXPY problem as a cone program, by CVXPY's own canonicalisation:

    minimise x^T P x / 2 + c^T x   subject to   A x + s = b,  s in K.

Under CVXPY's DPP rules each of P, c, A and b is an affine function of the parameters.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from certopt.checks import Array
from certopt.parametric.modelling import (
    Slot,
    check_model,
    read_parameters,
    refuse_cones,
)
from certopt.parametric.problems import Problems

Matrix = Any  # a SciPy sparse array
Layout = dict[str, tuple[int, tuple[int, ...]]]  # a variable's first row, and its shape

_PACKED = ("symmetric", "PSD", "NSD", "diag", "sparsity")


@dataclass(frozen=True)
class Cone:
    """K: so many zeros, so many non-negative entries, then second-order cones."""

    zero: int
    nonneg: int
    second_order: tuple[int, ...]


class AffineMatrix:
    """A sparse matrix whose entries are affine in the parameter vector (theta, 1)."""

    def __init__(self, tensor: Matrix, shape: tuple[int, int]) -> None:
        # A row of CVXPY's tensor is an entry of the matrix, counted down the columns.
        tensor = sparse.coo_array(tensor)
        kept = (tensor.row < prod(shape)) & (tensor.data != 0)
        entries, index = np.unique(tensor.row[kept], return_inverse=True)
        self.shape = shape
        self.places = np.unravel_index(entries, shape, order="F")
        self.map = sparse.csr_array(
            (tensor.data[kept], (index, tensor.col[kept])),
            shape=(len(entries), tensor.shape[1]),
        )
        self.varies = self.map[:, :-1].nnz > 0

    def __call__(self, theta: Array) -> Matrix:
        return sparse.csc_array((self.map @ theta, self.places), shape=self.shape)


class ConeForm:
    """The map from a batch of problems to the data of their cone programs."""

    def __init__(self, problem: cp.Problem) -> None:
        check_model(problem)
        if not problem.is_dpp():
            raise ValueError(
                "the parameters must enter by CVXPY's DPP rules; "
                "CvxpySolver accepts problems that break them"
            )
        # A new Problem leaves the caller's cache of canonical forms alone.
        problem = cp.Problem(problem.objective, problem.constraints)
        data, chain, _ = problem.get_problem_data(cp.SCS)
        refuse_cones(data["dims"], "DouglasRachford", supported=("soc",))
        _refuse_packed(problem)
        program, dims = data["param_prob"], data["dims"]
        self.cone = Cone(dims.zero, dims.nonneg, tuple(dims.soc))
        self.shape = m, n = dims.zero + dims.nonneg + sum(dims.soc), program.x.size

        def first_row(variable: cp.Variable) -> int:
            key = variable.id
            for reduction in chain.reductions:
                (key,) = reduction.var_id_map.get(key, [key])
            return program.var_id_to_col[key]

        self.layout: Layout = {
            v.name(): (first_row(v), v.shape) for v in problem.variables() if v.size
        }
        parameters = sorted(
            problem.parameters(), key=lambda p: program.param_id_to_col[p.id]
        )
        self.slots = [Slot.of(parameter) for parameter in parameters]
        self.size = program.total_param_size + 1
        quadratic = program.P if program.has_quad_obj else (n * n, self.size)
        constraints = program.A if m else (0, self.size)
        constraints = sparse.csc_array(constraints)
        self._P = AffineMatrix(quadratic, (n, n))
        self._A = AffineMatrix(-constraints, (m, n))
        self._q = sparse.vstack([program.q[:n], constraints[m * n :]], format="csr")
        if not np.isfinite(self._q.data).all():
            raise ValueError(
                "the problem holds an infinite or NaN constant; "
                "leave out any limit that is infinite"
            )
        self.matrices_vary = self._P.varies or self._A.varies

    def parameter_vectors(self, problems: Problems) -> tuple[Array, Array]:
        """The columns (theta, 1), and which problems have finite parameters."""
        values, finite = read_parameters(self.slots, problems)
        rows = [array.T.reshape(-1, len(finite)) for array in values]
        return np.vstack([*rows, np.ones(len(finite))]), finite

    def matrices(self, theta: Array) -> tuple[Matrix, Matrix]:
        """P and A, for one parameter vector."""
        return self._P(theta), self._A(theta)

    def vectors(self, theta: Array) -> Array:
        """c above b, for each parameter vector."""
        return np.ascontiguousarray(self._q @ theta)


class Variables(Mapping[str, Array]):
    """The model's variables, cut from the columns of x only when they are read."""

    def __init__(self, layout: Layout, x: Array) -> None:
        self.layout, self.x = layout, x

    def __getitem__(self, name: str) -> Array:
        first, shape = self.layout[name]
        return self.x[first : first + prod(shape)].reshape(*shape[::-1], -1).T

    def __iter__(self) -> Iterator[str]:
        return iter(self.layout)

    def __len__(self) -> int:
        return len(self.layout)


def _refuse_packed(problem: cp.Problem) -> None:
    for leaf in *problem.variables(), *problem.parameters():
        for attribute in _PACKED:
            if leaf.attributes[attribute] not in (False, None):
                raise ValueError(
                    f"{leaf.name()!r} has the attribute {attribute}, which is not "
                    "supported; use CvxpySolver"
                )
