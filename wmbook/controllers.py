"""Controllers that plan in a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wmbook import checks
from wmbook.arrays import Array, join
from wmbook.callbacks import Function, checked
from wmbook.gradients import with_gradient
from wmbook.protocols import Environment, LearnedModel, Model, Planner, Policy, Problem, budget
from wmbook.rollout import imagined_returns
from wmbook.streams import Streams

GROUP = 51_200  # episodes plan together until their populations hold this many numbers


@dataclass(frozen=True)
class MPC:
    """Model-predictive control: filter, plan, take the first action, and plan again."""

    model: Model
    planner: Planner
    discount: float = 1.0
    terminal_value: Function | None = None  # the model's states (N, state) -> their worth (N,)

    def __post_init__(self) -> None:
        if isinstance(self.model, Environment) and not isinstance(self.model, Model):
            raise ValueError(
                f"{self.model!r} cannot be an oracle: it can only be stepped for real. "
                "Learn a model of it with wm.fit_mlp(wm.collect(world))."
            )
        if self.terminal_value is not None:
            checked("terminal_value", self.terminal_value)
        if not isinstance(self.model, Model):
            raise ValueError(f"model={self.model!r} will not do. Use a world or a fitted model.")
        if isinstance(self.planner, type) or not hasattr(self.planner, "plan"):
            raise ValueError(f"planner={self.planner!r} will not do. Use one like wm.CEM(10, 256).")
        checks.settle(self, discount=checks.discount(self.discount))
        checks.size("candidates × horizon × actions", self._population, checks.MAX_PLAN_NUMBERS)

    @property
    def budget(self) -> int:
        """Imagined steps per decision."""
        return budget(self.planner) * self.model.cost

    @property
    def commitment(self) -> int:
        """How many actions of a plan are taken before planning again."""
        return 1

    @property
    def _population(self) -> int:
        return self.planner.candidates * self.planner.horizon * self.model.action_size

    def problem(self, world: Environment, states: Array, rng: Streams, memory: dict) -> Problem:
        """What the planner is told when the model believes itself to be in `states`."""
        value = self.terminal_value and checked("terminal_value", self.terminal_value)

        def returns(plans: Array) -> Array:
            with np.errstate(all="ignore"):  # a wild plan may overflow; it simply loses
                return imagined_returns(self.model, states, plans, self.discount, value)

        def score(plans: Array) -> Array:
            return _usable(returns(plans))

        def gradient(plans: Array) -> tuple[Array, Array]:
            with np.errstate(all="ignore"):
                scores, slopes = with_gradient(returns, plans)
            return _usable(scores), slopes

        return Problem(score, world.low, world.high, rng, memory, self.commitment, gradient)

    def start(self, world: Environment, rng: Streams) -> Policy:
        model = self.model
        size = max(1, GROUP // self._population)
        groups: list[tuple[slice, dict]] = [
            (slice(i, i + size), {}) for i in range(0, len(rng), size)
        ]
        belief, actions = None, np.zeros((len(rng), world.action_size))
        queue: list[Array] = []

        def policy(observations: Array, states: Array) -> Array:
            nonlocal belief, actions
            if belief is None:
                _check_fit(model, world, observations, states)
            if isinstance(model, LearnedModel):
                belief = model.follow(belief, actions, observations)
            else:
                belief = states
            if not queue:
                problems = (self.problem(world, belief[g], rng[g], memory) for g, memory in groups)
                plans = join([self._plan(problem) for problem in problems])
                queue.extend(plans.transpose(1, 0, 2)[: self.commitment])
            actions = world.legal(queue.pop(0))
            return actions

        return policy

    def _plan(self, problem: Problem) -> Array:
        shape = len(problem.rng), self.planner.horizon, len(problem.low)
        return checks.array("The planner's result", self.planner.plan(problem), *shape)


class OpenLoop(MPC):
    """Take every action of a plan, whatever happens. Plan again only when it has run out."""

    @property
    def commitment(self) -> int:
        return self.planner.horizon


def _usable(scores: Array) -> Array:
    finite = np.isfinite(scores)
    if finite.all():
        return scores
    if not finite.any(axis=1).all():
        raise ValueError(
            "The model returned NaN or infinity for every candidate, where finite numbers were "
            "expected. Check its step and reward, or shorten the horizon."
        )
    return np.where(finite, scores, -np.inf)


def _check_fit(model: Any, world: Environment, observations: Array, states: Array) -> None:
    if isinstance(model, LearnedModel):
        wanted, given = model.observation_size, observations.shape[1]
    else:
        given = states.shape[1]
        wanted = given if getattr(model, "start_low", None) is None else len(model.start_low)
    if (wanted, model.action_size) != (given, world.action_size):
        raise ValueError(
            f"{model!r} expects {wanted} inputs and {model.action_size} actions, but {world!r} "
            f"has {given} and {world.action_size}. Use a model of this world."
        )
