"""How the live figure behaves, on a toy lab and a real event loop."""

import asyncio
import gc
import re
import threading
import weakref

import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances

from wmbook import labs
from wmbook.figures.style import STYLES, line
from wmbook.labs.worker import CACHED


class Toy(labs.Lab):
    alt = "A line."
    controls = {
        "height": labs.Control("height", range(100), 0),
        "view": labs.Control("view", [0.1, 0.2], 0.1, view_only=True),
    }

    def __init__(self):
        self.begun, self.finished, self.held = [], [], False
        super().__init__()

    def experiment(self, s):
        self.begun.append(s["height"])
        while self.held:
            yield 0.5, None
        if s["height"] == 99:
            raise ZeroDivisionError("<i>too high</i>")
        self.finished.append(s["height"])
        return s["height"]

    def frame(self, plot):
        plot.set_dpi(30)
        plot.panels([""])[0].set(xlim=(0, 1), ylim=(-1, 100))

    def draw(self, axes, s, result):
        line(axes[0], [s["view"], 1], [result, result], STYLES["real"])

    def describe(self, s, result):
        return f"height {result}"

    def outline(self, s, result):
        return {0: ([0, 1], [result, result])}


def status(lab):
    return re.sub("<.*?>", "", lab.panel.message.value)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.001)


def test_an_unfinished_picture_says_so_and_the_latest_setting_wins():
    async def drag():
        lab = Toy()
        slider, lab.held = lab.panel.inputs["height"], True
        for value in range(1, 31):
            thread = threading.Thread(target=setattr, args=(slider, "value", value))
            thread.start(), thread.join()
            await until(lambda value=value: lab.begun[-1] == value)
            assert status(lab).startswith("Computing")
        lab.panel.inputs["view"].value = 0.2
        await until(lambda: lab.settings["view"] == 0.2)
        lab.held = False
        await until(lambda: status(lab) == "height 30")
        assert lab.finished == [0, 30] and lab.begun.count(30) == 1
        await until(lambda: len(asyncio.all_tasks()) == 1)

    asyncio.run(drag())


def test_an_error_replaces_the_picture_and_the_lab_recovers():
    async def move():
        lab = Toy()
        lab.panel.inputs["height"].value = 99
        await until(lambda: "&lt;i&gt;too high" in lab.panel.message.value)
        assert not lab._canvas.plot.axes[0].lines and "failed" in status(lab)
        lab.panel.inputs["height"].value = 5
        await until(lambda: status(lab) == "height 5")
        assert "too high" not in lab.panel.message.value

    asyncio.run(move())


def test_outside_a_kernel_an_error_is_raised():
    with pytest.raises(ZeroDivisionError):
        Toy().panel.inputs["height"].value = 99


def test_going_back_is_free_within_a_bounded_cache():
    lab = Toy()
    for height in [1, 2, 1, 0, 2]:
        lab.set(height=height, view=np.float32(0.2))
    assert lab.begun == [0, 1, 2] and lab.result == 2
    for height in [*range(3, 3 + CACHED), 1]:
        lab.set(height=height)
    assert lab.begun.count(1) == 2


def test_a_bad_setting_is_refused_and_changes_nothing():
    lab = Toy()
    with pytest.raises(ValueError, match=r"view=0.3.*0.1, 0.2"):
        lab.set(height=4, view=0.3)
    with pytest.raises(ValueError, match="no control 'width'"):
        lab.set(width=1)
    assert lab.settings == {"height": 0, "view": 0.1}


def test_closing_leaves_no_task_widget_or_figure():
    async def close():
        widgets = set(_instances)
        lab = Toy()
        lab.panel.inputs["height"].value, lab.held = 3, True
        figure = weakref.ref(lab._canvas.plot)
        await until(lambda: lab.begun[-1] == 3)
        lab.close()
        await until(lambda: len(asyncio.all_tasks()) == 1)
        gc.collect()
        assert figure() is None and set(_instances) == widgets

    asyncio.run(close())


def test_five_hundred_moves_keep_no_more_objects_than_a_hundred():
    lab, counts = Toy(), []
    for moves in (100, 500):
        for i in range(moves):
            lab.panel.inputs["height"].value = i % 90
        gc.collect()
        counts.append(len(gc.get_objects()))
    assert counts[1] - counts[0] < 200


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")]
)
def test_saving_for_slides_leaves_the_lab_as_it_was(tmp_path, ending, start):
    lab, path = Toy(), tmp_path / f"γ slide.{ending}"
    before = bytes(lab.panel.image.value)
    lab.save(path)
    lab.set(height=1), lab.set(height=0)
    assert path.read_bytes().startswith(start) and bytes(lab.panel.image.value) == before
