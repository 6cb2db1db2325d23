"""End a `while` loop that has no way out, without waiting for its cell's time to run out.

Any other loop gets the whole time, because it may be a slow right answer.
"""

import ast
import time
from collections.abc import Callable
from numbers import Number

PATIENCE = 2.0  # seconds
WATCH = "__lsq_watch__"  # the shell makes `watch` a built-in of this name
EXITS = (ast.Break, ast.Return, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Await)
OPAQUE = (ast.Attribute, ast.Subscript, ast.NamedExpr, ast.Await, ast.Or, ast.IfExp)
PURE = {"len", "abs"}


class EndlessLoop(Exception):
    pass


def watch() -> Callable[[tuple, tuple], bool]:
    """A clock for one run of a loop. It is given the values that the loop's condition reads."""
    state, since = None, time.monotonic()

    def go_on(read: tuple, also_used: tuple) -> bool:
        nonlocal state, since
        before, state = state, [len(v) if isinstance(v, list | set | dict) else id(v) for v in read]
        if state != before or not all(isinstance(value, Number) for value in also_used):
            since = time.monotonic()
        elif time.monotonic() > since + PATIENCE:
            raise EndlessLoop("a loop never ends, because nothing in it changes its condition")
        return True

    return go_on


class WatchLoops(ast.NodeTransformer):
    """Puts that clock on each loop whose body neither leaves it nor assigns to its condition."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        expects_an_error = any(handler.type for handler in node.handlers)  # such as StopIteration
        return node if expects_an_error else self.generic_visit(node)

    def visit_While(self, node: ast.While) -> ast.AST | list[ast.AST]:
        self.generic_visit(node)
        test, body = list(ast.walk(node.test)), [n for s in node.body for n in ast.walk(s)]
        calls = {ast.unparse(n.func) for n in test if isinstance(n, ast.Call)}
        read = {n.id for n in test if isinstance(n, ast.Name)} - calls
        indexed = [n.value for n in body if isinstance(n, ast.Subscript) and _is_read(n)]
        used = [n for n in body if isinstance(n, ast.Name) and n.id in read and n not in indexed]
        if (
            any(isinstance(n, EXITS) for n in body)
            or any(isinstance(n, OPAQUE) for n in test)
            or not (calls <= PURE and all(map(_is_read, used)))
        ):
            return node
        clock = f"__clock_{node.lineno}__"
        values = ["".join(f"{name}," for name in names) for names in (read, {n.id for n in used})]
        start, ask = ast.parse(f"{clock} = {WATCH}(); {clock}(({values[0]}), ({values[1]}))").body
        assert isinstance(ask, ast.Expr)
        for new in [*ast.walk(start), *ast.walk(ask)]:
            ast.copy_location(new, node.test)
        node.test = ast.BoolOp(ast.And(), [node.test, ask.value])
        return [start, node]


def _is_read(node: ast.Name | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Load)
