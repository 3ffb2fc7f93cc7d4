"""A Parquet file's rows as text, through DuckDB.

DuckDB sees only a private copy of the input, so no name can be taken for a pattern or a URL.
"""

import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

from entcoder.extras import import_extra
from entcoder.tables.rows import Row, check_width, sampled, stripped

MAGIC = b"PAR1"


def read_parquet(source: BinaryIO, size: int, seed: int) -> tuple[Row, list[Row], int]:
    """The columns' names, a sample of the rows, and how many rows there are."""
    duckdb = import_extra("duckdb", "tables")
    with tempfile.TemporaryDirectory(prefix="entcoder-") as folder:
        copy = Path(folder, "table")
        with copy.open("wb") as target:
            shutil.copyfileobj(source, target)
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
                table = database.read_parquet(str(copy), hive_partitioning=False)
                check_width(len(table.columns))
                [(count,)] = table.count("*").fetchall()
                places, total = sampled(range(count), size, seed)
                # Columns go by position, so no name is ever SQL.
                cells = ", ".join(f"#{place + 1}::VARCHAR" for place in range(len(table.columns)))
                rows = table.project(f"[{cells}] AS cells, row_number() OVER () - 1 AS place")
                if len(places) < total:
                    rows = rows.filter(f"place IN (SELECT unnest({places}))").order("place")
                return table.columns, stripped(row for row, _ in rows.fetchall()), total
        except duckdb.Error as error:
            raise ValueError(str(error).replace(str(copy), "table").partition("\n")[0]) from None
