"""Time one update of each learner on recorded feedback, with no function evaluated."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from timing import best_times

from certopt.online import (
    MPROGD,
    ROGD,
    Ball,
    Ellipsoid,
    Environment,
    InformedOGD,
    Linear,
    PessimisticOGD,
    PolyakSteps,
    PrimalDual,
    play,
    probe_settings,
)
from certopt.online.arrays import Array


def makers(game: Environment, runs: tuple[int, ...]) -> dict[str, Callable[[], Any]]:
    """Every learner starts near the boundary of an ellipsoid with L = 4 and M = 1."""
    ball, one = game.domain, np.ones(runs)
    start = np.zeros(ball.shape)
    probing = probe_settings(ball, 4, 1, one, 100, start, safe_radius=0.04, depth=0.08)
    return {
        "ROGD": partial(ROGD, ball, 4, 1, 0.1 * one, start),
        "Pessimistic OGD": partial(PessimisticOGD, ball, 4, 1, 0.1 * one, start),
        "Polyak steps": partial(PolyakSteps, ball, one, 1.6, 0.6, 0.08, start),
        "MP-ROGD": partial(MPROGD, ball, 4, 1, **probing),
        "Primal-dual": partial(PrimalDual, ball, 0.1 * one, 5, start),
        "Informed OGD": partial(InformedOGD, game, 0.1 * one, start),
    }


def record(learner: Any, game: Environment, rounds: int) -> list[tuple[Array, ...]]:
    feedback, update = [], learner.update

    def spy(*told: Array) -> None:
        feedback.append(tuple(np.array(entry, order="C") for entry in told))
        update(*told)

    learner.update = spy
    play(learner, game, rounds)
    return feedback


def replay(fresh: list[Any], feedback: list[tuple[Array, ...]]) -> None:
    learner = fresh.pop()
    for told in feedback:
        learner.update(*told)


def main() -> None:
    print("| d | Runs | Learner | µs a round | Ratio to ROGD |\n|--:|--:|---|--:|--:|")
    for d, batch in (2, 1000), (10, 1000), (1000, 20):
        for runs in (), (batch,):
            rng, rounds = np.random.default_rng(0), 20 if d == 1000 else 200
            center = np.zeros(d)
            center[0] = -0.6
            g = Ellipsoid(center, np.diag(np.linspace(1, 4, d)), 0.3)
            slopes = rng.normal(size=(rounds, *runs, d)) / np.sqrt(d) + 3 * center
            slopes /= np.linalg.norm(slopes, axis=-1, keepdims=True)
            game = Environment(Ball(np.zeros(d), 1.5), [*map(Linear, slopes)], g)
            learners = makers(game, runs)
            jobs = [
                partial(
                    replay, [make() for _ in range(5)], record(make(), game, rounds)
                )
                for make in learners.values()
            ]
            times = 1e6 * np.array(best_times(*jobs, repeats=5)) / rounds
            for name, each in zip(learners, times, strict=True):
                size = f"{d:,} | {np.prod(runs, dtype=int):,}"
                print(f"| {size} | {name} | {each:,.0f} | {each / times[0]:.2f} |")


if __name__ == "__main__":
    main()
