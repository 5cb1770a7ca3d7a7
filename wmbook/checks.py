"""Turn what a reader types into clean values, or say what is wrong with it."""

import math
import reprlib
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_HORIZON = 1_000
MAX_ITERATIONS = 1_000
MAX_PLAN_NUMBERS = 5_000_000  # candidates × horizon × actions: one episode's population
MAX_REAL_STEPS = 5_000_000  # episodes × steps in one run
MAX_EPISODES = 100_000
MAX_IMAGINED_STEPS = 10**11  # in one run


def _real(value: Any) -> Any:
    """The value as a plain finite number, or None if it is not one."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return value if isinstance(value, int) or math.isfinite(value) else None


def _refusal(name: str, value: Any, wanted: str) -> ValueError:
    shown = value.item() if isinstance(value, np.generic) else value
    return ValueError(f"{name}={reprlib.repr(shown)} will not do. Use {wanted}.")


def _shaped(shape: tuple[int | str, ...]) -> str:
    return f"numbers of shape ({', '.join(map(str, shape))})"


def count(name: str, value: Any, most: float = math.inf, least: int = 1) -> int:
    """A whole number from `least` to `most`."""
    x = _real(value)
    if x is None or x != int(x) or not least <= x <= most:
        span = f"from {least} to {most:,}" if most < math.inf else f"of {least} or more"
        raise _refusal(name, value, f"a whole number {span}")
    return int(x)


def seed(value: Any) -> int:
    return count("seed", value, least=0)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """A finite number from `least` to `most`."""
    x = _real(value)
    if x is None or not least <= x <= most:
        wanted = f"a number of {least:g} or more" if least > -math.inf else "a finite number"
        raise _refusal(name, value, wanted + f", up to {most:g}" * (most < math.inf))
    return float(x)


def discount(value: Any) -> float:
    x = _real(value)
    if x is None or not 0 < x <= 1:
        raise _refusal("discount", value, "a γ in (0, 1]; 1 weighs every step equally")
    return float(x)


def array(name: str, value: Any, *shape: int | str, gaps: bool = False) -> NDArray[np.float64]:
    """A finite float64 copy. In `shape`, a number fixes an axis and a word names a free one.

    With `gaps`, an episode's observations after the first may each be NaN throughout.
    """
    try:
        x = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise _refusal(name, value, _shaped(shape)) from None
    if x.shape != shape:
        fits = all(isinstance(n, str) or n == m for n, m in zip(shape, x.shape, strict=False))
        if x.ndim != len(shape) or not fits or x.size == 0:
            raise ValueError(f"{name} has shape {x.shape}. Use {_shaped(shape)}.")
    fine = np.isfinite(x)
    if gaps:
        fine[:, 1:] |= np.isnan(x[:, 1:]).all(axis=2, keepdims=True)
    if not fine.all():
        raise ValueError(f"{name} holds {x[~fine][0]}. Use finite numbers.")
    return x


def size(what: str, value: int, most: int) -> None:
    """Refuse a product of settings that would exhaust memory or patience."""
    if value > most:
        raise ValueError(f"{what} = {value:,} is past the limit of {most:,}. Make one smaller.")


def settle(settings: object, **clean: Any) -> None:
    """Store cleaned values on a frozen dataclass, from its `__post_init__`."""
    for name, value in clean.items():
        object.__setattr__(settings, name, value)
