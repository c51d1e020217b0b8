"""The runtime, its headers and generated code compile without a warning, for every target."""

import platform
import re
import shutil
import unittest

import harness
import toolchain

# dlpack.h needs the user's own header, and has its own test.
HEADERS = [path.name for path in sorted(harness.INCLUDE.glob("shape/*.h")) if path.stem != "dlpack"]
# What compilers may call even in a freestanding program.
ALLOWED = re.compile(r"mem(cpy|move|set|cmp)$|__|_GLOBAL_OFFSET_TABLE_")


class Hosted(toolchain.Target):
    def check_headers(self):
        files = [self.write(f"only_{name}.c", f"#include <shape/{name}>\n") for name in HEADERS]
        self.cc("-c", *files)

    def check_sample(self, *flags):
        objects = self.build_sample(*flags)
        self.command("c++", *objects, harness.LIBSHAPE, "-Wl,-z,noexecstack", "-o", "every")
        self.command("./every")


class Native(Hosted):
    def check(self, compiler):
        self.use(compiler)
        self.check_headers()
        self.check_sample("-O2")
        if "++" not in compiler:
            self.cc("-fsyntax-only", *toolchain.SOURCES)

    def test_gcc(self):
        self.check("gcc")

    def test_gcc_as_cxx(self):
        self.check("g++")

    def test_clang(self):
        self.check("clang-19")

    def test_clang_as_cxx(self):
        self.check("clang++-19")

    def test_tcc(self):
        self.use("tcc")
        self.check_headers()
        self.cc(*self.build_sample(), *self.build_runtime(), "-o", "every")
        self.command("./every")


class Optimised(Hosted):
    """Some warnings come only from the optimiser, or in a later standard."""

    def check(self, compiler, cxx_compiler):
        self.use(compiler)
        self.build_runtime("-O3")
        for flags in ["-O0"], ["-Os"], ["-O3", "-DNDEBUG", "-march=native"]:
            self.check_sample(*flags, "-std=gnu2x")
        self.use(cxx_compiler)
        self.check_sample("-O3", "-DNDEBUG", "-std=c++20")

    def test_gcc(self):
        self.check("gcc", "g++")

    def test_clang(self):
        self.check("clang-19", "clang++-19")

    def test_the_systems_own_clang(self):
        self.check("clang", "clang++")


class MinGW(Hosted):
    def test_c(self):
        self.use("x86_64-w64-mingw32-gcc", "-O2")
        self.check_headers()
        self.cc(*self.build_sample(), *self.build_runtime(), "-o", "every.exe")

    def test_cxx_after_windows_h(self):
        self.use("x86_64-w64-mingw32-g++", "-O2", "-include", "windows.h")
        self.build_sample()


class Freestanding(toolchain.Target):
    """No header of a C library can be found, and no function of one is called."""

    def check(self, compiler, *flags, is_elf=True):
        self.use(compiler)
        own_headers = self.command(compiler, "-print-file-name=include").stdout.strip()
        self.use(compiler, *flags, "-Os", "-ffreestanding", "-nostdinc", "-isystem", own_headers)
        objects = self.build_sample() + self.build_runtime()
        if is_elf:
            needed, defined = (set(self.command("nm", "-j", which, *objects).stdout.split())
                               for which in ("--undefined-only", "--defined-only"))
            self.assertIn("shape_copy", needed)
            self.assertEqual([name for name in needed - defined if not ALLOWED.match(name)], [])
        self.compiler.remove("-std=c11")
        self.build_sample("-xc++", "-std=c++11")

    def test_cortex_m0_with_gcc(self):
        self.check("arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb")

    def test_cortex_m0_with_clang(self):
        self.check("clang-19", "--target=thumbv6m-none-eabi")

    @unittest.skipUnless(platform.machine() == "x86_64", "gcc has -m32 only on x86")
    def test_i386_with_gcc(self):
        self.check("gcc", "-m32", "-march=i386")

    def test_i386_with_clang(self):
        self.check("clang-19", "--target=i386-none-elf", "-march=i386")

    def test_wasm32(self):
        self.check("clang-19", "--target=wasm32", is_elf=False)

    def test_microsoft_dialect(self):
        self.check("clang-19", "--target=x86_64-pc-windows-msvc", is_elf=False)


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class Cuda(toolchain.Target):
    def test_accessors_are_device_code(self):
        self.compiler = ["nvcc", "-x", "cu", "-Werror", "all-warnings", "-I", harness.INCLUDE]
        self.build_sample("--keep")
        ptx = (self.dir / "every.ptx").read_text()
        self.assertRegex(ptx, r"(?s)\.entry \w*check_on_device.*st\.global\.[bfu]64")
        self.assertNotRegex(ptx, r"\.global\.u8.*\n.*\.global\.u8", "words are moved byte by byte")
        self.build_sample("-DNDEBUG")


if __name__ == "__main__":
    harness.main()
