"""The loop that plays a learner against an environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from certopt.online import inputs
from certopt.online.arrays import Array
from certopt.online.environment import Environment
from certopt.online.functions import ConvexFunction
from certopt.online.run import Run
from certopt.online.safety import SafeLearner


class Interrupted(ValueError):
    """The game could not go on. `run` holds every round played, the last included."""

    def __init__(self, message: str, run: Run | None = None) -> None:
        super().__init__(message)
        self.run = run


def play(learner: Any, environment: Environment, rounds: int) -> Run:
    """Play the game from round 1, and record it.

    The learner is any object with an `action` and an `update` method. It is told the
    cost's gradient and then, if there is a constraint, the value and the gradient of
    the next round's constraint, all at the action that it played. A learner with
    `probes`, of which the action is the first, is told instead the values of the cost
    and of this round's constraint at those. If it has an `optimistic_point` and a
    `gamma`, they go on record too.

    >>> from certopt.online import OGD, Box, Linear
    >>> line = Box(-1, 1)
    >>> play(OGD(line, 0.5, start=0), Environment(line, Linear(1)), 4).cost_values
    array([ 0. , -0.5, -1. , -1. ])
    """
    rounds = inputs.count("rounds", rounds)
    for name in "costs", "constraint":
        given = getattr(environment, name)
        if isinstance(given, Sequence) and len(given) < rounds:
            raise ValueError(f"{name} has {len(given)} entries for {rounds} rounds")
    if getattr(learner, "round", 1) != 1:
        raise ValueError("this learner has played before: make a new one")
    x = environment.domain._points("the learner's action", learner.action)
    constraint = environment.constraint_at(1)
    if constraint is None and isinstance(learner, SafeLearner):
        raise ValueError("this learner needs an environment with a constraint")
    record = _blank_record(rounds, x.shape, learner, constraint is not None)
    record["actions"][0] = x
    if "gammas" in record:
        record["optimistic_points"][0] = learner.optimistic_point

    foreign = getattr(learner, "domain", None) is not environment.domain
    played = 0
    try:
        for row in range(rounds):
            if foreign and not environment.domain._contains(x).all():
                raise ValueError(f"the action of round {row + 1} is outside the domain")
            cost = environment.cost_at(row + 1, x.copy())
            coming = environment.constraint_at(min(row + 2, rounds))
            probes = getattr(learner, "probes", None)
            told, entries = _observe(x, probes, cost, constraint, coming)
            for name, entry in entries.items():
                record[name][row] = entry
            played, constraint = row + 1, coming
            try:
                learner.update(*told)
                x = inputs.vectors("the learner's action", learner.action, x.shape)
            finally:  # a round was played even if its feedback is refused
                record["next_actions"][row] = x
                if "gammas" in record:
                    record["next_optimistic_points"][row] = learner.optimistic_point
                    record["gammas"][row] = learner.gamma
    except ValueError as error:
        run = Run(environment.domain, **record).first(played)
        raise Interrupted(str(error), run) from error
    return Run(environment.domain, **record)


def _observe(
    x: Array,
    probes: Array | None,
    cost: ConvexFunction,
    constraint: ConvexFunction | None,
    coming: ConvexFunction | None,
) -> tuple[list[Array], dict[str, object]]:
    """What the learner is told in a round, and what goes on record."""
    slope = inputs.vectors("the cost's gradient", cost.gradient(x), x.shape)
    entries = {"costs": cost, "cost_gradients": slope}
    if constraint is None or coming is None:
        return [slope], entries | {"cost_values": cost.value(x)}

    gradient = coming.gradient(x)
    if probes is None:
        paid, highest = cost.value(x), constraint.value(x)
        at_action = highest
    else:
        points = np.moveaxis(probes, -2, 0)  # functions take the runs' axes last
        costs, values = cost.value(points), constraint.value(points)
        paid, highest, at_action = costs.mean(0), values.max(0), values[0]
    value = at_action if coming is constraint else coming.value(x)
    value = inputs.numbers("the constraint's value", value, x.shape[:-1])
    entries |= {
        "cost_values": paid,
        "constraints": constraint,
        "constraint_values": highest,
        "feedback_values": value,
        "feedback_gradients": gradient,
    }
    if probes is None:
        return [slope, value, gradient], entries
    return [np.moveaxis(costs, 0, -1), np.moveaxis(values, 0, -1)], entries


def _blank_record(
    rounds: int, shape: tuple[int, ...], learner: object, constrained: bool
) -> dict[str, Any]:
    """Room for the fields of a Run. A path and its next_ twin share their memory."""
    record: dict[str, Any] = {"costs": [None] * rounds}
    paths, vectors, numbers = ["actions"], ["cost_gradients"], ["cost_values"]
    if constrained:
        record["constraints"] = [None] * rounds
        vectors += ["feedback_gradients"]
        numbers += ["constraint_values", "feedback_values"]
    if hasattr(learner, "optimistic_point") and hasattr(learner, "gamma"):
        paths += ["optimistic_points"]
        numbers += ["gammas"]
    for name in paths:
        path = np.empty((rounds + 1, *shape))
        record[name], record[f"next_{name}"] = path[:-1], path[1:]
    record |= {name: np.empty((rounds, *shape)) for name in vectors}
    return record | {name: np.empty((rounds, *shape[:-1])) for name in numbers}
