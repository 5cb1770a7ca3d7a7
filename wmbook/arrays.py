"""Array layout and threads: the two things that decide how fast small NumPy models run.

Readers see batches as (N, features). Inside, each feature is one contiguous row and the batch is
that array's transpose, so `x, v = states.T` costs nothing and arithmetic runs along memory.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.numpy.numpy_boxes import ArrayBox
from autograd.tracer import getval
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]


# Freeing one large block teaches the C library to keep freed memory for reuse. Otherwise it hands
# every population of plans back to the system, and pays a page fault for each page of the next.
np.empty(2**20)


def traced(*arrays: Array) -> bool:
    """Is autograd following any of these? If not, its bookkeeping can be skipped."""
    return ArrayBox in map(type, arrays)


def taking_lists(method: Callable[..., Array]) -> Callable[..., Array]:
    """Let a method that expects arrays be given lists."""

    def array(x: Any) -> Any:
        return np.array(x, float) if isinstance(x, list | tuple) else x

    @wraps(method)
    def call(self: Any, *given: Any, **named: Any) -> Array:
        if not named and list not in map(type, given) and tuple not in map(type, given):
            return method(self, *given)
        return method(self, *map(array, given), **{k: array(x) for k, x in named.items()})

    return call


def plain(x: Array) -> Array:
    """The numbers in an array, out of autograd's sight."""
    return getval(x)


def join(parts: Sequence[Array], axis: int = 0) -> Array:
    """`np.concatenate` that autograd can follow."""
    if len(parts) == 1:
        return parts[0]
    return (anp if traced(*parts) else np).concatenate(parts, axis)


def columns(*features: Array) -> Array:
    """Features of shape (N,) as one (N, features) batch."""
    return join(features).reshape(len(features), -1).T


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """SciPy brings a BLAS of its own, so the search is made again once it has been imported."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


_lock = threading.Lock()
_holders: list[None] = []
_before: dict[str, tuple[Any, int]] = {}  # each library, and the reader's own thread count


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS to one thread, then give the reader's own setting back.

    Our matrices are too small to gain from threads, and a class of kernels that each start one
    per core grinds to a halt. The setting is process-wide, so the last user out restores it.
    """
    with _lock:
        _holders.append(None)
        for library in _libraries("scipy.linalg" in sys.modules):
            if library.filepath not in _before:
                _before[library.filepath] = library, library.get_num_threads()
                library.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            while _before and not _holders:
                library, threads = _before.popitem()[1]
                library.set_num_threads(threads)
