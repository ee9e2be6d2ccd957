"""Random sets and constraints, each with a CVXPY twin to test it against."""

import cvxpy as cp
import numpy as np
import pytest

from certopt.online import Ball, Box, ConvexSet, Ellipsoid, SoftPolytope


def project_on_simplex(y):
    levels = (np.sort(y)[::-1].cumsum() - 1) / np.arange(1, len(y) + 1)
    return np.maximum(y - levels.max(), 0)


@pytest.fixture(scope="session")
def random_domain():
    """(domain, its CVXPY constraints as a function of x)."""

    def make(kind, d, rng):
        if kind == "ball":
            center, radius = rng.normal(size=d), rng.uniform(0.5, 2)
            return Ball(center, radius), lambda x: [cp.norm(x - center) <= radius]
        if kind == "box":
            lower = rng.normal(size=d)
            upper = lower + rng.uniform(0.1, 2, d)
            return Box(lower, upper), lambda x: [lower <= x, x <= upper]
        simplex = ConvexSet(project_on_simplex, d, diameter=2**0.5)
        return simplex, lambda x: [x >= 0, cp.sum(x) == 1]

    return make


@pytest.fixture(scope="session")
def random_matrix():
    """A dense matrix with eigenvalues from 1 to kappa."""

    def make(d, kappa, rng):
        axes = np.linalg.qr(rng.normal(size=(d, d)))[0]
        return axes * np.geomspace(kappa, 1, d) @ axes.T

    return make


@pytest.fixture(scope="session")
def random_constraint(random_matrix):
    """(g, its CVXPY expression as a function of x), with g(inside) < 0."""

    def make(kind, inside, kappa, rng):
        d = len(inside)
        if kind == "ellipsoid":
            matrix = random_matrix(d, kappa, rng)
            center = inside + rng.normal(size=d) / np.sqrt(4 * d * kappa)
            level = (inside - center) @ matrix @ (inside - center) / 2 + 0.2
            root = np.linalg.cholesky(matrix).T
            g = Ellipsoid(center, matrix, level)
            return g, lambda x: cp.sum_squares(root @ (x - center)) / 2 - level
        normals = rng.normal(size=(5, d)) * np.sqrt(kappa / d)
        offsets = normals @ inside + inside @ inside / 2 + rng.uniform(1.8, 2.5, 5)
        g = SoftPolytope(normals, offsets, strong_convexity=1)
        return (
            g,
            lambda x: cp.log_sum_exp(normals @ x - offsets) + cp.sum_squares(x) / 2,
        )

    return make


@pytest.fixture(scope="session")
def model():
    """The quadratic model from a reading of g at x, as a CVXPY expression in z."""

    def make(g, x, curvature, z):
        bend = curvature / 2 * cp.sum_squares(z - x)
        return g.value(x) + g.gradient(x) @ (z - x) + bend

    return make
