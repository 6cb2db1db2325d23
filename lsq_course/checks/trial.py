"""One function on one case."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lsq_course.arrays import Array, Function, as_parts
from lsq_course.checks.exercise import Case, Exercise
from lsq_course.guard import Outcome, attempt


@dataclass
class Trial:
    case: Case
    answer: Any  # what the reference returns
    outcome: Outcome
    expected: list[Array]  # one array, or one for each member of a tuple
    actual: list[Array] | None  # None if the result is not made of that many arrays of numbers
    right: bool = False

    @property
    def pairs(self) -> list[tuple[Array, Array]] | None:
        """Each part of the result with the part expected, if all the shapes agree."""
        if self.actual is None or [a.shape for a in self.actual] != [
            e.shape for e in self.expected
        ]:
            return None
        return list(zip(self.actual, self.expected, strict=True))


def run_trial(
    exercise: Exercise, function: Function, case: Case, answer: Any, **budget: int
) -> Trial:
    harnessed = exercise.harness(function) if exercise.harness else function
    outcome = attempt(harnessed, *case.values(), **budget)
    parts = answer if isinstance(answer, tuple) else [answer]
    expected = [np.asarray(part, dtype=float) for part in parts]
    trial = Trial(case, answer, outcome, expected, as_parts(outcome.value, like=answer))
    if trial.pairs is not None and not outcome.changed:
        trial.right = all(exercise.judge(a, e, case) for a, e in trial.pairs)
    return trial
