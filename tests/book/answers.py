"""The claims in the answers to the prediction exercises, by chapter.

Each function takes what it needs from its chapter's variables. Where a lab's own seed is fixed,
its experiment is repeated here: as the lab runs it if `SEED` is 0, and with other luck if not.
"""

import numpy as np

import wmbook as wm
from wmbook import labs

spring, puck = wm.Spring(), wm.Puck()


def at(lab, **settings):
    lab.reset()
    lab.set(**settings)
    return lab.result


def luck(world, seed, episodes=20):
    return {"starts": world.starts(episodes, 7 + seed), "seed": 110 + 1000 * seed}


def chapter_01(model, **_):
    steer, trust = labs.Steer(puck, model), labs.Trust(puck, model)
    for watch, least, most in [(0, 0, 0.5), (4, 0.5, 2)]:
        dream = at(steer, watch=watch, strength=0, depth=10)
        real, imagined = (np.linalg.norm(x[0, -1] - x[0, 0]) for x in (dream.real, dream.imagined))
        assert least < imagined / real < most
    for discount, least, most in [(1, 1.3, 9), (0.5, 0.99, 1.01)]:
        errors = np.abs(np.subtract(*at(trust, discount=discount))).mean(axis=1)
        assert least < errors[-1] / errors[trust.HORIZONS == 10] < most


def chapter_02(model, SEED, **_):
    def best(**change):
        planner = wm.CEM(**{"elites": 25, "initial_std": 0.02, "min_std": 0} | change)
        return wm.trace(puck, model, planner, labs.Search.START, seed=110 + SEED).scores[-1].max()

    gains = np.subtract([best(candidates=1024), best(iterations=10), best(min_std=0.1)], best())
    assert gains[2] > 3 * gains[:2].max()

    lab = labs.Episode(puck, {"oracle": puck}, loop="open loop")
    ends = [puck.distance(at(lab, horizon=h).run.states)[0, -1] for h in (5, 30)]
    assert ends[0] < ends[1]
    shoved = luck(puck, SEED) | {"shoves": {15: [0, 0, -1.2, 0.24]}}
    runs = [wm.evaluate(puck, wm.OpenLoop(puck, wm.CEM(h, 128)), **shoved) for h in (5, 30)]
    assert wm.interval(np.subtract(*(puck.distance(r.states)[:, -1] for r in runs))).high < 0


def chapter_03(SEED, **_):
    models = {"learned": wm.pretrained("spring"), "oracle": spring}
    lab = labs.Horizon(spring, models, **luck(spring, SEED))

    def curve(**settings):  # at H = 2, 3, 5, 7, 10, 20 and 40
        return at(lab, **settings).returns["oracle"].mean(axis=1)

    lost = curve() - curve(candidates=8)
    assert lab.result.candidates[[0, -1]].tolist() == [20, 1] and lost[-1] > 5 * lost[0]
    assert np.array_equal(*(runs[-1].states for runs in lab.result.runs.values()))
    steep, flat = curve(fixed="K"), curve(fixed="K", discount=0.5)
    assert steep[4] - steep[6] > 5 * np.ptp(flat[4:])


def chapter_04(SEED, **_):
    trial = luck(spring, SEED)
    exact, *shooting = (
        wm.evaluate(spring, wm.MPC(spring, planner), **trial).returns.mean()
        for planner in (wm.Exact(40), wm.RandomShooting(40, 16), wm.RandomShooting(40, 128))
    )
    assert 0.33 < (exact - shooting[1]) / (exact - shooting[0]) < 0.7

    pendulum = wm.Pendulum()
    wide, deep = (
        wm.evaluate(pendulum, wm.MPC(pendulum, planner), **luck(pendulum, SEED, 10)).returns.mean()
        for planner in (wm.RandomShooting(5, 512), wm.RandomShooting(15, 16))
    )
    assert deep > wide


def chapter_05(SEED, **_):
    trial = luck(spring, SEED)
    best = wm.best_returns(spring, starts=trial["starts"])

    def shortfall(budget, **ideas):
        search = {"planner": wm.ICEM(iterations=4, **ideas), "budget": budget}
        sweep = wm.horizon_sweep(spring, {"": spring}, [3, 20], **search, **trial)
        return (best - sweep.returns[""]).mean(axis=1)

    full, twice, brute = shortfall(640), *(shortfall(n, **wm.ICEM.OFF) for n in (1280, 5120))
    assert twice[1] > 2 * full[1] and 1 / 3 < brute[1] / full[1] < 3
    assert 0.8 < brute[0] / full[0] < 1.2


def chapter_06(sets, teams, **_):
    lab = labs.Exploit(spring, {"": (sets[0], teams[0][0])})
    near, far = (
        p.rewards.sum() - p.real.returns[0] for p in (at(lab, horizon=h) for h in (10, 30))
    )
    assert abs(near) < far / 20
    alone = labs.Caution(spring, sets[0], teams[0])
    assert np.array_equal(*(at(alone, members=1, penalty=p).real.actions for p in (0, 300)))


def chapter_07(model, **_):
    lab = labs.Blackout(wm.Puck(pixels=True), model)
    calm, shoved = at(lab), at(lab, shove=1)
    assert np.array_equal(calm.believed[:15], shoved.believed[:15])
    assert np.array_equal(calm.run.actions[:, :15], shoved.run.actions[:, :15])
    assert not np.allclose(calm.run.states[:, 12], shoved.run.states[:, 12], atol=0.1)


def chapter_08(cliff, SEED, **_):
    agents = (wm.MPC(cliff, wm.RandomShooting(20, 32), discount) for discount in (1, 0.5))
    falls = [wm.evaluate(cliff, a, steps=60, **luck(cliff, SEED)).terminated.sum() for a in agents]
    assert falls[0] <= 5 and falls[1] >= 17
