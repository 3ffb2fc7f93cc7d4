"""What the extension module gives to Python, and the stubs that tell mypy about it."""

from itertools import groupby
from typing import TypeAlias

#: By names such as `huffman.encode`: a constant's value, or an entry's signature as a stub has it.
Exports: TypeAlias = dict[str, int | str]

_PREAMBLE = """\
# Generated from entcoder/kernels by the build. `entcoder.native` has these names.
from typing import Final

import numpy as np
from numpy.typing import NDArray
"""


def stubs_for(exports: Exports) -> str:
    lines = [_PREAMBLE]
    for namespace, names in groupby(sorted(exports), lambda name: name.partition(".")[0]):
        lines.append(f"class {namespace}:")
        for name in names:
            member, export = name.partition(".")[2], exports[name]
            if isinstance(export, int):
                lines.append(f"    {member}: Final = {export}")
            else:
                lines.append(f"    @staticmethod\n    def {member}{export}: ...")
    return "\n".join(lines) + "\n"
