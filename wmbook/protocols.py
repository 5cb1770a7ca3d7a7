"""What a model, a world, a planner and a controller are.

Everything works on batches. N counts rows, E episodes, K candidates and H steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import isfunction
from typing import Any, NamedTuple, Protocol

import numpy as np

from wmbook import checks
from wmbook.arrays import Array, taking_lists
from wmbook.streams import SENSOR, Streams

SEED = 110  # of a run, unless another is given


class Model(ABC):
    """Imagines what an action does and what it earns."""

    action_size: int
    reward_after: bool  # is `reward` given the state after the step, or the one before?
    can_end = False  # may an episode end before its time is up?
    cost = 1  # imagined steps charged for each call on a row: an ensemble's members

    def __init_subclass__(cls) -> None:
        for name in ("step", "reward", "decode", "ended", "filter"):
            if isfunction(method := vars(cls).get(name)):
                setattr(cls, name, taking_lists(method))

    @abstractmethod
    def step(self, states: Array, actions: Array) -> Array:
        """(N, state), (N, action) -> the next states, (N, state)."""

    @abstractmethod
    def reward(self, states: Array, actions: Array) -> Array:
        """(N, state), (N, action) -> (N,)."""

    def advance(self, states: Array, actions: Array) -> tuple[Array, Array]:
        """The next states and the rewards."""
        after = self.step(states, actions)
        return after, self.reward(after if self.reward_after else states, actions)

    def decode(self, states: Array) -> Array:
        """What a perfect sensor would show in these states: (N, state) -> (N, observation)."""
        return states

    def ended(self, states: Array) -> Array:
        """Does reaching these states end an episode? (N, state) -> (N,). Asked if `can_end`."""
        return np.zeros(len(states), bool)


class LearnedModel(Model):
    """A model that never sees the true state. It builds a state of its own from observations."""

    observation_size: int

    @abstractmethod
    def filter(self, states: Array | None, actions: Array, observations: Array) -> Array:
        """The new state, from the old one (None at first), the action since and what is seen."""

    def follow(self, states: Array | None, actions: Array, observations: Array) -> Array:
        """Filter, or imagine a step if the sensor is dark, which observations of NaN mean."""
        dark = np.isnan(observations[:, :1])
        if states is None or not dark.any():
            return self.filter(states, actions, observations)
        imagined = self.step(states, actions.astype(states.dtype))
        return np.where(dark, imagined, self.filter(states, actions, np.nan_to_num(observations)))


class Outcome(NamedTuple):
    """What a step brought to each of E episodes."""

    states: Array
    observations: Array
    rewards: Array
    terminated: Array  # the world ended it
    truncated: Array  # a limit on time ended it


# Yields the start. Then it is sent (actions, which episodes are live), and yields the outcome.
Unfolding = Generator[Outcome, tuple[Array, Array], None]


class Environment(ABC):
    """A real world: something that episodes can be played in."""

    action_size: int
    reward_after: bool
    low: Array  # bounds on actions, (action,)
    high: Array
    steps = 30  # in an episode, unless a run says otherwise
    collection = 2000, 20  # the episodes and steps of a data set, likewise
    goal: Array | float = 0.0  # where a PD controller steers
    first_state = "first state variable"  # its name on a plot

    @abstractmethod
    def starts(self, episodes: int = 20, seed: int = 7) -> Array: ...

    @abstractmethod
    def check_states(self, name: str, states: Any) -> Array: ...

    @abstractmethod
    def unfold(
        self, starts: Array, seeds: Sequence[int], steps: int, shoves: Mapping[int, Array]
    ) -> Unfolding: ...

    def legal(self, actions: Array) -> Array:
        return np.minimum(np.maximum(actions, self.low), self.high)


class Simulator(Environment, Model):
    """A real world whose equations we have. Used as a model, it is called the oracle."""

    start_low: Array | None = None  # the box that starts are drawn from, (state,)
    start_high: Array | None = None
    noise = 0.0  # standard deviation of the sensor

    def starts(self, episodes: int = 20, seed: int = 7) -> Array:
        """Starting states, (episodes, state). The defaults give the held-out starts."""
        if self.start_low is None or self.start_high is None:
            raise ValueError(
                "This world does not know where episodes begin. Pass starts=[[...], ...], "
                "or give the World a start_low and a start_high."
            )
        shape = checks.count("episodes", episodes, checks.MAX_EPISODES), len(self.start_low)
        rng = np.random.default_rng(checks.seed(seed))
        return rng.uniform(self.start_low, self.start_high, shape)

    def check_states(self, name: str, states: Any) -> Array:
        """A reader's states as a clean (episodes, state) array."""
        width = "state" if self.start_low is None else len(self.start_low)
        return checks.array(name, states, "episodes", width)

    def unfold(
        self, starts: Array, seeds: Sequence[int], steps: int, shoves: Mapping[int, Array]
    ) -> Unfolding:
        sensor = Streams.seeded([seed, SENSOR] for seed in seeds if self.noise)
        never = ended = np.zeros(len(starts), bool)
        states, rewards = starts, np.zeros(len(starts))
        for t in range(1, steps + 2):
            seen = self.decode(states)
            if self.noise:
                seen = seen + sensor.normal(0, self.noise, seen.shape[1])
            actions, live = yield Outcome(states, seen, rewards, ended, never)
            if self.can_end:  # the world's functions never see an episode that is over
                states, rewards, ended = states.copy(), np.zeros(len(live)), ~live
                states[live], rewards[live] = self.advance(states[live], actions[live])
                ended[live] = self.ended(states[live])
            else:
                states, rewards = self.advance(states, actions)
            if t in shoves:
                states = states + shoves[t]


def _no_gradient(plans: Array) -> tuple[Array, Array]:
    raise ValueError("This problem has no gradient. Use a planner that needs none.")


@dataclass(frozen=True)
class Problem:
    """All that a planner knows about one decision, for E episodes at once."""

    score: Callable[[Array], Array]  # plans (E, K, H, action) -> (E, K); -inf where not finite
    low: Array
    high: Array
    rng: Streams
    memory: dict[str, Any] = field(default_factory=dict)  # kept until the episodes end
    commitment: int = 1  # how many actions of the plan will be taken before the next decision
    gradient: Callable[[Array], tuple[Array, Array]] = _no_gradient  # plans -> scores, slopes


class Planner(Protocol):
    """Searches over action sequences."""

    @property
    def horizon(self) -> int: ...

    @property
    def candidates(self) -> int: ...

    def plan(self, problem: Problem) -> Array:
        """One plan per episode, (E, H, action)."""


def budget(planner: Planner) -> int:
    """Imagined steps per decision: candidates × horizon × iterations, twice for a gradient."""
    rounds = getattr(planner, "iterations", 1) * getattr(planner, "passes", 1)
    return planner.candidates * planner.horizon * rounds


# (observations, true states) -> actions. Only oracles and baselines look at the true states.
Policy = Callable[[Array, Array], Array]


class Controller(Protocol):
    """Settings that never change. Whatever does change lives in the policy it starts."""

    def start(self, world: Environment, rng: Streams) -> Policy:
        """A fresh policy for `len(rng)` episodes."""
