"""Markers for the tasks on worlds and models."""

from collections.abc import Callable, Iterator

import numpy as np

from wmbook.exercises.marking import Marker, near, shape, trials
from wmbook.worlds.puck import GRID, Puck


def last_velocity(f: Callable) -> Iterator[str]:
    found = f(np.array([[0.0, 0.0], [0.1, 0.1], [0.3, 0.0]]))
    if shape(found) != (2,):
        yield "It should return one velocity: two numbers, for the last step alone."
    if near(found, [0.2, -0.1]) or near(found, [0.04, -0.02]):
        yield "A step moves the puck by 0.2 times its velocity, so divide the move by 0.2."
    if near(found, [-1, 0.5]):
        yield "It points backwards. Subtract the older position from the newer."
    if near(found, [0.5, 0.5]):
        yield "That is the velocity of the first step. Use the last two positions."
    if near(found, [0.75, 0]):
        yield "That is the average over the whole path. The pushes have changed it since."
    for rng in trials():
        states = [rng.uniform(-0.1, 0.1, (1, 4))]
        for push in rng.uniform(-0.5, 0.5, (rng.integers(1, 5), 1, 2)):
            states.append(Puck().step(states[-1], push))
        if not near(f(np.concatenate(states)[:, :2]), states[-1][0, 2:]):
            yield "On a real path with no noise and no bounce, it should give the true velocity."


def dream(f: Callable) -> Iterator[str]:
    found = f(lambda state, action: state + action, 10.0, [1.0, 2.0, 4.0])
    if near(found, [11, 12, 14]):
        yield "Every step sets out from the first state. Feed each prediction back in."
    if near(found, [10, 11, 13, 17]):
        yield "Leave the first state out: return one state for each action."
    if near(found, [10, 11, 13]):
        yield "The list is one step behind. Record each state after its action, not before."
    if near(found, 17):
        yield "That is only the last state. Return the list of all of them."
    for rng in trials():
        first, actions = rng.normal(), rng.normal(size=rng.integers(1, 7))
        found = f(lambda state, action: 0.5 * state - action, first, actions.tolist())
        if shape(found) != actions.shape:
            yield "It should return a list with one state for each action."
        if not near(found, 0.5 * np.r_[first, found[:-1]] - actions):
            yield "Each state should be step(the state before, that step's action)."


def disagreement(f: Callable) -> Iterator[str]:
    guesses = np.array([[[3.0, 4.0], [1, 1], [0, 0]], [[-3, -4], [1, 1], [0, 0]]])
    found = f(guesses)
    if shape(found) != (3,):
        yield "It should return one number for each state. The members lie along axis 0."
    if near(found, [25, 0, 0]):
        yield "That is the mean squared distance. Take its square root."
    if near(found, [7, 0, 0]) or near(found, [3.5, 0, 0]):
        yield "Distances do not add across coordinates. Add the variances, then take the root."
    if near(found, [12.5**0.5, 0, 0]):
        yield "A squared distance is a sum over the coordinates, not a mean."
    if near(found, [50**0.5, 0, 0]):
        yield "Take the mean over the members, dividing by their number."
    for rng in trials():
        guesses = rng.normal(size=(4, 5, 3))
        between = np.square(guesses[:, None] - guesses).sum(axis=3).mean(axis=(0, 1))
        if not near(f(guesses), np.sqrt(between / 2)):
            yield "It should be the root of the members' mean squared distance from their mean."


def blob_centre(f: Callable) -> Iterator[str]:
    frame = np.zeros((16, 16))
    frame[2, 11] = 1
    found = f(frame, GRID)
    if shape(found) != (2,):
        yield "It should return two numbers, x and y."
    if near(found, GRID[[2, 11]]):
        yield "x and y are swapped. A frame's first index is its row, which is y."
    if near(np.sort(found), [2, 11]):
        yield "Those are pixel numbers. `grid` has their positions in the arena."
    if near(found, GRID[[11, 2]]) and not near(f(0.5 * frame, GRID), found):
        yield "A dimmer blob comes out in another place. Divide by the total brightness."
    for rng in trials():
        place = rng.uniform(-0.2, 0.2, 2)
        found = f(Puck(pixels=True).decode(place[None]).reshape(16, 16), GRID)
        if near(found, GRID[np.abs(GRID - place[:, None]).argmin(axis=1)]):
            yield "That is the brightest pixel. A weighted mean can fall between pixels."
        if shape(found) != (2,) or not np.allclose(found, place, atol=1e-3):
            yield "On a clean frame, it should give the puck's position."


def dream_depths(f: Callable) -> Iterator[str]:
    found = f([False, True, True, False, True])
    if near(found, [0, 1, 2, 2, 3]) or near(found, [0, 1, 2, 0, 3]):
        yield "The count never starts again. One frame of light ends the dream."
    if near(found, [0, 0, 1, 0, 0]) or near(found, [0, 0, 1, 2, 0]):
        yield "The count is one step late. The first dark step is already imagined, at depth 1."
    for rng in trials():
        dark = rng.random(12) < 0.7
        found = f(dark.tolist())
        if shape(found) != (12,):
            yield "It should return one depth for each step."
        if not near(found, dark * (np.r_[0, found[:-1]] + 1)):
            yield "The depth should be 0 in the light, and one more than the last in the dark."


def cart_step(f: Callable) -> Iterator[str]:
    # Two rows, so that code written for one state gets far enough to be told so.
    states, actions = np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([[1.0], [0.0]])
    found = f(states, actions)
    if near(found, [[1.17, 2.91], [1.7, -0.9]]):
        yield "Rows and columns are swapped. Join the columns with np.column_stack."
    if shape(found) != (2, 2):
        yield "The result is not (N, 2). Take columns with [:, 0], from the actions too."
    if near(found, [[1.2, 1.7], [2.9, -0.9]]):
        yield "The position moves by the old velocity. Use the new one."
    if near(found, [[1.17, 1.7], [2.89, -1.1]]):
        yield "Drag speeds up a cart that is going left. It is v·|v|, not v²."
    if not near(f(states * [[1], [2]], actions)[0], found[0]):
        yield "The first row's result depends on the second row. Is a row taken for a column?"
    for rng in trials():
        states, actions = rng.normal(size=(5, 2)), rng.normal(size=(5, 1))
        found, v = f(states, actions), states[:, 1]
        if shape(found) != (5, 2):
            yield "It should return one row for each state, however many there are."
        rates = (found - states) / 0.1
        if not near(rates.T, [np.array(found)[:, 1], actions[:, 0] - v * np.abs(v)]):
            yield "Some row does not follow the two equations."


MARKERS: list[Marker] = [last_velocity, dream, disagreement, blob_centre, dream_depths, cart_step]
