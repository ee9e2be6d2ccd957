import copy

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from certopt.online import ROGD, Ball, Box, ConvexSet, Environment, Linear, play

DISC = Ball([0, 0], 1)


@pytest.mark.parametrize("constraint_kind", ["ellipsoid", "polytope"])
@pytest.mark.parametrize("kind", ["ball", "box", "simplex"])
def test_each_update_matches_the_algorithm_solved_by_cvxpy(
    kind, constraint_kind, random_domain, random_constraint, model, rng
):
    domain, member = random_domain(kind, 4, rng)
    start = domain.project(np.zeros(4))
    g, _ = random_constraint(constraint_kind, start, 5, rng)
    L, M, eta = g.smoothness, g.strong_convexity, 0.3
    learner, gammas = ROGD(domain, L, M, eta, start), []
    for slope in rng.normal(size=(10, 4)) + rng.normal(size=4):
        x, y = learner.action, learner.optimistic_point - eta * slope
        learner.update(slope, g.value(x), g.gradient(x))
        z, mu = cp.Variable(4), cp.Variable()
        optimistic = [*member(z), model(g, x, M, z) <= 0]
        cp.Problem(cp.Minimize(cp.norm(z - y)), optimistic).solve()
        assert_allclose(learner.optimistic_point, z.value, atol=5e-4)
        way = learner.optimistic_point - x
        safe = model(g, x, L, x + mu * way) <= 0
        cp.Problem(cp.Maximize(mu), [mu <= 1, safe]).solve()
        assert_allclose(learner.action, x + mu.value * way, atol=1e-6)
        assert_allclose(learner.action, x + learner.gamma * way, atol=1e-14)
        gammas.append(learner.gamma)
    assert min(gammas) < 0.9


@pytest.mark.parametrize("kind", ["ball", "box", "simplex"])
def test_a_batch_equals_its_runs_one_by_one(
    kind, random_domain, random_constraint, rng
):
    domain, _ = random_domain(kind, 3, rng)
    start = domain.project(np.zeros(3))
    g, _ = random_constraint("ellipsoid", start, 4, rng)
    L, eta = np.array([[5], [9]]), np.array([0.01, 0.1, 1])
    slopes = rng.normal(size=(40, 2, 3, 3))

    def actions(L, eta, slopes):
        environment = Environment(domain, [Linear(slope) for slope in slopes], g)
        return play(ROGD(domain, L, 0.5, eta, start), environment, 40).actions

    batch = actions(L, eta, slopes)
    for i, j in np.ndindex(2, 3):
        alone = actions(L[i, 0], eta[j], slopes[:, i, j])
        assert_allclose(batch[:, i, j], alone, atol=1e-10)


def test_lists_and_ints_are_ordinary_input():
    learner = ROGD(Box(-5, 5), smoothness=8, strong_convexity=2, step_size=3, start=0)
    learner.update(-1, -4, [0])
    assert_allclose([*learner.optimistic_point, *learner.action], [2, 1])
    assert learner.gamma == pytest.approx(0.5)
    assert isinstance(learner.gamma, float)


def test_the_learner_shares_no_array_with_its_caller():
    start = np.zeros(2)
    learner = ROGD(DISC, 2, 1, 0.1, start)
    for array in start, learner.action, learner.optimistic_point:
        array += 1
    assert_array_equal([learner.action, learner.optimistic_point], 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"smoothness": 0.5}, "smoothness L is less than strong_convexity M"),
        ({"smoothness": [2, 0.5]}, r"in run \[1\]"),
        ({"strong_convexity": 0}, "strong_convexity must be positive"),
        ({"step_size": -1}, "step_size must be positive"),
        ({"step_size": np.nan}, "step_size must be finite"),
        ({"margin": "0"}, "margin must be an array of real"),
        ({"margin": -1}, "margin must be non-negative"),
        ({"start": [1, 1]}, "start is infeasible.*outside the domain"),
        ({"start": [0, 0, 0]}, "start has shape"),
        ({"start": np.zeros((3, 2)), "step_size": [1, 2]}, "do not match"),
    ],
)
def test_bad_settings_are_refused(change, cause):
    good = {"smoothness": 2, "strong_convexity": 1, "step_size": 0.1, "start": [0, 0]}
    with pytest.raises(ValueError, match=cause):
        ROGD(DISC, **good | change)


@pytest.mark.parametrize(
    ("feedback", "cause"),
    [
        (([np.nan, 0], -1, [0, 0]), "cost_gradient must be finite"),
        (([1, 0], np.ma.masked, [0, 0]), "constraint_value must be finite"),
        (([1, 0], None, [0, 0]), "constraint_value must be an array of real"),
        (([1, 0], -np.inf, [0, 0]), "constraint_value must be finite"),
        (([1, 0], -1, [np.inf, 0]), "constraint_gradient must be finite"),
        (([1e200, 0], -1, [0, 0]), "cost_gradient exceeds the limit"),
        (([1], -1, [0, 0]), "cost_gradient must have shape"),
        ((1, -1, [0, 0]), "cost_gradient must have shape"),
        (([1, 0], [-1, -1], [0, 0]), "constraint_value must have shape"),
        (([1, 0], -1, [[0, 0]]), "constraint_gradient must have shape"),
        (([1, 0], 1e-300, [0, 0]), "round 2, is violated.*assumption is false"),
    ],
)
def test_bad_feedback_is_refused_and_changes_nothing(feedback, cause):
    learner = ROGD(DISC, 4, 1, 1, [0, 0])
    learner.update([1, 1], -0.1, [0.1, 0])
    before = copy.deepcopy(vars(learner))
    with pytest.raises(ValueError, match=cause):
        learner.update(*feedback)
    for name in before.keys() - {"domain"}:
        assert_array_equal(vars(learner)[name], before[name])


def test_a_positive_first_value_means_an_infeasible_start():
    learner = ROGD(DISC, 2, 1, 0.1, np.zeros((2, 2)))
    with pytest.raises(ValueError, match=r"start is infeasible.*run \[1\]"):
        learner.update(np.ones((2, 2)), [-1, 1], np.ones((2, 2)))


def test_a_failing_projection_changes_nothing():
    domain = ConvexSet(lambda y: y if y[0] == 0 else y * np.nan, 1, diameter=1)
    learner = ROGD(domain, 2, 1, 0.1, 0)
    with pytest.raises(ValueError, match="the projection must be finite"):
        learner.update(1, -1, 0)
    assert (learner.round, learner.action, learner.optimistic_point) == (1, 0, 0)
