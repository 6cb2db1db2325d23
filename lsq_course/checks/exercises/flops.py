"""Exercises on counting flops."""

from collections.abc import Iterator

import numpy as np

from lsq_course import methods
from lsq_course.checks.exercise import Case, Exercise, Limit, Mistake, within
from lsq_course.checks.exercises.inputs import regressions

EXACT = within(1e-12)  # a count that is off by one is wrong, however large it is
BUILDS_THE_MATRIX = (
    "The result is right, but on the way you build a d×d matrix, which takes O(nd²) flops. "
    "Python works out a chain of `@` from the left."
)
TOO_MANY_FLOPS = (
    "The result is right, but it takes O(nd²) flops: you work out every entry of XᵀX, even if you "
    "do not keep them. Start from the vector."
)


def _wide_product() -> Case:
    return {"X": np.ones((3, 1000)), "w": np.ones(1000)}


def _lengths(rng: np.random.Generator) -> Iterator[Case]:
    for d in (4, 1, rng.integers(5, 50), rng.integers(50, 5000)):
        yield {"d": int(d)}


def _shapes(rng: np.random.Generator) -> Iterator[Case]:
    for n, d in [(3, 2), (1, 4), (5, 1), rng.integers([50, 5], [500, 50]).tolist()]:
        yield {"n": n, "d": d}


def _products(rng: np.random.Generator) -> Iterator[Case]:
    return ({"X": case["X"], "w": case["w"]} for case in regressions(rng))


EXERCISES = [
    Exercise(
        "dot_flops",
        methods.dot_flops,
        _lengths,
        judge=EXACT,
        hints=[
            "Write out u₁v₁ + u₂v₂ + u₃v₃ + u₄v₄. Count the products, then the plus signs.",
            "Test your formula on d = 1, where there is nothing to add.",
        ],
        mistakes=[
            Mistake(
                "One too many. A loop that starts from 0 does that much, but the first product "
                "need not be added to anything.",
                lambda d: 2 * d,
            ),
            Mistake("Those are the multiplications. The additions are flops too.", lambda d: d),
            Mistake("Those are the additions. The multiplications are flops too.", lambda d: d - 1),
            Mistake(
                "One too few. Only one of the two kinds of operation happens d − 1 times.",
                lambda d: 2 * (d - 1),
            ),
            Mistake(
                "That fits the example of length 3 only. The number of additions grows with d too.",
                lambda d: d + 2,
            ),
        ],
    ),
    Exercise(
        "matvec_flops",
        methods.matvec_flops,
        _shapes,
        judge=EXACT,
        hints=[
            "How many entries has Xw, and what kind of operation gives each one?",
            "You may call your `dot_flops`. How long is a row of X?",
        ],
        mistakes=[
            Mistake(
                "That is the usual estimate, but we want the exact count. Each row needs one "
                "addition fewer than it needs multiplications.",
                lambda n, d: 2 * n * d,
            ),
            Mistake(
                "You count n − 1 additions too many. Every row saves one, and the rows' results "
                "are not added together. If you meant that, check your brackets.",
                lambda n, d: 2 * n * d - 1,
            ),
            Mistake(
                "You count the additions of just one row. Every row has its own.",
                lambda n, d: n * d + d - 1,
            ),
            Mistake(
                "n and d have changed places: that is the count for Xᵀ times a vector.",
                lambda n, d: methods.matvec_flops(d, n),
            ),
            Mistake(
                "Those are the multiplications. The additions are flops too.", lambda n, d: n * d
            ),
        ],
    ),
    Exercise(
        "objective_flops",
        methods.objective_flops,
        _shapes,
        judge=EXACT,
        hints=[
            "There are three stages: the predictions, the residuals, and the sum of their squares.",
            "The last stage is an inner product, rᵀr. How long is r?",
        ],
        mistakes=[
            Mistake(
                "You are n flops short. Did you count the subtraction y − Xw, and both the "
                "squaring and the adding?",
                lambda n, d: methods.objective_flops(n, d) - n,
            ),
            Mistake(
                "One too many. How many additions does it take to add up n squares?",
                lambda n, d: methods.objective_flops(n, d) + 1,
            ),
            Mistake(
                "You square and add d residuals, but there is one for each example.",
                lambda n, d: methods.matvec_flops(n, d) + n + methods.dot_flops(d),
            ),
            Mistake(
                "You are n flops over. Each prediction takes one addition fewer than it takes "
                "multiplications.",
                lambda n, d: methods.objective_flops(n, d) + n,
            ),
            Mistake(
                "You work out the residuals twice. Do it once, and use them on both sides of rᵀr.",
                lambda n, d: methods.objective_flops(n, d) + 2 * n * d,
            ),
            Mistake(
                "That gets you the residuals. They must still be squared and added, and the "
                "exercise asks for the exact count.",
                lambda n, d: 2 * n * d,
            ),
            Mistake(
                "You are n − 1 flops short. You have the n squares, but they must still be added "
                "up.",
                lambda n, d: methods.objective_flops(n, d) - (n - 1),
            ),
        ],
    ),
    Exercise(
        "gram_times",
        methods.gram_times,
        _products,
        limits=[
            Limit(BUILDS_THE_MATRIX, _wide_product, megabytes=2),
            Limit(TOO_MANY_FLOPS, _wide_product, megabytes=2, flops=100_000),
        ],
        hints=[
            "A matrix times a vector is cheap, and its result is again a vector.",
            "Of the three factors, which two neighbours can you multiply to get a vector?",
        ],
        mistakes=[
            Mistake(BUILDS_THE_MATRIX, lambda X, w: X.T @ X @ w),
            Mistake("That is Xw, of length n. One factor is still to come.", lambda X, w: X @ w),
            Mistake(
                "That is XXᵀw. You may regroup the factors of a matrix product, but you may not "
                "change their order.",
                lambda X, w: X @ (X.T @ w),
            ),
            Mistake(
                "The transpose is missing. Xw has length n, so the matrix that multiplies it "
                "needs n columns.",
                lambda X, w: X @ (X @ w),
            ),
            Mistake(
                "`X * w` multiplies entry by entry and leaves a matrix. You need the vector Xw.",
                lambda X, w: X.T @ (X * w),
            ),
        ],
    ),
]
