import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from certopt.online import (
    OGD,
    ROGD,
    Box,
    Ellipsoid,
    Environment,
    Function,
    Interrupted,
    Linear,
    Quadratic,
    QuadraticModel,
    Relaxed,
    play,
)

LINE, G = Box(-3, 3), Ellipsoid(0, [[2]], 1)


class Spy:
    """A reader's own learner, which walks right and notes what it is told."""

    def __init__(self):
        self.action, self.told = [0], []

    def update(self, *feedback):
        self.told.append(np.hstack(feedback))
        self.action = [self.action[0] + 1]


def test_the_learner_hears_of_the_next_constraint_and_is_judged_by_this_one():
    spy = Spy()
    environment = Environment(
        LINE, lambda t, x: Linear(10 * t + x), lambda t: Relaxed(G, t - 1)
    )
    run = play(spy, environment, 3)
    assert_array_equal(spy.told, [[10, -2, 0], [21, -2, 2], [32, 1, 4]])
    assert_array_equal(run.constraint_values, [-1, -1, 1])
    assert_array_equal(run.cost_values, [0, 21, 64])
    assert_array_equal(run.next_actions, run.actions + 1)
    assert (run.violations, run.first(2).violations, run.gammas) == (1, 0, None)


def test_an_interrupted_game_keeps_its_rounds():
    environment = Environment(
        LINE, Linear(1), lambda t: G if t < 30 else Relaxed(G, -0.5)
    )
    with pytest.raises(Interrupted, match="round 29, is violated") as caught:
        play(ROGD(LINE, 4, 1, 0.1, 0), environment, 50)
    whole = play(ROGD(LINE, 4, 1, 0.1, 0), environment, 29)
    assert_array_equal(caught.value.run.actions, whole.actions)


def test_the_violation_that_stops_a_game_is_on_record():
    with pytest.raises(Interrupted) as caught:
        play(ROGD(LINE, 0.5, 0.5, 3, 0), Environment(LINE, Linear(1), G), 5)
    assert (len(caught.value.run), caught.value.run.violations) == (2, 1)


def test_an_action_outside_the_games_domain_is_refused():
    with pytest.raises(ValueError, match="round 5 is outside the domain"):
        play(OGD(Box(-9, 9), 1, 0), Environment(LINE, Linear(1)), 9)


def test_no_constraint_is_asked_for_after_the_last_round():
    slacks = [0, 1, 2]
    environment = Environment(LINE, Linear(1), lambda t: Relaxed(G, slacks[t - 1]))
    assert_array_equal(play(Spy(), environment, 3).feedback_values, [-2, -2, 1])


def test_a_formula_in_one_dimension_needs_no_indexing():
    g = Function(lambda x: x**2 - 1, lambda x: 2 * x)
    learner = ROGD(LINE, 2, 2, 5, 0)
    learner.update(1, learner.action**2 - 1, 2 * learner.action)
    assert g.value(learner.action) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("costs", "rounds", "cause"),
    [
        ([Linear(1)], 2, "1 entries for 2 rounds"),
        (Linear(1), 0, "rounds"),
        (Linear(1), "2", "rounds must be an array of real"),
        (Linear([1, 2]), 1, "2 coordinates"),
        (Linear([[1], [2]]), 1, "gradient must have shape"),
        (Function(lambda x: np.nan, np.sign), 1, "value must be finite"),
    ],
)
def test_bad_games_are_refused(costs, rounds, cause):
    with pytest.raises(ValueError, match=cause):
        play(OGD(LINE, 1, 0), Environment(LINE, costs), rounds)


def test_a_used_learner_and_a_bare_array_of_costs_are_refused():
    learner = OGD(LINE, 1, 0)
    with pytest.raises(TypeError, match="Function"):
        play(learner, Environment(LINE, np.ones((3, 1))), 3)
    learner.update(1)
    with pytest.raises(ValueError, match="played before"):
        play(learner, Environment(LINE, Linear(1)), 1)


@given(
    st.sampled_from(["ellipsoid", "polytope"]), st.integers(1, 5), st.integers(0, 999)
)
def test_constraints_lie_between_their_models(random_constraint, kind, d, seed):
    rng = np.random.default_rng(seed)
    g, _ = random_constraint(kind, rng.normal(size=d), 8, rng)
    x = rng.normal(size=d)
    y = x + rng.normal(size=(200, d)) * np.geomspace(1e-4, 10, 200)[:, None]
    below, above = (
        QuadraticModel.of(g, x, c) for c in (g.strong_convexity, g.smoothness)
    )
    assert (below(y) <= g.value(y) + 1e-10).all()
    assert (g.value(y) <= above(y) + 1e-10).all()
    in_ball = np.linalg.norm(y - below.center, axis=1) <= below.radius
    assert_array_equal(in_ball, below(y) <= 0)


def test_a_quadratic_cost_has_half_its_curvature_in_front():
    f = Quadratic([1, 2], curvature=3)
    assert_allclose([f.value([4, 6]), *f.gradient([4, 6])], [37.5, 9, 12])


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"jax", "cvxpy", "matplotlib"}
    code = f"import sys, certopt.online; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
