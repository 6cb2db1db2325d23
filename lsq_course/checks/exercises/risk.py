"""Exercises on the population risk and ridge regression."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lsq_course import methods
from lsq_course.arrays import Array
from lsq_course.checks.exercise import Case, Exercise, Mistake, same_numbers
from lsq_course.checks.exercises.inputs import SHAPES, SMALL_W, SMALL_X, SMALL_Y

SMALL_SIGMA = np.array([[2.0, 1.0], [1.0, 3.0]])
NEARLY_SINGULAR = np.diag([1, 1e-3, 1e-8])
# Singular but for a speck of rounding. Diagonal, so that every library sees the same speck.
SPECKED = np.diag([2, 1, 1e-18])
# Fixed and exactly singular, so that no library's judgement of rank depends on the seed.
SINGULAR = [
    np.array([[1.0, 2.0], [2.0, 4.0]]),
    np.array([[2.0, 0.0, 1.0], [0.0, 0.0, 0.0], [1.0, 0.0, 3.0]]),
    np.array([[4.0, 2.0, 0.0], [2.0, 1.0, 0.0], [0.0, 0.0, 3.0]]),
]


def _second_moments(rng: np.random.Generator, d: int) -> Array:
    X = rng.normal(size=(3 * d, d))
    return X.T @ X / len(X)


def _moments(rng: np.random.Generator) -> Iterator[Case]:
    yield {"Sigma": SMALL_SIGMA, "mu": SMALL_SIGMA @ SMALL_W}
    yield {"Sigma": SINGULAR[0], "mu": np.array([5.0, 10.0])}
    for Sigma in [*SINGULAR[1:], _second_moments(rng, 4), NEARLY_SINGULAR]:
        yield {"Sigma": Sigma, "mu": Sigma @ rng.normal(size=len(Sigma))}
    yield {"Sigma": SPECKED, "mu": np.array([4, 3, 1e-17])}
    yield {"Sigma": 1e-16 * SMALL_SIGMA, "mu": 1e-16 * SMALL_SIGMA @ SMALL_W}


def _cut_at(cut: float, Sigma: Array, mu: Array) -> Array:
    h, V = np.linalg.eigh(Sigma)
    return V[:, h > cut] @ (mu @ V[:, h > cut] / h[h > cut])


def _jittered(jitter: float, Sigma: Array, mu: Array) -> Array:
    return np.linalg.solve(Sigma + jitter * np.eye(len(mu)), mu)


def _weights(rng: np.random.Generator) -> Iterator[Case]:
    yield {"Sigma": SMALL_SIGMA, "w": np.array([3.0, 1.0]), "w_star": SMALL_W}
    for Sigma in [_second_moments(rng, 3), SINGULAR[2], _second_moments(rng, 5)]:
        w, w_star = rng.normal(size=(2, len(Sigma)))
        yield {"Sigma": Sigma, "w": w, "w_star": w_star}


def _samples(rng: np.random.Generator) -> Iterator[Case]:
    yield {"sigma": 3.0, "d": 4, "n": 11}
    for d in (1, 7, 30):
        yield {"sigma": rng.uniform(0.2, 0.9), "d": d, "n": d + int(rng.integers(3, 100))}


def penalised(rng: np.random.Generator) -> Iterator[Case]:
    """Data and a penalty. The last has more columns than rows."""
    yield {"X": SMALL_X, "y": SMALL_Y, "lam": 2.0}
    for n, d in [*SHAPES, (3, 5)]:
        yield {"X": rng.normal(size=(n, d)), "y": rng.normal(size=n), "lam": rng.uniform(0.6, 0.9)}


EXERCISES = [
    Exercise(
        "population_minimizer",
        methods.population_minimizer,
        _moments,
        # There are many ways to lose the smallest eigenvalue, and one diagnosis for them all.
        alike=lambda a, b, case: case["Sigma"] is NEARLY_SINGULAR or same_numbers(a, b, case),
        hints=[
            "Σw = μ may have many solutions. Which tool of lesson 9 picks the shortest?",
            "`np.linalg.solve` and `np.linalg.inv` both need an invertible matrix. Two other "
            "functions in `np.linalg` do not.",
        ],
        mistakes=[
            Mistake(
                "Right when Σ is invertible, but `solve` and `inv` give up when it is singular. "
                "Then there are many minimisers, and we want the shortest.",
                lambda Sigma, mu: np.linalg.solve(Sigma, mu),
            ),
            Mistake(
                "You divide by the diagonal of Σ alone. That ignores how the features vary "
                "together.",
                lambda Sigma, mu: mu / np.diag(Sigma),
            ),
            Mistake(
                "`*` multiplies entry by entry. A matrix times a vector is `@`.",
                lambda Sigma, mu: np.linalg.pinv(Sigma) * mu,
            ),
            Mistake(
                "You multiply μ by Σ. The minimiser is the w that Σ sends to μ.",
                lambda Sigma, mu: Sigma @ mu,
            ),
            Mistake(
                "The sign is wrong. The gradient of the risk is Σw − μ.",
                lambda Sigma, mu: -methods.population_minimizer(Sigma, mu),
            ),
            *(
                Mistake(
                    "Adding a multiple of I makes Σ invertible, but it swamps any eigenvalue that "
                    "is small and real. Leave out the zero ones instead.",
                    partial(_jittered, jitter),
                )
                for jitter in (1e-8, 1e-10, 1e-12)
            ),
            Mistake(
                "You lose a direction whose eigenvalue is small but not zero. Σ already plays "
                "the part of XᵀX, so do not square it again. Nor should you cut off its small "
                "eigenvalues.",
                lambda Sigma, mu: np.linalg.pinv(Sigma, 1e-6) @ mu,
            ),
            *(
                Mistake(
                    "You divide by an eigenvalue that is only rounding error. A computed zero is "
                    "seldom exactly 0, so compare each eigenvalue with the largest.",
                    variant,
                )
                for variant in (
                    partial(_cut_at, 0),
                    lambda Sigma, mu: np.linalg.pinv(Sigma, 0) @ mu,
                )
            ),
            *(
                Mistake(
                    "You count an eigenvalue as zero below a fixed number. In other units all of "
                    "them may be that small, so compare each with the largest.",
                    partial(_cut_at, cut),
                )
                for cut in (1e-12, 1e-6)
            ),
        ],
    ),
    Exercise(
        "excess_risk",
        methods.excess_risk,
        _weights,
        hints=[
            "Give the error w − w* a name. It appears twice.",
            "For 1-D arrays, `u @ A @ v` is the number uᵀAv.",
        ],
        mistakes=[
            Mistake(
                "Your result is twice too large. In part II the risk is half the mean square.",
                lambda Sigma, w, w_star: 2 * methods.excess_risk(Sigma, w, w_star),
            ),
            Mistake(
                "You measure the plain distance from w*. An error counts only as far as the "
                "features vary in its direction, so Σ must come in.",
                lambda Sigma, w, w_star: np.sum((w - w_star) ** 2) / 2,
            ),
            Mistake(
                "You use Σ twice: ‖Σe‖² is eᵀΣ²e. Σ stands for XᵀX/n, not for X.",
                lambda Sigma, w, w_star: methods.excess_risk(Sigma @ Sigma, w, w_star),
            ),
            Mistake(
                "You subtract ½w*ᵀΣw* from ½wᵀΣw. That leaves out the risk's linear term.",
                lambda Sigma, w, w_star: (w @ Sigma @ w - w_star @ Sigma @ w_star) / 2,
            ),
            Mistake(
                "You use only the diagonal of Σ. That is enough in its eigenbasis, but not here.",
                lambda Sigma, w, w_star: np.diag(Sigma) @ (w - w_star) ** 2 / 2,
            ),
            *(
                Mistake(
                    "`*` multiplies entry by entry, even with a `.T`. A matrix product is `@`.",
                    variant,
                )
                for variant in (
                    lambda Sigma, w, w_star: Sigma * (w - w_star) ** 2 / 2,
                    lambda Sigma, w, w_star: np.sum(Sigma * (w - w_star) ** 2) / 2,
                )
            ),
        ],
    ),
    Exercise(
        "expected_excess_risk",
        methods.expected_excess_risk,
        _samples,
        hints=[
            "Put the mean of H⁻¹ into σ²/(2n) · tr(ΣH⁻¹). A number can come out of a trace.",
            "What is the trace of ΣΣ⁻¹? Your answer should be near σ²d/(2n) when n is large.",
        ],
        mistakes=[
            Mistake(
                "That is the limit for large n, where H = Σ. On average H⁻¹ is larger than Σ⁻¹.",
                lambda sigma, d, n: sigma**2 * d / (2 * n),
            ),
            Mistake(
                "`sigma` is the standard deviation of the noise. The risk grows with its variance.",
                lambda sigma, d, n: methods.expected_excess_risk(sigma**0.5, d, n),
            ),
            Mistake(
                "Your result is twice too large. The risk has a factor ½.",
                lambda sigma, d, n: 2 * methods.expected_excess_risk(sigma, d, n),
            ),
            Mistake(
                "Your result grows with n. `a / 2 * b` multiplies by b: check your brackets.",
                lambda sigma, d, n: sigma**2 * d / 2 * (n - d - 1),
            ),
            Mistake(
                "A factor is missing. The trace of the d×d identity is not 1.",
                lambda sigma, d, n: methods.expected_excess_risk(sigma, d, n) / d,
            ),
            Mistake(
                "Your denominator is off by one. Look again at the mean of H⁻¹.",
                lambda sigma, d, n: methods.expected_excess_risk(sigma, d, n + 1),
            ),
        ],
    ),
    Exercise(
        "ridge",
        methods.ridge,
        penalised,
        edge_cases=[{"X": SMALL_X, "y": SMALL_Y, "lam": 0.0}],
        hints=[
            "Set the gradient of the objective to zero. That leaves a d×d linear system.",
            "Both XᵀX and Xᵀy are divided by n, and the penalty is not. `np.eye(d)` is I.",
        ],
        mistakes=[
            Mistake(
                "Your penalty is n times too weak. That is ridge for the sum of squares, and our "
                "objective takes their mean.",
                lambda X, y, lam: methods.ridge(X, y, lam / len(X)),
            ),
            Mistake(
                "Adding the number λ to a matrix adds it to every entry. It belongs only on the "
                "diagonal.",
                lambda X, y, lam: np.linalg.solve(X.T @ X / len(X) + lam, X.T @ y / len(X)),
            ),
            Mistake(
                "Your weights are n times too large. You divide XᵀX by n, but not Xᵀy.",
                lambda X, y, lam: len(X) * methods.ridge(X, y, lam),
            ),
            Mistake(
                "Your penalty is twice too strong. The gradient of λ‖w‖²/2 has no factor 2.",
                lambda X, y, lam: methods.ridge(X, y, 2 * lam),
            ),
            Mistake(
                "Your penalty is half as strong as it should be. Differentiating cancels its ½.",
                lambda X, y, lam: methods.ridge(X, y, lam / 2),
            ),
            Mistake(
                "You take n to be the number of columns. It is the number of examples, the rows.",
                lambda X, y, lam: methods.ridge(X, y, lam * X.shape[1] / len(X)),
            ),
        ],
    ),
]
