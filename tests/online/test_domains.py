import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_allclose

from certopt.online import Ball, Box, ConvexSet

KINDS = ["ball", "box", "simplex"]
seeds = st.integers(0, 2**32)


def random_cut(domain, rng, spread=3):
    d = domain.shape[-1]
    center = domain.project(rng.normal(size=d)) + rng.normal(size=d) * rng.uniform(0, 1)
    radius = norm(domain.project(center) - center) + rng.uniform(0.05, 1)
    return center + rng.normal(size=d) * spread, center, radius


@pytest.mark.parametrize("d", [1, 2, 7, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_projections_match_cvxpy(kind, d, random_domain, rng):
    for _ in range(8):
        domain, member = random_domain(kind, d, rng)
        y, center, radius = random_cut(domain, rng)
        x = cp.Variable(d)
        for ours, cut in [
            (domain.project(y), []),
            (domain.project_cut(y, center, radius), [cp.norm(x - center) <= radius]),
        ]:
            least = cp.Problem(cp.Minimize(cp.norm(x - y)), member(x) + cut).solve()
            assert norm(ours - y) == pytest.approx(least, rel=1e-6, abs=1e-7)
            assert_allclose(ours, x.value, atol=2e-3)


@given(st.sampled_from(KINDS), st.integers(1, 12), st.integers(-3, 3), seeds)
def test_cut_projection_is_a_member_at_an_obtuse_angle(
    random_domain, kind, d, far, seed
):
    rng = np.random.default_rng(seed)
    domain, _ = random_domain(kind, d, rng)
    y, center, radius = random_cut(domain, rng, spread=10.0**far)
    x = domain.project_cut(y, center, radius)
    others = domain.project_cut(center + rng.normal(size=(20, d)), center, radius)
    assert domain.contains(x)
    assert norm(x - center) <= radius + 1e-13
    assert ((others - x) @ (y - x)).max() <= 1e-11 * (1 + norm(y - x))


@given(st.sampled_from(["ball", "box"]), st.integers(1, 30), st.integers(-2, 9), seeds)
def test_closed_forms_match_root_finding(random_domain, kind, d, far, seed):
    rng = np.random.default_rng(seed)
    domain, _ = random_domain(kind, d, rng)
    cuts = [random_cut(domain, rng, 10.0**far) for _ in range(6)]
    batch = domain.project_cut(*(np.array(part) for part in zip(*cuts, strict=True)))
    generic = ConvexSet(domain.project, d, domain.diameter)
    assert_allclose(batch, [generic.project_cut(*cut) for cut in cuts], atol=1e-11)


def test_projecting_twice_is_not_the_projection():
    left, right, y = Ball([-0.8, 0], 1), Ball([0.8, 0], 1), [0, 5]
    assert_allclose(left.project_cut(y, right.center, 1), [0, 0.6], atol=1e-15)
    assert norm(right.project(left.project(y)) - [0, 0.6]) > 0.04


@pytest.mark.parametrize("shift", [0, 1e-17, 1e-15, 1e-12, 1e-9])
def test_nearly_equal_balls(shift, rng):
    ball, y = Ball([0.3, -0.2, 0.1], 1), 3 * rng.normal(size=(500, 3))
    center = ball.center + shift * rng.normal(size=(500, 3))
    assert_allclose(ball.project_cut(y, center, 1), ball.project(y), atol=1e-7)


@pytest.mark.parametrize("domain", [Ball([0, 0], 1), Box([-1, -1], [1, 1])])
@pytest.mark.parametrize(("center", "radius"), [([3, 0], 2), ([1, 0], 0)])
def test_a_cut_of_one_point(domain, center, radius):
    ys = [[5, 5], [-5, 0], [3, 0], [1, 0]]
    assert_allclose(domain.project_cut(ys, center, radius), [[1, 0]] * 4, atol=1e-7)


def test_a_box_may_be_flat_and_y_may_share_coordinates_with_the_centre():
    box = Box([0, 2, -1], [5, 2, 1])
    assert_allclose(box.project_cut([9, 0, 0], [0, 0, 0], 8**0.5), [2, 2, 0])


def test_each_run_may_have_its_own_domain():
    assert_allclose(Ball([0, 0], [1, 2]).project([0, 5]), [[0, 1], [0, 2]])
    assert_allclose(Box(0, [[1], [4]]).project_cut(9, 0, 3), [[1], [3]])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Ball([0, 0], -1), "radius must be positive"),
        (lambda: Ball([0, np.nan], 1), "center must be finite"),
        (lambda: Ball([], 1), "center is empty"),
        (lambda: Ball(["0"], 1), "real numbers"),
        (lambda: Ball(["north"], 1), "real numbers"),
        (lambda: ConvexSet(lambda y: y, "2", 1), "real numbers"),
        (lambda: Ball([1j], 1), "real numbers"),
        (lambda: Box([0, 1], [1, 0]), "empty"),
        (lambda: Box([0, 0], [1, np.inf]), "upper must be finite"),
        (lambda: Box([0, 0], [1, 1, 1]), "do not match"),
        (lambda: Box([0, 0], 1).project([1]), "2 coordinates"),
        (lambda: Ball([0, 0], 1).project_cut([0, 0], [5, 0], 1), "does not meet"),
        (lambda: ConvexSet(lambda y: y[:1], 2, 1).project([0, 0]), "projection.*shape"),
        (lambda: ConvexSet(lambda y: y, 1.5, 1), "whole number"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
