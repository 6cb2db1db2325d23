"""An IPython shell that runs a submission's cells and reports on each as it goes."""

import ast
import base64
import builtins
import io
import json
import sys
import traceback
from types import SimpleNamespace
from typing import IO, Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from lsq_course.checks.verdict import MIME_TYPE
from lsq_course.grading.running import loops

TEXT_LIMIT = 10_000  # characters of one output
IMAGE_LIMIT = 1_000_000
OUTPUTS_LIMIT = 12  # in one cell
HARMLESS_MAGICS = ["pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "gui", "autoreload"]
# A test is judged with these as they were before the student's code ran.
PROTECTED = ("builtins", "math", "numpy", "numpy.linalg", "numpy.testing", "lsq_course")


class Stopped(Exception):
    """Stands in for a statement that hung or crashed an earlier run."""


class _Stream(io.TextIOBase):
    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        outputs = self.shell.outputs
        if not outputs or outputs[-1].get("name") != self.name:
            self.shell.record(output_type="stream", name=self.name, text="")
        if outputs[-1].get("name") == self.name and len(outputs[-1]["text"]) < TEXT_LIMIT:
            outputs[-1]["text"] = (outputs[-1]["text"] + text)[:TEXT_LIMIT]
        return len(text)


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().show("execute_result", format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *rest: Any, **options: Any) -> None:
        Shell.instance().show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _PristineNames(ast.NodeTransformer):
    """Points a test's use of `abs`, `check` and the like past anything that shadows them."""

    names: list[str] = []

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.names and isinstance(node.ctx, ast.Load):
            return ast.Attribute(ast.Name("_pristine", ast.Load()), node.id, ast.Load())
        return node


class Shell(InteractiveShell):
    """Installs nothing, runs no other program, and asks nobody for input."""

    cell: dict[str, Any]  # the one that is running
    statement = 0
    outputs: list[dict[str, Any]]
    report: IO[str]

    @classmethod
    def start(cls, profile: str) -> "Shell":
        shell = cls.instance(
            config=Config(HistoryManager={"enabled": False}),
            ipython_dir=profile,
            displayhook_class=_Results,
            display_pub_class=_Displays,
        )
        shell.outputs, shell.report = [], io.StringIO()
        shell.cell = {"stops": {}, "carry_on": False}
        assert shell.display_formatter is not None
        shell.display_formatter.active_types = ["text/plain", "image/png", MIME_TYPE]
        shell.ast_transformers += [_PristineNames(), loops.WatchLoops()]
        setattr(builtins, loops.WATCH, loops.watch)
        for name in HARMLESS_MAGICS:
            shell.register_magic_function(lambda line: None, magic_name=name)
        shell.system = shell.getoutput  # type: ignore[method-assign]
        builtins.input = lambda prompt="", /: ""
        return shell

    def run_cells(self, cells: list[dict[str, Any]], events: IO[str]) -> None:
        """Send ["statement", n] before each statement, and ["cell", outputs] after each cell."""
        from lsq_course import check

        self.report = events
        protected = [
            (vars(module), dict(vars(module)))
            for name, module in sys.modules.items()
            if name in PROTECTED or name.startswith(("lsq_course.checks", "lsq_course.methods"))
        ]
        pristine = SimpleNamespace(**vars(builtins), check=check)
        for self.cell in cells:
            self.outputs, self.statement = [], 0
            sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
            _PristineNames.names = self.cell["pristine"]
            if self.cell["is_test"]:
                for namespace, original in protected:
                    namespace.update(original)
                self.user_ns["_pristine"] = pristine
            if reason := self.cell["stops"].get("0"):
                self.record(output_type="error", ename="Stopped", evalue=reason, traceback=[])
            else:
                self.run_cell(self.cell["source"])
            self._send("cell", self.outputs)

    def _send(self, *event: object) -> None:
        self.report.write(json.dumps(event, default=str) + "\n")
        self.report.flush()

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        self.statement += 1
        self._send("statement", self.statement)
        if reason := self.cell["stops"].get(str(self.statement)):
            self._record_error(Stopped(reason))
            failed = True
        else:
            failed = await super().run_code(code_obj, result, async_=async_)
        return failed and not self.cell["carry_on"]

    def record(self, essential: bool = False, **output: Any) -> None:
        if len(self.outputs) < OUTPUTS_LIMIT * (1 + essential):
            self.outputs.append(output)
        elif essential:
            self.outputs[-1] = output

    def show(self, output_type: str, data: dict[str, Any]) -> None:
        kept = {"text/plain": str(data.get("text/plain", ""))[:TEXT_LIMIT]}
        if MIME_TYPE in data:
            kept[MIME_TYPE] = data[MIME_TYPE]
        if (image := data.get("image/png")) and len(image) < IMAGE_LIMIT:
            kept["image/png"] = base64.b64encode(image).decode() if type(image) is bytes else image
        essential = MIME_TYPE in data or output_type == "execute_result"
        self.record(essential, output_type=output_type, data=kept)

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        self._record_error(sys.exception() or RuntimeError("unknown error"))

    showsyntaxerror = showindentationerror = showtraceback

    def _record_error(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__, limit=20)
        lines = [f"line {f.lineno}: {f.line}" for f in frames if f.filename.startswith("<ipython")]
        name, text = type(error).__name__, str(error)[:1000]
        self.record(True, output_type="error", ename=name, evalue=text, traceback=lines)

    def getoutput(self, *command: Any, **options: Any) -> None:
        print("(not run by the grader)")

    def ask_exit(self) -> None:
        raise SystemExit("exit() was called")

    def enable_gui(self, gui: Any = None) -> None:
        pass
