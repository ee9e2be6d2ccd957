"""Compiled inner loops of the cone solver.

Each column of an array is one problem, so the innermost loop runs along memory and
treats several problems with each processor instruction.
"""

import numpy as np
from numba import njit

from certopt.checks import Array

Rows = tuple[Array, Array, Array]  # a CSR matrix: indptr, indices, data
# Two strict triangles, the inverse pivots, and the order in which to visit the rows.
Factors = tuple[Rows, Rows, Array, Array]


@njit(inline="always")
def _eliminate(x: Array, width: np.uint64, i: np.uint64, triangle: Rows) -> None:
    """Take from row i of x the multiples of solved rows that the triangle lists."""
    starts, columns, entries = triangle
    row = i * width
    for place in range(starts[i], starts[i + np.uint64(1)]):
        entry, known = entries[place], columns[place] * width
        for j in range(width):
            x[row + j] -= entry * x[known + j]


@njit(inline="always")
def _substitute(x: Array, width: np.uint64, factors: Factors) -> None:
    lower, upper, inverse_pivots, order = factors
    for i in order:
        _eliminate(x, width, i, lower)
    for i in order[::-1]:
        _eliminate(x, width, i, upper)
        scale = inverse_pivots[i]
        for j in range(width):
            x[i * width + j] *= scale


@njit(cache=True, nogil=True, fastmath={"contract"})
def lu_solve_in_place(factors: Factors, right: Array) -> Array:
    """Overwrite each column with the solution of the factorised system."""
    # Flat, unsigned indices spare each access a check for a negative index.
    x = right.reshape(-1)
    if right.shape[1] == 1:  # a constant width compiles the inner loops away
        _substitute(x, np.uint64(1), factors)
    else:
        _substitute(x, np.uint64(right.shape[1]), factors)
    return right


@njit(cache=True, nogil=True, error_model="numpy")
def project(nonneg: int, second_order: Array, points: Array) -> Array:
    """Project on `nonneg` half-lines, followed by second-order cones of given sizes."""
    z, width = points.copy(), points.shape[1]
    for i in range(nonneg):
        row = z[i]
        for j in range(width):
            row[j] = 0.0 if row[j] < 0 else row[j]
    head, scale = nonneg, np.empty(width)
    for size in second_order:
        scale[:] = 0
        for i in range(head + 1, head + size):
            row = z[i]
            for j in range(width):
                scale[j] += row[j] ** 2
        row = z[head]
        for j in range(width):
            t, norm = row[j], np.sqrt(scale[j])
            height = 0.0 if norm <= -t else (t + norm) / 2
            row[j] = t if norm <= t else height
            scale[j] = 1.0 if norm <= max(t, 0.0) else height / norm
        for i in range(head + 1, head + size):
            row = z[i]
            for j in range(width):
                row[j] *= scale[j]
        head += size
    return z


@njit(cache=True, nogil=True, fastmath={"contract"})
def distances(a: Array, b: Array) -> Array:
    """The Euclidean distance between each column of `a` and that of `b`."""
    squares = np.zeros(a.shape[1])
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            squares[j] += (a[i, j] - b[i, j]) ** 2
    return np.sqrt(squares)
