"""Calling a reader's own functions safely."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wmbook.arrays import Array, traced

Function = Callable[..., Array]  # a reader's own, on batches


def checked(name: str, f: Function) -> Function:
    """A reader's function, called on copies that it is free to change, with its result checked."""
    if not callable(f):
        raise ValueError(f"{name}={f!r} will not do. Use a function that takes a batch of states.")
    return partial(_call, name, f)


def unchecked(f: Function) -> Function:
    return f.args[1] if isinstance(f, partial) and f.func is _call else f


def _call(name: str, f: Function, *arrays: Array) -> Array:
    states = arrays[0]
    shape = states.shape if name == "step" else (len(states),)

    def mistake(what: str) -> ValueError:
        given = " and ".join(
            f"{k} {x.shape}" for k, x in zip(["states", "actions"], arrays, strict=False)
        )
        return ValueError(
            f"Your {name} function {what}. Given {given}, it must return shape {shape}: one row "
            "for each state. Take columns with states[:, 0] and join them with np.column_stack."
        )

    try:
        result = f(*(1.0 * x for x in arrays))
        if not traced(result):
            result = np.array(result, dtype=np.promote_types(states.dtype, "float32"))
    except (IndexError, TypeError, ValueError) as error:
        raise mistake(f"failed: {error}") from error
    if result.shape != shape:
        raise mistake(f"returned shape {result.shape}")
    return result
