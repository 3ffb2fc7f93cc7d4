"""House rules that ruff has no check for."""

import ast
from pathlib import Path

import entcoder

BITWISE = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)


def unbracketed_sums(source):
    lines = source.encode().splitlines()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, BITWISE):
            for side in node.left, node.right:
                if isinstance(side, ast.BinOp) and isinstance(side.op, ast.Add | ast.Sub):
                    before = (
                        b"".join(lines[: side.lineno - 1])
                        + lines[side.lineno - 1][: side.col_offset]
                    )
                    after = lines[side.end_lineno - 1][side.end_col_offset :] + b"".join(
                        lines[side.end_lineno :]
                    )
                    if not (before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")):
                        yield side.lineno


def test_the_check_tells_a_bracketed_sum_from_a_bare_one():
    assert [*unbracketed_sums("(a + 7) >> 3\n(a + 7 >> 3)\nf(a & b - 1)")] == [2, 3]


def test_sums_that_meet_shifts_or_masks_are_bracketed():
    paths = Path(entcoder.__file__).parent.rglob("*.py")
    assert not [(path, n) for path in paths for n in unbracketed_sums(path.read_text("utf-8"))]
