"""Optimises IR and turns it into an object file, for any platform."""

import llvmlite.binding as llvm

from entcoder.compiler.build.platforms import InstructionSet, Platform

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
# Asking an x86 CPU what it has takes a line of assembly, which only an x86 builder can parse.
llvm.initialize_native_asmparser()


def object_code(bitcode: bytes, platform: Platform, instruction_set: InstructionSet) -> bytes:
    module = llvm.parse_bitcode(bitcode)
    machine = llvm.Target.from_triple(platform.triple).create_target_machine(
        instruction_set.cpu,
        ",".join(f"+{feature}" for feature in instruction_set.features + instruction_set.tuning),
        opt=3,
        reloc="pic",
        codemodel="small",
        jit=False,
    )
    module.triple, module.data_layout = platform.triple, str(machine.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name.startswith(("kernel.", "python.")):
            # Every instruction set has its own copy of an entry, which only this library sees.
            symbol.name, symbol.visibility = f"{instruction_set.name}.{symbol.name}", "hidden"
        elif symbol.name.startswith("PyExc_") and platform.is_windows:
            symbol.storage_class = "dllimport"  # the only way to another library's data
        elif not symbol.is_declaration and symbol.name not in ("PyInit__kernels", "_fltused"):
            symbol.linkage = "internal"  # so that all that no entry uses is dropped
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    module.verify()
    return bytes(machine.emit_object(module))
