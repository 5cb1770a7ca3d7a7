"""The closed loop. All episodes advance together."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import ArrayLike

from wmbook import checks
from wmbook.arrays import Array, one_thread
from wmbook.baselines import Wander
from wmbook.jobs import Job, finish
from wmbook.protocols import SEED, Controller, Environment, Outcome, Simulator
from wmbook.results import Data, Run
from wmbook.streams import COLLECTION, Streams


def evaluate(
    world: Environment,
    controller: Controller,
    *,
    starts: ArrayLike | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int = SEED,
    shoves: Mapping[int, ArrayLike] | None = None,
    blackout: Iterable[int] = (),
) -> Run:
    """Run a controller in a world, for the world's usual number of steps unless given.

    Without `starts`, episodes begin at the world's held-out starts, 20 unless `episodes` is given.
    Episode i plans with `default_rng(seed + i)`, and has sensor noise of its own.
    `shoves={t: change}` adds `change` to the state after t steps, unknown to the controller.
    At the steps in `blackout` the sensor is dark: observations are NaN, and a model imagines on.
    """
    return finish(
        play(world, controller, pick_starts(world, starts, episodes), steps, seed, shoves, blackout)
    )


def collect(
    world: Environment,
    controller: Controller | None = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    starts: ArrayLike | None = None,
) -> Data:
    """Play episodes, at random unless a controller is given, and keep what an agent could know."""
    # Fresh seeds, so that two data sets share no actions, and none has the held-out starts.
    seed = checks.seed(seed)
    start_seed, action_seed = np.random.default_rng([seed, COLLECTION]).integers(2**62, size=2)
    usual_episodes, usual_steps = _check_world(world).collection
    if starts is None:
        first = world.starts(usual_episodes if episodes is None else episodes, start_seed)
    else:
        first = pick_starts(world, starts, episodes)
    steps = usual_steps if steps is None else steps
    resets = None if isinstance(world, Simulator) else seed
    run = finish(play(world, controller or Wander(), first, steps, action_seed, world_seed=resets))
    ends = run.lengths, run.terminated
    return Data(run.observations, run.actions, run.rewards, world.reward_after, *ends)


def pick_starts(world: Environment, starts: ArrayLike | None, episodes: int | None) -> Array:
    """The starts that a run's `starts` and `episodes` ask for."""
    if starts is None:
        return _check_world(world).starts(20 if episodes is None else episodes)
    states = _check_world(world).check_states("starts", starts)
    if episodes is not None and checks.count("episodes", episodes) != len(states):
        raise ValueError(f"episodes={episodes}, but there are {len(states)} starts. Drop episodes.")
    return states


def check_run(world: Environment, controller: Controller, episodes: int, steps: int | None) -> int:
    """Refuse a run that cannot be done, before any of it is. Returns the number of steps."""
    if isinstance(controller, type) or not hasattr(controller, "start"):
        raise ValueError(
            f"controller={controller!r} will not do. Use wm.MPC(model, planner) or wm.PD()."
        )
    checks.count("episodes", episodes, checks.MAX_EPISODES)
    steps = checks.count("steps", world.steps if steps is None else steps, checks.MAX_REAL_STEPS)
    what = f"episodes={episodes} × steps={steps}"
    checks.size(what, episodes * steps, checks.MAX_REAL_STEPS)
    budget = getattr(controller, "budget", 0)
    checks.size(f"{what} × budget={budget}", episodes * steps * budget, checks.MAX_IMAGINED_STEPS)
    return steps


def play(
    world: Environment,
    controller: Controller,
    starts: Array,
    steps: int | None = None,
    seed: int = SEED,
    shoves: Mapping[int, ArrayLike] | None = None,
    blackout: Iterable[int] = (),
    world_seed: int | None = None,
) -> Job[Run]:
    """`evaluate`, as a job that pauses after every step."""
    n = len(starts)
    steps, seed = check_run(world, controller, n, steps), checks.seed(seed)
    changes = {
        checks.count("shove at step", t, steps): world.check_states("shoves", [change])
        for t, change in (shoves or {}).items()
    }
    dark = {checks.count("blackout at step", t, steps) for t in blackout}
    policy = controller.start(world, Streams.seeded(range(seed, seed + n)))
    world_seed = seed if world_seed is None else world_seed
    live, lengths, terminated = np.ones(n, bool), np.zeros(n, int), np.zeros(n, bool)

    with closing(
        world.unfold(starts, range(world_seed, world_seed + n), steps, changes)
    ) as reality:
        now = next(reality)
        states, observations, actions, rewards = [now.states], [now.observations], [], []
        shown = now.observations, now.states
        for t in range(1, steps + 1):
            with one_thread():
                chosen = checks.array("The controller's action", policy(*shown), n, len(world.low))
                actions.append(world.legal(chosen))
                now = reality.send((actions[-1], live))
            _check_finite(now, t)
            if t in dark:
                now = now._replace(observations=np.nan * now.observations)
            states.append(now.states)
            observations.append(now.observations)
            rewards.append(now.rewards)
            lengths += live
            terminated |= now.terminated
            live = live & ~(now.terminated | now.truncated)
            # An ended episode goes on showing its last live moment: planning from there is safe.
            shown = _where(live, (now.observations, now.states), shown)
            yield t / steps
            if not live.any():
                break

    # Hold each episode at its last step.
    episode, held = np.arange(n)[:, None], np.minimum(np.arange(steps + 1), lengths[:, None])
    real, last = np.arange(steps) < lengths[:, None], held[:, 1:] - 1
    return Run(
        np.array(states)[held, episode],
        np.array(observations)[held, episode],
        np.where(real[..., None], np.array(actions)[last, episode], 0.0),
        np.where(real, np.array(rewards)[last, episode], 0.0),
        lengths,
        terminated,
    )


def _where(live: Array, new: Sequence[Array], old: Sequence[Array]) -> tuple:
    if live.all():
        return tuple(new)
    return tuple(np.where(live[:, None], a, b) for a, b in zip(new, old, strict=True))


def _check_world(world: Environment) -> Environment:
    if not isinstance(world, Environment):
        raise ValueError(
            f"world={world!r} will not do. Use wm.Spring(), wm.World(...) or wm.GymWorld(...)."
        )
    return world


def _check_finite(outcome: Outcome, t: int) -> None:
    for name, value in [("step", outcome.states), ("reward", outcome.rewards)]:
        if not np.isfinite(value).all():
            raise ValueError(
                f"The world's {name} function returned NaN or infinity at step {t}. "
                "It must be finite for every state that legal actions can reach."
            )
