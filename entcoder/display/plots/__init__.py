"""Pictures of results. They need matplotlib, so import this only when one is wanted."""

from pathlib import Path

from entcoder.extras import import_extra

import_extra("matplotlib", "plot")  # if it is missing, this says how to install it

FORMATS = ("png", "svg", "pdf")


def format_of(path: str) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise ValueError(f"a plot's name must end in .{', .'.join(FORMATS)}")
    return suffix
