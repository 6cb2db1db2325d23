"""Exercises on the normal equations and QR."""

from collections.abc import Callable, Iterator

import numpy as np

from lsq_course import methods, problems
from lsq_course.arrays import Array, Function
from lsq_course.checks.exercise import Case, Exercise, Limit, Mistake, same_numbers
from lsq_course.methods.direct import Factorisation

SHORT_CUTS = ("inv", "pinv", "pinvh", "lstsq", "lsqr", "lsmr")
SOLVERS = (
    *("solve", "solve_triangular", "solve_banded", "lu_solve", "cho_solve", "tensorsolve"),
    *("spsolve", "spsolve_triangular", *SHORT_CUTS),
)

SQUARE = np.array([[2.0, 1.0, 0.0], [-1.0, 3.0, 1.0], [0.0, 1.0, -2.0]])
ONE_COLUMN = np.array([[-3.0], [4.0], [0.0]])
EDGE_FITS = [{"X": X, "y": np.array([1.0, 2.0, 4.0])} for X in (SQUARE, ONE_COLUMN)]
# Triangular already, so that every QR is exact, while XᵀX keeps only two digits of the 1e-7.
NEARLY_DEPENDENT = np.array([[1.0, 1.0], [0.0, 1e-7], [0.0, 0.0]])


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    yield {"X": np.array([[0.0, 2.0], [3.0, 6.0], [4.0, 8.0]]), "y": np.array([4.0, 1.0, 18.0])}
    for n, d in [(4, 2), (5, 3), (9, 4)]:
        # Well conditioned on every seed, so that rounding tells no two right answers apart.
        singular_values = rng.uniform(0.8, 1.2, size=d) * np.geomspace(6, 1, d)
        X, y, _ = problems.planted(n, singular_values, 0.5, seed=int(rng.integers(2**32)))
        yield {"X": X, "y": y}


def _fits_that_need_qr(rng: np.random.Generator) -> Iterator[Case]:
    yield from _fits(rng)
    yield {"X": NEARLY_DEPENDENT, "y": NEARLY_DEPENDENT @ [1.0, 0.7]}


def alike_but_for_rounding(actual: Array, other: Array, case: Case) -> bool:
    """Two spellings of one unstable method lose the same digits, but to different garbage."""
    return methods.condition_number(case["X"]) > 1e6 or same_numbers(actual, other, case)


def _tall_fit() -> Case:
    X, y, _ = problems.gaussian(800, 2, noise=1)
    return {"X": X, "y": y}


def _triangles(rng: np.random.Generator) -> Iterator[Case]:
    yield {"R": np.array([[2.0, 3.0], [0.0, 4.0]]), "b": np.array([16.0, 8.0])}
    yield {"R": np.array([[2, 1, -1], [0, 4, 3], [0, 0, 2]]), "b": np.array([3, 8, 5])}
    for d in (3, 4, 6):
        diagonal = rng.uniform(1.5, 3, size=d) * (-1) ** np.arange(d)
        R = np.triu(rng.normal(size=(d, d)), 1) + np.diag(diagonal)
        yield {"R": R, "b": rng.normal(size=d)}


def _substituting(row: Callable[[float, float, float], float]) -> Callable[[Array, Array], Array]:
    """Back-substitution in which wᵢ = row(bᵢ, the terms already known, Rᵢᵢ)."""

    def variant(R: Array, b: Array) -> Array:
        w = np.zeros(len(b))
        for i in reversed(range(len(b))):
            w[i] = row(b[i], R[i] @ w, R[i, i])
        return w

    return variant


def _substitute_into_type_of_b(R: Array, b: Array) -> Array:
    w = np.zeros_like(b)
    for i in reversed(range(len(b))):
        w[i] = (b[i] - R[i] @ w) / R[i, i]
    return w


def _substitute_with_one_total(R: Array, b: Array) -> Array:
    w, known = np.zeros(len(b)), 0.0
    for i in reversed(range(len(b))):
        known += R[i] @ w
        w[i] = (b[i] - known) / R[i, i]
    return w


def _orthogonalise(
    X: Array,
    sign: float = 1,
    used: Callable[[int], slice] = slice,  # the earlier directions that column j loses
    original_length: bool = False,
    overwriting: bool = False,
) -> tuple[Array, Array]:
    """Gram–Schmidt, with a switch for each slip."""
    Q, R = np.zeros(X.shape), np.zeros((X.shape[1],) * 2)
    for j, column in enumerate(X.T):
        earlier = used(j)
        R[earlier, j] = column @ Q[:, earlier]
        removed = slice(max(j - 1, 0), j) if overwriting else earlier
        v = column - sign * Q[:, removed] @ R[removed, j]
        R[j, j] = np.linalg.norm(column if original_length else v)
        Q[:, j] = v / R[j, j]
    return Q, R


def _recording(edit: Callable[[Array], Array]) -> Factorisation:
    """The right Q, with R written down wrongly."""

    def variant(X: Array) -> tuple[Array, Array]:
        Q, R = methods.gram_schmidt(X)
        return Q, edit(R)

    return variant


def _with_factors(diagnosis: str, finish: Function) -> list[Mistake]:
    """The mistake finish(Q, R, y), after either factorisation, since their signs differ."""

    def after(qr: Factorisation) -> Function:
        return lambda X, y: finish(*qr(X), y)

    return [Mistake(diagnosis, after(qr)) for qr in (methods.gram_schmidt, np.linalg.qr)]


EXERCISES = [
    Exercise(
        "solve_normal_equations",
        methods.solve_normal_equations,
        _fits,
        edge_cases=EDGE_FITS,
        forbidden=SHORT_CUTS,
        hints=[
            "The normal equations are a square system, d equations in d unknowns. What is its "
            "matrix, and what is its right-hand side?",
            "`np.linalg.solve(A, b)` returns the w with Aw = b.",
        ],
        mistakes=[
            Mistake(
                "You try to solve Xw = y itself. It has more equations than unknowns, and as a "
                "rule no solution. The normal equations are square.",
                lambda X, y: np.linalg.solve(X, y),
            ),
            Mistake(
                "The right-hand side is still `y`, with n entries. What is done to one side of "
                "Xw = y must be done to the other.",
                lambda X, y: np.linalg.solve(X.T @ X, y),
            ),
            Mistake(
                "`/` divides entry by entry. Undoing a matrix means solving a system.",
                lambda X, y: X.T @ y / (X.T @ X),
            ),
            Mistake(
                "You use only the diagonal of XᵀX, which fits each column on its own. That is "
                "right only when the columns are perpendicular.",
                lambda X, y: X.T @ y / np.sum(X**2, axis=0),
            ),
            Mistake(
                "`** -1` takes the reciprocal of each entry, which does not undo a matrix. Solve "
                "a system instead.",
                lambda X, y: (X.T @ X) ** -1 @ X.T @ y,
            ),
            Mistake(
                "That is the projection Xw, with n entries. Return the d weights.",
                lambda X, y: X @ methods.solve_normal_equations(X, y),
            ),
        ],
    ),
    Exercise(
        "back_substitute",
        methods.back_substitute,
        _triangles,
        edge_cases=[{"R": np.array([[-4.0]]), "b": np.array([2.0])}],
        forbidden=SOLVERS,
        hints=[
            "Which row has only one unknown in it? Start there, and work towards the other end.",
            "In row i, the weights that you know already meet the entries `R[i, i + 1:]`. For the "
            "last row that slice is empty, and an empty inner product is 0.",
        ],
        mistakes=[
            Mistake(
                "Only the diagonal of R has any effect. Either you start from the top row, before "
                "the later weights are known, or you read the zeros below the diagonal.",
                lambda R, b: b / np.diag(R),
            ),
            Mistake(
                "You never divide by the diagonal. Row i gives Rᵢᵢwᵢ, not wᵢ.",
                _substituting(lambda b, known, pivot: b - known),
            ),
            Mistake(
                "You add the known terms. They change sign as they cross to the right-hand side.",
                _substituting(lambda b, known, pivot: (b + known) / pivot),
            ),
            Mistake(
                "Only the known terms are divided by the diagonal. Look for missing brackets.",
                _substituting(lambda b, known, pivot: b - known / pivot),
            ),
            Mistake(
                "Your loop never reaches row 0. `range(a, 0, -1)` stops at 1.",
                lambda R, b: np.append(0, methods.back_substitute(R, b)[1:]),
            ),
            Mistake(
                "Your weights are cut to whole numbers when `b` holds integers. An array made by "
                "`zeros_like(b)` or `b.copy()` has the type of `b`.",
                _substitute_into_type_of_b,
            ),
            Mistake(
                "Your sum of the known terms carries over from one row to the next. Each row "
                "needs a sum of its own.",
                _substitute_with_one_total,
            ),
        ],
    ),
    Exercise(
        "gram_schmidt",
        methods.gram_schmidt,
        lambda rng: ({"X": case["X"]} for case in _fits(rng)),
        edge_cases=[{"X": SQUARE}, {"X": ONE_COLUMN}],
        forbidden=("qr", "rq", "cholesky", "cho_factor", "modified_gram_schmidt"),
        hints=[
            "Start with Q and R full of zeros. Pass j of the loop fills column j of each.",
            "`Q[:, :j]` holds the directions found so far. One product with it gives all of the "
            "coefficients, and another gives the part to subtract.",
            "The length of what is left goes on the diagonal of R before you scale it to 1.",
        ],
        mistakes=[
            Mistake(
                "Two columns work, but not three. You remove only the latest direction, and each "
                "column must lose its part along all the earlier ones.",
                lambda X: _orthogonalise(X, used=lambda j: slice(max(j - 1, 0), j)),
            ),
            Mistake(
                "Each column keeps its part along the direction just before it. Counting from 0, "
                "column j has j earlier directions.",
                lambda X: _orthogonalise(X, used=lambda j: slice(max(j - 1, 0))),
            ),
            Mistake(
                "You divide by the length of the original column. It is what is left after the "
                "subtraction that must get length 1.",
                lambda X: _orthogonalise(X, original_length=True),
            ),
            Mistake(
                "You add the parts along the earlier directions. They must be taken away.",
                lambda X: _orthogonalise(X, sign=-1),
            ),
            Mistake(
                "Q is right, but R is transposed. Column j of R is the recipe for column j of X.",
                _recording(np.transpose),
            ),
            Mistake(
                "Q is right, but R has ones on its diagonal. Record each length before you scale "
                "the vector, not after.",
                _recording(lambda R: np.triu(R, 1) + np.eye(len(R))),
            ),
            Mistake(
                "Q is right, but the diagonal of R is empty. It holds the lengths that you "
                "divided by.",
                _recording(lambda R: np.triu(R, 1)),
            ),
            Mistake(
                "Two columns work, but not three. Each subtraction starts again from the original "
                "column, so only the last one counts. Subtract from what is left so far.",
                lambda X: _orthogonalise(X, overwriting=True),
            ),
        ],
    ),
    Exercise(
        "solve_qr",
        methods.solve_qr,
        _fits_that_need_qr,
        edge_cases=EDGE_FITS,
        forbidden=SHORT_CUTS,
        limits=[
            Limit(
                "The result is right, but you build an n×n matrix. Ask for the thin Q, and never "
                "multiply out QQᵀ.",
                _tall_fit,
                megabytes=2,
            )
        ],
        alike=alike_but_for_rounding,
        hints=[
            "Three steps: factor X, find the coordinates of y along the columns of Q, and undo R.",
            "R is triangular, and you have written a solver for just that.",
        ],
        mistakes=[
            Mistake(
                "Right, except on nearly dependent columns. That is the mark of going through XᵀX "
                "or RᵀR. Use Q on the right-hand side, and solve with R alone.",
                lambda X, y: np.linalg.solve(X.T @ X, X.T @ y),
            ),
            *_with_factors(
                "That is Qᵀy, the weights for the columns of Q. A triangular system turns them "
                "into weights for the columns of X.",
                lambda Q, R, y: Q.T @ y,
            ),
            *_with_factors(
                "Your right-hand side is Xᵀy, which belongs to the normal equations. Once Rᵀ has "
                "been cancelled from both sides, what is left of it?",
                lambda Q, R, y: np.linalg.solve(R, (Q @ R).T @ y),
            ),
            Mistake(
                "Q has n rows and d columns, so it cannot multiply `y`. A transpose is missing.",
                lambda X, y: np.linalg.qr(X).Q @ y,
            ),
            Mistake(
                "You multiply by Rᵀ. R is not orthogonal, so its transpose does not undo it.",
                lambda X, y: X.T @ y,  # RᵀQᵀy
            ),
            Mistake(
                "That is the projection QQᵀy, with n entries. Return the d weights.",
                lambda X, y: X @ methods.solve_qr(X, y),
            ),
        ],
    ),
]
