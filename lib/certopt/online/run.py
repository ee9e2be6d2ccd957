"""The record of a game: every quantity that the proofs talk about."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from certopt.online.arrays import Array
from certopt.online.domains import Domain
from certopt.online.functions import ConvexFunction


@dataclass(frozen=True, repr=False)
class Run:
    """What happened. Row t - 1 of every field is round t, and runs come next.

    If the learner plays several probes in a round, `cost_values` is their mean and
    `constraint_values` their largest, so regret and violations count them all.
    Fields about a constraint, or an optimistic point, are None if there is none.
    """

    domain: Domain
    costs: Sequence[ConvexFunction]  #: The cost of each round.
    actions: Array  #: The action played.
    next_actions: Array  #: The action after the update.
    cost_values: Array  #: The cost paid.
    cost_gradients: Array  #: The cost's gradient at the action.
    constraints: Sequence[ConvexFunction] | None = None  #: Each round's constraint.
    constraint_values: Array | None = None  #: The constraint's value at the action.
    feedback_values: Array | None = None  #: The next round's constraint at the action.
    feedback_gradients: Array | None = None  #: That constraint's gradient there.
    optimistic_points: Array | None = None  #: The optimistic point.
    next_optimistic_points: Array | None = None  #: That point after the update.
    gammas: Array | None = None  #: The share of the way to it that the action went.

    def __len__(self) -> int:
        return len(self.costs)

    def __repr__(self) -> str:
        size = f"rounds={len(self)}, action_shape={self.actions.shape[1:]}"
        return f"Run({size}, violations={self.violations.sum()})"

    @property
    def violations(self) -> Array:
        """In each run, the number of rounds with g_t(x_t) > 0."""
        if self.constraint_values is None:
            return np.zeros(self.actions.shape[1:-1], int)[()]
        return (self.constraint_values > 0).sum(axis=0)

    def first(self, rounds: int) -> "Run":
        """The record of the first rounds alone."""
        if not 0 <= rounds <= len(self):
            raise ValueError(f"rounds must be from 0 to {len(self)}, not {rounds}")
        rows = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return replace(
            self, **{k: v[:rounds] for k, v in rows.items() if v is not None}
        )
