"""A lab's widgets. They know nothing of experiments or figures."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import ipywidgets as w

from wmbook.figures.style import WIDTH
from wmbook.labs.controls import Control, Settings

# A lab's cell also outputs a plain picture, which is what survives when the kernel is gone.
# While the live widget is on the page, the first rule hides that picture.
CSS = """<style>
.jp-OutputArea-child:has(.wmbook-lab) + .jp-OutputArea-child { display: none; }
.wmbook-lab .widget-toggle-buttons .widget-toggle-button { width: auto; }
.wmbook-lab .widget-toggle-buttons { display: flex; }
.wmbook-lab .widget-toggle-buttons > .widget-label {
  flex-shrink: 0; margin-right: 8px; text-align: right;
}
.wmbook-lab .widget-toggle-buttons > div { display: flex; flex-wrap: wrap; }
.wmbook-lab img { aspect-ratio: 8 / 3.7; }
.wmbook-lab .widget-readout { min-width: 3em; }
</style>"""


class Panel:
    """Controls, buttons and a picture, in a box that fits its window."""

    def __init__(
        self,
        controls: Mapping[str, Control],
        settings: Settings,
        buttons: Mapping[str, Callable[[], None]],
        moved: Callable[[], None],
        alt: str,
    ) -> None:
        self._links: list[Any] = []
        self.said = ""
        self.inputs = {name: _input(c, settings[name]) for name, c in controls.items()}
        for widget in self.inputs.values():
            widget.observe(lambda _: moved(), "value")
        self.buttons = {name: _button(name, action) for name, action in buttons.items()}
        self.image = w.Image(format="jpeg", layout={"width": "100%", "margin": "0"})
        self.message = w.HTML(layout={"margin": "0"})
        # The image widget has no alt text of its own.
        hidden = w.HTML(f'{CSS}<span role="img" aria-label="{escape(alt)}"></span>')
        hidden.layout.height = "0"
        cells = [self._cell(c, self.inputs[name]) for name, c in controls.items()]
        self.box = w.VBox(
            [
                w.Box(cells, layout={"flex_flow": "row wrap"}),
                self.image,
                hidden,
                self.message,
                w.Box(list(self.buttons.values()), layout={"flex_flow": "row wrap"}),
            ],
            layout={"max_width": f"{100 * WIDTH:.0f}px"},
        )
        self.box.add_class("wmbook-lab")

    def read(self) -> Settings:
        return {name: widget.value for name, widget in self.inputs.items()}

    def write(self, settings: Settings) -> None:
        for name, value in settings.items():
            self.inputs[name].value = value

    def say(self, text: str, alarm: bool = False) -> None:
        self.said = text
        look = "text-align: center; font-size: 16px" + "; color: var(--jp-error-color1)" * alarm
        self.message.value = f'<div role="status" style="{look}">{escape(text)}</div>'

    def close(self) -> None:
        """ipywidgets keeps every widget, and its layout and style, until each is closed."""
        widgets = [self.box, *self._links]
        for widget in widgets:
            widgets += getattr(widget, "children", [])
            widgets += [
                getattr(widget, part) for part in ("layout", "style") if widget.has_trait(part)
            ]
            widget.close()

    def _cell(self, control: Control, widget: Any) -> Any:
        parts = [widget]
        if control.kind == "player":
            parts.append(w.Play(widget.index, max=len(control.values) - 1, interval=200))
            self._links.append(w.jslink((parts[1], "value"), (widget, "index")))
        wide = control.kind == "player"
        return w.Box(parts, layout={"flex": f"1 1 {'100%' if wide else '340px'}", "min_width": "0"})


def _input(control: Control, value: Any) -> Any:
    options = [(f"{v:g}" if isinstance(v, float) else str(v), v) for v in control.values]
    kind = w.ToggleButtons if control.kind == "switch" else w.SelectionSlider
    return kind(
        options=options,
        value=value,
        description=control.label,
        style={"description_width": "9.5em"},
        layout={"width": "auto", "flex": "1 1 auto"},
    )


def _button(name: str, action: Callable[[], None]) -> Any:
    button = w.Button(description=name, layout={"width": "auto"})
    button.on_click(lambda _: action())
    return button
