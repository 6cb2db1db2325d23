"""Exercises on line search."""

from collections.abc import Iterator

import numpy as np

from lsq_course import methods
from lsq_course.arrays import Array, Function, Gradient, Objective
from lsq_course.checks.exercise import Case, Exercise, Formula, Mistake
from lsq_course.checks.exercises.inputs import (
    BOWL,
    BOWL_GRADIENT,
    SMALL_W,
    SMALL_X,
    objectives,
    regressions,
)
from lsq_course.checks.exercises.iterates import (
    UNCALLED_GRADIENT,
    bookkeeping_mistakes,
    never_moving_on,
    unfilled_start,
)
from lsq_course.methods.line_search import MAX_HALVINGS, searching_descent


def _parabola(a: float, w: float = 1.0) -> Case:
    """On a·w², Armijo's test passes exactly when α ≤ (1 − c)/a."""
    f = Formula(f"w ↦ {a:.6g}·w[0]²", lambda v: a * v[0] ** 2)
    return {"f": f, "w": np.array([w]), "g": np.array([2 * a * w])}


def _slices(rng: np.random.Generator) -> Iterator[Case]:
    yield from regressions(rng)
    # Gradients that are not zero, though one has a zero entry and the other adds up to zero.
    for residuals in ([3, 1, -1], [1, -1, -1]):
        yield {"X": SMALL_X, "y": SMALL_X @ SMALL_W + residuals, "w": SMALL_W}


def _trial_steps(rng: np.random.Generator) -> Iterator[Case]:
    for alpha in (0.1, 0.3, 0.5):
        yield {"f": BOWL, "w": SMALL_W, "g": BOWL_GRADIENT(SMALL_W), "alpha": alpha, "c": 0.5}
    for size in (0.01, 10.0):
        w = size * rng.normal(size=2)
        g = BOWL_GRADIENT(w)
        for c in (0.1, 0.7):
            longest = (1 - c) * (g @ g) / BOWL(g)
            for share in (0.3, 0.97, 1.03, 5.0):
                yield {"f": BOWL, "w": w, "g": g, "alpha": share * longest, "c": c}


def _searches(rng: np.random.Generator) -> Iterator[Case]:
    yield _parabola(3.0) | {"c": 0.5}
    yield _parabola(0.2) | {"c": 0.1}
    for f, grad, w in objectives(rng):
        yield {"f": f, "w": w, "g": grad(w), "c": rng.uniform(0.01, 0.7)}
    yield _parabola(rng.uniform(1e4, 1e5), rng.normal()) | {"c": 0.1}


def _descents(rng: np.random.Generator) -> Iterator[Case]:
    yield {"f": BOWL, "grad": BOWL_GRADIENT, "w0": SMALL_W, "steps": 2, "c": 0.1}
    for start in ([2.0, 0.1], [0.5, 1.0]):  # the step shrinks from one, and grows from the other
        yield {"f": BOWL, "grad": BOWL_GRADIENT, "w0": np.array(start), "steps": 5, "c": 0.3}
    for f, grad, w0 in objectives(rng):
        yield {"f": f, "grad": grad, "w0": w0, "steps": 4, "c": rng.uniform(0.2, 0.6)}


def _first_passing(f: Objective, w: Array, g: Array, c: float, trials: Array) -> float:
    return next((alpha for alpha in trials if methods.armijo_holds(f, w, g, alpha, c)), 0.0)


HALVINGS = 0.5 ** np.arange(MAX_HALVINGS + 1)


def _never_restarting(f: Objective, grad: Gradient, w0: Array, steps: int, c: float) -> Array:
    alpha = 1.0

    def search(w: Array, g: Array) -> float:
        nonlocal alpha
        alpha = _first_passing(f, w, g, c, alpha * HALVINGS)
        return alpha

    return searching_descent(search, grad, w0, steps)


def _dividing_blindly(X: Array, y: Array, w: Array) -> float:
    return methods.exact_step(X, y, w) or np.nan


def _stopping_if(arrived: Function) -> Function:
    """The exact step, with this test of the gradient for having arrived."""
    return lambda X, y, w: 0 if arrived(methods.gradient(X, y, w)) else methods.exact_step(X, y, w)


EXERCISES = [
    Exercise(
        "exact_step",
        methods.exact_step,
        _slices,
        edge_cases=[{"X": SMALL_X, "y": SMALL_X @ SMALL_W, "w": SMALL_W}],
        hints=[
            "Compute the gradient g first. The step needs two squared lengths.",
            "Where g is zero the formula is 0/0, so test for that before you divide.",
        ],
        mistakes=[
            Mistake(
                "Your step is twice too long, and lands as high on the far side of the valley as "
                "it began. Look for a lost 2, in the gradient or in the derivative of α².",
                lambda X, y, w: 2 * methods.exact_step(X, y, w),
            ),
            Mistake(
                "You have the ratio of the two lengths. The formula has their squares.",
                lambda X, y, w: np.sqrt(methods.exact_step(X, y, w) / 2),
            ),
            Mistake(
                "You multiply by ‖Xg‖² instead of dividing: Python reads `a / 2 * b` as (a/2)·b.",
                lambda X, y, w: (
                    methods.exact_step(X, y, w) * np.sum((X @ methods.gradient(X, y, w)) ** 2) ** 2
                ),
            ),
            Mistake(
                "Where the gradient is zero you divide 0 by 0. The step there should be 0.",
                _dividing_blindly,
            ),
            Mistake(
                "You return 0 when just one entry of the gradient is zero. `g.all()` is false as "
                "soon as any entry is 0, and we have arrived only when every entry is.",
                _stopping_if(lambda g: not g.all()),
            ),
            Mistake(
                "You return 0 when the gradient's entries add up to zero. They can cancel without "
                "being zero.",
                _stopping_if(lambda g: g.sum() == 0),
            ),
            Mistake(
                "`if` needs one truth value, and comparing an array gives one for each entry. "
                "Test a single number, such as the length of g.",
                _stopping_if(lambda g: g == 0),
            ),
        ],
    ),
    Exercise(
        "armijo_holds",
        methods.armijo_holds,
        _trial_steps,
        edge_cases=[_parabola(1.0) | {"alpha": 0.5, "c": 0.5}],
        hints=[
            "Compare two numbers: f at the trial point, and the height of the Armijo line there.",
            "The line starts at f(w) and falls by c‖g‖² for each unit of α.",
        ],
        mistakes=[
            Mistake(
                "You accept any decrease. Armijo asks for a decrease that grows with c and α.",
                lambda f, w, g, alpha, c: methods.armijo_holds(f, w, g, alpha, 0),
            ),
            Mistake(
                "Your Armijo line rises, so it lets through steps that make f worse. Check the "
                "sign of the term with c.",
                lambda f, w, g, alpha, c: methods.armijo_holds(f, w, g, alpha, -c),
            ),
            Mistake(
                "You use ‖g‖ where the slope along −g is −‖g‖². The square is missing.",
                lambda f, w, g, alpha, c: methods.armijo_holds(
                    f, w, g, alpha, c / np.linalg.norm(g)
                ),
            ),
            Mistake(
                "The decrease that you ask for must shrink with the step. α is missing from it.",
                lambda f, w, g, alpha, c: methods.armijo_holds(f, w, g, alpha, c / alpha),
            ),
            Mistake(
                "No step ever passes your test. Does your trial point lie downhill, against g, "
                "and is c in the decrease that you ask for?",
                lambda f, w, g, alpha, c: False,
            ),
            Mistake(
                "Your inequality is the wrong way round: you say True for the steps that fail.",
                lambda f, w, g, alpha, c: f(w - alpha * g) >= f(w) - c * alpha * (g @ g),
            ),
            Mistake(
                "A step that lands exactly on the Armijo line passes. Your inequality is strict.",
                lambda f, w, g, alpha, c: f(w - alpha * g) < f(w) - c * alpha * (g @ g),
            ),
            Mistake(
                "You have an answer for each weight. `g**2` squares each entry, and ‖g‖² is one "
                "number.",
                lambda f, w, g, alpha, c: f(w - alpha * g) <= f(w) - c * alpha * g**2,
            ),
        ],
    ),
    Exercise(
        "backtrack",
        methods.backtrack,
        _searches,
        # The text leaves it open whether the step after the 60th halving is still tried.
        edge_cases=[_parabola(0.8 * 2.0**halvings) | {"c": 0.1} for halvings in (59, 61, 100)],
        hints=[
            "Try a step. If it passes, return it at once; if not, halve it.",
            "A `for` loop caps the number of trials, and the next line runs only if none passed.",
        ],
        mistakes=[
            Mistake(
                "You halve before the first test, so the full step α = 1 is never tried.",
                lambda f, w, g, c: _first_passing(f, w, g, c, HALVINGS[1:]),
            ),
            Mistake(
                "You return half of the step that passed. Test first, and halve only on failure.",
                lambda f, w, g, c: methods.backtrack(f, w, g, c) / 2,
            ),
            Mistake(
                "You accept any decrease, whatever c is. Use Armijo's test.",
                lambda f, w, g, c: methods.backtrack(f, w, g, 0),
            ),
            Mistake(
                "You halve at most once. Keep halving until the step passes.",
                lambda f, w, g, c: max(methods.backtrack(f, w, g, c), 0.5),
            ),
            Mistake(
                "You never give up. If no step has passed after 60 halvings, return 0.",
                lambda f, w, g, c: _first_passing(f, w, g, c, 0.5 ** np.arange(200)),
            ),
            *(
                Mistake(
                    "When no step passes you return the last tiny one. Return 0 instead.",
                    lambda f, w, g, c, last=last: methods.backtrack(f, w, g, c) or last,
                )
                for last in (HALVINGS[-1], HALVINGS[-1] / 2)
            ),
            Mistake(
                "You try 1, 1/2, 1/3, … Each trial should be half of the one before.",
                lambda f, w, g, c: _first_passing(f, w, g, c, 1 / np.arange(1, MAX_HALVINGS + 1)),
            ),
            Mistake(
                "You give up as soon as the first trial fails. Is your `return 0` inside the loop?",
                lambda f, w, g, c: _first_passing(f, w, g, c, HALVINGS[:1]),
            ),
        ],
    ),
    Exercise(
        "line_search_descent",
        methods.line_search_descent,
        _descents,
        edge_cases=[{"f": BOWL, "grad": BOWL_GRADIENT, "w0": SMALL_W, "steps": 0, "c": 0.1}],
        hints=[
            "This is gradient descent with one more line in the loop, which chooses the step.",
            "Compute the gradient once for each step, and use it both to search and to move.",
        ],
        mistakes=[
            Mistake(
                "You search once and keep that step. Search again at every new point.",
                lambda f, grad, w0, steps, c: methods.gradient_descent(
                    grad, w0, methods.backtrack(f, w0, grad(w0), c), steps
                ),
            ),
            Mistake(
                "Each search starts from the previous step, so your steps can only shrink. Start "
                "every search from 1.",
                _never_restarting,
            ),
            Mistake(
                "You search downhill and then step uphill. Move against the gradient.",
                lambda f, grad, w0, steps, c: searching_descent(
                    lambda w, g: -methods.backtrack(f, w, g, c), grad, w0, steps
                ),
            ),
            Mistake(
                "Every search is made from `w0`. Search from the point that you have reached.",
                lambda f, grad, w0, steps, c: searching_descent(
                    lambda w, g: methods.backtrack(f, w0, g, c), grad, w0, steps
                ),
            ),
            Mistake(
                "Every step uses the gradient at `w0`. Compute it afresh at each new point.",
                lambda f, grad, w0, steps, c: methods.line_search_descent(
                    f, lambda w: grad(w0), w0, steps, c
                ),
            ),
            Mistake(
                UNCALLED_GRADIENT,
                lambda f, grad, w0, steps, c: methods.line_search_descent(
                    f, lambda w: grad, w0, steps, c
                ),
            ),
            never_moving_on(methods.line_search_descent),
            unfilled_start(methods.line_search_descent),
            *bookkeeping_mistakes(methods.line_search_descent),
        ],
    ),
]
