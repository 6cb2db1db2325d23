"""Only a loop with no way out is stopped early."""

import ast

import pytest

from lsq_course.grading.running import loops

SET_UP = """\
import time
i, xs, found, clock = 0, [1, 2, 3], [], iter(range(50))
def nap(): time.sleep(0.001)
"""


def run(code, monkeypatch):
    monkeypatch.setattr(loops, "PATIENCE", 0.01)
    tree = ast.fix_missing_locations(loops.WatchLoops().visit(ast.parse(SET_UP + code)))
    names = {loops.WATCH: loops.watch}
    exec(compile(tree, "cell", "exec"), names)
    return names


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while i < len(xs): found.append(xs[i]); nap()",
        "def f(error):\n  while abs(error) > 1e-9: nap()\nf(0.5)",
        "while 1:\n  try:\n    while True: 1 / 1\n  except: pass",
    ],
)
def test_a_hopeless_loop_is_stopped(code, monkeypatch):
    with pytest.raises(loops.EndlessLoop):
        run(code, monkeypatch)


@pytest.mark.parametrize(
    "code",
    [
        "while i < 50: nap(); i += 1",
        "while True:\n  nap()\n  if next(clock) == 49: break",
        "while not found:\n  nap()\n  if next(clock) == 49: found.append(1)",
        "while next(clock) < 49: nap()",
        "try:\n  while True: nap(); next(clock)\nexcept StopIteration: pass",
        "while xs:\n  nap()\n  if next(clock) == 49: del xs[:]",
        "while i and undefined: pass",
    ],
)
def test_a_slow_loop_that_can_end_is_left_alone(code, monkeypatch):
    assert run(code + "\nended = True", monkeypatch)["ended"]
