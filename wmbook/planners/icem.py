"""CEM with the improvements of Pinneri and others' "Sample-efficient Cross-Entropy Method"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from wmbook import checks
from wmbook.arrays import Array
from wmbook.planners.base import Iteration, best, shifted
from wmbook.planners.cem import CEM
from wmbook.protocols import Problem


def coloured(white: Array, beta: float) -> Array:
    """Give noise (..., H, action) a power of 1 / f^β along time, and keep its variance."""
    horizon = white.shape[-2]
    gain = np.maximum(np.abs(np.fft.fftfreq(horizon)) * horizon, 1) ** (-beta / 2)
    gain = gain[: horizon // 2 + 1, None] / np.sqrt(np.mean(gain**2))
    return np.fft.irfft(gain * np.fft.rfft(white, axis=-2), horizon, axis=-2)


@dataclass(frozen=True)
class ICEM(CEM):
    """Each idea has its own setting, and `ICEM.OFF` has the value that turns it off."""

    horizon: int = 8
    candidates: int = 10
    iterations: int = 8
    initial_std: float = 0.5
    min_std: float = 0.1
    beta: float = 2.5  # the colour of the noise
    carry: float = 0.3  # the share of the elites that goes on to the next round
    warm_start: bool = True  # begin from the last decision's mean and carried elites
    shrink: float = 1.25  # each round's population is this much smaller than the last
    try_mean: bool = True  # the mean is a candidate in the last round
    take_best: bool = True  # answer with the best plan, not the mean
    OFF: ClassVar[dict[str, Any]] = {
        "beta": 0,
        "carry": 0,
        "warm_start": False,
        "shrink": 1,
        "try_mean": False,
        "take_best": False,
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.settle(
            self,
            beta=checks.number("beta", self.beta, least=0),
            carry=checks.number("carry", self.carry, least=0, most=1),
            shrink=checks.number("shrink", self.shrink, least=1),
        )

    def iterate(self, problem: Problem) -> Iterator[Iteration]:
        low, high, memory = problem.low, problem.high, problem.memory
        mean = memory.get("mean", self.middle(problem))
        std = np.full_like(mean, self.initial_std * (high - low))
        carried = int(np.ceil(self.carry * self.elite_count))
        kept = memory.get("elites", mean[:, None][:, :0])
        kept_scores = np.empty((len(mean), 0))
        for i in range(self.iterations):
            size = max(
                int(self.candidates * self.shrink**-i), min(2 * self.elite_count, self.candidates)
            )
            noise = coloured(problem.rng.normal(size=(size, *mean.shape[1:])), self.beta)
            plans = (mean[:, None] + std[:, None] * noise).clip(low, high)
            if i == self.iterations - 1 and self.try_mean and size > 1:
                plans[:, -1] = mean.clip(low, high)
            if i == 0:  # the last decision's elites must be scored afresh, so they take places
                kept = kept[:, : size // 2]
                plans[:, : kept.shape[1]], kept = kept, kept[:, :0]
            scores = np.concatenate([problem.score(plans), kept_scores], axis=1)
            plans = np.concatenate([plans, kept], axis=1)
            fit = self.refit(plans, scores, high - low)
            mean, std = fit.answer, fit.std
            chosen = np.arange(len(mean))[:, None], fit.elites[:, :carried]
            kept, kept_scores = plans[chosen], scores[chosen]
            yield replace(fit, answer=best(plans, scores)) if self.take_best else fit
        if self.warm_start:
            memory.update(mean=shifted(mean, problem), elites=shifted(kept, problem))
