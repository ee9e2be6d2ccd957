"""ROGD is safe in floating point, and does not buy that by standing still."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_array_equal

from certopt.online import (
    ROGD,
    Ball,
    Box,
    ConvexSet,
    Ellipsoid,
    PessimisticOGD,
    SoftPolytope,
)


def drive(learner, value, gradient, slopes):
    """Play, demanding safety with no tolerance. Returns the largest value of g."""
    floor, closest = learner.strong_convexity / learner.smoothness, -np.inf
    for slope in slopes:
        x = learner.action
        reading = value(x)
        assert (reading <= 0).all()
        learner.update(slope, reading, gradient(x))
        assert ((floor <= learner.gamma) & (learner.gamma <= 1)).all()
        closest = np.maximum(closest, reading)
    assert (value(learner.action) <= 0).all()
    assert learner.domain.contains(learner.action).all()
    return closest


def last_feasible(value, inside, outside):
    """Bisect to a point that is on the boundary as nearly as floats allow."""
    for _ in range(70):
        middle = (inside + outside) / 2
        feasible = (value(middle) <= 0)[..., None]
        inside = np.where(feasible, middle, inside)
        outside = np.where(feasible, outside, middle)
    return inside


@pytest.mark.parametrize("offset", [0, 1e3, 1e6])
@pytest.mark.parametrize("kappa", [1, 1.001, 10, 1e4])
@pytest.mark.parametrize("d", [1, 2, 10, 1000])
@pytest.mark.parametrize("method", [ROGD, PessimisticOGD])
def test_safe_from_the_boundary_at_every_scale(
    method, d, kappa, offset, random_matrix, rng
):
    center = offset * rng.normal(size=d) / np.sqrt(d)
    matrix = random_matrix(d, kappa, rng)
    scales = np.repeat([1e-6, 1, 1e6], 2)

    def gradient(x):
        return scales[:, None] * ((x - center) @ matrix)

    def value(x):
        return np.vecdot(x - center, gradient(x)) / 2 - scales / 2

    # Half the runs start along the longest axis, where the gradient is smallest.
    outward = rng.normal(size=(6, d))
    outward[::2] = np.linalg.eigh(matrix)[1][:, 0]
    outward /= norm(outward, axis=1, keepdims=True)
    start = last_feasible(value, center + 0 * outward, center + 2 * outward)
    rounds = 30 if d == 1000 else 150
    slopes = rng.normal(size=(3, 6, d)).repeat(rounds // 3, axis=0) / np.sqrt(d)
    slopes[:5], slopes[20:25] = -outward, 0
    for domain in Ball(center, 1.5), Box(center - 1.1, center + 1.1):
        learner = method(domain, kappa * scales, scales, 0.2, start)
        drive(learner, value, gradient, slopes)
        assert (norm(learner.action - start, axis=1) > 0).all()


@given(
    st.integers(1, 6),
    st.floats(0, 4),
    st.floats(-6, 6),
    st.floats(-4, 4),
    st.floats(-3, 3),
    st.sampled_from(["ball", "box", "own"]),
    st.integers(0, 2**32),
)
def test_safe_when_domain_and_constraint_both_bind(
    random_matrix, d, log_kappa, log_scale, log_size, log_step, kind, seed
):
    rng, size = np.random.default_rng(seed), 10**log_size
    center = size * rng.normal(size=d) * rng.choice([0, 1, 1e4])
    matrix = random_matrix(d, 10**log_kappa, rng) * 10**log_scale
    g = Ellipsoid(center, matrix, 10**log_scale * size**2 / 2)
    domain = Ball(center + size * 0.9 / np.sqrt(d), size)
    if kind != "ball":
        domain = Box(center - size * rng.uniform(0, 1, d), center + size)
    if kind == "own":
        domain = ConvexSet(domain.project, d, domain.diameter)
    learner = ROGD(
        domain, g.smoothness, g.strong_convexity, size * 10**log_step, center
    )
    drive(learner, g.value, g.gradient, rng.normal(size=(4, d)).repeat(15, axis=0))


@pytest.mark.parametrize("offset", [0, 1e3, 1e6])
@pytest.mark.parametrize("kappa", [1, 30])
def test_the_allowance_gives_up_almost_nothing(kappa, offset, random_matrix, rng):
    g = Ellipsoid(np.full(3, offset), random_matrix(3, kappa, rng), 0.5)
    learner = ROGD(Ball(g.center, 2), kappa, 1, 0.05, g.center)
    closest = drive(learner, g.value, g.gradient, [rng.normal(size=3)] * 1500)
    assert closest > (-1e-11 if offset == 0 else -1e-4)


@pytest.mark.parametrize("offset", [1, 30, 1000])
@pytest.mark.parametrize("kappa", [1, 10])
def test_safe_when_the_formula_is_multiplied_out(kappa, offset, random_matrix, rng):
    center, A = np.full(3, float(offset)), random_matrix(3, kappa, rng)
    b, c = A @ center, center @ A @ center / 2 - 0.5
    learner = ROGD(Ball(center, 2), kappa, 1, 0.1, np.tile(center, (50, 1)))
    closest = drive(
        learner,
        lambda x: np.vecdot(x, x @ A) / 2 - x @ b + c,
        lambda x: x @ A - b,
        [rng.normal(size=(50, 3))] * 500,
    )
    assert closest.min() > -1e-5


def test_safe_on_a_constraint_that_is_not_quadratic(rng):
    g = SoftPolytope(3 * rng.normal(size=(6, 2)), np.full(6, 3), strong_convexity=1)
    learner = ROGD(Ball([0, 0], 3), g.smoothness, 1, 0.3, np.zeros((50, 2)))
    closest = drive(learner, g.value, g.gradient, [rng.normal(size=(50, 2))] * 2000)
    assert np.median(closest) > -1e-9


def test_safe_for_a_million_rounds_on_the_boundary(random_matrix, rng):
    """250 runs of 4,000 rounds. benchmarks/bench_safety.py plays one run that long."""
    g = Ellipsoid([0.2, 0.1], random_matrix(2, 5, rng), 0.3)
    learner = ROGD(Ball([0, 0], 1), 5, 1, np.geomspace(0.01, 1, 250), g.center)
    slopes = rng.normal(size=(8, 250, 2)).repeat(500, axis=0)
    assert drive(learner, g.value, g.gradient, slopes).min() > -1e-9


@pytest.mark.parametrize("kappa", [1, 100])
@pytest.mark.parametrize("domain", [Ball([0, 0], 1), Box([-1, -1], [1, 1])])
@pytest.mark.parametrize("radius", [0, 1])
def test_stays_put_when_only_one_point_is_feasible(domain, radius, kappa, rng):
    center = np.array([1.0 + radius, 0])
    learner = ROGD(domain, 2 * kappa, 2, 0.5, [1, 0])
    drive(
        learner,
        lambda x: norm(x - center) ** 2 - radius**2,
        lambda x: 2 * (x - center),
        rng.normal(size=(20, 2)),
    )
    assert_array_equal(learner.action, [1, 0])


def test_actions_stay_in_a_box_exactly(rng):
    box, g = Box([-0.1, -0.3], [0.7, 0.1]), Ellipsoid([0, 0], np.eye(2), 0.2)
    learner = ROGD(box, 3, 1, 0.5, np.zeros((200, 2)))
    for slope in rng.normal(size=(200, 200, 2)):
        learner.update(slope, g.value(learner.action), g.gradient(learner.action))
        assert_array_equal(box.project(learner.action), learner.action)


def test_a_margin_covers_noisy_readings(rng):
    g = Ellipsoid([0, 0], np.diag([3, 1]), 0.5)

    def closest(margin):
        learner = ROGD(Ball([0, 0], 2), 3, 1, 0.1, [0, 0], margin=margin)
        for _ in range(500):
            x = learner.action
            learner.update([1, 1], g.value(x) + rng.uniform(-1e-3, 1e-3), g.gradient(x))
        return g.value(learner.action)

    assert -1e-2 < closest(margin=2e-3) <= 0
    with pytest.raises(ValueError, match="violated"):
        closest(margin=0)


def test_a_start_within_the_margin_does_not_freeze_the_learner():
    g = Ellipsoid([-0.1, 0], [[1.6, -1.2], [-1.2, 3.4]], 0.3)
    learner = ROGD(Ball([0, 0], 1), 100, 1, 0.1, [0.5, 0.42], margin=0.02)
    drive(learner, g.value, g.gradient, [np.array([0.8, 0.6])] * 3000)
    assert learner.action @ [0.8, 0.6] < -0.75
    assert g.value(learner.action) <= -0.02
