"""Optional dependencies, imported when they are first needed."""

import importlib
from types import ModuleType

from entcoder.forks import importing


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        with importing():
            return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}; in entcoder's source folder, run: pip install '.[{extra}]'",
            name=error.name,
        ) from None
