"""Exercises on control variates, SVRG and Katyusha."""

from collections.abc import Iterator

import numpy as np

from lsq_course import methods
from lsq_course.arrays import Array, Function, Rows
from lsq_course.checks.exercise import Case, Exercise, Limit, Mistake
from lsq_course.checks.exercises.inputs import SMALL_W, SMALL_X, SMALL_Y, regressions

SNAPSHOT = np.array([1.0, 1.0])
SMALL_EPOCH = {"X": SMALL_X, "y": SMALL_Y, "lam": 0.5, "snapshot": SNAPSHOT, "eta": 0.1}


def _samples(rng: np.random.Generator) -> Iterator[Case]:
    yield {"a": np.array([3.0, 8.0, 4.0]), "b": np.array([2.0, 6.0, 1.0]), "b_mean": 7.0}
    for size in (1, 4, 9):
        a, b = rng.uniform(2, 3, size=size), rng.uniform(0, 1, size=size)
        yield {"a": a, "b": b, "b_mean": rng.uniform(1, 2)}


def _gradient_case(X: Array, y: Array, lam: float, w: Array, snapshot: Array, i: int) -> Case:
    g = methods.mean_gradient(X, y, snapshot)
    return {"X": X, "lam": lam, "w": w, "snapshot": snapshot, "data_gradient": g, "i": i}


def _gradients(rng: np.random.Generator) -> Iterator[Case]:
    _, *others = regressions(rng)
    yield _gradient_case(SMALL_X, np.array([0.0, 1.0, 2.0]), 0.5, SMALL_W, SNAPSHOT, 2)
    for case in others:
        X, y, w = case.values()
        snapshot, i = rng.normal(size=len(w)), int(rng.integers(len(X)))
        yield _gradient_case(X, y, rng.uniform(0.1, 1), w, snapshot, i)


def _wide_gradient() -> Case:
    X = np.ones((2, 2000))
    return _gradient_case(X, np.ones(2), 0.5, X[0], X[0] / 2, 1)


def _tall_gradient() -> Case:
    X = np.ones((2000, 3))
    return _gradient_case(X, np.ones(2000), 0.5, X[0], X[0] / 2, 1)


def _epochs(rng: np.random.Generator) -> Iterator[Case]:
    _, *others = regressions(rng)
    yield SMALL_EPOCH | {"rows": np.array([2, 0])}
    for case, m in zip(others, (3, 4, 7, 12), strict=True):
        X, y, snapshot = case.values()
        lam, eta, rows = rng.uniform(0.1, 1), rng.uniform(0.03, 0.1), rng.integers(len(X), size=m)
        yield {"X": X, "y": y, "lam": lam, "snapshot": snapshot, "eta": eta, "rows": rows}


def _settings(rng: np.random.Generator) -> Iterator[Case]:
    yield {"L": 4.0, "lam": 0.01, "m": 12}
    yield {"L": 4.0, "lam": 1.0, "m": 12}
    for tau in (0.03, 0.3, 0.45, 0.6):  # before the cap
        L, m = rng.uniform(2, 9), int(rng.integers(20, 500))
        yield {"L": L, "lam": 3 * L * tau**2 / m, "m": m}


def _epoch_with(data_gradient: Function, start: Function = np.copy) -> Function:
    """An epoch that takes its `data_gradient` from this function of (X, y, lam, snapshot, w)."""

    def epoch(X: Array, y: Array, lam: float, snapshot: Array, eta: float, rows: Rows) -> Array:
        w = start(snapshot)
        for i in rows:
            g = data_gradient(X, y, lam, snapshot, w)
            w = w - eta * methods.svrg_gradient(X, lam, w, snapshot, g, i)
        return w

    return epoch


def _inner_iterates(X: Array, y: Array, lam: float, s: Array, eta: float, rows: Rows) -> Array:
    return np.array([methods.svrg_epoch(X, y, lam, s, eta, rows[:k]) for k in range(len(rows) + 1)])


def _with_step(tau: float, L: float) -> tuple[float, float]:
    return tau, 1 / (3 * tau * L)


def _mean_over_steps(X: Array, y: Array, lam: float, s: Array, eta: float, rows: Rows) -> Array:
    epoch = _epoch_with(lambda X, y, lam, s, w: X.T @ (X @ s - y) / len(rows))
    return epoch(X, y, lam, s, eta, rows)


EXERCISES = [
    Exercise(
        "control_variate",
        methods.control_variate,
        _samples,
        hints=[
            "The samples of b show how far this particular sample is from typical.",
            "If the samples of b came out too high, those of a probably did too. Which way should "
            "you correct?",
        ],
        mistakes=[
            Mistake(
                "That is the plain mean of `a`. If you did use `b`, it cancelled: `b_mean` is the "
                "true mean, which is not the mean of these samples.",
                lambda a, b, b_mean: a.mean(),
            ),
            Mistake(
                "That estimates the mean of a − b. What you took away must be put back.",
                lambda a, b, b_mean: np.mean(a - b),
            ),
            Mistake(
                "Your correction has the wrong sign, so it adds to the noise. When the samples "
                "of b are too high, the estimate should come down.",
                lambda a, b, b_mean: np.mean(a + b) - b_mean,
            ),
            Mistake(
                "These are the corrected samples. The estimate is one number: average them.",
                lambda a, b, b_mean: a - b + b_mean,
            ),
            Mistake(
                "You take b away twice, once as samples and once as `b_mean`. The two should "
                "cancel on average.",
                lambda a, b, b_mean: np.mean(a - b) - b_mean,
            ),
        ],
    ),
    Exercise(
        "svrg_gradient",
        methods.svrg_gradient,
        _gradients,
        hints=[
            "There are three terms: the snapshot's, row i's correction, and the penalty's.",
            "Read xᵢxᵢᵀv from the right: xᵢᵀv is a number, which then scales the vector xᵢ.",
        ],
        limits=[
            Limit(
                "The result is right, but you build the d×d matrix xᵢxᵢᵀ. Bracket the product so "
                "that a step costs O(d).",
                _wide_gradient,
                megabytes=4,
            ),
            Limit(
                "The result is right, but you work on every row of X. A step costs O(d) only if it "
                "picks out row i first.",
                _tall_gradient,
                megabytes=4,
                flops=1000,
            ),
        ],
        mistakes=[
            Mistake(
                "The penalty's gradient is missing. `data_gradient` does not include it.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(X, 0, w, s, g, i),
            ),
            Mistake(
                "You take the penalty's gradient at the snapshot. It is cheap and exact, so take "
                "it at the current point.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(X, 0, w, s, g, i) + lam * s,
            ),
            Mistake(
                "You subtract the penalty's gradient at the snapshot, but `data_gradient` never "
                "held it. The penalty needs no correction.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(X, lam, w, s, g, i) - lam * s,
            ),
            Mistake(
                "The correction has the wrong sign. It is the change from the snapshot to `w`.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(X, 0, s, w, g, i) + lam * w,
            ),
            Mistake(
                "For a 1-D array, `x @ x.T` is the number ‖x‖², and not the matrix xxᵀ. Take the "
                "inner product with the difference first.",
                lambda X, lam, w, s, g, i: g + X[i] @ X[i] * (w - s) + lam * w,
            ),
            Mistake(
                "You multiply entry by entry. xᵢᵀ(w − snapshot) is an inner product, one number.",
                lambda X, lam, w, s, g, i: g + X[i] ** 2 * (w - s) + lam * w,
            ),
            Mistake(
                "You divide the correction by n. The objective is a mean, so one row's term "
                "already stands in for all of it.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(
                    X / len(X) ** 0.5, lam, w, s, g, i
                ),
            ),
            Mistake(
                "That is only the change since the snapshot. Add what you know of the gradient "
                "there.",
                lambda X, lam, w, s, g, i: methods.svrg_gradient(X, lam, w, s, 0 * g, i),
            ),
            Mistake(
                "`x * x.T @ v` squares the entries of x first, and gives one number. Put brackets "
                "round the inner product.",
                lambda X, lam, w, s, g, i: g + X[i] ** 2 @ (w - s) + lam * w,
            ),
        ],
    ),
    Exercise(
        "svrg_epoch",
        methods.svrg_epoch,
        _epochs,
        edge_cases=[SMALL_EPOCH | {"rows": np.array([], dtype=int)}],
        hints=[
            "Before the loop, compute the one thing that needs all of X and y.",
            "In the loop only `w` moves. It starts at the snapshot, which stays where it is.",
        ],
        mistakes=[
            Mistake(
                "Your data gradient is a sum over the rows. In part II the objective is a mean.",
                _epoch_with(lambda X, y, lam, s, w: len(X) * methods.mean_gradient(X, y, s)),
            ),
            Mistake(
                "Your data gradient is twice too large. The ½ in the objective cancels the 2.",
                _epoch_with(lambda X, y, lam, s, w: 2 * methods.mean_gradient(X, y, s)),
            ),
            Mistake(
                "Your data gradient has the wrong sign. The gradient holds predictions minus y.",
                _epoch_with(lambda X, y, lam, s, w: -methods.mean_gradient(X, y, s)),
            ),
            Mistake(
                "The penalty is counted twice. `svrg_gradient` adds it, so leave it out of the "
                "data gradient.",
                _epoch_with(lambda X, y, lam, s, w: methods.mean_gradient(X, y, s) + lam * s),
            ),
            Mistake(
                "You recompute the data gradient at each new point, which costs a pass every "
                "step. It belongs to the snapshot.",
                _epoch_with(lambda X, y, lam, s, w: methods.mean_gradient(X, y, w)),
            ),
            Mistake(
                "Your correction is always zero, because the snapshot moves with `w`. Keep it "
                "fixed for the whole epoch.",
                lambda X, y, lam, s, eta, rows: methods.gradient_descent(
                    lambda w: methods.mean_gradient(X, y, s) + lam * w, s, eta, len(rows)
                )[-1],
            ),
            Mistake(
                "You use rows 0, 1, 2, … in turn. Take the row numbers from `rows`.",
                lambda X, y, lam, s, eta, rows: methods.svrg_epoch(
                    X, y, lam, s, eta, np.arange(len(rows))
                ),
            ),
            Mistake(
                "Your steps are right, but this time we want only the last iterate.",
                _inner_iterates,
            ),
            Mistake(
                "You divide the data gradient by the number of steps. It is a mean over all n "
                "rows.",
                _mean_over_steps,
            ),
            Mistake(
                "You start from zero, which throws away the earlier epochs. Start from the "
                "snapshot.",
                _epoch_with(lambda X, y, lam, s, w: methods.mean_gradient(X, y, s), np.zeros_like),
            ),
        ],
    ),
    Exercise(
        "katyusha_parameters",
        methods.katyusha_parameters,
        _settings,
        hints=[
            "Find τ first, cap included. The step a is computed from the capped τ.",
            "In Python, `1 / 3 * L` means L/3.",
        ],
        mistakes=[
            Mistake(
                "Your τ can exceed ½, which makes the third weight, ½ − τ, negative. Cap it.",
                lambda L, lam, m: _with_step(np.sqrt(m * lam / (3 * L)), L),
            ),
            Mistake(
                "Your τ is never below ½. That is its ceiling, and not its floor.",
                lambda L, lam, m: _with_step(max(np.sqrt(m * lam / (3 * L)), 0.5), L),
            ),
            Mistake(
                "The square root is missing from τ, and with it all the acceleration.",
                lambda L, lam, m: _with_step(min(m * lam / (3 * L), 0.5), L),
            ),
            Mistake(
                "You cap τ, but compute a from its value before the cap.",
                lambda L, lam, m: (
                    methods.katyusha_parameters(L, lam, m)[0],
                    1 / np.sqrt(3 * L * m * lam),
                ),
            ),
            Mistake(
                "In τ you multiply by L where you should divide. A denominator needs brackets.",
                lambda L, lam, m: _with_step(min(np.sqrt(m * lam / 3 * L), 0.5), L),
            ),
            Mistake(
                "Your τ is right, but a divides only by 3. A denominator needs brackets.",
                lambda L, lam, m: (tau := methods.katyusha_parameters(L, lam, m)[0], tau * L / 3),
            ),
            Mistake(
                "Both numbers are right, but in the wrong order. τ comes first.",
                lambda L, lam, m: methods.katyusha_parameters(L, lam, m)[::-1],
            ),
            Mistake(
                "You cap at ½ and then take the root. The cap is on τ itself.",
                lambda L, lam, m: _with_step(np.sqrt(min(m * lam / (3 * L), 0.5)), L),
            ),
        ],
    ),
]
