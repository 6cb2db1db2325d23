"""The one live-figure mechanism.

matplotlib draws the axes once. A slider's move redraws only the marks, as a few kilobytes of SVG
in a widget stacked over that picture. `decks` draws likely moves before they are made.
"""

import html
from collections.abc import Callable

import numpy as np
from ipywidgets import HTML, GridBox, Layout, VBox
from matplotlib.axes import Axes

from lsq_course.arrays import Function
from lsq_course.figures import marks, saved, sliders, style
from lsq_course.figures.decks import Decks, Picture, Position
from lsq_course.figures.frame import Frame
from lsq_course.figures.sliders import Slider

CSS = """<style>
.lsq-live { container-type: inline-size; width: 100% }
.lsq-live .widget-html { margin: 0; min-width: 0; position: relative }
.lsq-live .widget-html-content { line-height: 1.45 !important; min-width: 0 }
.lsq-marks { will-change: transform }
.lsq-deck { pointer-events: none }
.lsq-ahead { display: none; position: absolute; top: 0; width: 100% }
.lsq-caption { min-height: 3em; padding: 2px 8px 0 }
</style>"""


class LiveFigure:
    """The figure that holds `ax`, with marks from `draw(frame, **values of the sliders)`."""

    def __init__(self, ax: Axes, draw: Callable[..., None], alt: str, **controls: Slider) -> None:
        self.alt = alt
        self.controls = {name: slider.widget() for name, slider in controls.items()}
        self.error: Exception | None = None  # from the latest move of a slider
        self._draw, self._sliders = draw, controls
        self._endless: dict[Function, str] = {}

        figure = style.figure_of(ax)
        figure.canvas.draw()
        figure.set_layout_engine("none")  # the marks rely on the panels staying put
        picture = CSS + sliders.CSS + style.img(style.png(figure), alt)
        background, self._backdrop, self._overlay = (
            HTML(layout=Layout(grid_area="picture")).add_class("lsq-drawn") for _ in range(3)
        )
        background.value = picture
        self._rulers = {name: HTML() for name in controls}
        # A loop that is endless only at some other setting must not blank the rings at this one.
        self._decks = Decks(
            list(self.controls.values()), lambda stop: self._picture(stop, dict(self._endless))
        )
        stack = GridBox(
            [background, self._backdrop, self._overlay, *self._decks.layers],
            layout=Layout(grid_template_areas='"picture"', grid_template_columns="100%"),
        )
        rows = [row for name in controls for row in (self.controls[name], self._rulers[name])]
        self.widget = VBox([*rows, stack], layout=Layout(max_width=f"{style.WIDTH}px"))
        self.widget.add_class("lsq-live")

        self._show(self._picture(self._position(), self._endless))
        marks.paint(self.frame.backdrop)
        marks.paint(self.frame.marks)
        self.still = style.png(figure)
        for axis, control in enumerate(self.controls.values()):
            control.observe(lambda change, axis=axis: self._on_move(axis), "value")

    def _position(self) -> Position:
        return tuple(control.index for control in self.controls.values())

    def _picture(self, position: Position, endless: dict[Function, str]) -> Picture:
        settings = {
            name: control.options[index][1]
            for (name, control), index in zip(self.controls.items(), position, strict=True)
        }
        frame = Frame(endless)
        with np.errstate(all="ignore"):  # a run may diverge, and a student's result may be anything
            self._draw(frame, **settings)
        rulers = [slider.ruler(settings) for slider in self._sliders.values()]
        return Picture(frame, marks.as_svg(frame.backdrop), marks.as_svg(frame.marks), rulers)

    def _on_move(self, axis: int) -> None:
        position, self.error = self._position(), None
        try:
            self._show(self._decks.find(position) or self._picture(position, self._endless))
        except Exception as error:  # raised from a callback, it would show nowhere
            self.error = error
            self.frame.caption = f"This figure could not be redrawn. {error!r}"
            self._overlay.value = marks.as_svg(self.frame.marks) + _caption(self.frame)
        self._decks.deal(position, first=axis)

    def _show(self, picture: Picture) -> None:
        self.frame = picture.frame
        self._backdrop.value = picture.backdrop  # each is sent only if it has changed
        # Marks and caption travel in one message: each further one would delay the paint.
        self._overlay.value = picture.marks + _caption(picture.frame)
        for ruler, marked in zip(self._rulers.values(), picture.rulers, strict=True):
            ruler.value = marked

    def _ipython_display_(self) -> None:
        bundle = {"image/png": self.still, "text/plain": self.alt}
        saved.show(self.widget, style.img(self.still, self.alt), bundle)
        self._decks.deal(self._position())


def _caption(frame: Frame) -> str:
    ring = f'<b style="color:{style.YOURS}">◯</b>'
    note = f"<div>{ring} {html.escape(frame.note)}</div>" if frame.note else ""
    return f'<div class="lsq-caption" role="status">{html.escape(frame.caption)}{note}</div>'
