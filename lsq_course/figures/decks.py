"""Pictures drawn ahead, so that a slider's move need not wait for the kernel.

While the student looks, each slider gets a deck: a hidden picture for each of its stops, with the
other sliders where they are. CSS shows the one that matches the sliders' handles. Where none does,
or the front end's sliders are built otherwise, the kernel's own picture shows. The caption always
comes from the kernel.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from IPython import get_ipython
from IPython.utils.capture import capture_output
from ipywidgets import HTML, Layout, SelectionSlider

from lsq_course.figures.frame import Frame

Position = tuple[int, ...]  # of each slider, as an index into its values
QUIET = 0.25  # seconds without a move, before any drawing ahead
SLOW = 0.1  # seconds for one picture, beyond which it would hold up the student's next move
MOST_CHARACTERS = 3_000_000  # in a deck
_holding: set["Decks"] = set()


class Picture(NamedTuple):
    """A frame, and its HTML."""

    frame: Frame
    backdrop: str
    marks: str
    rulers: list[str]


class Decks:
    """`layers` go in a GridBox after the sliders, over the kernel's own of class `lsq-drawn`."""

    def __init__(
        self, controls: list[SelectionSlider], draw: Callable[[Position], Picture]
    ) -> None:
        self.layers = [HTML(layout=Layout(grid_area="picture")) for _ in controls]
        self._name = f"lsq-{self.layers[0].model_id[:8]}"
        for axis, (control, layer) in enumerate(zip(controls, self.layers, strict=True)):
            control.add_class(f"{self._name}-{axis}")
            layer.add_class("lsq-deck").add_class(f"lsq-deck-{axis}")
        self._sizes, self._draw = [len(control.options) for control in controls], draw
        self._drawn: list[dict[Position, Picture]] = [{} for _ in controls]
        self._cells_run = _cells_run()
        self._work: Iterator[None] = iter(())
        self._loop = None
        with contextlib.suppress(RuntimeError):  # outside a kernel there is no idle time
            self._loop = asyncio.get_running_loop()

    def find(self, position: Position) -> Picture | None:
        self._forget_if_stale()
        return next((drawn[position] for drawn in self._drawn if position in drawn), None)

    def deal(self, position: Position, first: int = 0) -> None:
        """Draw what is missing, on the kernel's own loop and so never during a cell."""
        # ipywidgets keeps every figure that was ever shown, so the older ones must let go.
        for decks in [*_holding, self]:
            decks._forget_if_stale()
        _holding.add(self)
        self._work = self._fill(position, first)
        if self._loop is not None:  # a slider's callback may be on another thread
            self._loop.call_soon_threadsafe(self._loop.call_later, QUIET, self._go_on, self._work)

    def _forget_if_stale(self) -> None:
        """Nothing outlasts the running of a cell, which may change the student's function."""
        if self._cells_run != _cells_run():
            self._cells_run, self._drawn = _cells_run(), [{} for _ in self.layers]
            self._work = iter(())
            _holding.discard(self)
            for layer in self.layers:
                layer.value = ""

    def _go_on(self, work: Iterator[None]) -> None:
        if work is self._work and self._cells_run == _cells_run():
            start = time.monotonic()
            with contextlib.suppress(Exception):  # the end, or an error that a move will show
                with capture_output(stdout=False, stderr=False):  # a student's `display`
                    next(work)
                if time.monotonic() - start < SLOW:
                    # The pause lets the kernel's other threads pass on a move that has come in.
                    asyncio.get_running_loop().call_later(0.001, self._go_on, work)

    def _fill(self, position: Position, first: int) -> Iterator[None]:
        for axis in sorted(range(len(position)), key=lambda axis: axis != first):
            stops = [(*position[:axis], k, *position[axis + 1 :]) for k in range(self._sizes[axis])]
            drawn = self._drawn[axis] = {p: x for p, x in self._drawn[axis].items() if p in stops}
            for stop in stops:
                if stop not in drawn:
                    drawn[stop] = self._draw(stop)
                    if len(drawn) == len(stops):
                        deck = self._deck(axis, position, [drawn[stop] for stop in stops])
                        self.layers[axis].value = deck if len(deck) < MOST_CHARACTERS else ""
                    yield

    def _deck(self, axis: int, position: Position, pictures: list[Picture]) -> str:
        def layers_when(own: str) -> str:
            """The layers, if this slider's handle passes the test and the others have not moved."""
            values = [own if k == axis else f'="{index}.0"' for k, index in enumerate(position)]
            # Each `:has` searches one slider. On the whole figure it would search every card.
            tests = [f".{self._name}-{k}:has([aria-valuenow{v}])" for k, v in enumerate(values)]
            return f"{' ~ '.join(tests)} ~ .widget-gridbox >"

        cards = [f"{self._name}-{axis}-{k}" for k in range(len(pictures))]
        shown = [layers_when(f'="{k}.0"') + f" * .{card}" for k, card in enumerate(cards)]
        rules = (
            f"{','.join(shown)} {{display: block}} "
            f"{layers_when('')} .lsq-deck-{axis} ~ .lsq-deck {{display: none}} "
            f"{layers_when('')} .lsq-drawn .lsq-marks {{opacity: 0}}"
        )
        uses = defaultdict(list)  # most pictures share their backdrop
        for part in ("backdrop", "marks"):
            for card, picture in zip(cards, pictures, strict=True):
                uses[getattr(picture, part)].append(card)
        layer = [f'<div class="lsq-ahead {" ".join(own)}">{svg}</div>' for svg, own in uses.items()]
        return f"<style>{rules}</style>{''.join(layer)}"


def _cells_run() -> int:
    return getattr(get_ipython(), "execution_count", 0)
