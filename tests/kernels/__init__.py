from importlib.util import module_from_spec, spec_from_file_location

from entcoder.compiler.build import build
from entcoder.compiler.build.platforms import platform_named


def load_probes(instruction_set):
    """The entries of `probes`, built into an extension module of their own."""
    from entcoder import native

    platform = platform_named()
    path = build(__name__, platform)[0].with_name(platform.extension_name)
    extension = module_from_spec(spec_from_file_location("probes._kernels", path))
    return native.namespaces(getattr(extension, instruction_set))["probes"]
