"""Exercises on conjugate gradients."""

from collections.abc import Callable, Iterator

import numpy as np

from lsq_course import methods
from lsq_course.arrays import Array, Function
from lsq_course.checks.exercise import Case, Exercise, Formula, Limit, Mistake
from lsq_course.checks.exercises.flops import TOO_MANY_FLOPS
from lsq_course.checks.exercises.inputs import SMALL_W, SMALL_X, SMALL_Y
from lsq_course.checks.exercises.iterates import bookkeeping_mistakes
from lsq_course.checks.exercises.risk import penalised

SMALL_B = np.array([3.0, 3.0])
DOUBLING = Formula("v ↦ [v[0], 2·v[1]]", lambda v: np.array([1.0, 2.0]) * v)


def _systems(rng: np.random.Generator) -> Iterator[Case]:
    yield {"matvec": DOUBLING, "b": SMALL_B, "steps": 2}
    for d, steps, scale in [(3, 3, 1), (6, 4, 1), (8, 5, 1e-16), (4, 7, 1)]:
        Q = np.linalg.qr(rng.normal(size=(d, d))).Q
        A = Q * np.linspace(1, 10, d) @ Q.T
        matvec = Formula(f"v ↦ Av for a {d}×{d} A with κ = 10", A.__matmul__)
        yield {"matvec": matvec, "b": scale * rng.normal(size=d), "steps": steps}
    # One step leaves a residual of exactly zero.
    yield {"matvec": Formula("v ↦ 2·v", lambda v: 2 * v), "b": SMALL_W, "steps": 3}
    # One step leaves a residual just above the threshold, and half of the answer still to find.
    matvec = Formula("v ↦ [v[0], 1e-13·v[1]]", lambda v: np.array([1, 1e-13]) * v)
    yield {"matvec": matvec, "b": np.array([1, 1e-13]), "steps": 2}
    # The same, just below the threshold.
    matvec = Formula("v ↦ [v[0], 1e-15·v[1]]", lambda v: np.array([1, 1e-15]) * v)
    yield {"matvec": matvec, "b": np.array([1, 1e-15]), "steps": 2}


def _faulty_cg(
    direction: Callable[[Array, Array, Array], Array] = lambda r, old, p: (
        r + (r @ r) / (old @ old) * p
    ),
    finished: Callable[[Array, Array], object] = lambda r, b: r @ r <= 1e-28 * (b @ b),
    padding: Callable[[Array], list[Array]] = lambda w: [w],
    remembered: Callable[[Array, Array], Array] = lambda r, b: r,
) -> Function:
    """CG with one part replaced. `direction` gets the new and old residuals and the old p."""

    def variant(matvec: Function, b: Array, steps: int) -> Array:
        r, p, iterates = b, b, [np.zeros(len(b))]
        while len(iterates) <= steps and not finished(r, b):
            old = remembered(r, b)
            a = (old @ old) / (p @ matvec(p))
            iterates.append(iterates[-1] + a * p)
            r = r - a * matvec(p)
            p = direction(r, old, p)
        return np.array(iterates + padding(iterates[-1]) * (steps + 1 - len(iterates)))

    return variant


def _bounds(rng: np.random.Generator) -> Iterator[Case]:
    yield {"kappa": 9.0, "k": 3}
    yield {"kappa": 100.0, "k": 1}
    for k in (2, 7, 40):
        yield {"kappa": rng.uniform(20, 2000), "k": k}


def _products(rng: np.random.Generator) -> Iterator[Case]:
    for k, case in enumerate(penalised(rng)):
        v = rng.normal(size=case["X"].shape[1]) if k else SMALL_W
        yield {"X": case["X"], "lam": case["lam"], "v": v}


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    for case in penalised(rng):
        yield case | {"steps": min(*case["X"].shape, 3)}


def _wide() -> Array:
    """Its Gram matrix takes 18 MB."""
    return np.random.default_rng(0).normal(size=(4, 1500))


def _cg_with(b: Callable[[Array, Array], Array]) -> Function:
    """CG on ridge's matrix, with this right-hand side."""
    return lambda X, y, lam, steps: methods.conjugate_gradient(
        lambda v: methods.ridge_matvec(X, lam, v), b(X, y), steps
    )


EXERCISES = [
    Exercise(
        "conjugate_gradient",
        methods.conjugate_gradient,
        _systems,
        edge_cases=[
            {"matvec": DOUBLING, "b": SMALL_B, "steps": 0},
            {"matvec": DOUBLING, "b": np.zeros(2), "steps": 2},
        ],
        forbidden=["cg"],
        hints=[
            "Carry three vectors through the loop: w, r and p. At w = 0 the residual is b.",
            "β needs the old residual as well as the new one, so do not overwrite r too soon.",
            "Put the update inside an `if`, and record w outside it.",
        ],
        mistakes=[
            Mistake(
                "Each of your directions is the residual itself, which is gradient descent with "
                "exact steps. Mix in the previous direction.",
                _faulty_cg(lambda r, old, p: r),
            ),
            Mistake(
                "Your β is always 1. Has the old residual been overwritten before you use it?",
                _faulty_cg(lambda r, old, p: r + p),
            ),
            Mistake(
                "Your a and β go on using the first residual's ‖r‖². If you keep that number in a "
                "variable, renew it at the end of each step.",
                _faulty_cg(remembered=lambda r, b: b),
            ),
            Mistake(
                "Your β is upside down. It is small when the residual has shrunk a lot.",
                _faulty_cg(lambda r, old, p: r + (old @ old) / (r @ r) * p),
            ),
            Mistake(
                "Your β is a ratio of lengths. It should be a ratio of squared lengths.",
                _faulty_cg(lambda r, old, p: r + np.sqrt((r @ r) / (old @ old)) * p),
            ),
            Mistake(
                "You subtract βp from the residual. Check the sign in the new direction.",
                _faulty_cg(lambda r, old, p: r - (r @ r) / (old @ old) * p),
            ),
            Mistake(
                "Your first direction changes when the residual does. After `p = r` both name one "
                "array, and `r -= …` writes into it. Make a new array instead.",
                _faulty_cg(lambda r, old, p: r + (r @ r) / (old @ old) * (r if p is old else p)),
            ),
            Mistake(
                "Your steps are right until the residual is zero, and then you divide 0 by 0. "
                "Once it is small enough, stay put.",
                _faulty_cg(finished=lambda r, b: False),
            ),
            Mistake(
                "When b is zero you divide 0 by 0. Both sides of your test are then 0, so it "
                "must allow equality.",
                _faulty_cg(finished=lambda r, b: r @ r < 1e-28 * (b @ b)),
            ),
            Mistake(
                "You stop too late. A computed residual is seldom exactly zero, so stay put once "
                "‖r‖ ≤ 1e-14·‖b‖.",
                _faulty_cg(finished=lambda r, b: not r.any()),
            ),
            Mistake(
                "You leave the loop once the residual is small, so rows are missing. Stay put "
                "instead, and go on recording the same point.",
                _faulty_cg(padding=lambda w: []),
            ),
            Mistake(
                "When b is tiny you never start. Judge the residual relative to ‖b‖.",
                _faulty_cg(finished=lambda r, b: r @ r <= 1e-28),
            ),
            Mistake(
                "You leave the loop once the residual is small, and the remaining rows are still "
                "zero. Fill them with the point that you reached.",
                _faulty_cg(padding=lambda w: [0 * w]),
            ),
            Mistake(
                "You stop too soon. The threshold is 1e-14 for the lengths of r and b, and so "
                "1e-28 for their squares.",
                _faulty_cg(finished=lambda r, b: r @ r <= 1e-14 * (b @ b)),
            ),
            Mistake(
                "You stop too soon, and when b is tiny you never start. Compare ‖r‖ with "
                "1e-14·‖b‖.",
                _faulty_cg(finished=lambda r, b: r @ r <= 1e-20),
            ),
            *[
                Mistake(diagnosis.replace("`w0` itself", "the zero vector"), variant)
                for diagnosis, variant in bookkeeping_mistakes(methods.conjugate_gradient)
            ],
        ],
    ),
    Exercise(
        "cg_error_bound",
        methods.cg_error_bound,
        _bounds,
        hints=[
            "Work out the factor for one step first. It depends on κ only through its square root.",
            "In Python a power is `**`. Only the factor for one step is raised to it.",
        ],
        mistakes=[
            Mistake(
                "That is gradient descent's factor. The gain of CG is a square root.",
                lambda kappa, k: methods.cg_error_bound(kappa**2, k),
            ),
            Mistake(
                "Your result is half of the bound. The factor in front is missing.",
                lambda kappa, k: methods.cg_error_bound(kappa, k) / 2,
            ),
            Mistake(
                "You raise the 2 to the power k as well. It stands outside.",
                lambda kappa, k: methods.cg_error_bound(kappa, 1) ** k,
            ),
            Mistake(
                "Only your denominator is raised to the power k. `**` binds more tightly than "
                "`/`, so the fraction needs brackets.",
                lambda kappa, k: 2 * (kappa**0.5 - 1) / (kappa**0.5 + 1) ** k,
            ),
            Mistake(
                "Your exponent is 2k, which belongs to the gap. The bound is on the A-norm itself.",
                lambda kappa, k: methods.cg_error_bound(kappa, 2 * k),
            ),
            Mistake(
                "That exponential is only the bound's approximation for large κ. Use the formula.",
                lambda kappa, k: 2 * np.exp(-2 * k / np.sqrt(kappa)),
            ),
            Mistake(
                "You clip the bound at 1. Return it as it is, even where it says nothing.",
                lambda kappa, k: min(1, methods.cg_error_bound(kappa, k)),
            ),
            Mistake(
                "Your square roots cover κ − 1 and κ + 1. They belong on κ alone.",
                lambda kappa, k: 2 * ((kappa - 1) / (kappa + 1)) ** (k / 2),
            ),
        ],
    ),
    Exercise(
        "ridge_matvec",
        methods.ridge_matvec,
        _products,
        edge_cases=[{"X": SMALL_X, "lam": 0.0, "v": SMALL_W}],
        limits=[
            Limit(
                "The result is right, but you build a d×d matrix on the way. `@` works from left "
                "to right unless brackets say otherwise, and `np.eye(d)` is d×d too.",
                lambda: {"X": _wide(), "lam": 0.5, "v": np.ones(1500)},
                megabytes=4,
            ),
            Limit(
                TOO_MANY_FLOPS,
                lambda: {"X": np.ones((4, 200)), "lam": 0.5, "v": np.ones(200)},
                megabytes=4,
                flops=30_000,
            ),
        ],
        hints=[
            "Multiply out the bracket, so that each term ends in v.",
            "As in lesson 2, order the products so that each is a matrix times a vector.",
        ],
        mistakes=[
            Mistake(
                "You do not divide by n. H is the mean of the xᵢxᵢᵀ, not their sum.",
                lambda X, lam, v: X.T @ (X @ v) + lam * v,
            ),
            Mistake(
                "You divide the penalty by n as well. Only XᵀX is divided.",
                lambda X, lam, v: methods.ridge_matvec(X, lam / len(X), v),
            ),
            Mistake(
                "You add λ to every entry. λI times v is a multiple of v.",
                lambda X, lam, v: methods.ridge_matvec(X, 0, v) + lam,
            ),
            Mistake(
                "You divide by d, the length of v. Divide by the number of examples.",
                lambda X, lam, v: X.T @ (X @ v) / len(v) + lam * v,
            ),
            Mistake(
                "The penalty is missing: `lam` is never used.",
                lambda X, lam, v: methods.ridge_matvec(X, 0, v),
            ),
        ],
    ),
    Exercise(
        "ridge_by_cg",
        methods.ridge_by_cg,
        _fits,
        edge_cases=[{"X": SMALL_X, "y": SMALL_Y, "lam": 0.0, "steps": 2}],
        forbidden=["cg"],
        limits=[
            Limit(
                "The result is right, but you build a d×d matrix on the way. CG needs only a "
                "function that multiplies by A.",
                lambda: {"X": _wide(), "y": np.arange(4.0), "lam": 0.5, "steps": 2},
                megabytes=4,
            )
        ],
        hints=[
            "The gradient of ridge's objective is Aw − b. What is b?",
            "`conjugate_gradient` wants a function of v alone. A `lambda` can fix X and lam.",
        ],
        mistakes=[
            Mistake(
                "Your iterates are n times too large. A has a factor 1/n, and so must b.",
                _cg_with(lambda X, y: X.T @ y),
            ),
            Mistake(
                "Your iterates have the wrong sign. b is minus the gradient at zero.",
                _cg_with(lambda X, y: -X.T @ y / len(X)),
            ),
            Mistake(
                "You solve ERM's system: `lam` never reaches the product.",
                lambda X, y, lam, steps: methods.ridge_by_cg(X, y, 0, steps),
            ),
            Mistake(
                "Your penalty is n times too weak. The objective takes the mean of the squares.",
                lambda X, y, lam, steps: methods.ridge_by_cg(X, y, lam / len(X), steps),
            ),
            Mistake(
                "That is the right final point, but we want every iterate, the start first.",
                lambda X, y, lam, steps: methods.ridge_by_cg(X, y, lam, steps)[-1],
            ),
            Mistake(
                "You pass `y` as the right-hand side. It has n entries, and b must have d.",
                _cg_with(lambda X, y: y),
            ),
            Mistake(
                "You give `conjugate_gradient` an array as its `matvec`. It needs a function, "
                "which it can call on each new direction.",
                lambda X, y, lam, steps: methods.conjugate_gradient(X.T @ X, X.T @ y, steps),
            ),
        ],
    ),
]
