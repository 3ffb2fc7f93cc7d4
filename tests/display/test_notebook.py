"""Results in a notebook that a real kernel executes."""

from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

HOSTILE = '{"<script>$x$": 2, "b": 1, "c": 1}'
#: Each cell, and something that its table must hold.
TABLES = {
    f"Code.build({HOSTILE})": "&lt;script&gt;",
    f"Code.build({HOSTILE}).steps()": "┬0─",
    "Code.from_codewords('0 01 10')": "010 has two readings",
    "HuffmanCode.from_counts(range(1000))": "Not shown: 959",
    "ArithmeticCode('a=2 b=1 c=1')": "0.75",
    "ArithmeticCode('a=2 b=1 c=1').steps('bac')": "19/32",
    "compare_codes([0.9, 0.1])": "0.6450",
    "compress_with_report(b'aaaabbcd' * 999)[1]": "1.7500",
    "analyze(b'<script>' * 999)": "3.0000",
}
PLOTS = [
    f"Code.build({HOSTILE}).plot()",
    "ArithmeticCode('a=2 b=1 c=1').plot('bac')",
    "compare_codes([0.9, 0.1]).plot()",
    r"analyze(rb'a$\$b' * 999, symbols='word').plot()",
]


@pytest.fixture(scope="module")
def shown():
    """What each cell displays, by type. A warning, or a second output, fails."""
    sources = ["from entcoder import *", *TABLES, *PLOTS]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    root = {"metadata": {"path": Path(__file__).parents[2]}}
    NotebookClient(notebook, kernel_name="python3", resources=root).execute()
    assert [len(cell.outputs) for cell in notebook.cells] == [0] + [1] * (len(sources) - 1)
    return {cell.source: cell.outputs[0].data for cell in notebook.cells[1:]}


@pytest.mark.parametrize("source", TABLES)
def test_results_are_tables_and_have_a_short_repr(shown, source):
    markup = shown[source]["text/html"]
    assert "<table" in markup
    assert TABLES[source] in markup
    assert "<script" not in markup
    assert "$x$" not in markup
    assert "steps" in source or len(shown[source]["text/plain"]) < 500


@pytest.mark.parametrize("source", PLOTS)
def test_plots_are_pictures(shown, source):
    assert b64decode(shown[source]["image/png"]).startswith(b"\x89PNG")
