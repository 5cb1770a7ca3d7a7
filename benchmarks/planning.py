"""Planning with the latent model, against PyTorch libraries and against its own arithmetic."""

import numpy as np

import wmbook as wm
from benchmarks.timing import Row, race

PUCK, MODEL = wm.Puck(), wm.pretrained("puck")


def episodes(controller, count=20, steps=30):
    def job(seed):
        run = wm.evaluate(PUCK, controller, starts=PUCK.starts(count, seed), steps=steps, seed=seed)
        assert PUCK.succeeded(run.states).mean() >= 0.8, f"{controller} did not do the job"

    return job


def products(rows):
    """Only the matrix products of 20 episodes, `rows` at a time, into arrays made beforehand."""
    names = "transition_in", "transition_out", "reward_in", "reward_out"
    arrays = [
        (w, np.ones((w.shape[1], rows), "float32"), np.empty((len(w), rows), "float32"))
        for w in map(MODEL.weights.get, names)
    ]

    @wm.one_thread()
    def job(seed):
        for _ in range(20 * 30 * 4 * 10 * 256 // rows):
            for w, x, out in arrays:
                np.matmul(w, x, out=out)

    return job


def draws(seed):
    """Only the Gaussian draws of 20 episodes."""
    rng, out = np.random.default_rng(seed), np.empty(256 * 10 * 2)
    for _ in range(20 * 30 * 4):
        rng.standard_normal(out=out)


def rows():
    from benchmarks.with_torch import MbrlCEM, TorchGradient, TorchMPPI

    sizes = 10, 256, 4
    agents = wm.MPC(MODEL, wm.CEM(*sizes)), MbrlCEM(*sizes), TorchMPPI(*sizes)
    ours = wm.MPC(MODEL, wm.MPPI(*sizes, std=0.25, temperature=0.1))
    agents += (ours, wm.MPC(MODEL, wm.ICEM(*sizes)))
    us, mbrl, mppi, our_mppi, icem, drawing, *floors = race(
        *map(episodes, agents), draws, *map(products, [400, 640, 1280]), rounds=7
    )
    job = "20 puck episodes, CEM 10 × 256 × 4"
    yield Row(job, us, "mbrl-lib CEM", mbrl, 2)
    yield Row(job, us, "pytorch-mppi, batched", mppi)
    yield Row(job, us, "its matrix products alone", min(floors), 1 / 1.5)
    yield Row(job, us, "those and its Gaussian draws alone", min(floors) + drawing)
    yield Row("The same, MPPI", our_mppi, "pytorch-mppi, batched", mppi, 2)
    yield Row("The same, iCEM", icem, "mbrl-lib CEM", mbrl)

    agents = wm.MPC(MODEL, wm.GradientShooting()), TorchGradient(10, 4, 8)
    us, them = race(*map(episodes, agents), rounds=3)
    yield Row("20 puck episodes, gradient 10 × 4 × 8", us, "PyTorch autograd with Rprop", them)

    for sizes, decisions in [((5, 32, 2), 200), ((30, 2048, 6), 7)]:
        agents = wm.MPC(MODEL, wm.CEM(*sizes)), MbrlCEM(*sizes)
        us, mbrl = wm.latency(PUCK, agents, decisions=decisions).median / 1000
        yield Row("One puck decision, CEM {} × {} × {}".format(*sizes), us, "mbrl-lib CEM", mbrl)
