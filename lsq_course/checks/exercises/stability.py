"""Exercises on rounding errors."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lsq_course import methods, problems
from lsq_course.arrays import Array
from lsq_course.checks.exercise import Case, Exercise, Mistake, within
from lsq_course.checks.exercises.direct import alike_but_for_rounding
from lsq_course.checks.exercises.inputs import SMALL_W, SMALL_X


def _conditioned(rng: np.random.Generator, n: int, d: int, kappa: float) -> problems.Problem:
    singular_values = rng.uniform(2, 5) * np.geomspace(1, 1 / kappa, d)
    return problems.planted(n, singular_values, seed=int(rng.integers(2**32)))


def _matrices(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": np.array([[6.0, 0.0], [0.0, 2.0], [0.0, 0.0]])}
    for n, d, kappa in [(4, 2, 10), (6, 3, 1e3), (9, 4, 1e10), (12, 5, 1e10)]:
        yield {"X": _conditioned(rng, n, d, kappa * rng.uniform(0.5, 1)).X}


def _estimates(rng: np.random.Generator) -> Iterator[Case]:
    w_true = np.array([30.0, 40.0])
    yield {"w": np.array([30.0, 40.05]), "w_true": w_true}
    for d, error in [(3, 0.1), (4, 1e-5), (6, 1e-8)]:
        w = 20 * rng.normal(size=d)
        yield {"w": w + error * rng.normal(size=d), "w_true": w}
    yield {"w": -9 * w_true, "w_true": w_true}
    yield {"w": w_true, "w_true": w_true}


def _relative_error(w: Array, w_true: Array) -> float:
    return float(np.linalg.norm(w - w_true) / np.linalg.norm(w_true))


def _digits(error: float) -> float:
    return np.clip(-np.log10(error), 0, 16)


def _never_raised_to_zero(w: Array, w_true: Array, most: float) -> float:
    error = _relative_error(w, w_true)
    return min(-np.log10(error), most) if error else 16


def _columns(rng: np.random.Generator) -> Iterator[Case]:
    yield {"x": np.array([3.0, 4.0])}
    yield {"x": np.array([-1.0, 2.0, 2.0])}
    for sign in (1, -1):
        yield {"x": np.array([sign, 1e-9])}
        yield {"x": np.array([sign * 3.0, *(1e-8 * rng.normal(size=3))])}
        yield {"x": sign * rng.normal(size=5)}
        yield {"x": np.array([sign * 1e-3, 1e-12])}


def _reflects_onto_axis(v: Array, expected: Array, case: Case) -> bool:
    x = case["x"]
    off_axis = np.linalg.norm((x - 2 * v * (v @ x))[1:])
    return bool(abs(v @ v - 1) <= 1e-13 and off_axis <= 1e-13 * np.linalg.norm(x))


def _alike_up_to_sign(v: Array, other: Array, case: Case) -> bool:
    return any(np.allclose(v, s * other, rtol=1e-6, atol=1e-6, equal_nan=True) for s in (1, -1))


def _unit(v: Array) -> Array:
    return v / np.linalg.norm(v)


def _mirror(x: Array, shift: float) -> Array:
    return _unit(x + shift * np.eye(len(x))[0])


def _unscaled(x: Array) -> Array:
    return x + np.copysign(np.linalg.norm(x), x[0]) * np.eye(len(x))[0]


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": SMALL_X, "y": SMALL_X @ SMALL_W}
    yield {"X": rng.normal(size=(7, 3)), "y": rng.normal(size=7)}
    for n, d in [(20, 5), (40, 8)]:
        X, y, _ = _conditioned(rng, n, d, 1e8)
        yield {"X": X, "y": y}


def _svd_without_transpose(X: Array, y: Array) -> Array:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (U.T @ y / s)


def _through_gram_matrix(X: Array, y: Array) -> Array:
    return np.linalg.pinv(X.T @ X) @ (X.T @ y)


EXERCISES = [
    Exercise(
        "condition_number",
        methods.condition_number,
        _matrices,
        judge=within(1e-4),  # the smallest singular value is known only to about 1e-16·κ
        alike=alike_but_for_rounding,
        hints=[
            "You need the singular values of X, and nothing else from the SVD.",
            "`np.linalg.svd(X, compute_uv=False)` returns them, the largest first.",
        ],
        mistakes=[
            Mistake(
                "That is κ(X)², the condition number of XᵀX.",
                lambda X: methods.condition_number(X) ** 2,
            ),
            Mistake(
                "Your ratio is upside down. A condition number is at least 1.",
                lambda X: 1 / methods.condition_number(X),
            ),
            Mistake(
                "That is the condition number in the Frobenius norm. We want the 2-norm.",
                lambda X: np.linalg.norm(X) * np.linalg.norm(np.linalg.pinv(X)),
            ),
            Mistake(
                "You compare the diagonal entries of R. They are not the singular values, and "
                "their ratio can be far too small.",
                lambda X: np.linalg.cond(np.diag(np.linalg.qr(X).R.diagonal())),
            ),
            Mistake(
                "Right for mild matrices, wrong for a nearly singular one. If you went through "
                "XᵀX, rounding erased its smallest eigenvalue. Work with X itself.",
                lambda X: np.sqrt(np.linalg.cond(X.T @ X)),
            ),
        ],
    ),
    Exercise(
        "correct_digits",
        methods.correct_digits,
        _estimates,
        edge_cases=[{"w": np.array([1.0, 1e-20]), "w_true": np.array([1.0, 0.0])}],
        hints=[
            "The relative error is the length of the error over the length of the true vector.",
            "An exact answer has error 0, and log 0 is −∞. `np.clip` handles both ends.",
        ],
        mistakes=[
            Mistake(
                "You use the absolute error. Divide it by the length of the true vector.",
                lambda w, w_true: _digits(float(np.linalg.norm(w - w_true))),
            ),
            Mistake(
                "`np.log` is the natural logarithm. Decimal digits need base 10.",
                lambda w, w_true: np.clip(-np.log(_relative_error(w, w_true)), 0, 16),
            ),
            Mistake(
                "You divide by the length of `w`. The error is relative to the true vector.",
                lambda w, w_true: methods.correct_digits(w_true, w),
            ),
            Mistake(
                "The result is not clipped. A hopeless answer has 0 digits, and an exact one 16.",
                lambda w, w_true: -np.log10(_relative_error(w, w_true)),
            ),
            *(
                Mistake(
                    "Your score can be negative. An error larger than the true vector scores 0.",
                    variant,
                )
                for variant in (
                    partial(_never_raised_to_zero, most=16),
                    partial(_never_raised_to_zero, most=np.inf),
                    lambda w, w_true: -np.log10(_relative_error(w, w_true) + 1e-16),
                )
            ),
            Mistake(
                "You give 16 to an answer that is only close. `np.allclose` is content with about "
                "five digits, so it cannot tell you that an answer is exact.",
                lambda w, w_true: (
                    16 if np.allclose(w, w_true) else methods.correct_digits(w, w_true)
                ),
            ),
            Mistake(
                "Your result is always 0. If you clip with `min` and `max`, it is `max` that "
                "keeps a number from falling below a limit.",
                lambda w, w_true: 0,
            ),
            Mistake(
                "The minus sign is missing. A small error has a negative logarithm, which you "
                "then clip to 0.",
                lambda w, w_true: np.clip(np.log10(_relative_error(w, w_true)), 0, 16),
            ),
            *(
                Mistake(
                    "You round to a whole number of digits. Keep the fraction.",
                    whole,
                )
                for whole in (
                    lambda w, w_true: np.floor(methods.correct_digits(w, w_true)),
                    lambda w, w_true: np.round(methods.correct_digits(w, w_true)),
                )
            ),
            Mistake(
                "You divide entry by entry. Take the two lengths first, and then divide.",
                lambda w, w_true: _digits(float(np.linalg.norm((w - w_true) / w_true))),
            ),
        ],
    ),
    Exercise(
        "householder_vector",
        methods.householder_vector,
        _columns,
        edge_cases=[{"x": np.array(x)} for x in ([0.0, 3.0, 4.0], [2.0, 0.0], [-2.0, 0.0, 0.0])],
        judge=_reflects_onto_axis,
        alike=_alike_up_to_sign,
        requirement="v must have length 1, and x − 2v(vᵀx) must be zero below its first entry, "
        "to 13 digits. The expected vector is one right answer.",
        hints=[
            "v differs from x only in its first entry, until you scale it to length 1.",
            "Adding two numbers of the same sign never cancels. Remember that `np.sign(0)` is 0.",
        ],
        mistakes=[
            Mistake(
                "You always subtract ‖x‖ from the first entry. When x is close to the positive "
                "first axis, the two nearly cancel. Let the sign depend on x.",
                lambda x: _mirror(x, -float(np.linalg.norm(x))),
            ),
            Mistake(
                "You always add ‖x‖ to the first entry. When x is close to the negative first "
                "axis, the two nearly cancel. Let the sign depend on x.",
                lambda x: _mirror(x, float(np.linalg.norm(x))),
            ),
            Mistake(
                "You choose the sign that cancels. Move the first entry away from zero.",
                lambda x: _mirror(x, -np.copysign(np.linalg.norm(x), x[0])),
            ),
            Mistake(
                "`np.sign(0)` is 0, so when the first entry is 0 you add nothing. Either sign "
                "will do there.",
                lambda x: _mirror(x, np.sign(x[0]) * np.linalg.norm(x)),
            ),
            Mistake(
                "The direction is right, but v must have length 1.",
                _unscaled,
            ),
            Mistake(
                "The direction is right, but you divide by the length of x. Changing the first "
                "entry has changed the length.",
                lambda x: _unscaled(x) / np.linalg.norm(x),
            ),
            Mistake(
                "You add ±‖x‖ to every entry. A multiple of e₁ changes only the first.",
                lambda x: _unit(x + np.copysign(np.linalg.norm(x), x[0])),
            ),
        ],
    ),
    Exercise(
        "stable_fit",
        methods.solve_qr,
        _fits,
        alike=alike_but_for_rounding,
        requirement="Fewer than 6 digits of your weights are right.",
        hints=[
            "Any route through `X.T @ X` has lost the digits before it starts to solve.",
            "Factor X itself. `np.linalg.qr` uses Householder reflections, and leaves you a "
            "triangular system.",
        ],
        mistakes=[
            Mistake(
                "Right on easy problems, but fewer than 6 digits survive at κ(X) = 1e8. The usual "
                "cause is forming XᵀX; Gram–Schmidt, or dropping small singular values, does it "
                "too.",
                _through_gram_matrix,
            ),
            Mistake(
                "Qᵀy is only the right-hand side. You still have to solve with R.",
                lambda X, y: np.linalg.qr(X).Q.T @ y,
            ),
            Mistake(
                "Those are the fitted values Xw. Return the weights.",
                lambda X, y: X @ methods.solve_qr(X, y),
            ),
            Mistake(
                "You multiply by R. The weights solve Rw = Qᵀy, so R has to be undone.",
                lambda X, y: np.linalg.qr(X).R @ np.linalg.qr(X).Q.T @ y,
            ),
            Mistake(
                "Your R is right, but you solve with the top of `y` as it came. Every mirror that "
                "acts on X must act on y too.",
                lambda X, y: np.linalg.solve(np.linalg.qr(X).R, y[: X.shape[1]]),
            ),
            Mistake(
                "The third result of `svd` is Vᵀ, whose rows are the vⱼ. A transpose is missing.",
                _svd_without_transpose,
            ),
        ],
    ),
]
