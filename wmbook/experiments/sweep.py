"""Return against planning horizon."""

from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wmbook import checks, protocols
from wmbook.arrays import Array
from wmbook.callbacks import Function
from wmbook.controllers import MPC
from wmbook.episodes import check_run, evaluate, pick_starts
from wmbook.experiments import tasks
from wmbook.experiments.sweep_result import Sweep
from wmbook.files import versions
from wmbook.jobs import relay
from wmbook.planners.shooting import RandomShooting
from wmbook.protocols import SEED, Controller, Environment, LearnedModel, Model, Planner
from wmbook.results import Run

HORIZONS = (2, 5, 10, 20, 40)
Template = Planner | Callable[..., Planner]


def horizon_sweep(
    world: Environment,
    models: Mapping[str, Model],
    horizons: Iterable[int] = HORIZONS,
    *,
    budget: int | None = None,
    candidates: int | None = None,
    planner: Template = RandomShooting,
    discount: float = 1.0,
    terminal_value: Function | None = None,
    baseline: Controller | None = None,
    starts: ArrayLike | None = None,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int = SEED,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Run MPC with each model at each horizon, at a fixed `budget` or at fixed `candidates`.

    A budget buys K = budget // (H × iterations) candidates. What is left over is not spent.
    `planner` is a planner class, or a planner whose horizon and candidates are replaced.
    An `executor` shares out the work and changes no number. Long sweeps show `progress`.
    """
    planners = sized(planner, horizons, budget, candidates, _cost(models))
    first = pick_starts(world, starts, episodes)
    work = Work(world, models, planners, first, discount, terminal_value, steps, seed)
    if baseline is not None:
        work.compare_with(baseline, evaluate(world, baseline, starts=first, steps=steps, seed=seed))
    return work.result(tasks.run_all(work.tasks, executor, progress))


class Work:
    """A sweep that has been checked and cut into tasks, but not yet run."""

    def __init__(
        self,
        world: Environment,
        models: Mapping[str, Model],
        planners: list[Planner],
        starts: Array,
        discount: float = 1.0,
        terminal_value: Function | None = None,
        steps: int | None = None,
        seed: int = SEED,
    ) -> None:
        self.cost = _cost(models)
        self.models, self.planners = {str(name): m for name, m in models.items()}, planners
        if len(self.models) < len(models):
            raise ValueError(f"Two of the names {list(models)} read the same. Rename one.")
        seed, discount = checks.seed(seed), checks.discount(discount)
        self.tasks: list[tasks.Task] = []
        self.places: list[tuple[int, str]] = []  # each task's horizon index and model
        for i, planner in enumerate(planners):
            for name, model in self.models.items():
                controller = MPC(model, planner, discount, terminal_value)
                steps = check_run(world, controller, len(starts), steps)
                parts = tasks.split(world, controller, starts, steps, seed)
                self.tasks += parts
                self.places += [(i, name)] * len(parts)
        self.baseline: tuple[Run | None, str] = None, ""
        self.settings: dict[str, Any] = {
            "world": repr(world),
            "models": {name: repr(model) for name, model in self.models.items()},
            "planners": [repr(planner) for planner in planners],
            "discount": discount,
            "terminal_value": _name(terminal_value),
            "baseline": None,
            "episodes": len(starts),
            "steps": steps,
            "seed": seed,
            "versions": versions(),
        }

    def compare_with(self, baseline: Controller, run: Run) -> None:
        self.baseline, self.settings["baseline"] = (run, type(baseline).__name__), repr(baseline)

    def result(self, done: list[Run]) -> Sweep:
        """The sweep so far, from the runs of all tasks up to the end of some horizon."""
        parts: dict[tuple[int, str], list[Run]] = {}
        for place, run in zip(self.places, done, strict=False):
            parts.setdefault(place, []).append(run)
        n = len(parts) // len(self.models)
        runs = {name: [Run.joined(parts[i, name]) for i in range(n)] for name in self.models}
        sizes = [
            (p.horizon, p.candidates, self.cost * protocols.budget(p)) for p in self.planners[:n]
        ]
        horizons, candidates, budgets = np.array(sizes).T
        learned = frozenset(k for k, m in self.models.items() if isinstance(m, LearnedModel))
        return Sweep(horizons, candidates, budgets, runs, learned, *self.baseline, self.settings)

    def job(self) -> Generator[tuple[float, Sweep | None], None, Sweep]:
        """Run it here and now. Yields the share done, and the horizons finished so far."""

        def report(share: float) -> tuple[float, Sweep | None]:
            return (spent + share * task.cost) / total, partial

        done: list[Run] = []
        partial, spent, total = None, 0, sum(task.cost for task in self.tasks)
        for task, (horizon, _) in zip(self.tasks, self.places, strict=True):
            if done and horizon != self.places[len(done) - 1][0]:
                partial = self.result(done)
            done.append((yield from relay(task.job(), report)))
            spent += task.cost
        return self.result(done)


def sized(
    template: Template,
    horizons: Iterable[int],
    budget: int | None,
    candidates: int | None,
    cost: int = 1,
) -> list[Planner]:
    """One planner for each horizon. `cost` is what the dearest model charges for a step."""
    if (budget is None) == (candidates is None):
        raise ValueError(
            f"budget={budget} and candidates={candidates}: give exactly one. "
            "budget=640 holds K·H fixed, and candidates=128 holds K fixed."
        )
    depths = [checks.count("horizon", h, checks.MAX_HORIZON) for h in _listed(horizons)]
    if not depths or len(set(depths)) < len(depths):
        raise ValueError(f"horizons={depths} will not do. Use one or more, each once.")

    def make(**sizes: Any) -> Planner:
        if is_dataclass(template) and not isinstance(template, type):
            return replace(template, **sizes)
        if callable(template):
            return template(**sizes)
        raise ValueError(f"planner={template!r} will not do. Use a planner class or a dataclass.")

    if budget is None:
        return [make(horizon=h, candidates=candidates) for h in depths]
    budget, planners = checks.count("budget", budget), []
    for h in depths:
        most = make(horizon=h, candidates=max(1, min(budget, checks.MAX_PLAN_NUMBERS) // h))
        each = cost * protocols.budget(most) // most.candidates
        if budget < each:
            raise ValueError(
                f"budget={budget} cannot buy one candidate at horizon={h}, which costs {each}. "
                f"Raise the budget to {each} or drop that horizon."
            )
        planners.append(make(horizon=h, candidates=budget // each))
    return planners


def _cost(models: Mapping[str, Model]) -> int:
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f"models={models!r} will not do. Use a dict like {{'oracle': world}}.")
    return max(getattr(model, "cost", 1) for model in models.values())


def _name(f: Function | None) -> str | None:
    return None if f is None else getattr(f, "__name__", repr(f))


def _listed(horizons: Any) -> list[Any]:
    return list(horizons) if np.iterable(horizons) else [horizons]
