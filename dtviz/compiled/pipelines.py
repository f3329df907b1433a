"""Numba's compiler, less the work that it would do many times over.

It optimises each function three times, with all that it calls, and makes machine code of it; and then does so
again in every caller. Here that happens once, in the kernel that Python calls.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

MOST_BLOCKS_INLINED = 20  # inlining longer functions slows compiling, and makes no kernel faster


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


class _ForPython(_Unoptimised):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":  # a callee
                function.linkage = "internal"  # so that it is passed only the fields that it reads
                if len(list(function.blocks)) > MOST_BLOCKS_INLINED:
                    function.add_function_attribute("noinline")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _ForKernels(_Unoptimised):
    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # the copy that callers take
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no code of these
        super()._finalize_specific()


class KernelCompiler(Compiler):
    library: type[JITCodeLibrary] = _ForPython

    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        library = self.library(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


class InnerKernelCompiler(KernelCompiler):
    library = _ForKernels
