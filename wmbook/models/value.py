"""A learned guess at what a state is worth, for use past the end of a plan."""

from dataclasses import dataclass

import numpy as np

from wmbook import checks
from wmbook.arrays import Array, taking_lists
from wmbook.models import networks as nn
from wmbook.models.training import check_data, regress
from wmbook.results import Data


@dataclass(eq=False, repr=False)
class Value:
    """Call it on observations (N, observation) for their values, (N,)."""

    weights: nn.Weights

    @taking_lists
    def __call__(self, observations: Array) -> Array:
        x = observations.T.astype(np.float32)
        return nn.mlp(self.weights, "value", x)[0] + self.weights["value_mean"]

    def __repr__(self) -> str:
        return f"Value({len(self.weights['value_in'])} hidden units)"


def fit_value(
    data: Data,
    *,
    lookahead: int,
    seed: int = 0,
    hidden: int = 64,
    updates: int = 2000,
    progress: bool = True,
) -> Value:
    """Predict, from an observation, the sum of the next `lookahead` rewards in the data.

    That is the worth of a state to whichever controller played the episodes.
    """
    check_data(data)
    lookahead = checks.count("lookahead", lookahead, data.lengths.max())
    rewards = np.pad(data.rewards * data.real, [(0, 0), (1, lookahead)]).cumsum(axis=1)
    steps = data.rewards.shape[1]
    to_come = rewards[:, lookahead : lookahead + steps] - rewards[:, :steps]
    # The sum is known if the episode ran that far, or if nothing could follow its end.
    in_time = np.arange(steps) + lookahead <= data.lengths[:, None]
    known = data.real & (in_time | data.terminated[:, None])
    x, y = data.observations[:, :-1][known], to_come[known]
    weights, _ = regress({"value": (x, y[:, None] - y.mean())}, seed, hidden, updates, progress)
    return Value(weights | {"value_mean": np.array([y.mean()], np.float32)})
