"""Grade one notebook: restore it, run it, and score it. `check` and `grade` both come here."""

import builtins
import json
import re
from dataclasses import dataclass, field
from typing import Any

from lsq_course.checks import SEED_VARIABLE
from lsq_course.grading import scores
from lsq_course.grading.records import Mark, Sheet
from lsq_course.grading.repair.blank import Blank, Slot
from lsq_course.grading.repair.code import code_of
from lsq_course.grading.repair.restore import Restoration
from lsq_course.grading.repair.submission import Cell, Submission
from lsq_course.grading.running.loops import EndlessLoop
from lsq_course.grading.running.supervisor import Step, Worker

LESSON_CELL_SECONDS = 5.0  # a check takes a few hundredths, and stops endless loops by itself
OPENS_A_TAG = re.compile(r"<(?=[A-Za-z/!?])")


@dataclass
class Key:
    """What one notebook is graded against."""

    blank: Blank
    seconds: float  # for one cell
    hidden: dict[str, str] = field(default_factory=dict)  # locked cells in full, by grading id
    seed: int | None = None
    editions: dict[str, list[str]] = field(default_factory=dict)  # the grading ids of each
    solution_names: frozenset[str] = frozenset()  # what the instructor's own notebook defines

    def full_source(self, slot: Slot) -> str:
        return self.hidden.get(slot.grade_id or "", slot.source)


def grade_notebook(key: Key, submission: Submission, worker: Worker) -> tuple[Sheet, str]:
    """The marks, and the notebook as it was graded, in JSON."""
    slots = key.blank.slots
    ids = [slot.grade_id for slot in slots if slot.grade_id]
    theirs = key.editions.get(submission.edition or "", ids)
    restored = Restoration(key.blank, submission.cells, set(ids) - set(theirs))
    official = {cell.slot: cell for cell in restored.cells if cell.official}
    for position, cell in official.items():
        if position is not None and slots[position].is_locked:
            cell.source = key.full_source(slots[position])

    running = [cell for cell in restored.cells if cell.is_run]
    environment = {"NBGRADER_EXECUTION": "autograde"}
    if key.seed is not None:
        environment[SEED_VARIABLE] = str(key.seed)
    seconds = min(key.seconds, LESSON_CELL_SECONDS) if key.blank.is_lesson else key.seconds
    steps = [_step(key, cell) for cell in running]
    reported = dict(zip(running, worker.run(steps, environment, seconds), strict=True))
    outputs = {cell: scores.safe_outputs(found) for cell, found in reported.items()}

    marks = []
    for position, slot in enumerate(slots):
        if slot.points is None:
            continue
        mark = Mark(slot.grade_id or "", slot.exercise or slot.grade_id or "", slot.points)
        marks.append(mark)
        if position in restored.absent:
            mark.auto, mark.absent = 0.0, True
            continue
        cell, answers = official[position], [i for i in slot.answers if i in official]
        mark.answers = {slots[i].grade_id or "": official[i].source for i in answers}
        mark.is_code = all(slots[i].kind == "code" for i in answers)
        mark.blank = all(official[i].source.strip() == slots[i].source.strip() for i in answers)
        if slot.exercise:
            errors = [scores.error_in(outputs.get(official[i], [])) for i in answers]
            verdict = scores.verdict_of(
                slot.exercise, slot.points, reported[cell], errors[-1] if errors else None
            )
            mark.auto, mark.verdict = verdict.score, verdict
            outputs[cell] = [
                scores.result({"text/html": verdict.card(), "text/plain": str(mark.auto)})
            ]
        elif slot.is_test:
            mark.auto = scores.plain_score(slot.points, outputs[cell])
            # NumPy's assertions go on to print the expected values.
            mark.error = (scores.error_in(outputs[cell]) or "").partition("\n")[0] or None
        else:
            unanswered = (slot.is_answer and mark.blank) or not submission.cells
            if unanswered and restored.strays(slot.kind):
                unanswered = False
                restored.notes.append(
                    f"The box {slot.grade_id} is empty. A person will look for the answer in the "
                    "other cells."
                )
            mark.by_hand, mark.auto = True, 0.0 if unanswered else None
    stopped = [
        f"A cell that begins “{cell.source.strip()[:40].splitlines()[0]}” was stopped: {reason}."
        for cell, step in zip(running, steps, strict=True)
        if not step.is_test
        for reason in [*step.stops.values(), *scores.raised(outputs[cell], EndlessLoop)]
    ]
    failed = [
        f"The locked cell {slot.grade_id} raised {error}"
        for position, slot in enumerate(slots)
        if slot.is_locked and not slot.is_test and position in official
        if (error := scores.error_in(outputs.get(official[position], [])))
    ]
    sheet = Sheet(marks, restored.notes + stopped + failed)
    return sheet, _as_json(key.blank, restored.cells, outputs)


def _step(key: Key, cell: Cell) -> Step:
    if not (cell.official and key.blank.slots[cell.slot or 0].is_test):
        # In a lesson, a failed experiment at the top of a cell does not cost the answer below it.
        return Step(cell.source, carry_on=key.blank.is_lesson)
    code = code_of(cell.source)
    pristine = {name for name in code.uses if hasattr(builtins, name)} - key.solution_names
    source = cell.source
    if exercise := key.blank.slots[cell.slot or 0].exercise:
        pristine.add("check")
        # The hidden check tries the visible cases too, so they need not run twice.
        call = rf"^check\({exercise}(, points=[\d.]+)?"
        if re.search(rf"{call}, hidden=True\)$", source, re.MULTILINE):
            source = re.sub(rf"{call}\)$", "", source, flags=re.MULTILINE)
    return Step(source, is_test=True, pristine=sorted(pristine - code.defines))


def _as_json(blank: Blank, cells: list[Cell], outputs: dict[Cell, list[scores.Output]]) -> str:
    """Metadata comes from the lesson alone, and no text of the student's can open an HTML tag."""
    nodes = []
    for number, cell in enumerate(cells):
        slot = None if cell.slot is None else blank.slots[cell.slot]
        node: dict[str, Any] = {
            "cell_type": cell.kind,
            "id": f"cell-{number}",
            "source": cell.source,
        }
        node["metadata"] = slot.node.metadata if slot and cell.official else {}
        if cell.kind == "code":
            node |= {"outputs": outputs.get(cell, []), "execution_count": None}
        elif slot and (cell.source == slot.source or (cell.official and slot.is_locked)):
            node["attachments"] = slot.node.get("attachments", {})
        else:
            node |= {"source": OPENS_A_TAG.sub("< ", cell.source), "attachments": cell.attachments}
        nodes.append(node)
    notebook = {
        "cells": nodes,
        "metadata": blank.notebook.metadata,
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook)
