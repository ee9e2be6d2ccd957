from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from certopt.learned import Unrolled, firm_alista, lista, train, train_on_bound
from certopt.learned import descent as descent_module
from certopt.parametric import ISTA, measure

TRAINERS = [train, train_on_bound]


@pytest.mark.parametrize("trainer", TRAINERS)
def test_training_compiles_its_update_once(trainer, descent, curvatures, metric):
    traces = []

    def counted(iterate, problem):
        traces.append(1)
        return metric(iterate, problem)

    trainer(descent, curvatures, counted, rng=0, updates=3, progress=False)
    assert len(traces) == 1


def test_training_finds_the_least_squares_step(descent, curvatures):
    def square(iterate, problem):
        return iterate["z"] ** 2

    trained = train(descent, curvatures, square, rng=0, progress=False)
    a = curvatures["a"]
    assert_allclose(trained.weights["eta"], a.mean() / (a**2).mean(), rtol=0.02)
    assert trained.trained
    assert not descent.trained


def test_training_on_the_bound_finds_the_best_step(descent, curvatures, metric):
    """The best step serves the 90% of curvatures in [1.2, 3], to within 3/7."""
    posterior = train_on_bound(descent, curvatures, metric, rng=0, progress=False)
    assert_allclose(posterior.mean.weights["eta"], 1 / 2.1, atol=0.02)
    assert 1e-4 < posterior.deviation["eta"] < 0.04
    assert 3 / 7 < posterior.certify(rng=1).tolerance(0.9, step=1) < 0.52


def test_the_divergence_term_widens_weights_that_do_not_matter(
    descent, curvatures, metric
):
    def step(w, iterate, problem):
        return {"z": 1 - w["eta"][0] * problem["a"]}

    optimizer = replace(descent, step=step, weights={"eta": [0.1, 0.1]})
    posterior = train_on_bound(optimizer, curvatures, metric, rng=0, progress=False)
    used, idle = posterior.deviation["eta"]
    assert idle > 5 * used


def test_certified_sparse_coding_beats_what_ista_is_seen_to_do(family):
    problems, fresh = family.sample(4000, rng=1), family.sample(2000, rng=2)
    optimizer = firm_alista(family.dictionary, steps=5)
    posterior = train_on_bound(
        optimizer, problems, family.nmse, rng=3, quantile=0.5, updates=200
    )
    certified = posterior.certify(rng=4).tolerance(0.5)
    seen = np.median(posterior.measure(fresh, rng=5).values, axis=0)
    ista = measure(ISTA(family.dictionary), fresh, [5], {"nmse": family.nmse})["nmse"]
    assert (seen <= certified).all()
    assert certified[-1] < np.median(ista.values) - 10


def test_matrices_are_trained_too(family):
    problems, optimizer = family.sample(2000, rng=1), lista(family.dictionary, steps=3)
    trained = train(optimizer, problems, family.nmse, rng=0, updates=200)
    before, after = (
        family.nmse(one.solve(problems, 3), problems).mean()
        for one in (optimizer, trained)
    )
    assert after < before - 3
    assert np.abs(trained.weights["W1"] - optimizer.weights["W1"]).max() > 0.05


def test_a_seed_fixes_the_result(descent, curvatures, metric):
    first, again, other = (
        train_on_bound(descent, curvatures, metric, rng=rng, updates=10).kl
        for rng in (0, np.random.default_rng(0), 1)
    )
    assert first == again != other


@pytest.mark.parametrize("progress", [True, False])
def test_progress(descent, curvatures, metric, progress, capsys, monkeypatch):
    monkeypatch.setattr(descent_module, "PROGRESS_DELAY", 0)
    train(descent, curvatures, metric, rng=0, updates=3, progress=progress)
    assert ("3/3" in capsys.readouterr().err) == progress


def test_the_prior_is_blind_to_the_problems_that_certify(descent, curvatures, metric):
    def fit(a):
        settings = {"rng": 0, "prior_share": 0.25, "updates": 60}
        return train_on_bound(descent, {"a": a}, metric, **settings)

    one = fit(curvatures["a"])
    certifying = np.isin(curvatures["a"], one.problems["a"])
    other = fit(np.where(certifying, 2, 1) * curvatures["a"])
    assert one.prior_mean["eta"] == other.prior_mean["eta"] != descent.weights["eta"]
    assert one.mean.weights["eta"] != other.mean.weights["eta"]
    assert one.certify(rng=0).samples == 1500


def test_trained_weights_cannot_become_a_prior(descent, curvatures, metric):
    trained = train(descent, curvatures, metric, rng=0, updates=2)
    posterior = train_on_bound(descent, curvatures, metric, rng=0, updates=2)
    for used in (trained, replace(trained, steps=2), posterior.mean, posterior.draw(0)):
        with pytest.raises(ValueError, match="prior_share"):
            train_on_bound(used, curvatures, metric, rng=0)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize(
    ("learning_rate", "reason"), [(1e38, "not finite"), (1e9, "diverged")]
)
def test_divergence_is_an_error(
    trainer, learning_rate, reason, descent, curvatures, metric
):
    with pytest.raises(FloatingPointError, match=reason):
        trainer(
            descent, curvatures, metric, rng=0, updates=20, learning_rate=learning_rate
        )


def test_a_gradient_that_is_not_finite_is_an_error(descent, curvatures):
    def cusp(iterate, problem):
        return jnp.sqrt(0 * iterate["z"])

    with pytest.raises(FloatingPointError, match="after 0 updates"):
        train(descent, curvatures, cusp, rng=0)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problems": {"a": [1, 2, np.nan]}}, "'a' is not finite in problem 2"),
        ({"problems": {"a": [[1, np.inf], [1, 2]]}}, "not finite in problem 0"),
        ({"problems": {"a": [1, 2], "b": [1]}}, "one row for each problem"),
        ({"problems": {"a": [[1, 2]]}}, r"shapes \{'a': \(2,\)\}"),
        ({"problems": {"b": [1, 2]}}, "KeyError: 'a'"),
        ({"problems": {"a": ["x"]}}, "real numbers"),
        ({"problems": np.ones(3)}, "must be a dict"),
        ({"metric": lambda iterate, problem: jnp.ones(2)}, "one number"),
        ({"optimizer": ISTA([[1, 2]])}, "not ISTA"),
        ({"updates": 0}, "updates"),
        ({"batch_size": 1}, "batch_size"),
        ({"learning_rate": -1}, "learning_rate"),
    ],
)
def test_bad_input(trainer, change, message, descent, metric):
    arguments = {"optimizer": descent, "problems": {"a": [1, 2]}, "metric": metric}
    with pytest.raises(ValueError, match=message):
        trainer(**arguments | change, rng=0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("quantile", 1), ("prior_share", 1), ("prior_share", 0.01), ("prior_share", -1)],
)
def test_bad_settings_of_the_bound(name, value, descent, metric):
    with pytest.raises(ValueError, match=name):
        train_on_bound(descent, {"a": [1, 2]}, metric, rng=0, **{name: value})


def one_step(start):
    def step(w, iterate, problem):
        return {"z": (1 - w["eta"] * problem["curvature"]) * iterate["z"]}

    return Unrolled(lambda w, problem: {"z": 1.0}, step, 1, {"eta": start})


def size(iterate, problem):
    return jnp.abs(iterate["z"])


def test_a_sorted_sample_is_split_at_random(rng):
    problems = {"curvature": np.sort(rng.uniform(1, 3, 4000))}
    settings = {"rng": 0, "prior_share": 0.5, "updates": 200}
    posterior = train_on_bound(one_step(0.2), problems, size, **settings)
    certificate = posterior.certify(rng=1)
    fresh = posterior.measure({"curvature": rng.uniform(1, 3, 4000)}, rng=2).values[
        :, 1
    ]
    assert np.mean(fresh <= certificate.tolerance(0.9, step=1)) >= 0.9
    assert str(certificate).endswith("with fresh weights for each problem.")


def test_the_learning_rate_sets_the_units_of_the_weights(rng):
    curvatures, tolerances = rng.uniform(1, 3, 4000), []
    for unit in 1, 100:
        settings = {"rng": 0, "updates": 200, "learning_rate": 0.3 / unit}
        problems = {"curvature": unit * curvatures}
        posterior = train_on_bound(one_step(0.2 / unit), problems, size, **settings)
        tolerances.append(posterior.certify(rng=1).tolerance(0.9, step=1))
    assert tolerances[1] == pytest.approx(tolerances[0], rel=0.05)


def test_a_single_precision_metric_is_refused_by_measure():
    with pytest.raises(ValueError, match="single precision"):
        measure(one_step(0.2), {"curvature": [1.0, 2.0]}, 1, {"size": size})
