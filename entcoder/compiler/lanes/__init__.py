"""The operations that move data between lanes: the only ones that name a CPU.

`generic` says what each does. The other lowerings give the same results, faster.
"""

import os
from typing import TYPE_CHECKING

INSTRUCTION_SET = os.environ.get("ENTCODER_LANES", "generic")  # the build sets it

if TYPE_CHECKING or INSTRUCTION_SET == "generic":
    from entcoder.compiler.lanes import generic as _lowering
elif INSTRUCTION_SET == "avx512":
    from entcoder.compiler.lanes import avx512 as _lowering
else:
    from entcoder.compiler.lanes import shuffles as _lowering

GROUP = _lowering.GROUP
lookup = _lowering.lookup
merge = _lowering.merge
pop_words = _lowering.pop_words
push_words = _lowering.push_words
split = _lowering.split
