"""Markers for the tasks on planners."""

from collections.abc import Callable, Iterator
from numbers import Integral

import numpy as np

from wmbook.exercises.marking import Marker, near, shape, trials


def refit(f: Callable) -> Iterator[str]:
    plans = np.array([0.0, 10, 1, 14]).reshape(4, 1, 1) * np.ones((3, 2))
    found = f(plans, np.array([-8.0, -2, -9, -1]), 2)
    if shape(found) != (2, 3, 2):
        yield "It should return a mean and a std, each the shape of one plan. Reduce along axis 0."
    mean, std = np.array(found)[:, 0, 0]
    if near(mean, 0.5):
        yield "You kept the worst plans. np.argsort puts the lowest scores first."
    if near(mean, 6.25):
        yield "That is the mean of all the candidates. Select the elites first."
    if near(mean, 12) and near(std, plans.std()):
        yield "The mean is right, but the std is that of all the candidates."
    if near(std, 4):
        yield "That is the variance. The std is its square root."
    if near(std, 8**0.5):
        yield "Leave ddof at 0 here. With ddof=1, a single elite would have a std of NaN."
    for rng in trials():
        plans, scores, n = rng.normal(size=(9, 4, 2)), rng.normal(size=9), rng.integers(1, 10)
        elites = plans[(scores > scores[:, None]).sum(axis=1) < n]  # beaten by fewer than n
        if not near(f(plans, scores, n), [elites.mean(axis=0), elites.std(axis=0)]):
            yield "The Gaussian should have the mean and the std of the `n` best-scoring plans."


def replan(f: Callable) -> Iterator[str]:
    def plan(state: float) -> list[float]:
        return [state + 1, 100.0, 200.0]

    found = f(plan, lambda state, action: state + action, 0.0, 3)
    if near(found, [1, 100, 200]):
        yield "That is open loop: one plan, carried out. Plan again at every step."
    if near(found, [200] * 3):
        yield "You take each plan's last action. Take its first."
    if near(found, [1, 1, 1]):
        yield "Every plan starts from the first state. Move the state on after each action."
    if near(found, [1, 3, 7]):
        yield "Those are the states. Return the actions."
    for rng in trials():
        start, steps = rng.normal(), rng.integers(1, 7)
        found = f(plan, lambda state, action: 3 * action - 2 * state, start, steps)
        if shape(found) != (steps,):
            yield "It should return a list with one action for each step."
        if not near(found, start + 1 + 3 * np.arange(steps)):  # each step adds 3 to the state
            yield "Each action should be the first of a plan made from the latest state."


def affordable(f: Callable) -> Iterator[str]:
    found = f(640, 7, 1)
    if near(found, 640 / 7):
        yield "K must be a whole number. Round down, with //."
    if near(found, 92) or near(f(640, 6, 1), 107):
        yield "Rounding up overspends the budget. Round down."
    if near(f(640, 5, 4), 128):
        yield "Each iteration scores all K candidates, so the iterations count too."
    for rng in trials():
        budget, h, iterations = rng.integers([400, 1, 1], [9000, 40, 9]).tolist()
        k = f(budget, h, iterations)
        if not isinstance(k, Integral):
            yield "K should be an integer."
        if not k * h * iterations <= budget < (int(k) + 1) * h * iterations:
            yield "K should be the most candidates whose cost stays within the budget."


def warm_start(f: Callable) -> Iterator[str]:
    found = f(np.array([[1.0], [2], [3]]))
    if shape(found) != (3, 1):
        yield "The result should have the plan's own shape, (H, action): fill the gap at the end."
    if near(found, [[2], [3], [1]]):
        yield "The action that was just taken has wrapped round to the end. Repeat the last one."
    if near(found, [[2], [3], [0]]):
        yield "A zero is a fair guess for the gap, but here it should repeat the last action."
    if near(np.array(found)[1:], [[1], [2]]):
        yield "It is shifted the wrong way. The second action should come first."
    for rng in trials():
        for horizon in (1, 6):
            plan = rng.normal(size=(horizon, 2))
            if not near(f(plan), plan[[*range(1, horizon), -1]]):
                yield "Every action should move one place earlier, for any H and size of action."


def mppi_weights(f: Callable) -> Iterator[str]:
    found = f(np.array([-1.0, -2.0]), 0.5)
    if shape(found) != (2,):
        yield "It should return one weight for each score."
    if not near(np.sum(found), 1):
        yield "The weights should add up to 1."
    if found[0] < found[1]:
        yield "The worse plan has the larger weight. These are returns, so higher is better."
    if near(found[0], np.exp(0.5) * found[1]):
        yield "Divide by the temperature, and do not multiply: a low one should favour the best."
    low = f(np.array([-1000.0, -3000.0]), 1.0)
    if near(low, [0, 0]):
        yield "Low scores all get a weight of 0, which only hides the trouble. Shift the scores."
    if not near(low, [1, 0]):
        yield "Scores of −1,000 and −3,000 give NaN or worse. Subtract the best score first."
    for rng in trials():
        scores, temperature = rng.normal(size=6), rng.uniform(0.5, 2)
        found = f(scores, temperature)
        if shape(found) != (6,) or not near(np.diff(np.log(found)), np.diff(scores) / temperature):
            yield "A score that is higher by one temperature should have e times the weight."


MARKERS: list[Marker] = [refit, replan, affordable, warm_start, mppi_weights]
