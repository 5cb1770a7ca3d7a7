"""Long computations that a lab can pause, written as generators."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

# A job yields the share done, and returns its result.
Job = Generator[float, None, T]


def finish(job: Generator[Any, None, T]) -> T:
    """Run a job to its end."""
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value


def relay(job: Generator[Any, None, T], report: Callable[[Any], U]) -> Generator[U, None, T]:
    """Run a job inside a larger one, which reports progress in its own terms."""
    try:
        while True:
            yield report(next(job))
    except StopIteration as end:
        return end.value
