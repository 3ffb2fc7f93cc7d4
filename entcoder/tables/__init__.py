"""Reads a CSV, TSV or Parquet file as typed columns, or says why it would be misread."""

import gzip
import io
import zlib
from typing import Any

from entcoder.container.records import MAGIC
from entcoder.streams.files import EntcFile
from entcoder.tables.cells import read_columns
from entcoder.tables.columns import Dataset, find
from entcoder.tables.layout import read_text
from entcoder.tables.parquet import PARQUET, read_parquet
from entcoder.tables.rows import ReadOptions


def read_table(file: Any, options: ReadOptions) -> Dataset:
    source, notes = io.BufferedReader(file), list[str]()
    try:
        for magic, unpack in (MAGIC, EntcFile), (b"\x1f\x8b", gzip.open):
            if source.peek().startswith(magic):
                source = io.BufferedReader(unpack(source))
        if PARQUET.match(source.peek()):
            cells, stored, total = read_parquet(source, options)
        else:
            (cells, total), stored = read_text(source, options, notes), {}
    except (EOFError, zlib.error) as error:
        raise ValueError(f"the compressed file is damaged ({error})") from None
    if not total:
        raise ValueError("the table has no rows of data")
    for name in {find(name, cells) for name in options.exclude}:
        del cells[name]
    if len(cells) < 2:
        hint = "" if stored or options.exclude else "; if there are more, give the --delimiter"
        raise ValueError(f"found fewer than two columns{hint}")
    columns = list(read_columns(cells, stored, options, notes))
    rows = len(columns[0].values)
    return Dataset(columns, rows, total, options.seed if rows < total else None, notes)
