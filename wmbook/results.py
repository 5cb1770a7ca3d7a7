"""What episodes leave behind."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from wmbook import checks
from wmbook.arrays import Array
from wmbook.tables import Table, Tabular


@dataclass(frozen=True, repr=False, eq=False)
class Run(Tabular):
    """Episodes as they really happened. Action t leads from state t to state t + 1.

    After an episode's end, its last state repeats and its actions and rewards are 0.
    """

    states: Array  # (episodes, steps + 1, state)
    observations: Array  # (episodes, steps + 1, observation)
    actions: Array  # (episodes, steps, action)
    rewards: Array  # (episodes, steps)
    lengths: Array  # (episodes,): the steps taken
    terminated: Array  # (episodes,): did the world end it, and not a limit on time?

    @classmethod
    def joined(cls, runs: Sequence["Run"]) -> "Run":
        return cls(*(np.concatenate([getattr(run, f.name) for run in runs]) for f in fields(cls)))

    @property
    def returns(self) -> Array:
        """Each episode's undiscounted sum of rewards, (episodes,)."""
        return np.ascontiguousarray(self.rewards).sum(axis=1)

    def table(self) -> Table:
        returns = self.returns
        figures = [f"{x:.3f}" for x in (returns.mean(), returns.min(), returns.max())]
        header = ["episodes", "steps", "mean return", "worst", "best"]
        return Table(header, [[*self.rewards.shape, *figures]])


@dataclass(frozen=True, repr=False, eq=False)
class Data(Tabular):
    """Episodes as the agent lived them, without the true states. Models learn from this alone.

    `first + second` has the episodes of both.
    """

    observations: Array  # (episodes, steps + 1, observation)
    actions: Array  # (episodes, steps, action)
    rewards: Array  # (episodes, steps)
    reward_after: bool = True  # does reward t belong to observation t + 1, or to t?
    lengths: Array = None  # type: ignore[assignment]  # as in a Run; full length unless given
    terminated: Array = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        rewards = checks.array("rewards", self.rewards, "episodes", "steps")
        episodes, steps = rewards.shape
        lengths = [steps] * episodes if self.lengths is None else self.lengths
        terminated = [0] * episodes if self.terminated is None else self.terminated
        checks.settle(
            self,
            observations=checks.array("observations", self.observations, episodes, steps + 1, "n"),
            actions=checks.array("actions", self.actions, episodes, steps, "n"),
            rewards=rewards,
            lengths=checks.array("lengths", lengths, episodes).astype(int),
            terminated=checks.array("terminated", terminated, episodes).astype(bool),
        )
        for length in (self.lengths.min(), self.lengths.max()):
            checks.count("lengths", length, steps)

    @property
    def real(self) -> Array:
        """Which steps were really taken, (episodes, steps). The rest is padding."""
        return np.arange(self.rewards.shape[1]) < self.lengths[:, None]

    @property
    def rewarded(self) -> Array:
        """The observation that each real step's reward belongs to, (real steps, observation)."""
        seen = self.observations
        return (seen[:, 1:] if self.reward_after else seen[:, :-1])[self.real]

    def __add__(self, other: "Data") -> "Data":
        if not isinstance(other, Data):
            return NotImplemented
        kinds = {
            (d.observations.shape[2], d.actions.shape[2], d.reward_after) for d in (self, other)
        }
        if len(kinds) > 1:
            raise ValueError("These data sets come from different worlds, and cannot be joined.")
        steps = max(d.rewards.shape[1] for d in (self, other))

        def joined(name: str, mode: Any = "constant") -> Array:
            parts = [(getattr(d, name), steps - d.rewards.shape[1]) for d in (self, other)]
            padded = [np.pad(x, [(0, 0), (0, n), (0, 0)][: x.ndim], mode) for x, n in parts]
            return np.concatenate(padded)

        arrays = joined("observations", "edge"), joined("actions"), joined("rewards")
        ends = np.r_[self.lengths, other.lengths], np.r_[self.terminated, other.terminated]
        return Data(*arrays, self.reward_after, *ends)

    def table(self) -> Table:
        names = ["observations", "actions", "rewards"]
        return Table(["array", "shape"], [[name, getattr(self, name).shape] for name in names])
