"""What every safe learner does when it sees a violation."""

from certopt.online import inputs
from certopt.online.arrays import Array, any_run
from certopt.online.learners import Learner


class SafeLearner(Learner):
    """Promises g <= 0, so a positive value proves that an assumption is false."""

    _suspects: str  # the assumptions that could be false

    def _refuse_violation(self, value: Array) -> None:
        violated = value > 0
        if not any_run(violated):
            return
        seen = f"g is {value[violated][0]:.3g} > 0{inputs.first_run(violated)}"
        if self.round == 1:
            raise ValueError(f"the start is infeasible: {seen}")
        raise ValueError(
            f"the constraint, as read in round {self.round}, is violated: {seen}. "
            f"An assumption is false: {self._suspects}"
        )
