"""Solve systems in I + S, for S = [[P, A^T], [-A, 0]], from one factorisation."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from certopt.checks import Array
from certopt.parametric import kernels
from certopt.parametric.cone_form import Matrix


class Resolvent:
    """The map r -> (I + S)^{-1} r, applied to each column. It overwrites r."""

    def __init__(self, P: Matrix, A: Matrix) -> None:
        identity = sparse.eye_array(sum(A.shape))
        system = identity + sparse.block_array([[P, A.T], [-A, None]])
        # I + S has a positive definite symmetric part, so every diagonal pivot is at
        # least 1, and the rows can be taken in whatever order keeps the factors sparse.
        factors = splu(
            sparse.csc_array(system),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        position = factors.perm_c
        if not np.array_equal(position, factors.perm_r):
            raise ValueError("the problem's matrices are too badly scaled to factorise")

        def unpermuted(triangle: Matrix) -> kernels.Rows:
            rows = sparse.csr_array(triangle)[position][:, position]
            rows.eliminate_zeros()
            return (
                rows.indptr.astype(np.uint32),
                rows.indices.astype(np.uint32),
                rows.data,
            )

        self.factors = (
            unpermuted(sparse.tril(factors.L, -1)),
            unpermuted(sparse.triu(factors.U, 1)),
            1 / factors.U.diagonal()[position],
            np.argsort(position).astype(np.uint64),
        )

    def __call__(self, right: Array) -> Array:
        return kernels.lu_solve_in_place(self.factors, right)


class SeparateResolvents:
    """The same, when each column has matrices of its own."""

    def __init__(self, matrices: list[tuple[Matrix, Matrix]]) -> None:
        P, A = (sparse.block_diag(each, "csc") for each in zip(*matrices, strict=True))
        self.primal_size = matrices[0][1].shape[1]
        self.stacked = Resolvent(P, A)

    def __call__(self, right: Array) -> Array:
        width = right.shape[1]
        parts = np.split(right, [self.primal_size])
        stacked = self.stacked(
            np.concatenate([part.T.reshape(-1, 1) for part in parts])
        )
        parts = np.split(stacked, [self.primal_size * width])
        return np.ascontiguousarray(np.hstack([p.reshape(width, -1) for p in parts]).T)
