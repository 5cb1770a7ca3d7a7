"""Sliders with no kernel: a lab draws every picture of a coarse grid in advance."""

import io
import itertools
import json
from html import escape
from pathlib import Path

from PIL import Image

from wmbook.book.excerpt import excerpts, lab_name
from wmbook.book.folder import chapters
from wmbook.labs import Lab

WIDTH = 1100  # pixels: sharp on a phone, and about 20 kB a frame

# By chapter and lab, the positions of each slider.
GRIDS = {
    ("00", "Episode"): {
        "step": range(0, 31, 2),
        "loop": ["replan", "open loop"],
        "horizon": [1, 10, 30],
    },
    ("01", "Steer"): {
        "strength": [0, 0.3, 0.6, 1],
        "turn": [-16, 0, 16, 30],
        "watch": [0, 1, 4],
        "depth": [10, 20],
    },
    ("01", "Trust"): {"horizon": [1, 3, 5, 10, 20, 30], "discount": [0.5, 0.7, 0.9, 1]},
    ("02", "Search"): {
        "shown": [1, 2, 3, 4],
        "horizon": [3, 10, 20],
        "candidates": [32, 256, 1024],
        "discount": [0.5, 1],
        "initial_std": [0.02, 1],
    },
    ("03", "Horizon"): {
        "horizon": [2, 3, 5, 10, 20, 40],
        "candidates": [8, 32, 128, 512],
        "discount": [0.5, 0.8, 1],
        "fixed": ["budget K·H", "K"],
    },
}


def render(folder: Path) -> dict[tuple[str, str], str]:
    """Write the frames of each chapter's own labs, and return the HTML that shows them."""
    html = {}
    for chapter in chapters():
        number, names = chapter.name[:2], {}
        for part in excerpts(chapter):
            key = number, lab_name(part.lab)
            if not any(n == number for n, _ in GRIDS.keys() - html.keys()):
                break
            exec(part.setup, names)
            if key in GRIDS:
                html[key] = sliders(eval(part.lab, names), GRIDS[key], folder / "-".join(key))
    if missing := GRIDS.keys() - html.keys():
        raise SystemExit(f"The chapters have no labs {sorted(missing)}.")
    return html


def sliders(lab: Lab, grid: dict, folder: Path) -> str:
    """A frame is named by its sliders' positions, as in 0-3-1.webp."""
    folder.mkdir(parents=True)
    first, panel, captions = lab.settings, lab.panel, {}
    for positions in itertools.product(*(range(len(values)) for values in grid.values())):
        setting = {name: grid[name][i] for name, i in zip(grid, positions, strict=True)}
        lab.set(**first | setting)
        assert lab.settings == first | setting, f"{lab} overruled {setting}"
        name = "-".join(map(str, positions))
        picture = Image.open(io.BytesIO(panel.image.value))
        picture.thumbnail((WIDTH, WIDTH))
        picture.save(folder / f"{name}.webp", quality=70, method=2)
        captions[name] = panel.said
    lab.close()

    start = {name: list(values).index(first[name]) for name, values in grid.items()}
    rows = "".join(
        f'<label><span>{escape(lab.controls[name].label)}</span><input type="range" '
        f'max="{len(grid[name]) - 1}" value="{i}" data-values="{_data(list(grid[name]))}">'
        f"<output>{escape(str(first[name]))}</output></label>"
        for name, i in start.items()
    )
    name, url = "-".join(map(str, start.values())), f"../frames/{folder.name}"
    return (
        f'<div class="lab" data-folder="{url}" data-captions="{_data(captions)}">{rows}'
        f'<img src="{url}/{name}.webp" alt="{escape(lab.alt)}" width="{picture.width}" '
        f'height="{picture.height}"><p role="status">{escape(captions[name])}</p><p class="note">'
        "These pictures were drawn in advance. The live lab has more controls.</p></div>"
    )


def _data(value: object) -> str:
    return escape(json.dumps(value, ensure_ascii=False))
