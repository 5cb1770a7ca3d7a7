"""Try a reader's function, and turn whatever happens into one line of advice."""

import copy
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

# A marker is given the reader's function, and yields a hint for each property that it lacks.
# Only the first is shown, so the likeliest mistakes come first and general laws last.
Marker = Callable[[Callable], Iterator[str]]


@dataclass(frozen=True, repr=False)
class Verdict:
    kind: Literal["right", "wrong", "blank"]
    advice: str

    def __bool__(self) -> bool:
        return self.kind == "right"

    def __repr__(self) -> str:
        opening = {"right": "✓ Right.", "wrong": "✗ Not yet.", "blank": "○ Your turn."}
        return f"{opening[self.kind]} {self.advice}"


class _Stop(Exception):
    """Ends the marking early, with a verdict."""


def near(found: Any, wanted: Any) -> bool:
    """The same shape and the same numbers. Anything that is not numbers is simply not near."""
    if shape(found) is None or shape(found) != shape(wanted):
        return False
    return np.allclose(np.array(found, float), np.array(wanted, float), rtol=1e-6, atol=1e-9)


def shape(found: Any) -> tuple[int, ...] | None:
    try:
        return np.array(found, float).shape
    except (TypeError, ValueError):
        return None


def trials() -> list[np.random.Generator]:
    """Generators for the random cases that a law is tried on."""
    return np.random.default_rng(0).spawn(10)


def mark(marker: Marker, answer: Callable) -> Verdict:
    def guarded(*given: Any) -> Any:
        own = copy.deepcopy(given)
        try:
            result = answer(*own)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f.line for f in frames if f.name == answer.__name__ and f.line]
            where = f" at `{lines[-1]}`" if lines else ""
            advice = f"It raised {type(error).__name__}{where}: {error}"
            raise _Stop(Verdict("wrong", advice)) from None
        if result is ...:
            raise _Stop(Verdict("blank", "Replace the three dots, and run this cell again."))
        if result is None:
            raise _Stop(Verdict("wrong", "It returns nothing. Is there a `return`?"))
        if any(
            isinstance(a, np.ndarray) and not near(a, b) for a, b in zip(given, own, strict=True)
        ):
            raise _Stop(Verdict("wrong", "It changes an array that it was given. Build a new one."))
        return result

    try:
        with np.errstate(all="ignore"):
            hint = next(marker(guarded), None)
    except _Stop as stop:
        return stop.args[0]
    return Verdict("wrong", hint) if hint else Verdict("right", "It passes every check.")
