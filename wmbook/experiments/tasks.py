"""Long work, cut into short tasks that any executor can run."""

from concurrent.futures import Executor, Future, as_completed, wait
from dataclasses import dataclass

from wmbook.arrays import Array
from wmbook.controllers import MPC
from wmbook.episodes import play
from wmbook.jobs import Job, finish
from wmbook.progress import bar
from wmbook.protocols import Environment
from wmbook.results import Run

# In imagined steps. A task cannot be stopped once it runs, so it is kept to about a second.
TASK, LONG = 10_000_000, 100_000_000
REAL_STEP = 500  # roughly what a real step costs, with the decision around it


@dataclass(frozen=True, eq=False)
class Task:
    """Some episodes of one controller."""

    world: Environment
    controller: MPC
    starts: Array
    steps: int
    seed: int

    @property
    def cost(self) -> int:
        return len(self.starts) * self.steps * (self.controller.budget + REAL_STEP)

    def job(self) -> Job[Run]:
        return play(self.world, self.controller, self.starts, self.steps, self.seed)

    def run(self) -> Run:
        return finish(self.job())


def split(world: Environment, controller: MPC, starts: Array, steps: int, seed: int) -> list[Task]:
    """The cuts do not depend on who runs the tasks, so neither does any rounding."""
    size = max(1, TASK // Task(world, controller, starts[:1], steps, seed).cost)
    cuts = range(0, len(starts), size)
    return [Task(world, controller, starts[i : i + size], steps, seed + i) for i in cuts]


def run_all(tasks: list[Task], executor: Executor | None, progress: bool | None) -> list[Run]:
    if executor is not None and not isinstance(executor, Executor):
        raise ValueError(
            f"executor={executor!r} will not do. Use a concurrent.futures.Executor; "
            "for Dask, that is client.get_executor()."
        )
    shown = sum(task.cost for task in tasks) > LONG if progress is None else progress
    with bar("sweeping", len(tasks), "tasks", shown) as meter:
        if executor is None:
            runs = []
            for task in tasks:
                runs.append(task.run())
                meter.update()
            return runs
        futures: list[Future] = []
        try:
            futures.extend(executor.submit(Task.run, task) for task in tasks)
            for future in as_completed(futures):
                future.result()
                meter.update()
        finally:  # after an error or an interrupt, drop what has not begun and see the rest out
            wait([future for future in futures if not future.cancel()])
        return [future.result() for future in futures]
