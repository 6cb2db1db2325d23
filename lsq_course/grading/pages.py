"""Each student's feedback page and the class report. Neither can run a script or load anything."""

import os
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import jinja2

from lsq_course.checks.verdict import Status, prose
from lsq_course.files import write_whole
from lsq_course.grading.course import Course
from lsq_course.grading.results import Result, Results

_templates = jinja2.Environment(loader=jinja2.PackageLoader("lsq_course.grading"), autoescape=True)
_templates.filters |= {"g": lambda number: f"{number:g}", "prose": prose}


@dataclass
class Tally:
    """How the class did on one exercise."""

    points: float = 0
    by_hand: bool = False
    outcomes: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    scores: list[float] = field(default_factory=list)

    @property
    def pass_rate(self) -> float:
        return self.outcomes[Status.PASSED] / self.outcomes.total()


@dataclass
class Overview:
    """What the report and the summary say of a class."""

    count: int = 0
    shares: list[float] = field(default_factory=list)  # of the points that have been marked
    exercises: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    concerns: list[tuple[str, str]] = field(default_factory=list)
    repairs: list[tuple[str, str]] = field(default_factory=list)
    late: list[tuple[str, str]] = field(default_factory=list)
    unmarked: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)

    def add(self, result: Result) -> None:
        who = result.student
        self.count += 1
        self.names[who] = result.record.origin.name
        self.concerns += [(who, concern) for concern in result.concerns]
        self.repairs += [(who, " ".join(result.repairs))] if result.repairs else []
        self.late += [(who, result.lateness)] if result.lateness else []
        self.unmarked += [who] if result.unmarked else []
        if result.score is None:
            return
        marked = result.max_score - sum(result.lines[h].mark.points for h in result.unmarked)
        self.shares.append(result.score / marked if marked else 0)
        for heading, line in result.lines.items():
            mark, tally = line.mark, self.exercises[heading]
            tally.points, tally.by_hand = mark.points, mark.by_hand
            if mark.absent or line.score is None:
                continue
            tally.scores += [] if mark.blank and mark.answers else [line.score]
            tally.outcomes[line.status] += 1
            if line.status == Status.FAILED and mark.reason:
                tally.mistakes[mark.reason] += 1


def feedback_page(lesson: str, result: Result) -> str:
    return _templates.get_template("feedback.html").render(lesson=lesson, result=result)


def report_path(course: Course, lesson: str) -> Path:
    return course.root / "reports" / f"{lesson}.html"


def publish(course: Course, results: Results) -> Overview:
    """Bring every feedback page and the class report up to date with the gradebook."""
    lesson, overview = results.lesson, Overview()
    for result in results:
        overview.add(result)
        page = course.folder("feedback", lesson, result.student) / f"{lesson}.html"
        write_whole(page, feedback_page(lesson, result))
    report = report_path(course, lesson)

    def link(step: str, student: str) -> str:
        folder = course.folder(step, lesson, student)
        target = folder / f"{lesson}.html" if step == "feedback" else folder
        return quote(Path(os.path.relpath(target, report.parent)).as_posix())

    tenths = Counter(min(9, max(0, int(share * 10 + 1e-9))) for share in overview.shares)
    checked = {h: t for h, t in overview.exercises.items() if t.outcomes and not t.by_hand}
    page_text = _templates.get_template("report.html").render(
        lesson=lesson,
        overview=overview,
        bars=[tenths[tenth] for tenth in range(10)],
        median=statistics.median(overview.shares or [0]),
        hardest_first=sorted(checked.items(), key=lambda item: item[1].pass_rate),
        link=link,
    )
    write_whole(report, page_text)
    return overview
