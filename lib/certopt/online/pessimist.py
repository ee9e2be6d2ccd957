"""OGD on the pessimistic set: safe like ROGD, with no optimistic point."""

from certopt.online.arrays import Array
from certopt.online.models import QuadraticModel
from certopt.online.rogd import ROGD


class PessimisticOGD(ROGD):
    """Step against the gradient, then project on the latest pessimistic set.

    The arguments, the feedback and the promise of safety are those of `ROGD`. With a
    fixed constraint the regret is at most D^2 / (2 eta) + kappa eta G^2 T / 2, which is
    `regret_bound` with (kappa + 1) / 2 for kappa. The step does not use M, but the
    rounding allowance does, so give a true one.

    >>> from certopt.online import Ball
    >>> learner = PessimisticOGD(Ball([0, 0], 2), 4, 1, step_size=1, start=[0, 0])
    >>> learner.update([-1, 0], -0.5, [0, 0])
    >>> learner.action.round(6)
    array([0.5, 0. ])
    """

    def _step(
        self,
        cost_gradient: Array,
        optimistic: QuadraticModel,
        pessimistic: QuadraticModel,
    ) -> tuple[Array, Array, Array]:
        # The target is then always safe, so the action goes all the way to it.
        return super()._step(cost_gradient, pessimistic, pessimistic)
