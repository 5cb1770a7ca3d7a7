"""The two kinds of network, written once for both training and planning.

Arrays here are (features, N). A matrix's last column is its bias, met by a row of ones.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from autograd.extend import defvjp_argnums, primitive

from wmbook.arrays import Array, traced

Weights = dict[str, Array]
GRU = ("consult", "replace", "proposal")  # the matrices of a gated recurrent unit


@lru_cache(maxsize=16)
def _filled(value: int, rows: int, columns: int) -> Array:
    """A constant array, kept for the next call. A large one is a view that takes no memory."""
    view = np.broadcast_to(np.float32(value), (rows, columns))
    return view.copy() if view.size <= 2**17 else view


def _with_ones(inputs: Sequence[Array]) -> Array:
    return np.concatenate((*inputs, _filled(1, 1, inputs[0].shape[1])))


def _relu(y: Array) -> Array:
    # NumPy compares with an array of zeros four times faster than with the number 0.
    return np.maximum(y, _filled(0, *y.shape), out=y)


# Each curve, and its slope in terms of its own output.
CURVES: dict[str, tuple[Callable, Callable]] = {
    "straight": (lambda y: y, lambda y: 1),
    "relu": (_relu, lambda y: y > 0),
    "tanh": (np.tanh, lambda y: 1 - y * y),
    "logistic": (lambda y: 0.5 + 0.5 * np.tanh(0.5 * y), lambda y: y - y * y),
}


def layer(curve: str, matrix: Array, *inputs: Array) -> Array:
    """curve(matrix @ (inputs, 1)). Autograd records it as one operation, which halves training."""
    if traced(matrix, *inputs):
        return _recorded_layer(curve, matrix, *inputs)
    return CURVES[curve][0](matrix @ _with_ones(inputs))


def _layer_gradients(wanted: list[int], output: Array, arguments: tuple, _: dict) -> Callable:
    curve, matrix, *inputs = arguments

    def backward(g: Array) -> list:
        g = g * CURVES[curve][1](output)
        back, gradients = matrix.T @ g, [None, g @ _with_ones(inputs).T]
        for x in inputs:
            gradients.append(back[: len(x)])
            back = back[len(x) :]
        return [gradients[i] for i in wanted]

    return backward


_recorded_layer = primitive(layer)
defvjp_argnums(_recorded_layer, _layer_gradients)


def affine(matrix: Array, *inputs: Array) -> Array:
    return layer("straight", matrix, *inputs)


def mlp(weights: Weights, name: str, *inputs: Array) -> Array:
    """One hidden layer of ReLUs."""
    return weights[name + "_out"] @ layer("relu", weights[name + "_in"], *inputs)


def gru(weights: Weights, h: Array, *inputs: Array) -> Array:
    """A gated recurrent unit: how much of `h` to consult, and how much of it to replace."""
    consult = layer("logistic", weights["consult"], h, *inputs)
    replace = layer("logistic", weights["replace"], h, *inputs)
    proposal = layer("tanh", weights["proposal"], consult * h, *inputs)
    return h + replace * (proposal - h)


def new_affine(rng: np.random.Generator, inputs: int, outputs: int) -> Array:
    return rng.uniform(-1, 1, (outputs, inputs + 1)).astype(np.float32) / inputs**0.5


def new_mlp(rng: np.random.Generator, name: str, inputs: int, hidden: int, outputs: int) -> Weights:
    return {
        name + "_in": new_affine(rng, inputs, hidden),
        name + "_out": 0.1 * new_affine(rng, hidden, outputs)[:, :-1],
    }


def standardize(x: Array, real: Array | bool = True) -> tuple[Array, Array, Array]:
    """(..., features) -> float32 with mean 0 and std 1 over `x[real]`, that mean, and the scale."""
    rows = (x if np.all(real) else x[real]).reshape(-1, x.shape[-1])
    mean, std = rows.mean(axis=0), rows.std(axis=0)
    scale = np.where(std > 1e-9 * np.abs(mean), std, 1.0)  # a constant's std is rounding error
    return ((x - mean) / scale).astype(np.float32), mean, scale


def absorb(matrix: Array, mean: Array, scale: Array) -> Array:
    """A matrix trained on standardized last inputs, rewritten to take them raw."""
    raw, last = matrix.astype(float), slice(-1 - len(mean), -1)
    raw[:, last] /= scale
    raw[:, -1] -= raw[:, last] @ mean
    return raw.astype(np.float32)
