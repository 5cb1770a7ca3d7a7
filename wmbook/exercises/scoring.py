"""Markers for the tasks on returns, values and statistics."""

from collections.abc import Callable, Iterator

import numpy as np

from wmbook.exercises.marking import Marker, near, shape, trials


def discounted_sum(f: Callable) -> Iterator[str]:
    weights = [f(rewards, 0.5) for rewards in np.eye(3)]
    if shape(weights) != (3,):
        yield "It should return one number. Add the discounted rewards up."
    if near(weights, [0.25, 0.5, 1]):
        yield "Your weights run backwards: it is the later rewards that count for less."
    if near(weights[0], 0.5):
        yield "Your first reward is discounted too. Its weight is γ to the power 0, which is 1."
    if near(weights, [1, 1, 1]):
        yield "Every reward counts in full. Use gamma."
    if near(weights, [1, 0.5, 0.5]):
        yield "The discount must compound: the third reward's weight is γ², not γ."
    for rng in trials():
        r, gamma = rng.normal(size=rng.integers(2, 9)), rng.uniform(0.1, 1)
        if not near(f(r[:1], gamma), r[0]):
            yield "A single reward should count in full."
        if not near(f(r, gamma), r[0] + gamma * f(r[1:], gamma)):
            yield "The sum should equal the first reward, plus γ times the sum of the rest."


def standard_error(f: Callable) -> Iterator[str]:
    luck = np.array([-9.0, -1, -4, -20, -7])
    if shape(f(luck + 1, luck)) != ():
        yield "It should return one number."
    if not near(f(luck + 1, luck), 0):
        yield "It is not paired. If `a` wins by exactly 1 on every start, the error should be 0."
    found = f(np.array([3.0, 3, -3, -3]), np.zeros(4))  # their variance is 12
    if near(found, 12**0.5) or near(found, 3):
        yield "That is the spread of single differences. The mean of n of them is √n times surer."
    if near(found, 12**0.5 / 4) or near(found, 3 / 4):
        yield "Divide by the square root of n, not by n."
    if near(found, 1.5):
        yield "Nearly. A sample's std divides by n − 1: pass ddof=1."
    for rng in trials():
        a, b = rng.normal(size=(2, rng.integers(2, 30)))
        left_out = ((a - b).sum() - (a - b)) / (len(a) - 1)  # the jackknife agrees, for a mean
        if not near(f(a, b), left_out.std() * (len(a) - 1) ** 0.5):
            yield "It should be the std of the differences, over the square root of their number."


def valued_return(f: Callable) -> Iterator[str]:
    weight = f(np.zeros(3), 1.0, 0.5)
    if near(weight, 0):
        yield "The terminal value is left out."
    if near(weight, 1):
        yield "The terminal value is not discounted, although it lies H steps ahead."
    if near(weight, 0.25):
        yield "The value has the last reward's weight. It comes one step later than that."
    if near(weight, 0.0625):
        yield "The value is discounted once too often: its weight is γ to the power H."
    for rng in trials():
        r, value, gamma = rng.normal(size=rng.integers(2, 9)), rng.normal(), rng.uniform(0.1, 1)
        if not near(f(r[:1], value, gamma), r[0] + gamma * value):
            yield "With one step, J should be the reward plus γ times the value."
        if not near(f(r, value, gamma), f(r[:-1], r[-1] + gamma * value, gamma)):
            yield "Moving the last reward into the value should not change J. Check the powers."


def three_causes(f: Callable) -> Iterator[str]:
    found = f(-1.0, -2.0, -4.0, -8.0)
    if shape(found) != (3,):
        yield "It should return three numbers: short sight, search and model error."
    if near(found, [-1, -2, -4]):
        yield "The signs are reversed. A part is positive when return is lost."
    if near(found, [1, 3, 7]):
        yield "Each part is measured from `best`, so they overlap. Subtract neighbours."
    if near(np.sort(found), [1, 2, 4]) and not near(found, [1, 2, 4]):
        yield "The order should be short sight, search, model error."
    if near(f(-1.0, -2.0, -4.0, -3.0), [1, 2, 1]) or near(f(-1.0, -2.0, -4.0, -3.0), [1, 2, 0]):
        yield "A part may be negative: a wrong model can be lucky. Keep its sign."
    for rng in trials():
        best, *others = rng.normal(size=4)
        if not near(best - np.cumsum(f(best, *others)), others):
            yield "Taking the parts from `best`, one by one, should give exact, oracle and learned."


def q_targets(f: Callable) -> Iterator[str]:
    rewards, q = np.array([1.0, 2.0]), np.array([[0.0, 8.0], [4.0, 2.0]])
    found = f(rewards, q, 0.5)
    if shape(found) != (2,):
        yield "It should return one target for each row. Take the maximum along axis 1."
    if near(found, [3, 3.5]):
        yield "You average over the next actions. The policy will take the best of them."
    if near(found, [5, 6]) or near(found, [3, 6]):
        yield "The maximum is over the wrong numbers. Each row needs its own, along axis 1."
    if near(found, [1.5, 2]):
        yield "That is which action is best (argmax). The target needs its value (max)."
    if near(found, [9, 6]):
        yield "The next step's value is not discounted."
    if near(found, [4.5, 3]):
        yield "The reward is discounted too. It is earned now, so it counts in full."
    for rng in trials():
        rewards, q, gamma = rng.normal(size=5), rng.normal(size=(5, 3)), rng.uniform(0.1, 1)
        found = f(rewards, q, gamma)
        if shape(found) != (5,) or not near(
            ((found - rewards)[:, None] / gamma - q).min(1), [0] * 5
        ):
            yield "Each target should be its reward, plus γ times the highest value in its row."


def return_until_end(f: Callable) -> Iterator[str]:
    found = f(np.array([1.0, 2, 4, 8]), np.array([False, True, False, False]))
    if near(found, 15):
        yield "Rewards after the end are counted."
    if near(found, 1):
        yield "The step that ends the episode was taken, so its reward counts."
    if near(found, 13):
        yield "Only the flagged step is dropped. It should count, and the later ones should not."
    for rng in trials():
        rewards, n = rng.normal(size=8), rng.integers(1, 9)
        if not near(f(rewards, np.zeros(8, bool)), rewards.sum()):
            yield "If the episode never ends, every reward should count."
        ended = np.r_[np.zeros(n - 1, bool), True, rng.random(8 - n) < 0.5]
        if not near(f(rewards, ended), rewards[:n].sum()):
            yield "It should add the rewards up to the first True, and that step's too."


MARKERS: list[Marker] = [
    discounted_sum,
    standard_error,
    valued_return,
    three_causes,
    q_targets,
    return_until_end,
]
