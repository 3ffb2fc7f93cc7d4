"""The hook through which hatchling adds the compiled kernels to a wheel."""

import os
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)  # hatchling loads this file alone, outside its package
        from entcoder.compiler.build import KERNELS, build, update_checkout
        from entcoder.compiler.build.platforms import platform_named

        other_platform = os.environ.get("ENTCODER_PLATFORM")
        if not other_platform:  # Python prefers the checkout to the wheel when it is run from there
            update_checkout()
        platform = platform_named(other_platform)
        build_data |= {"pure_python": False, "tag": f"cp311-abi3-{platform.tag}"}
        if version != "editable":
            for path in build(KERNELS, platform):
                build_data["force_include"][str(path)] = f"entcoder/native/{path.name}"
