"""Run action sequences through a model, and score them."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from wmbook import checks
from wmbook.arrays import Array, join, one_thread
from wmbook.callbacks import Function
from wmbook.protocols import LearnedModel, Model, Simulator

CHUNK = 42_000  # numbers of state per call to a model: few enough to stay in the CPU's cache


def unroll(model: Model, states: Array, actions: Iterable[Array]) -> Iterator[Array]:
    """Yield the states, then each successor. A step that nobody asks for is never computed."""
    yield states
    for action in actions:
        states = model.step(states, action)
        yield states


def imagined_returns(
    model: Model, states: Array, plans: Array, discount: float, value: Function | None = None
) -> Array:
    """J = Σ γ^t r_t + γ^H value(last state): (E, state), (E, K, H, action) -> (E, K), float64."""
    episodes, candidates = plans.shape[:2]
    actions = plans.transpose((3, 2, 0, 1)).reshape(*plans.shape[:1:-1], -1)  # (action, H, E·K)
    # An odd multiple of 16 rows. At a power of two, all features compete for the same cache lines.
    rows = 16 * (CHUNK // max(states.shape[1], 12) // 16 | 1)
    edges, returns = np.arange(episodes + 1) * candidates, []
    for i in range(0, episodes * candidates, rows):
        inside = np.minimum(np.maximum(edges, i), i + rows)
        first = states.T.repeat(inside[1:] - inside[:-1], axis=1).T
        chunk = actions[:, :, i : i + rows].astype(states.dtype, copy=False)
        returns.append(_chunk_returns(model, first, chunk, discount, value))
    return join(returns).reshape(episodes, candidates)


def _chunk_returns(
    model: Model, states: Array, actions: Array, discount: float, value: Function | None
) -> Array:
    """(N, state), (action, H, N) -> (N,)."""
    horizon = actions.shape[1]
    live: list[Array] = []
    path = unroll(model, states, actions.transpose((1, 2, 0)))
    if model.can_end:
        path = _noting_life(model, path, live)
    if model.reward_after:
        next(path)
    # Steps must be taken in turn, but the rewards of several steps can share one call.
    span, rewards = max(1, CHUNK // states.size), []
    for t in range(0, horizon, span):
        taken = actions[:, t : t + span]
        visited = [s.T for s in islice(path, taken.shape[1])]
        rewards.append(model.reward(join(visited, axis=1).T, taken.reshape(len(actions), -1).T))
    if value is not None:  # it counts as one more reward
        rewards.append(value(visited[-1].T if model.reward_after else next(path)))
    earned = join(rewards).reshape(-1, len(states)).astype(float, copy=False)
    if live:
        earned = np.where(np.array(live[: len(earned)]), earned, 0.0)
    if discount < 1:
        earned = earned * discount ** np.arange(len(earned))[:, None]
    return earned.sum(axis=0)


def _noting_life(model: Model, path: Iterator[Array], live: list[Array]) -> Iterator[Array]:
    """Pass the states on, and note in `live` which rows are still running at each."""
    for states in path:
        live.append(live[-1] & ~model.ended(states) if live else np.ones(len(states), bool))
        yield states


def score(model: Model, state: ArrayLike, plans: ArrayLike, discount: float = 1.0) -> Array:
    """The predicted return of each plan from one state: (state,), (K, H, action) -> (K,)."""
    states, actions = _clean(model, state, plans)
    with one_thread():
        return imagined_returns(model, states, actions[None], checks.discount(discount))[0]


def imagine(model: Model, state: ArrayLike, plans: ArrayLike) -> Array:
    """Each plan's decoded path: (state,), (K, H, action) -> (K, H + 1, observation)."""
    states, actions = _clean(model, state, plans)
    return imagined_paths(model, states.repeat(len(actions), axis=0), actions)


def imagined_paths(model: Model, states: Array, plans: Array) -> Array:
    """One plan for each state: (N, state), (N, H, action) -> (N, H + 1, observation)."""
    with one_thread():
        path = unroll(model, states, plans.astype(states.dtype).transpose(1, 0, 2))
        return np.stack([model.decode(s) for s in path], axis=1, dtype=float)


def infer(model: LearnedModel, observations: ArrayLike, actions: ArrayLike) -> Array:
    """Filter episodes: (E, T + 1, observation), (E, T, action) -> states (E, T + 1, state)."""
    if not isinstance(model, LearnedModel):
        raise ValueError(f"{model!r} has no filter. An oracle's states are a run's `states`.")
    shape = "episodes", "steps", model.observation_size
    seen = checks.array("observations", observations, *shape, gaps=True)
    episodes, length, _ = seen.shape
    taken = np.zeros((episodes, length, model.action_size))
    if length > 1:
        taken[:, 1:] = checks.array("actions", actions, episodes, length - 1, model.action_size)
    states, path = None, []
    with one_thread():
        for t in range(length):
            states = model.follow(states, taken[:, t], seen[:, t])
            path.append(states)
    return np.stack(path, axis=1)


def _clean(model: Model, state: ArrayLike, plans: ArrayLike) -> tuple[Array, Array]:
    actions = checks.array("plans", plans, "candidates", "horizon", model.action_size)
    states = checks.array("state", state, "state")[None]
    if isinstance(model, Simulator):
        return model.check_states("state", states), actions
    if isinstance(model, LearnedModel):
        blank = model.filter(None, actions[:1, 0], np.zeros((1, model.observation_size)))
        if states.shape != blank.shape:
            raise ValueError(
                f"state has {states.size} numbers, but this model's own state has {blank.size}. "
                "Get one from wm.infer(model, observations, actions)."
            )
        return states.astype(blank.dtype), actions
    return states, actions
