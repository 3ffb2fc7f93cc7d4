"""A table's rows as text, through DuckDB.

DuckDB sees only a private copy of the input, so no name can be taken for a pattern or a URL.
Queries refer to columns by position, so no name is ever SQL.
"""

import io
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from entcoder.cli.inputs import open_input
from entcoder.extras import import_extra
from entcoder.measures.maximal import MOST_POINTS

Row: TypeAlias = list[str]

_MOST_COLUMNS = 10_000
_PARQUET_MAGIC = b"PAR1"
_DELIMITERS = "\t;|,"  # the comma loses a tie, since it may be a decimal mark
_SAMPLE_LINES = 500
_LAST_LINE = " " * 101  # blank, so that it is no row, and longer than any that people leave


@dataclass(frozen=True)
class Layout:
    """How a text file holds a table. None means that the file must show it."""

    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    skip: int = 0
    header: bool | None = None


class Rows:
    """The rows that are not blank. `names` is empty unless the format itself has names."""

    def __init__(self, relation: Any, names: Row) -> None:
        self.names, self.width = names, len(relation.columns)
        _check_width(self.width)
        cells = [f"#{place + 1}::VARCHAR" for place in range(self.width)]
        filled = relation.filter(f"trim(concat({', '.join(cells)})) <> ''")
        self._rows = filled.project(f"[{', '.join(cells)}] AS cells")

    def head(self, count: int) -> list[Row]:
        return _fetch(self._rows.limit(count))

    def sample(self, start: int, size: int, seed: int) -> tuple[list[Row], int]:
        """Up to `size` of the rows from `start` on, in order, and how many there are in all."""
        total = self._rows.count("*").fetchall()[0][0] - start
        if not size and total > MOST_POINTS:
            raise ValueError(
                f"{total:,} rows are over the limit of {MOST_POINTS:,}; use a --sample"
            )
        if not 0 < size < total:
            return _fetch(self._rows)[start:], total
        chosen = start + 1 + np.random.default_rng(seed).choice(total, size, replace=False)
        numbered = self._rows.project("cells, row_number() OVER () AS place")
        wanted = f"place IN (SELECT unnest({chosen.tolist()}))"
        return _fetch(numbered.filter(wanted).order("place").project("cells")), total


@contextmanager
def open_rows(path: str, layout: Layout) -> Iterator[Rows]:
    duckdb = import_extra("duckdb", "tables")
    with tempfile.TemporaryDirectory(prefix="entcoder-") as folder:
        copy = Path(folder, "table")
        is_parquet = _copy(path, copy, layout)
        settings = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": folder,
        }
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET enable_progress_bar = false")
                database.execute("SET allowed_directories = ?", [[folder]])
                database.execute("SET enable_external_access = false")
                if is_parquet:
                    relation = database.read_parquet(str(copy), hive_partitioning=False)
                    yield Rows(relation, relation.columns)
                else:
                    yield Rows(_read_text(database, copy, layout.delimiter), [])
        except duckdb.Error as error:
            # What follows the cause is advice on DuckDB's own options.
            cause = str(error).replace(str(copy), "table").partition("\n\n")[0]
            cause = cause.partition("Possible")[0].partition("The search space")[0]
            advice = "" if is_parquet else "; mend that, or try --delimiter or --skip"
            raise ValueError(f"{' '.join(cause.split())[:400].rstrip('.')}{advice}") from None


def _copy(path: str, copy: Path, layout: Layout) -> bool:
    """Copy Parquet as it is, and text as UTF-8 with one kind of line end. True for Parquet."""
    with open_input(path) as stream:
        source = io.BufferedReader(stream)  # type: ignore[type-var]
        if source.peek().startswith(_PARQUET_MAGIC):
            with copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            return True
        try:
            text = io.TextIOWrapper(source, layout.encoding)
            with copy.open("w", encoding="utf-8", newline="") as lines:
                next(islice(text, layout.skip, layout.skip), None)  # passes over that many lines
                shutil.copyfileobj(text, lines)
                lines.write(f"\n{_LAST_LINE}\n")
        except LookupError:
            raise ValueError(f"{layout.encoding!r} is not a text encoding") from None
        except UnicodeError:
            raise ValueError(
                f"this is neither Parquet nor {layout.encoding.removesuffix('-sig')} text; "
                "if it is text, give its --encoding, such as cp1252 or utf-16"
            ) from None
    return False


def _read_text(database: Any, path: Path, delimiter: str | None) -> Any:
    """DuckDB's own sniffer is left off: beside a title line, it drops rows or finds one column."""
    with path.open(encoding="utf-8") as file:
        lines = re.sub('"[^"]*"', "", "".join(islice(file, _SAMPLE_LINES))).split("\n")

    def lines_alike(candidate: str) -> int:
        counts = Counter(line.count(candidate) for line in lines if candidate in line)
        return max(counts.values(), default=0)

    delimiter = delimiter.replace("\\t", "\t") if delimiter else max(_DELIMITERS, key=lines_alike)
    width = 1 + max(line.count(delimiter) for line in lines)
    _check_width(width)
    relation = database.read_csv(
        str(path),
        auto_detect=False,
        columns={str(place): "VARCHAR" for place in range(width)},
        delimiter=delimiter,
        quotechar='"',
        escapechar='"',
        header=False,
        null_padding=True,
        parallel=False,  # padding short rows needs it, where quoted cells hold line breaks
        hive_partitioning=False,
    )
    # On one thread, DuckDB silently drops all that follows an unclosed quote.
    if not relation.filter(f"#1 = '{_LAST_LINE}'").limit(1).fetchall():
        raise ValueError("a cell opens a quote that is never closed")
    return relation


def _check_width(width: int) -> None:
    if width > _MOST_COLUMNS:
        raise ValueError(f"the table has {width:,} columns; the limit is {_MOST_COLUMNS:,}")


def _fetch(relation: Any) -> list[Row]:
    return [[(cell or "").strip() for cell in cells] for (cells,) in relation.fetchall()]
