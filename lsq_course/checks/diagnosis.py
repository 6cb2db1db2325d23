"""Say what is wrong with an answer, as a teaching assistant would."""

import builtins
import dis
import inspect
import re
import textwrap
from collections.abc import Iterator
from fractions import Fraction
from types import CodeType

import numpy as np

from lsq_course.arrays import Array, Function, as_numbers
from lsq_course.checks.exercise import Case, Exercise
from lsq_course.checks.near_miss import near_miss
from lsq_course.checks.trial import Trial, run_trial
from lsq_course.guard import OutOfBudget

POWER = "In Python a power is written `**`. The operator `^` works on bits."
# Errors whose own words do not point to the slip
ERROR_TIPS = {
    r"bitwise_xor|for \^:": POWER,
    r"math domain error|expected a (positive|nonnegative) input": (
        "`math` refuses the logarithm of 0 and the root of a negative number. Which input leads "
        "to one, and what should the answer be there?"
    ),
    r"np\.(min|max)\(.*(interpreted as an integer|AxisError|scalar index)": (
        "The second argument of `np.min` and `np.max` is an axis. To compare two numbers, use "
        "Python's own `min` and `max`."
    ),
}


def diagnose(exercise: Exercise, function: Function, trials: list[Trial]) -> str:
    """The most specific thing that can be said of trials of which some went wrong."""
    first = next(trial for trial in trials if not trial.right)
    named = (
        _changed_argument(first)
        or _known_mistake(exercise, trials)
        or _stray_global(function, first.case)
        or _chance(exercise, function, trials)
        or _one_row_off(trials)
        or _wrong_factor(trials)
    )
    if named or isinstance(first.outcome.error, OutOfBudget):
        return named or first.outcome.fault
    symptom, cause = _not_the_right_kind(first), near_miss(exercise, function, trials)
    return (
        (f"{symptom.rstrip('. ')}. {cause}" if symptom and cause else symptom or cause)
        or exercise.requirement
        or _overlooked(function)
        or _first_wrong_row(first)
        or "The result has the right shape but the wrong value. Work this input by hand."
    )


def _changed_argument(trial: Trial) -> str | None:
    if not trial.outcome.changed:
        return None
    name = list(trial.case)[trial.outcome.changed[0]]
    return (
        f"Your function changes its argument `{name}`. An update such as `a -= b` or `a[0] = b` "
        "writes into the caller's array, whatever name you have given it. Make a new array instead."
    )


def _known_mistake(exercise: Exercise, trials: list[Trial]) -> str | None:
    """The diagnosis of the first wrong variant that behaves as the student's function does."""
    for diagnosis, variant in exercise.mistakes:
        if all(_alike(exercise, t, run_trial(exercise, variant, t.case, t.answer)) for t in trials):
            return diagnosis
    return None


def _alike(exercise: Exercise, students: Trial, variants: Trial) -> bool:
    if students.right or variants.right:
        return students.right == variants.right
    if students.actual is None or variants.actual is None:
        ours, theirs = variants.outcome.error, students.outcome.error
        if ours is None and theirs is None:  # neither result is even of the expected kind
            return _show(students.outcome.value) == _show(variants.outcome.value)
        return type(theirs) is type(ours) and _wording(theirs) == _wording(ours)
    return all(
        a.shape == b.shape and exercise.alike(a, b, students.case)
        for a, b in zip(students.actual, variants.actual, strict=True)
    )


def _wording(error: BaseException | None) -> str:
    """An error's text without the sizes in it, which depend on how the code is spelled."""
    return re.sub(r"[\d,]+", "", str(error))


def _stray_global(function: Function, case: Case) -> str | None:
    """A notebook's variable read where a parameter was meant."""
    if not inspect.isfunction(function):
        return None
    code, notebook = function.__code__, function.__globals__
    loads, unused = _loads(code), _unused_parameters(code)
    for name in (name for is_global, name in loads if is_global and not hasattr(builtins, name)):
        is_data = name in notebook and as_numbers(notebook[name]) is not None
        if name in case or (is_data and unused) or (is_data and np.ndim(notebook[name])):
            instead = f", and never uses its parameter `{unused[0]}`" if unused else ""
            return (
                f"Your function reads `{name}` from the notebook{instead}. It must work on "
                "whatever it is given, so use only its parameters."
            )
    return None


def _unused_parameters(code: CodeType) -> list[str]:
    used = {name for is_global, name in _loads(code) if not is_global}
    return [name for name in code.co_varnames[: code.co_argcount] if name not in used]


def _overlooked(function: Function) -> str | None:
    """What the code shows at a glance, once it is known to be wrong."""
    if not inspect.isfunction(function):
        return None
    if any(step.argrepr in ("^", "^=") for step in dis.get_instructions(function)):
        return POWER
    unused = _unused_parameters(function.__code__)
    return f"Your function never uses its parameter `{unused[0]}`." if unused else None


def _chance(exercise: Exercise, function: Function, trials: list[Trial]) -> str | None:
    """Tried on the largest input that fails, where two draws are least likely to agree."""
    trial = next(trial for trial in reversed(trials) if not trial.right)
    if trial.actual is None:
        return None
    again = run_trial(exercise, function, trial.case, trial.answer)
    if _alike(exercise, trial, again):
        return None
    return (
        "Your function gives different results for the same input. Does it draw random numbers of "
        "its own, or remember its last call? Everything that it needs is in its arguments."
    )


def _loads(code: CodeType) -> Iterator[tuple[bool, str]]:
    """(Whether it is global, its name) for each variable that the code reads."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield True, instruction.argval
        elif "LOAD_FAST" in instruction.opname or instruction.opname == "LOAD_DEREF":
            yield from ((False, str(name)) for name in np.ravel(instruction.argval))
        elif isinstance(instruction.argval, CodeType):
            yield from _loads(instruction.argval)


def _one_row_off(trials: list[Trial]) -> str | None:
    pairs = [(t.actual[0], t.expected[0]) for t in trials if t.actual and t.expected[0].ndim == 2]
    if len(pairs) < len(trials) or any(actual.ndim != 2 for actual, _ in pairs):
        return None
    if all(_close(actual[:-1], expected) for actual, expected in pairs):
        return "Your rows are right, but there is one too many. Does the loop take an extra step?"
    if all(_close(actual, expected[:-1]) for actual, expected in pairs):
        return "Your rows are right, but the last is missing. Does the loop stop a step early?"
    repeats = all(len(actual) and (actual[1:] == actual[-1]).all() for actual, _ in pairs)
    if repeats and _is_a_path(trials[0].case) and any(len(actual) > 2 for actual, _ in pairs):
        return (
            "Every step gives the same row. Either the point is never updated, or it is updated in "
            "place, as `w -= …` does, and your list holds that one array many times."
        )
    return None


def _is_a_path(case: Case) -> bool:
    return "w0" in case or "steps" in case


def _first_wrong_row(trial: Trial) -> str | None:
    if not (trial.pairs and _is_a_path(trial.case) and trial.expected[0].ndim == 2):
        return None
    row = next(
        (k for k, pair in enumerate(zip(*trial.pairs[0], strict=True)) if not _close(*pair)), 0
    )
    if row < 2:
        return ["Row 0 is wrong. It should hold the start.", "The very first step is wrong."][row]
    return (
        f"Your steps are right until step {row}. Is everything that should change from one step "
        "to the next really updated, and nothing else?"
    )


def _close(actual: Array, expected: Array) -> bool:
    return actual.shape == expected.shape and bool(
        np.linalg.norm(actual - expected) <= 1e-6 * np.linalg.norm(expected)
    )


def _not_the_right_kind(trial: Trial) -> str | None:
    """What is wrong before the values are even compared: an error, the type, the shape."""
    value, several = trial.outcome.value, isinstance(trial.answer, tuple)
    if trial.outcome.error is not None:
        fault = trial.outcome.fault
        tips = [tip for pattern, tip in ERROR_TIPS.items() if re.search(pattern, fault)]
        return ". ".join([fault.rstrip(". "), tips[0]]) if tips else fault
    if isinstance(value, tuple) and value and not several and trial.pairs is None:
        return "You return a tuple. Did a library routine give several results, and you need one?"
    if value is None:
        return "Your function returned None. Does every path through it end in a `return`?"
    if trial.actual is None:
        return f"Expected {_kind(trial.expected)}, but got a {type(value).__name__}."
    if trial.pairs is None:
        advice = ""
        if several and [a.shape for a in trial.actual] == [e.shape for e in trial.expected][::-1]:
            advice = " They are in the wrong order."
        elif all(
            a.shape == e.shape[::-1] for a, e in zip(trial.actual, trial.expected, strict=True)
        ):
            advice = " Rows and columns are swapped."
        return f"Expected {_kind(trial.expected)}, but got {_kind(trial.actual)}.{advice}"
    if not all(np.isfinite(part).all() for part in trial.actual):
        return "Your result holds NaN or infinity. Look for a division by zero or an overflow."
    return None


def _kind(parts: list[Array]) -> str:
    return " and ".join(
        f"an array of shape {p.shape}" if p.shape else "a single value" for p in parts
    )


def _wrong_factor(trials: list[Trial]) -> str | None:
    """A result that is the right one times a constant, or times the size of an argument."""
    if any(trial.pairs is None for trial in trials):
        return None
    for k in range(len(trials[0].expected)):
        subject = "Your result" if len(trials[0].expected) == 1 else f"Part {k + 1} of your result"
        telling = [(t.case, *t.pairs[k]) for t in trials if t.pairs and t.expected[k].any()]
        factors = np.array([np.sum(a * e) / np.sum(e * e) for _, a, e in telling])
        if not (len(telling) > 1 and factors.all()) or np.allclose(factors, 1):
            continue
        if not all(
            _close(a, factor * e) for factor, (_, a, e) in zip(factors, telling, strict=True)
        ):
            continue
        if np.allclose(factors, -1):
            return f"{subject} has the right size and the wrong sign."
        if constant := _constant(factors):
            return (
                f"{subject} is always {constant} times the right one. Look for a constant factor."
            )
        for size in _sizes(telling[0][0]):
            counts = np.array([_sizes(case).get(size, np.nan) for case, _, _ in telling])
            for verb, rest in [("multiplied", factors / counts), ("divided", factors * counts)]:
                if constant := _constant(rest):
                    further = "" if constant == "1" else f", and multiplied by {constant}"
                    return f"{subject} is the right one {verb} by {size}{further}."
    return None


def _constant(factors: Array) -> str | None:
    if not np.allclose(factors, factors[0], atol=0):
        return None
    simple = Fraction(factors[0]).limit_denominator(16)
    return str(simple) if np.isclose(float(simple), factors[0], atol=0) else f"{factors[0]:.4g}"


def _sizes(case: Case) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for name, value in case.items():
        if isinstance(value, np.ndarray) and value.ndim == 2:
            sizes[f"the number of rows of `{name}`"] = value.shape[0]
            sizes[f"the number of columns of `{name}`"] = value.shape[1]
        elif isinstance(value, np.ndarray) and value.ndim == 1:
            sizes[f"the length of `{name}`"] = len(value)
        elif isinstance(value, int | float):
            sizes[f"`{name}`"] = value
    return sizes


def evidence(trial: Trial) -> tuple[tuple[str, str], ...]:
    """The input, and expected beside actual, as labelled text."""
    rows = [(name, _show(value)) for name, value in trial.case.items()]
    rows.append(("expected", _show(trial.answer)))
    if trial.outcome.error is None:
        rows.append(("yours", _show(trial.outcome.value)))
    if trial.outcome.printed:
        rows.append(("you printed", trial.outcome.printed.rstrip()))
    return tuple(rows)


def _show(value: object) -> str:
    if isinstance(value, tuple) and len(value) <= 4:
        return ",\n".join(map(_show, value))
    if as_numbers(value) is None:
        return textwrap.shorten(repr(value), 300)
    return np.array2string(
        np.asarray(value), precision=6, threshold=30, edgeitems=2, separator=", "
    )
