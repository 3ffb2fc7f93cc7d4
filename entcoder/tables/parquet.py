"""A Parquet file's typed columns. DuckDB sees only a copy, so no name is a pattern or a URL."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from entcoder.extras import import_extra
from entcoder.tables.columns import ColumnType, Guess
from entcoder.tables.rows import ReadOptions, Row, check_width, sampled

PARQUET = re.compile(rb"PAR1(?![\t\n\r -\xff])")  # text may start with those letters too


def read_parquet(source: Any, options: ReadOptions) -> tuple[dict[str, Row], dict[str, Guess], int]:
    """Each column's cells in a sample of the rows, their values, and how many rows there are."""
    duckdb = import_extra("duckdb", "tables")
    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory(prefix="entcoder-") as folder:
        with (copy := Path(folder, "table")).open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            with duckdb.connect(config=settings | {"temp_directory": folder}) as database:
                database.execute("SET allowed_directories = ?", [[folder]])
                database.execute("SET enable_external_access=false; SET enable_progress_bar=false")
                table = database.read_parquet(str(copy), hive_partitioning=False)
                check_width(len(names := table.columns))
                places, total = sampled(range(len(table)), options)
                # Columns go by position, so no name is ever SQL.
                plans = [_plan(type.id, f"#{at}") for at, type in enumerate(table.types, 1)]
                pairs = ", ".join(f"(#{at}::TEXT, {sql})" for at, (_, sql) in enumerate(plans, 1))
                query = table.project(f"{pairs}, row_number() OVER () - 1 AS place")
                wanted = f"place IN (SELECT unnest({places}))" if len(places) < total else "true"
                rows = query.filter(wanted).order("place").fetchall()
        except duckdb.Error as error:
            raise ValueError(str(error).replace(str(copy), "table").partition("\n")[0]) from None
    cells, stored = {}, {}
    for name, (type, _), *column in zip(names, plans, *rows, strict=False):
        cells[name] = [cell or "" for cell, _ in column]
        stored[name] = type, {"": {cell: value for cell, value in column if value is not None}}
    return cells, stored, total


def _plan(stored: str, column: str) -> tuple[ColumnType, str]:
    """Our type for one of DuckDB's, and the SQL that gives a value of it as a number."""
    if stored.startswith(("date", "time", "interval")):
        return "date" if stored.startswith(("date", "timestamp")) else "number", f"epoch({column})"
    is_number = stored.endswith(("int", "integer", "float", "double", "decimal"))
    return ("number", column) if is_number else ("text", "NULL")
