"""A learner that puts a price on the constraint, and so allows violations."""

import numpy as np
from numpy.typing import ArrayLike

from certopt.online import inputs
from certopt.online.arrays import positive_part, times
from certopt.online.domains import Domain
from certopt.online.learners import Learner


class PrimalDual(Learner):
    """Descend on f + price * g, and raise the price while g > 0. It is not safe.

    The price also leaks away, at a rate set by `damping`, which should be about twice
    the squared length of the gradients of g (after Mahdavi, Jin and Yang, 2012).

    >>> from certopt.online import Box
    >>> learner = PrimalDual(Box(-1, 1), step_size=0.5, damping=2, start=0)
    >>> learner.update(-1, 0.4, 1)
    >>> print(learner.action, learner.price)
    [0.5] 0.2
    """

    def __init__(
        self, domain: Domain, step_size: ArrayLike, damping: ArrayLike, start: ArrayLike
    ) -> None:
        self.step_size = inputs.positive("step_size", step_size)
        self.damping = inputs.non_negative("damping", damping)
        super().__init__(domain, start, step_size=self.step_size, damping=self.damping)
        self.price = np.zeros(self._action.shape[:-1])[()]

    def update(
        self,
        cost_gradient: ArrayLike,
        constraint_value: ArrayLike,
        constraint_gradient: ArrayLike,
    ) -> None:
        """Take the feedback at `action`, and move on to the next round."""
        told = self._read(cost_gradient, constraint_value, constraint_gradient)
        (slope, value, normal), eta, price = told, self.step_size, self.price
        y = self._action - times(eta, slope + times(price, normal))
        self._action = self.domain._project(y)
        self.price = positive_part(price + eta * (value - self.damping * eta * price))
        self.round += 1
