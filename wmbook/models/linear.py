"""The classical world model: linear equations, fitted by least squares."""

from dataclasses import dataclass

import numpy as np

from wmbook import checks
from wmbook.arrays import Array, join, one_thread
from wmbook.callbacks import Function
from wmbook.models.networks import affine
from wmbook.models.training import check_data, check_reward
from wmbook.protocols import LearnedModel
from wmbook.results import Data


@dataclass(eq=False, repr=False)
class LinearModel(LearnedModel):
    """next observation = matrix @ (state, action, 1).

    The state is the last `history` observations, newest first. Reward is a known function of the
    newest observation and the action, or else a fitted quadratic in them.
    """

    matrix: Array
    history: int
    reward_after: bool
    reward_rule: Function | Array

    def __post_init__(self) -> None:
        self.observation_size = len(self.matrix)
        self.action_size = self.matrix.shape[1] - self.history * self.observation_size - 1

    def filter(self, states: Array | None, actions: Array, observations: Array) -> Array:
        if states is None:
            return np.tile(observations, self.history)  # with no past, assume it stood still
        return join([observations.T, states.T[: -self.observation_size]]).T

    def step(self, states: Array, actions: Array) -> Array:
        return self.filter(states, actions, affine(self.matrix, states.T, actions.T).T)

    def reward(self, states: Array, actions: Array) -> Array:
        newest = self.decode(states)
        if callable(self.reward_rule):
            return self.reward_rule(newest, actions)
        return affine(self.reward_rule, _quadratic(newest, actions))[0]

    def decode(self, states: Array) -> Array:
        return states[:, : self.observation_size]

    def __repr__(self) -> str:
        return f"LinearModel(history={self.history}, {self.matrix.size} weights)"


def fit_linear(data: Data, *, history: int = 1, reward: Function | None = None) -> LinearModel:
    """Use a `history` of 2 or more where one observation hides a velocity."""
    check_data(data, endings=False)
    steps = data.rewards.shape[1]
    history = checks.count("history", history, data.lengths.max())
    seen, taken, real = data.observations, data.actions, data.real
    past = [seen[:, history - 1 - lag : steps - lag] for lag in range(history)]
    inputs = np.concatenate([*past, taken[:, history - 1 :]], axis=2)[real[:, history - 1 :]]
    matrix = _least_squares(inputs, seen[:, history:][real[:, history - 1 :]])
    if reward is not None:
        return LinearModel(matrix, history, data.reward_after, check_reward(reward, data))
    rule = _least_squares(_quadratic(data.rewarded, taken[real]).T, data.rewards[real][:, None])
    return LinearModel(matrix, history, data.reward_after, rule)


def _quadratic(states: Array, actions: Array) -> Array:
    """Every input, and every product of two: (features, N)."""
    x = join([states.T, actions.T])
    first, second = np.triu_indices(len(x))
    return join([x, x[first] * x[second]])


def _least_squares(x: Array, y: Array) -> Array:
    """The matrix with y ≈ matrix @ (x, 1). Centring gives a constant column no weight."""
    x_mean, y_mean = x.mean(axis=0), y.mean(axis=0)
    with one_thread():
        slopes = np.linalg.lstsq(x - x_mean, y - y_mean)[0].T
    return np.column_stack([slopes, y_mean - slopes @ x_mean])
