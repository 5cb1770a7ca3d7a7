"""Gradient descent, shared by every network."""

from collections.abc import Callable

import numpy as np
from autograd import value_and_grad

from wmbook import checks
from wmbook.arrays import Array, one_thread, plain
from wmbook.callbacks import Function, checked
from wmbook.models import networks as nn
from wmbook.models.networks import Weights
from wmbook.progress import bar
from wmbook.protocols import Simulator
from wmbook.results import Data

MAX_UPDATES, MAX_HIDDEN = 1_000_000, 4096

# (the batch's rows, the network as a function, a generator) -> inputs and targets
Redraw = Callable[[Array, Callable[[Array], Array], np.random.Generator], tuple[Array, Array]]


def check_data(data: Data, endings: bool = True) -> None:
    if not isinstance(data, Data):
        raise ValueError(f"data is a {type(data).__name__}. Use the result of wm.collect(world).")
    if not endings and data.terminated.any():
        raise ValueError(
            f"The world ended {data.terminated.sum()} of these episodes, and this kind of model "
            "would imagine rewards past such an end. Use wm.fit_mlp, which learns where they are."
        )


def check_reward(reward: Function, data: Data) -> Function:
    """A known reward is given observations, so try it on some before any training."""
    world, reward = getattr(reward, "__self__", None), checked("reward", reward)
    seen, actions = data.observations[:7, 0], data.actions[:7, 0]
    reward(seen, actions)
    if isinstance(world, Simulator) and world.start_low is not None:
        states = world.starts(len(actions))
        shown = world.decode(states)
        same = shown.shape == seen.shape  # then the data holds this world's observations
        if same and not np.allclose(reward(shown, actions), reward(states, actions)):
            raise ValueError(
                f"{world!r}'s reward needs its true state, and a model has only observations. "
                "Give a function of observations, or leave reward out to have it learned."
            )
    return reward


def train(
    loss: Callable[[Weights], Array], weights: Weights, updates: int, rate: float, progress: bool
) -> tuple[Weights, Array]:
    """Adam, with a learning rate that warms up and then falls to zero.

    `loss` draws its own batch. Returns the trained weights, and the loss at each update.
    """
    updates = checks.count("updates", updates, MAX_UPDATES)
    weights, losses = dict(weights), np.empty(updates)
    mean = {name: np.zeros_like(w) for name, w in weights.items()}
    square = {name: np.zeros_like(w) for name, w in weights.items()}
    slope = value_and_grad(lambda traced: loss({name: traced[name] for name in weights}))
    with one_thread(), bar("training", updates, "updates", progress) as meter:
        for i in range(updates):
            losses[i], gradient = slope(weights)
            if not np.isfinite(losses[i]):
                raise ValueError(f"The loss became {losses[i]} at update {i}. Check the data.")
            size = rate * min(20 * (i + 1) / updates, 1 - i / updates)
            size *= (1 - 0.99 ** (i + 1)) ** 0.5 / (1 - 0.9 ** (i + 1))
            for name, g in gradient.items():
                mean[name] += 0.1 * (g - mean[name])
                square[name] += 0.01 * (g * g - square[name])
                weights[name] = weights[name] - size * mean[name] / (np.sqrt(square[name]) + 1e-8)
            meter.update()
    return weights, losses


def regress(
    tasks: dict[str, tuple[Array, Array]],
    seed: int,
    hidden: int,
    updates: int,
    progress: bool,
    redraw: dict[str, Redraw] | None = None,
) -> tuple[Weights, Array]:
    """Fit one network for each named pair of inputs (N, features) and targets (N, outputs).

    A task named in `redraw` may replace each batch, with the help of its network as it stands.
    """
    rng = np.random.default_rng(checks.seed(seed))
    hidden = checks.count("hidden", hidden, MAX_HIDDEN)
    untrained: Weights = {}
    examples, units = {}, {}
    for name, (inputs, targets) in tasks.items():
        x, mean, scale = nn.standardize(inputs)
        size = np.sqrt((targets**2).mean(axis=0))
        examples[name] = x, (targets / np.where(size > 0, size, 1.0)).astype(np.float32)
        untrained |= nn.new_mlp(rng, name, len(mean), hidden, len(size))
        units[name] = mean, scale, size

    def redrawn(name: str, weights: Weights, rows: Array) -> tuple[Array, Array]:
        mean, scale, size = units[name]

        def scaled(inputs: Array) -> Array:
            return ((inputs - mean) / scale).astype(np.float32)

        inputs, targets = (redraw or {})[name](
            rows, lambda x: nn.mlp(weights, name, scaled(x).T).T * size, rng
        )
        return scaled(inputs), (targets / np.where(size > 0, size, 1.0)).astype(np.float32)

    def batch_loss(weights: Weights) -> Array:
        errors = []
        for name, (x, y) in examples.items():
            i = rng.integers(len(x), size=256)
            inputs, targets = x[i], y[i]
            if redraw and name in redraw:
                inputs, targets = redrawn(name, {k: plain(w) for k, w in weights.items()}, i)
            errors.append(mean_square(nn.mlp(weights, name, inputs.T) - targets.T))
        return sum(errors[1:], errors[0])

    weights, losses = train(batch_loss, untrained, updates, 0.02, progress)
    for name, (mean, scale, size) in units.items():
        weights[name + "_in"] = nn.absorb(weights[name + "_in"], mean, scale)
        weights[name + "_out"] *= size[:, None]
    return weights, losses


def mean_square(error: Array) -> Array:
    # Not `.mean()`: autograd would carry its gradient on in float64, at half the speed.
    return (error * error).sum() * np.float32(1 / error.size)


def mean_absolute(error: Array) -> Array:
    return abs(error).sum() * np.float32(1 / error.size)
