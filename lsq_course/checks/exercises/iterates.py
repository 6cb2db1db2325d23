"""The mistakes that any function returning its iterates invites."""

from functools import partial

import numpy as np

from lsq_course.arrays import Function
from lsq_course.checks.exercise import Mistake

UNCALLED_GRADIENT = (
    "Your arithmetic meets something that is not a number or an array. Do you use `grad` itself? "
    "It is a function, and the gradient at a point is what it returns."
)


def _edited(method: Function, edit: Function) -> Function:
    return lambda *arguments: edit(method(*arguments))


def unfilled_start(method: Function) -> Mistake:
    """For exercises that are tried from a start other than zero."""
    return Mistake(
        "Your steps are right, but row 0 is still all zeros. Store `w0` in it.",
        _edited(method, lambda rows: np.vstack([0 * rows[0], rows[1:]])),
    )


def never_moving_on(method: Function) -> Mistake:
    """For methods whose step depends only on the point that it starts from."""
    return Mistake(
        "Your first step is right, and then you take it again and again. Each step must start "
        "from the newest point, and not from `w0`.",
        _edited(method, lambda rows: rows[np.minimum(np.arange(len(rows)), 1)]),
    )


def bookkeeping_mistakes(method: Function) -> list[Mistake]:
    """Variants that take the right steps and record them wrongly."""
    recorded = partial(_edited, method)
    return [
        # Each group differs only when there are no steps. A list of no rows has no width either.
        *(
            Mistake(
                "Your steps are right, but the start is missing. Row 0 is `w0` itself, so there "
                "is one row more than there are steps.",
                recorded(edit),
            )
            for edit in (lambda rows: rows[1:], lambda rows: list(rows[1:]))
        ),
        *(
            Mistake(
                "The last iterate is missing. Either the loop stops one step early, or the result "
                "of its last step is never stored.",
                recorded(edit),
            )
            for edit in (
                lambda rows: rows[:-1],
                lambda rows: list(rows[:-1]),
                lambda rows: rows[: max(1, len(rows) - 1)],
            )
        ),
        Mistake(
            "That is the right final point, but we want the whole path: one row for each "
            "iterate, the start first.",
            recorded(lambda iterates: iterates[-1]),
        ),
        Mistake(
            "You keep only the start and the final point. Is the line that stores each iterate "
            "inside the loop?",
            recorded(lambda iterates: iterates[[0, -1]]),
        ),
        Mistake(
            "Every row is the final point. `w -= …` changes one array in place, and your list "
            "holds that same array many times. Make a new array at each step.",
            recorded(lambda iterates: np.tile(iterates[-1], (len(iterates), 1))),
        ),
        Mistake(
            "Every row after the start is the final point. `w -= …` changes one array in place, "
            "and your list holds that same array many times. Make a new array at each step.",
            recorded(lambda iterates: np.array([iterates[0], *[iterates[-1]] * len(iterates[1:])])),
        ),
    ]
