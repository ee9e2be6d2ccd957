"""Cut a sample into batches, and spread them over joblib's workers."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from tqdm import tqdm

from certopt.parametric.problems import Problems, as_batch, count_rows, split

Result = TypeVar("Result")
Sample = Mapping[str, ArrayLike] | Iterable[Mapping[str, ArrayLike]]

PROGRESS_DELAY = 2.0  # seconds


def map_batches(
    task: Callable[[Problems], Result],
    problems: Sample,
    size: int,
    n_jobs: int | None,
    progress: bool,
) -> list[Result]:
    """Apply `task` to each batch, in order. The cuts do not depend on the workers."""
    total = None
    if isinstance(problems, Mapping) or not isinstance(problems, Iterable):
        whole = as_batch(problems)
        problems, total = [whole], count_rows(whole)
    parallel = Parallel(n_jobs=n_jobs, return_as="generator")
    batches = (batch for piece in problems for _, batch in split(as_batch(piece), size))
    jobs = (delayed(_counted)(task, batch) for batch in batches)
    results = []
    with tqdm(
        total=total, unit=" problems", delay=PROGRESS_DELAY, disable=not progress
    ) as bar:
        for done, result in parallel(jobs):
            results.append(result)
            bar.update(done)
    if not results:
        raise ValueError("there are no problems to solve")
    return results


def _counted(task: Callable[[Problems], Result], batch: Problems) -> tuple[int, Result]:
    return count_rows(batch), task(batch)
