"""Instant checks for the chapters' code tasks: `exercises.check(your_function)`."""

from wmbook.exercises import models, planning, scoring
from wmbook.exercises.marking import Marker, Verdict, mark

MARKERS: dict[str, Marker] = {
    marker.__name__: marker for module in (models, planning, scoring) for marker in module.MARKERS
}

__all__ = ["check"]


def check(answer: object) -> Verdict:
    """Mark a function, going by its name. The verdict is true if the function is right."""
    name = getattr(answer, "__name__", None)
    if not callable(answer) or name not in MARKERS:
        raise ValueError(
            f"There is no exercise for {name or answer!r}. Pass the function itself, without "
            f"calling it, and keep its name: one of {', '.join(sorted(MARKERS))}."
        )
    return mark(MARKERS[name], answer)
