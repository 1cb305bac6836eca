"""Copies of a solution, each with one small change, to test the check that is meant to refuse them."""

import ast
import copy
import re

SWAPS = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt},
    **{ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In},
    **{ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.FloorDiv},
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
SKIPPABLE = (ast.Expr, ast.AugAssign, ast.Raise, ast.Break, ast.Continue)


def changes(node, prompts):
    """What could stand in the node's place."""

    def having(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        yield having(ops=[SWAPS[type(node.ops[0])](), *node.ops[1:]])
    if isinstance(node, ast.BinOp | ast.BoolOp) and type(node.op) in SWAPS:
        yield having(op=SWAPS[type(node.op)]())
    if isinstance(node, ast.BoolOp):
        yield from node.values
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    if isinstance(node, ast.Name) and node.id in OPPOSITES:
        yield having(id=OPPOSITES[node.id])
    if isinstance(node, ast.Name) and node.id.endswith("_PROMPT"):
        yield from (having(id=other) for other in sorted(prompts - {node.id}))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        yield node.func.value  # such as text, for text.lower()
    if isinstance(node, ast.If | ast.IfExp):
        yield from (having(test=ast.Constant(value)) for value in (True, False))
    if isinstance(node, SKIPPABLE) and not isinstance(getattr(node, "value", None), ast.Constant):
        yield ast.Pass()


def mutants(source):
    """Each mutant's source, by the first line that it changes."""
    tree = ast.parse(source)
    original, found = ast.unparse(tree).splitlines(), {}
    prompts = set(re.findall(r"\w+_PROMPT", source))
    for node in ast.walk(tree):
        for change in changes(node, prompts):
            text = ast.unparse(ast.fix_missing_locations(copy.deepcopy(tree, {id(node): change})))
            pairs = zip(original, text.splitlines(), strict=False)
            if differing := [(old.strip(), new.strip()) for old, new in pairs if old != new]:
                old, new = differing[0]
                found[f"{old} => {new}" if new in ("pass", "if True:", "if False:") else new] = text
    return found
