"""This grader inside plain `nbgrader` and Formgrader's buttons. `grader_config.py` names these."""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from lsq_course.grading.cells import Resources
from lsq_course.grading.course import Course
from lsq_course.grading.grader import Grader, start_workers
from lsq_course.grading.handin import HandIn
from lsq_course.grading.ledger import Ledger
from lsq_course.grading.pages import feedback_page
from lsq_course.grading.release import blanks_of
from lsq_course.grading.results import Results
from lsq_course.grading.running import confine


class GradeSubmission(NbGraderPreprocessor):
    """Repair, run, score and record. Confined where the system allows it."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        lesson, student, name = (
            resources["nbgrader"][key] for key in ("assignment", "student", "notebook")
        )
        course = Course(Path.cwd())  # nbgrader works in the course folder
        (worker,) = start_workers(course, lesson, confine.obstacle() is None, count=1)
        with contextlib.closing(worker), course.gradebook() as gradebook:
            ledger = Ledger(gradebook, lesson)
            grader = Grader(course, lesson, blanks_of(course, lesson, record=False), ledger)
            hand_in = HandIn.read(course.folder("submitted", lesson, student))
            record = grader.grade(student, hand_in, worker)
            ledger.save(student, record, hand_in.timestamp)
            Results(course, ledger).of(student)  # for the late penalty
        if record.refusal:
            raise ValueError(record.refusal)
        return nbformat.read(
            course.folder("autograded", lesson, student) / f"{name}.ipynb", 4
        ), resources


class FeedbackPage(Exporter):
    """In place of nbgrader's own page, which would show the hidden tests and the rubrics."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: Resources | None = None, **options: Any
    ) -> tuple[str, Resources]:
        resources = self._init_resources(resources)
        lesson, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        course = Course(Path.cwd())
        with course.gradebook() as gradebook:
            result = Results(course, Ledger(gradebook, lesson)).of(student)
        return feedback_page(lesson, result), resources
