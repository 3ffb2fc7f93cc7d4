"""The operations that move data between lanes: the only ones that name a CPU.

`generic` says what each does. The other lowerings give the same results, faster.
"""

from typing import TYPE_CHECKING

from entcoder.kernels.base.jit import INSTRUCTION_SET

if TYPE_CHECKING or INSTRUCTION_SET == "generic":
    from entcoder.kernels.base.lanes import generic as _lowering
elif INSTRUCTION_SET == "avx512":
    from entcoder.kernels.base.lanes import avx512 as _lowering
else:
    from entcoder.kernels.base.lanes import shuffles as _lowering

GROUP = _lowering.GROUP
lookup = _lowering.lookup
merge = _lowering.merge
pop_words = _lowering.pop_words
push_words = _lowering.push_words
split = _lowering.split
