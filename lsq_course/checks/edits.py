"""Small edits of a student's function, each with what to say if it is the one that mends it.

The words name the place and the kind of the slip, and leave the correction to the student.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
Edit = tuple[Any, str]  # what a node becomes, and the words, in which {} stands for the node

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
}
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
RIVALS = [
    ("min", "max", "sum", "mean"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("log", "log2", "log10"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("std", "var"),
    ("sum", "cumsum"),
    ("hstack", "vstack", "column_stack"),
]
# Each is a formula in x, the piece of the student's code.
WRAPPERS = {
    "-x": "The sign of {} is wrong.",
    "x + 1": "{} is off by one.",
    "x - 1": "{} is off by one.",
    "2 * x": "A constant factor is missing from {}.",
    "x / 2": "{} is too large by a constant factor.",
    "x ** 2": "{} is there to the wrong power.",
    "x ** 0.5": "{} is there to the wrong power.",
    "1 / x": "{} is the wrong way up.",
    "abs(x)": "{} can be negative, and only its size should count.",
    "x.T": "{} has its rows and columns the wrong way round.",
    "x.copy()": "{} is changed later through another name for the same array. You need a copy.",
}


def rewrites(
    tree: ast.AST, edits: Callable[[Any], Iterator[tuple[Any, T]]]
) -> Iterator[tuple[Any, T]]:
    """Make each edit in `tree` in turn. Yields the node replaced, and what came with the edit."""
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            for index, child in enumerate(value if isinstance(value, list) else [value]):
                for new, extra in edits(child) if isinstance(child, ast.AST) else ():
                    if isinstance(value, list):
                        members = new if isinstance(new, list) else [new]
                        new = [*value[:index], *members, *value[index + 1 :]]
                    setattr(parent, field, new)
                    try:
                        yield child, extra
                    finally:
                        setattr(parent, field, value)


def _changed(node: Any, **fields: Any) -> Any:
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def slips(node: Any) -> Iterator[Edit]:
    """Something that is there and should be otherwise."""
    match node:
        case ast.BinOp(left, op, right):
            for kept, dropped in [(left, right), (right, left)]:
                yield kept, f"In {{}}, {_quote(dropped)} does not belong."
            for other in OPERATORS.get(type(op), []):
                yield _changed(node, op=other()), "The operator in {} is the wrong one."
            if isinstance(op, ast.Mult):  # as a float, for nᵈ in whole numbers could take hours
                base = ast.BinOp(left, op, ast.Constant(1.0))
                yield ast.BinOp(base, ast.Pow(), right), "The operator in {} is the wrong one."
            if not isinstance(op, ast.Add | ast.Mult):
                yield _changed(node, left=right, right=left), "The two sides of {} are swapped."
            brackets = "Python groups {} in a way that you do not mean. Check the brackets."
            if isinstance(left, ast.BinOp):
                yield _changed(left, right=_changed(node, left=left.right)), brackets
            if isinstance(right, ast.BinOp):
                yield _changed(right, left=_changed(node, right=right.left)), brackets
            if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):  # a + (1 − θ)·b
                middle = ast.BinOp(left.right, op, right.left)
                yield _changed(left, right=_changed(right, left=middle)), brackets
        case ast.Compare(ops=[op]):
            for other in COMPARISONS:
                if not isinstance(op, other):
                    yield _changed(node, ops=[other()]), "The comparison in {} is the wrong one."
        case ast.Constant(int() | float() as given) if not isinstance(given, bool):
            for number in dict.fromkeys([given + 1, given - 1, given * 2, given / 2, -1 - given]):
                yield ast.Constant(number), "The number {} is not the one that you need."
        case ast.Attribute(value, "T") | ast.UnaryOp(operand=value):
            yield (
                value,
                "In {}, the transpose does not belong."
                if isinstance(node, ast.Attribute)
                else "The sign of {} is wrong.",
            )
        case ast.Call():
            yield from _slips_in_call(node)
        case ast.Slice(lower, upper):
            yield _changed(node, lower=upper, upper=lower), "The slice {} takes the wrong end."
        case ast.Assign([target], value) if isinstance(target, ast.Name | ast.Subscript):
            for step in (ast.Add(), ast.Sub()):
                yield ast.AugAssign(target, step, value), "{} throws away what was there before."
        case ast.AugAssign(target, op, value):
            for other in OPERATORS.get(type(op), []):
                yield _changed(node, op=other()), "The operator in {} is the wrong one."
            yield ast.Assign([target], value), "{} builds on the old value, and should not."
            fresh = ast.Assign([target], ast.BinOp(_changed(target, ctx=ast.Load()), op, value))
            yield fresh, "{} changes an array in place while the old one is still needed."
        case ast.For(body=body) | ast.While(body=body) if len(body) > 1:
            words = f"{_quote(body[-1])} is inside the loop. Check its indentation."
            yield [_changed(node, body=body[:-1]), body[-1]], words
            for k in range(len(body) - 1):
                swapped = [*body[:k], body[k + 1], body[k], *body[k + 2 :]]
                yield (
                    _changed(node, body=swapped),
                    f"{_quote(body[k])} comes too early in the loop.",
                )
    if isinstance(node, ast.Assign | ast.AugAssign | ast.If):
        yield ast.Pass(), "{} should not be there."


def _slips_in_call(call: ast.Call) -> Iterator[Edit]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    for other in sorted({other for group in RIVALS if name in group for other in group} - {name}):
        renamed = _changed(call, func=_changed(call.func, **{field: other}))
        yield renamed, f"In {{}}, `{name}` is not the function that you need."
    for argument in call.args[:2]:
        yield argument, f"In {{}}, the call of `{name}` does not belong."
    if name in ("sum", "mean", "max", "min", "norm", "cumsum", "std", "var", "stack"):
        rest = [keyword for keyword in call.keywords if keyword.arg != "axis"]
        for axis in (0, 1, None):
            keywords = [*rest, ast.keyword("axis", ast.Constant(axis))]
            yield _changed(call, keywords=keywords), "{} works along the wrong axis."
    for k in range(len(call.args) - 1):
        swapped = [*call.args[:k], call.args[k + 1], call.args[k], *call.args[k + 2 :]]
        yield _changed(call, args=swapped), "The arguments of {} are in the wrong order."


def wrong_variables(names: list[str]) -> Callable[[Any], Iterator[Edit]]:
    def edits(node: Any) -> Iterator[Edit]:
        if isinstance(node, ast.Name) and _is_value(node, names):
            for name in names:
                if name != node.id:
                    yield ast.Name(name, ast.Load()), "{} is not the variable that you need there."

    return edits


def omissions(names: list[str]) -> Callable[[Any], Iterator[Edit]]:
    """Something that should be there and is not."""
    wrappers = dict(WRAPPERS)
    for name in names:
        wrappers[f"x * _{name}"] = "{} still has to be multiplied by something."
        wrappers[f"x / _{name}"] = "{} still has to be divided by something."
    formulas = [(ast.parse(text, mode="eval").body, words) for text, words in wrappers.items()]

    def edits(node: Any) -> Iterator[Edit]:
        if _is_value(node, names):
            yield from ((_filled(formula, node), words) for formula, words in formulas)

    return edits


def sparing_lists(
    function: ast.AST, edits: Callable[[Any], Iterator[Edit]]
) -> Callable[[Any], Iterator[Edit]]:
    """Without the edits that could put a list inside itself, which NumPy would unpack for ever."""
    lists = set()
    for node in ast.walk(function):
        match node:
            case ast.Attribute(ast.Name(name), "append" | "extend" | "insert"):
                lists.add(name)
            case ast.Assign(targets, value):
                pairs = [(targets[0], value)]
                if isinstance(targets[0], ast.Tuple) and isinstance(value, ast.Tuple):
                    pairs = list(zip(targets[0].elts, value.elts, strict=False))
                lists |= {t.id for t, v in pairs if isinstance(t, ast.Name) and _makes_list(v)}

    def spared(node: Any) -> Iterator[Edit]:
        return (e for e in edits(node) if not (isinstance(e[0], ast.Name) and e[0].id in lists))

    return spared


def _makes_list(value: ast.expr) -> bool:
    if isinstance(value, ast.BinOp):
        return _makes_list(value.left) or _makes_list(value.right)
    return isinstance(value, ast.List | ast.ListComp) or ast.unparse(value).startswith("list(")


def _filled(formula: Any, x: ast.expr) -> Any:
    if isinstance(formula, ast.Name):
        return x if formula.id == "x" else ast.Name(formula.id.removeprefix("_"), ast.Load())
    if isinstance(formula, list):
        return [_filled(member, x) for member in formula]
    if not isinstance(formula, ast.expr):
        return formula
    return type(formula)(**{field: _filled(value, x) for field, value in ast.iter_fields(formula)})


def _is_value(node: Any, names: list[str]) -> bool:
    if isinstance(node, ast.Name | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return False
    if isinstance(node, ast.Name):
        return node.id in names
    return isinstance(node, ast.BinOp | ast.Call | ast.Subscript)


def _quote(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text}`" if len(text) <= 80 else f"`{text[:70]}…`"


def describe(node: Any, words: str) -> str:
    return words.replace("{}", _quote(node), 1)
