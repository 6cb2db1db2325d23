"""Exercises on stochastic gradients."""

from collections.abc import Iterator

import numpy as np

from lsq_course import methods
from lsq_course.arrays import Array, Rows
from lsq_course.checks.exercise import Case, Exercise, Mistake
from lsq_course.checks.exercises.inputs import SMALL_W, SMALL_X, SMALL_Y, regressions
from lsq_course.checks.exercises.iterates import bookkeeping_mistakes


def _minibatches(rng: np.random.Generator) -> Iterator[Case]:
    small, *others = regressions(rng)
    yield small | {"rows": np.array([2, 0])}
    yield small | {"rows": np.array([2, 1, 2, 2])}
    for case, size in zip(others, (1, 2, 5, 3), strict=True):
        yield case | {"rows": rng.integers(len(case["X"]), size=size)}


def _runs(rng: np.random.Generator) -> Iterator[Case]:
    batches = np.array([[2, 0], [1, 2]])
    yield {"X": SMALL_X, "y": SMALL_Y, "w0": SMALL_W, "alpha": 0.01, "batches": batches}
    for case, shape in zip(regressions(rng), [(3, 1), (4, 3), (2, 4), (5, 2), (6, 3)], strict=True):
        X, y, w0 = case.values()
        batches = rng.integers(len(X), size=shape)
        yield {"X": X, "y": y, "w0": w0, "alpha": rng.uniform(0.005, 0.02), "batches": batches}


def _clouds(rng: np.random.Generator) -> Iterator[Case]:
    iterates = np.array([[9.0, 9.0], [1.0, 2.0], [8.0, 1.0]])
    yield {"iterates": iterates, "w_star": np.ones(2), "burn_in": 1}
    for count, d, burn_in in [(5, 3, 2), (8, 2, 0), (20, 4, 7)]:
        iterates = rng.normal(size=(count, d))
        yield {"iterates": iterates, "w_star": rng.normal(size=d), "burn_in": burn_in}


def _gradients_at_start(X: Array, y: Array, w0: Array, alpha: float, batches: Rows) -> Array:
    return np.cumsum([w0, *(-alpha * methods.minibatch_gradient(X, y, w0, batches))], axis=0)


EXERCISES = [
    Exercise(
        "minibatch_gradient",
        methods.minibatch_gradient,
        _minibatches,
        hints=[
            "`X[rows]` and `y[rows]` are a small least-squares problem. Start from its gradient.",
            "That gradient adds up `len(rows)` terms, and stands in for a sum of n.",
        ],
        mistakes=[
            Mistake(
                "You add up the batch's terms and stop, which is too small on average. The batch "
                "stands in for all n rows, so scale it up.",
                lambda X, y, w, rows: methods.gradient(X[rows], y[rows], w),
            ),
            Mistake(
                "You average over the batch, which estimates the gradient of the mean. Our f is "
                "the sum of n terms.",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, rows) / len(X),
            ),
            Mistake(
                "Your estimate grows with the batch. Each row is scaled by n, so average them.",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, rows) * len(rows),
            ),
            Mistake(
                "Your estimate is half of what it should be. Each row's gradient has a factor 2.",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, rows) / 2,
            ),
            Mistake(
                "A row that was drawn twice must count twice. You count it once.",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, np.unique(rows)),
            ),
            Mistake(
                "A row that was drawn twice must count twice. A mask of the rows counts it once.",
                lambda X, y, w, rows: (
                    methods.minibatch_gradient(X, y, w, np.unique(rows)) * len({*rows}) / len(rows)
                ),
            ),
            Mistake(
                "You pick the batch's rows of X, and compare their predictions with all of y. "
                "Pick the same rows of both.",
                lambda X, y, w, rows: len(X) / len(rows) * methods.gradient(X[rows], y, w),
            ),
            Mistake(
                "That is the full gradient: `rows` is never used.",
                lambda X, y, w, rows: methods.gradient(X, y, w),
            ),
            Mistake(
                "Only the first row of the batch counts. Is your `return` inside the loop?",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, rows[:1]) / len(rows),
            ),
            Mistake(
                "You use rows 0, 1, 2, … of the data. Take the row numbers from `rows`.",
                lambda X, y, w, rows: methods.minibatch_gradient(X, y, w, np.arange(len(rows))),
            ),
        ],
    ),
    Exercise(
        "sgd",
        methods.sgd,
        _runs,
        hints=[
            "`for rows in batches` gives you the row numbers for one step at a time.",
            "The rest is gradient descent, with your `minibatch_gradient` as the gradient.",
        ],
        mistakes=[
            Mistake(
                "Your iterates climb. Step against the estimated gradient.",
                lambda X, y, w0, alpha, batches: methods.sgd(X, y, w0, -alpha, batches),
            ),
            Mistake(
                "Your steps are too short by the factor n/b that makes the estimate unbiased.",
                lambda X, y, w0, alpha, batches: methods.sgd(
                    X, y, w0, alpha * batches.shape[1] / len(X), batches
                ),
            ),
            Mistake(
                "Every step uses the first batch. Step k takes its rows from `batches[k]`.",
                lambda X, y, w0, alpha, batches: methods.sgd(
                    X, y, w0, alpha, np.broadcast_to(batches[:1], batches.shape)
                ),
            ),
            Mistake(
                "That is plain gradient descent: every step uses all the rows.",
                lambda X, y, w0, alpha, batches: methods.gradient_descent(
                    lambda w: methods.gradient(X, y, w), w0, alpha, len(batches)
                ),
            ),
            Mistake(
                "You take every gradient at `w0`. Each step needs the gradient at the current "
                "point.",
                _gradients_at_start,
            ),
            Mistake(
                "Your batches are one step late, so the first step uses the last of them. The "
                "step from row k of the result uses `batches[k]`.",
                lambda X, y, w0, alpha, batches: methods.sgd(
                    X, y, w0, alpha, np.roll(batches, 1, axis=0)
                ),
            ),
            *bookkeeping_mistakes(methods.sgd),
        ],
    ),
    Exercise(
        "ball_radius",
        methods.ball_radius,
        _clouds,
        hints=[
            "Read “root mean square” backwards: square the distances, average, take the root.",
            "A squared distance is a sum along one row, which is `axis=1`.",
        ],
        mistakes=[
            Mistake(
                "That is the mean distance. Square the distances first, and take the root last.",
                lambda W, w_star, burn_in: np.linalg.norm(W[burn_in:] - w_star, axis=1).mean(),
            ),
            Mistake(
                "That is the mean squared distance. The final root is missing.",
                lambda W, w_star, burn_in: methods.ball_radius(W, w_star, burn_in) ** 2,
            ),
            Mistake(
                "The first `burn_in` iterates are still on their way in. Leave them out.",
                lambda W, w_star, burn_in: methods.ball_radius(W, w_star, 0),
            ),
            Mistake(
                "You average over the coordinates too. A squared distance is their sum; only the "
                "iterates are averaged.",
                lambda W, w_star, burn_in: np.sqrt(np.mean((W[burn_in:] - w_star) ** 2)),
            ),
            Mistake(
                "You add up over the iterates without averaging, so longer runs get larger balls.",
                lambda W, w_star, burn_in: np.linalg.norm(W[burn_in:] - w_star),
            ),
            Mistake(
                "You drop the burn-in from the sum, but still count it when you divide.",
                lambda W, w_star, burn_in: np.linalg.norm(W[burn_in:] - w_star) / len(W) ** 0.5,
            ),
            Mistake(
                "You add down the columns and average over the coordinates. Each iterate is a "
                "row, so its squared distance is a sum along the other axis.",
                lambda W, w_star, burn_in: (
                    np.linalg.norm(W[burn_in:] - w_star) / len(w_star) ** 0.5
                ),
            ),
        ],
    ),
]
