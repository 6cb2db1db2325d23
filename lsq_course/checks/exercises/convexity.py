"""Exercises on convexity and smoothness."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from lsq_course import methods
from lsq_course.arrays import Array
from lsq_course.checks.exercise import Case, Exercise, Formula, Mistake
from lsq_course.checks.exercises.inputs import BOWL, SMALL_W, objectives

SMALL_V = np.array([6.0, 3.0])
HILL = Formula("w ↦ sum(cos(w))", lambda w: np.sum(np.cos(w)))
HILL_GRADIENT = Formula("w ↦ −sin(w)", lambda w: -np.sin(w))


def _close_even_to_zero(actual: Array, expected: Array, case: Case) -> bool:
    # These results are differences of numbers of ordinary size, and may cancel altogether.
    return bool(np.isclose(actual, expected, rtol=1e-6, atol=1e-9))


def _tangents(rng: np.random.Generator) -> Iterator[Case]:
    for k, (f, grad, w) in enumerate(objectives(rng)):
        yield {"f": f, "grad": grad, "w": w, "v": rng.normal(size=len(w)) if k else SMALL_V}
    w, v = rng.uniform(0.2, 1.2, size=(2, 3))
    yield {"f": HILL, "grad": HILL_GRADIENT, "w": w, "v": -v}  # over the top: a negative gap


def _chords(rng: np.random.Generator) -> Iterator[Case]:
    for k, case in enumerate(_tangents(rng)):
        theta = rng.uniform(0.1, 0.4) + k % 2 / 2 if k else 0.25
        yield {"f": case["f"], "w": case["w"], "v": case["v"], "theta": theta}


def _symmetric(rng: np.random.Generator, eigenvalues: ArrayLike) -> Array:
    V = np.linalg.qr(rng.normal(size=(np.size(eigenvalues),) * 2)).Q
    A = V * eigenvalues @ V.T
    return (A + A.T) / 2


def _quadratics(rng: np.random.Generator) -> Iterator[Case]:
    for A in ([[1, 3], [3, 1]], [[2, -1], [-1, 2]], [[2, 0], [0, 0]], [[-1, 0], [0, -2]]):
        yield {"A": np.array(A, dtype=float)}
    # Each smallest eigenvalue is far from the threshold, and far from what rounding can move.
    for smallest in (0.5, -0.5, -1e-7, -1e-13):
        for scale in (1, 1e9, 1e-12):
            yield {"A": scale * _symmetric(rng, [smallest, *rng.uniform(1, 3, size=3)])}
    # These lie near the threshold, but still 10,000 times further from it than rounding reaches.
    for share in (0.95, 1.05, 3):
        yield {"A": 7 * _symmetric(rng, [-share * 1e-10, 0.8, 0.9, 1])}
    yield {"A": np.diag([2.0, -1.0])}


def _steps(rng: np.random.Generator) -> Iterator[Case]:
    yield {"g": np.array([3.0, -4.0]), "alpha": 0.1, "L": 4.0}
    for d, alpha_times_L in [(3, 0.3), (4, 1.0), (5, 1.7), (3, 2.6)]:
        L = rng.uniform(3, 9)
        yield {"g": rng.normal(size=d), "alpha": alpha_times_L / L, "L": L}


EXERCISES = [
    Exercise(
        "chord_gap",
        methods.chord_gap,
        _chords,
        edge_cases=[{"f": BOWL, "w": SMALL_W, "v": SMALL_V, "theta": end} for end in (0.0, 1.0)],
        judge=_close_even_to_zero,
        hints=[
            "You need three values of `f`: one at each end, and one at a point in between.",
            "The chord mixes the two heights in the same proportions as that point mixes the ends.",
        ],
        mistakes=[
            Mistake(
                "The sign is reversed. The gap is positive where the chord is above the graph.",
                lambda f, w, v, theta: -methods.chord_gap(f, w, v, theta),
            ),
            Mistake(
                "Your θ runs the wrong way. It is the share of `w`, so θ = 1 is the point `w`.",
                lambda f, w, v, theta: methods.chord_gap(f, v, w, theta),
            ),
            Mistake(
                "You measure the chord at one place and the graph at another. `w + θ(v − w)` "
                "gives the share θ to `v`, and it belongs to `w`.",
                lambda f, w, v, theta: theta * f(w) + (1 - theta) * f(v) - f(w + theta * (v - w)),
            ),
            Mistake(
                "You always look at the middle of the chord: `theta` is never used.",
                lambda f, w, v, theta: methods.chord_gap(f, w, v, 0.5),
            ),
            Mistake(
                "Keep the sign. A negative gap is the very thing that shows f is not convex.",
                lambda f, w, v, theta: abs(methods.chord_gap(f, w, v, theta)),
            ),
            Mistake(
                "You return whether the chord is above the graph. Return by how much.",
                lambda f, w, v, theta: methods.chord_gap(f, w, v, theta) >= 0,
            ),
            Mistake(
                "Python reads `1 - theta * v` as 1 − (θv). The share 1 − θ needs brackets.",
                lambda f, w, v, theta: (
                    theta * f(w) + 1 - theta * f(v) - f(theta * w + 1 - theta * v)
                ),
            ),
        ],
    ),
    Exercise(
        "tangent_gap",
        methods.tangent_gap,
        _tangents,
        judge=_close_even_to_zero,
        hints=[
            "First find what the linear model built at `w` predicts for the point `v`.",
            "`grad` is a function, and you need it at one point only. `@` is the inner product.",
        ],
        mistakes=[
            Mistake(
                "The sign is reversed. The gap is positive where the graph is above the tangent.",
                lambda f, grad, w, v: -methods.tangent_gap(f, grad, w, v),
            ),
            Mistake(
                "You take the gradient at `v`. The tangent touches the graph at `w`.",
                lambda f, grad, w, v: f(v) - f(w) - grad(v) @ (v - w),
            ),
            Mistake(
                "You swap the two points. The tangent is drawn at `w`, and read at `v`.",
                lambda f, grad, w, v: methods.tangent_gap(f, grad, v, w),
            ),
            Mistake(
                "The gradient's term has the wrong sign. Check which way the move goes, and that "
                "you subtract the whole of the tangent's height.",
                lambda f, grad, w, v: f(v) - f(w) + grad(w) @ (v - w),
            ),
            Mistake(
                "You multiply the gradient by `v` itself. Here `v` is a point, not a move.",
                lambda f, grad, w, v: f(v) - f(w) - grad(w) @ v,
            ),
            Mistake(
                "`*` multiplies entry by entry, and leaves a vector. You need an inner product.",
                lambda f, grad, w, v: f(v) - f(w) - grad(w) * (v - w),
            ),
        ],
    ),
    Exercise(
        "is_convex_quadratic",
        methods.is_convex_quadratic,
        _quadratics,
        edge_cases=[{"A": np.zeros((3, 3))}],
        hints=[
            "The entries of A do not settle it, and its eigenvalues do. Which one matters?",
            "`np.linalg.eigvalsh` sorts them upwards. For a symmetric matrix, ‖A‖₂ is the largest "
            "of their absolute values.",
        ],
        mistakes=[
            Mistake(
                "You demand positive eigenvalues. A level direction, with eigenvalue 0, is convex "
                "too, so the threshold lies just below zero.",
                lambda A: np.linalg.eigvalsh(A)[0] > 0,
            ),
            Mistake(
                "Right on paper, but rounding can turn a zero eigenvalue into a tiny negative "
                "one. Allow the tolerance that the exercise gives.",
                lambda A: np.linalg.eigvalsh(A)[0] >= 0,
            ),
            Mistake(
                "Your tolerance is a fixed number. Multiplying A by 10⁹ or 10⁻¹² cannot change "
                "whether it is convex, so the tolerance must scale with A.",
                lambda A: np.linalg.eigvalsh(A)[0] >= -1e-10,
            ),
            Mistake(
                "You test the entries of A. Positive entries can hide a direction that curves "
                "down, and negative ones can be harmless.",
                lambda A: (A >= 0).all(),
            ),
            Mistake(
                "You test the diagonal of A, which gives the curvature along the axes only. A "
                "direction in between can still curve down.",
                lambda A: np.diag(A).min() >= -1e-10 * np.linalg.norm(A, 2),
            ),
            Mistake(
                "You are content with one direction that curves up. All of them must pass.",
                lambda A: np.linalg.eigvalsh(A)[-1] >= 0,
            ),
            Mistake(
                "Every matrix passes your test. Singular values and absolute values are never "
                "negative: you need the eigenvalues with their signs.",
                lambda A: np.linalg.svd(A, compute_uv=False)[-1] >= 0,
            ),
            Mistake(
                "Your threshold lies just above zero, which rules out a level direction. It "
                "should lie just below.",
                lambda A: np.linalg.eigvalsh(A)[0] >= 1e-10 * np.linalg.norm(A, 2),
            ),
            Mistake(
                "Your tolerance is a little too wide. Which norm do you take? For a matrix, "
                "`np.linalg.norm` gives ‖A‖₂ only if you ask for it.",
                lambda A: np.linalg.eigvalsh(A)[0] >= -1e-10 * np.linalg.norm(A),
            ),
            Mistake(
                "Your tolerance is several times too wide. 10⁻¹⁰ is written `1e-10`, and `10e-10` "
                "is ten times that.",
                lambda A: np.linalg.eigvalsh(A)[0] >= -10e-10 * np.linalg.norm(A, 2),
            ),
            Mistake(
                "You call the zero matrix not convex. An eigenvalue exactly at the threshold "
                "passes, and your inequality is strict.",
                lambda A: np.linalg.eigvalsh(A)[0] > -1e-10 * np.linalg.norm(A, 2),
            ),
        ],
    ),
    Exercise(
        "guaranteed_decrease",
        methods.guaranteed_decrease,
        _steps,
        edge_cases=[{"g": SMALL_W, "alpha": 0.5, "L": 4.0}],
        judge=_close_even_to_zero,
        hints=[
            "The tangent promises a decrease, and the curvature takes some of it back.",
            "Both parts are multiples of ‖g‖². Your result should be 0 at α = 2/L.",
        ],
        mistakes=[
            Mistake(
                "The sign is reversed. A decrease is positive when f goes down.",
                lambda g, alpha, L: -methods.guaranteed_decrease(g, alpha, L),
            ),
            Mistake(
                "You use the length of g. The bound needs its square.",
                lambda g, alpha, L: alpha * (1 - alpha * L / 2) * np.linalg.norm(g),
            ),
            Mistake(
                "Your guarantee runs out at α = 1/L, not at 2/L. The ceiling has L/2 in it.",
                lambda g, alpha, L: methods.guaranteed_decrease(g, alpha, 2 * L),
            ),
            Mistake(
                "That is the tangent's whole promise. The curvature takes some of it back.",
                lambda g, alpha, L: alpha * (g @ g),
            ),
            Mistake(
                "That is the guarantee for the one step α = 1/L. Yours must depend on `alpha`.",
                lambda g, alpha, L: g @ g / (2 * L),
            ),
            Mistake(
                "Do not clip at zero. Beyond 2/L the step may climb, so 0 is a false promise.",
                lambda g, alpha, L: max(0, methods.guaranteed_decrease(g, alpha, L)),
            ),
            Mistake(
                "`g**2` squares each entry, and leaves a vector. ‖g‖² is one number.",
                lambda g, alpha, L: alpha * (1 - alpha * L / 2) * g**2,
            ),
            Mistake(
                "That is the factor γ alone. The decrease also depends on the gradient.",
                lambda g, alpha, L: alpha * (1 - alpha * L / 2),
            ),
            Mistake(
                "An α is missing. What the curvature takes back grows with the square of the step.",
                lambda g, alpha, L: alpha * (1 - L / 2) * (g @ g),
            ),
        ],
    ),
]
