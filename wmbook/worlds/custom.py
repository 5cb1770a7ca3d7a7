"""A world made of a reader's own two functions."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from wmbook import checks
from wmbook.arrays import Array, plain
from wmbook.callbacks import Function, checked
from wmbook.protocols import Simulator, Unfolding


class World(Simulator):
    """`step` and `reward` take states (N, state) and actions (N, action).

    `step` returns (N, state) and `reward` returns (N,). `reward` is given the state before the
    step, unless `reward_after`. `low` and `high` bound the actions. Without `start_low` and
    `start_high`, the box that starts are drawn from, every run needs its own `starts`.
    `done` takes states (N, state) and returns (N,) booleans: reaching such a state ends an episode.
    """

    def __init__(
        self,
        step: Function,
        reward: Function,
        low: ArrayLike,
        high: ArrayLike,
        *,
        done: Function | None = None,
        reward_after: bool = False,
        start_low: ArrayLike | None = None,
        start_high: ArrayLike | None = None,
    ) -> None:
        self._step, self._reward = checked("step", step), checked("reward", reward)
        self._done = None if done is None else checked("done", done)
        self.reward_after, self.can_end = bool(reward_after), done is not None
        self.low, self.high = _box("", low, high)
        self.action_size = len(self.low)
        if (start_low is None) != (start_high is None):
            raise ValueError("Give both start_low and start_high, or neither.")
        if start_low is not None and start_high is not None:
            self.start_low, self.start_high = _box("start_", start_low, start_high)

    def unfold(
        self, starts: Array, seeds: Sequence[int], steps: int, shoves: Mapping[int, Array]
    ) -> Unfolding:
        self._check_batched(starts)
        return super().unfold(starts, seeds, steps, shoves)

    def _check_batched(self, starts: Array) -> None:
        """A function that mixes up rows can return the right shape, so try it on a known batch."""
        rows = starts.shape[1] + self.action_size + 2  # as many as no axis has
        states = starts[np.arange(rows) % len(starts)]
        actions = np.linspace(self.low, self.high, rows)
        functions: dict[str, Function] = {"step": self.step, "reward": self.reward}
        for name, f in (functions | {"done": lambda states, _: self.ended(states)}).items():
            with np.errstate(all="ignore"):
                together, alone = f(states, actions)[-1], f(states[-1:], actions[-1:])[0]
            if not np.allclose(together, alone, rtol=1e-4, atol=1e-6, equal_nan=True):
                raise ValueError(
                    f"Your {name} function gave {alone} for a state on its own, but {together} "
                    "for the same state in a batch. Each row must depend on that row alone: "
                    "look for states[0], a sum with no axis=1, or random numbers."
                )

    def step(self, states: Array, actions: Array) -> Array:
        return self._step(states, actions)

    def reward(self, states: Array, actions: Array) -> Array:
        return self._reward(states, actions)

    def ended(self, states: Array) -> Array:
        return super().ended(states) if self._done is None else self._done(plain(states)) != 0

    def __repr__(self) -> str:
        return f"World(low={self.low.tolist()}, high={self.high.tolist()})"


def _box(prefix: str, low: ArrayLike, high: ArrayLike) -> tuple[Array, Array]:
    lower = checks.array(f"{prefix}low", np.atleast_1d(low), "n")
    upper = checks.array(f"{prefix}high", np.atleast_1d(high), len(lower))
    if (lower > upper).any():
        raise ValueError(
            f"{prefix}low={lower.tolist()} is above {prefix}high={upper.tolist()}. Swap them."
        )
    return lower, upper
