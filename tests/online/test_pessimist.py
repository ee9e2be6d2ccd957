import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from certopt.online import (
    Ball,
    Ellipsoid,
    Environment,
    Linear,
    PessimisticOGD,
    audit,
    play,
    regret_bound,
    rogd_step,
    static_regret,
)


@pytest.mark.parametrize("kind", ["ball", "box", "simplex"])
def test_each_update_is_the_projection_that_cvxpy_finds(
    kind, random_domain, random_constraint, model, rng
):
    domain, member = random_domain(kind, 4, rng)
    start = domain.project(np.zeros(4))
    g, _ = random_constraint("ellipsoid", start, 5, rng)
    learner = PessimisticOGD(domain, g.smoothness, g.strong_convexity, 0.3, start)
    for slope in rng.normal(size=(8, 4)) + rng.normal(size=4):
        x, z = learner.action, cp.Variable(4)
        learner.update(slope, g.value(x), g.gradient(x))
        pessimistic = [*member(z), model(g, x, g.smoothness, z) <= 0]
        cp.Problem(cp.Minimize(cp.norm(z - x + 0.3 * slope)), pessimistic).solve()
        assert_allclose(learner.action, z.value, atol=5e-4)


@given(st.integers(1, 4), st.floats(0, 4), st.integers(0, 999))
def test_it_is_safe_and_within_its_bound(random_constraint, d, log_kappa, seed):
    rng, T = np.random.default_rng(seed), 60
    domain = Ball(np.zeros(d), 1)
    g, _ = random_constraint("ellipsoid", domain.center, 10**log_kappa, rng)
    slopes = rng.normal(size=(3, d)).repeat(T // 3, axis=0)
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True)
    half = (g.smoothness / g.strong_convexity + 1) / 2
    eta = rogd_step(2, 1, T, half)
    learner = PessimisticOGD(
        domain, g.smoothness, g.strong_convexity, eta, domain.center
    )
    run = play(learner, Environment(domain, [Linear(s) for s in slopes], g), T)
    assert run.violations == 0
    assert static_regret(run).total <= regret_bound(eta, 2, 1, T, half)


def test_the_audit_of_another_proof_is_refused():
    disc, g = Ball([0, 0], 1), Ellipsoid([0, 0], np.eye(2), 0.3)
    learner = PessimisticOGD(disc, 4, 1, 0.1, [0, 0])
    run = play(learner, Environment(disc, Linear([1, 0]), g), 5)
    with pytest.raises(ValueError, match="ROGD's proof"):
        audit(run, learner, static_regret(run), 1)
