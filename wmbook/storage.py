"""Save and load models and results, in one versioned .npz format with no pickle.

The entry "wmbook" is JSON: the format, the versions that wrote it, and the content as a tree in
which {"array": name} points to another entry. docs/saving.md describes it.
"""

import io
import json
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from wmbook.arrays import Array
from wmbook.callbacks import Function, checked, unchecked
from wmbook.experiments.sweep_result import Sweep
from wmbook.files import versions, write_whole
from wmbook.models.ensemble import Ensemble
from wmbook.models.latent import LatentModel
from wmbook.models.linear import LinearModel
from wmbook.models.mlp import MLPModel
from wmbook.models.policy import Greedy
from wmbook.models.value import Value
from wmbook.results import Data, Run
from wmbook.worlds.puck import Puck
from wmbook.worlds.spring import Spring

FORMAT = 1

# These names, and those of each kind's fields, are the format. Changing one needs a new FORMAT.
KINDS: dict[str, Any] = {
    "latent": LatentModel,
    "mlp": MLPModel,
    "linear": LinearModel,
    "ensemble": Ensemble,
    "value": Value,
    "policy": Greedy,
    "data": Data,
    "run": Run,
    "sweep": Sweep,
}
REWARDS = {"spring": Spring, "puck": Puck}  # worlds whose reward is saved by name


class _Refusal(ValueError):
    """A sound file that cannot be opened as asked."""


def save(thing: Any, path: str | PathLike) -> None:
    """Write a model, value, policy, data set, run or sweep. An old file stays until it is done."""
    if type(thing) not in KINDS.values():
        raise ValueError(
            f"Cannot save a {type(thing).__name__}. Use wm.save(thing, path) with a fitted model, "
            "a value, a policy, data, a run or a sweep."
        )
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "versions": versions(), "content": _pack(thing, arrays)}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, wmbook=json.dumps(header), **arrays)
    write_whole(path, buffer.getvalue())


def load(path: str | PathLike, *, reward: Function | None = None) -> Any:
    """Read what `save` wrote. A model that was given your own reward function needs it again."""
    with Path(path).expanduser().open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                if "wmbook" not in arrays:
                    raise _Refusal("it is an .npz file, but wm.save did not write it.")
                header = json.loads(str(arrays["wmbook"]))
                if header["format"] > FORMAT:
                    raise _Refusal(
                        f"it has format {header['format']}, and this wmbook reads up to {FORMAT}. "
                        "Upgrade wmbook."
                    )
                return _unpack(header["content"], arrays, reward)
        except _Refusal as refusal:
            raise ValueError(f"Cannot load {path}: {refusal}") from None
        except Exception as error:  # each of Python's decompressors has errors of its own
            message = f"Cannot load {path}: it is damaged, or not a wmbook file ({error})."
            raise ValueError(message) from error


def _pack(x: Any, arrays: dict[str, Array]) -> Any:
    for kind, cls in KINDS.items():
        if type(x) is cls:
            return {kind: {f.name: _pack(getattr(x, f.name), arrays) for f in fields(x)}}
    if isinstance(x, np.ndarray):
        arrays[name := f"a{len(arrays)}"] = x
        return {"array": name}
    if isinstance(x, dict):
        return {"dict": {key: _pack(value, arrays) for key, value in x.items()}}
    if isinstance(x, frozenset):
        return {"set": sorted(x)}
    if isinstance(x, list):
        return [_pack(item, arrays) for item in x]
    if callable(x):
        f = unchecked(x)
        owner = getattr(f, "__self__", None)
        for name, world in REWARDS.items():
            stock = world()
            same = type(owner) is world and repr(vars(owner)) == repr(vars(stock))
            if same and f.__name__ == "reward":
                return {"reward": name}
        return {"reward": None}  # code is never stored
    return x.item() if isinstance(x, np.generic) else x


def _unpack(node: Any, arrays: Any, reward: Function | None) -> Any:
    if isinstance(node, list):
        return [_unpack(item, arrays, reward) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, inside),) = node.items()
    if kind == "array":
        return arrays[inside]
    if kind == "set":
        return frozenset(inside)
    if kind == "reward":
        if reward is None and inside is None:
            raise _Refusal(
                "this model uses your own reward function, and a file holds no code. "
                "Use wm.load(path, reward=that_function)."
            )
        return REWARDS[inside]().reward if reward is None else checked("reward", reward)
    parts = {key: _unpack(value, arrays, reward) for key, value in dict(inside).items()}
    return parts if kind == "dict" else KINDS[kind](**parts)
