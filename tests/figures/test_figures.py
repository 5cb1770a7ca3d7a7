import numpy as np

from wmbook import figures
from wmbook.figures.canvas import Canvas
from wmbook.figures.style import STYLES, Plot, line, styles


def test_a_meaning_keeps_its_colour_and_no_two_lines_look_alike():
    looks = styles(["oracle", "weak, open loop", "weak, replanning", "mine", "yours"])
    assert looks["oracle"] == STYLES["oracle"]
    assert looks["weak, open loop"]["color"] == STYLES["weak"]["color"] != looks["mine"]["color"]
    assert len({(look["color"], look["linestyle"]) for look in looks.values()}) == 5


def test_curves_draw_the_mean():
    plot = figures.curves([1, 2], {"": {"a": [[1, 3], [5, 9]]}}, xlabel="", ylabel="", alt="Alt.")
    assert plot.axes[0].lines[0].get_ydata().tolist() == [2, 7]
    assert plot._repr_mimebundle_()[1]["image/png"]["alt"] == "Alt."


def test_an_arena_grows_to_hold_a_dream_that_leaves_it(puck):
    plot = figures.arena(puck, {"": {"imagined": [[0, 0], [3, 0]]}}, alt="")
    assert plot.axes[0].get_xlim()[1] > 3


def test_a_canvas_marks_what_is_off_its_scale_and_keeps_nothing_from_before():
    plot = Plot("")
    (ax,) = plot.panels([""])
    ax.set(xlim=(0, 1), ylim=(0, 1))
    canvas = Canvas(plot)

    def paint(y):
        canvas.paint(lambda: line(ax, [0.2, 0.8], [0.5, y], STYLES["real"]))
        return canvas.pixels.copy()

    inside = paint(0.9)
    paint(7)
    assert ax.lines[-1].get_xydata().tolist() == [[0.8, 1]] and ax.get_ylim() == (0, 1)
    assert canvas.off_scale
    assert np.array_equal(paint(0.9), inside)
