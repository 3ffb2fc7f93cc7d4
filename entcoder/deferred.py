"""NumPy, imported on first use, since that takes as long as all the rest of a short command.

The modules that `entcoder compress` loads take `np` from here, and use it only within functions.
Compressing and decompressing plain bytes with the quick codings never does.
"""

from typing import TYPE_CHECKING

from entcoder.forks import importing

if TYPE_CHECKING:
    import numpy as np
else:

    class _NumPy:
        def __getattr__(self, name):
            with importing():
                import numpy

            value = vars(self)[name] = getattr(numpy, name)
            return value

    np = _NumPy()

__all__ = ["np"]
