"""From a test cell's outputs to its score. nbgrader would give full marks for silence."""

import math
import re
from dataclasses import replace
from typing import Any

from lsq_course.checks.verdict import MIME_TYPE, Status, Verdict
from lsq_course.grading.repair.submission import pictures_in, text_of

Output = dict[str, Any]
NUMPY_SCALAR = re.compile(r"(?:np\.\w+|array)\((.*)\)")


def safe_outputs(reported: Any) -> list[Output]:
    """What a submission's process reported for a cell, reduced to text and pictures."""
    outputs: list[Output] = []
    for out in reported if isinstance(reported, list) else []:
        kind = out.get("output_type") if isinstance(out, dict) else None
        if kind == "stream":
            name = "stderr" if out.get("name") == "stderr" else "stdout"
            outputs.append({"output_type": kind, "name": name, "text": text_of(out.get("text"))})
        elif kind == "error":
            ename, evalue = text_of(out.get("ename")), text_of(out.get("evalue"))
            lines = out["traceback"] if isinstance(out.get("traceback"), list) else []
            traceback = [*map(text_of, lines), f"{ename}: {evalue}"]
            outputs.append(
                {"output_type": kind, "ename": ename, "evalue": evalue, "traceback": traceback}
            )
        elif kind in ("display_data", "execute_result") and isinstance(out.get("data"), dict):
            data = {"text/plain": text_of(out["data"].get("text/plain"))} | pictures_in(out["data"])
            outputs.append(
                result(data)
                if kind == "execute_result"
                else {"output_type": kind, "data": data, "metadata": {}}
            )
    return outputs


def result(data: dict[str, Any]) -> Output:
    return {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None}


def error_in(outputs: list[Output]) -> str | None:
    errors = [out for out in outputs if out["output_type"] == "error"]
    if not errors:
        return None
    return f"{errors[0]['ename']}: {errors[0]['evalue'].strip()}"[:300].rstrip(": ")


def raised(outputs: list[Output], kind: type[Exception]) -> list[str]:
    """The message of each error of this kind."""
    return [out["evalue"][:300] for out in outputs if out.get("ename") == kind.__name__]


def verdict_of(name: str, points: float, reported: Any, answer_error: str | None) -> Verdict:
    """A cell that calls `check` earns its points only with a positive verdict and no error."""
    error = error_in(safe_outputs(reported))
    try:
        last = [out["data"][MIME_TYPE] for out in reported if MIME_TYPE in out.get("data", {})][-1]
        verdict = Verdict.from_dict(last)
    except (LookupError, TypeError, ValueError, AttributeError):
        verdict = None
    if verdict is not None and verdict.name == name:
        contradicted = {Status.PASSED: error, Status.NOT_ATTEMPTED: answer_error}
        if not contradicted.get(verdict.status):
            return replace(verdict, points=points)
    if answer_error:
        message = f"The cell with your answer raised {answer_error}"
    elif error:
        message = f"The check could not finish. {error}"
    else:
        message = f"The check did not test `{name}`. Is that the name of your own function?"
    return Verdict(name, Status.FAILED, message, points=points)


def plain_score(points: float, outputs: list[Output]) -> float:
    """An instructor's own test passes by running to its end. A final number is partial credit."""
    if error_in(outputs):
        return 0.0
    results = [
        out["data"]["text/plain"] for out in outputs if out["output_type"] == "execute_result"
    ]
    text = NUMPY_SCALAR.sub(r"\1", results[-1].strip()) if results else ""
    if text in ("False", "np.False_"):
        return 0.0
    try:
        number = float(text)
    except ValueError:
        return points
    return min(max(number, 0.0), points) if math.isfinite(number) else 0.0
