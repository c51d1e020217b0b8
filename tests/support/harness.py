"""What the test scripts share: where the build is, and how to run shapec and a C compiler."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHAPEC_BUILD_DIR", ROOT / "build" / "test"))
ON_WINDOWS = bool(os.environ.get("SHAPEC_TEST_WINDOWS"))  # the tool is then run under Wine
SHAPEC = BUILD / "windows" / "shapec" if ON_WINDOWS else BUILD / "gen" / "shapec"
LIBSHAPE = BUILD / "runtime" / "libshape.a"
INCLUDE = ROOT / "runtime" / "include"
DATA = Path(os.environ["SHAPEC_TEST_DATA"]) if os.environ.get("SHAPEC_TEST_DATA") else None
SEED = int(os.environ.get("SHAPEC_SEED") or 1)

# In strict mode a skipped test fails, unless the reason for it begins with LACKS.
STRICT = os.environ.get("SHAPEC_TEST_STRICT") == "1"
LACKS = "the processor lacks"

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wcast-qual", "-Wundef",
            "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

needs_data = unittest.skipUnless(DATA, "SHAPEC_TEST_DATA is not set")


def only_if(condition):
    """Marks a test that belongs to some runs of its script. The others do not count it."""
    return lambda test: test if condition else None


# For a test of something that Windows lacks, such as signals, limits or /dev.
posix_only = only_if(not ON_WINDOWS)


def seeded(stream):
    """Random numbers that follow SHAPEC_SEED. `stream` tells a script's uses of them apart."""
    return random.Random(stream + (SEED - 1 << 32))


class Case(unittest.TestCase):
    """A test with an empty folder of its own, `self.dir`, in which commands run."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="shapec-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name).resolve()

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def assert_recorded(self, path, text):
        """Compares with a file, which SHAPEC_UPDATE=1 rewrites first."""
        if os.environ.get("SHAPEC_UPDATE"):
            path.write_text(text, encoding="utf-8")
        self.assertEqual(text, path.read_text(encoding="utf-8"))

    def command(self, *words, status=0, **options):
        """Runs a command and asserts its exit status, unless `status` is None."""
        options = {"cwd": self.dir, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "timeout": 900, **options}
        line = [str(word) for word in words]
        result = subprocess.run(line, encoding="utf-8", errors="replace", **options)
        if status is not None and result.returncode != status:
            self.fail(f"{' '.join(line)}: status {result.returncode}, not {status}\n"
                      f"{(result.stdout or '')[-4000:]}{(result.stderr or '')[:8000]}")
        return result

    def shapec(self, *words, **options):
        return self.command(SHAPEC, *words, **options)

    def generate(self, name, source, *flags):
        """Writes NAME.shape, makes NAME.shape.h from it, and returns the header's text."""
        self.write(f"{name}.shape", source)
        self.shapec(f"{name}.shape", "-o", f"{name}.shape.h", *flags)
        return (self.dir / f"{name}.shape.h").read_text(encoding="utf-8")

    def compile(self, source, *flags, compiler="gcc", link=True, **options):
        """Compiles C text, as C++ if the compiler's name has `++`, into ./program if `link`."""
        cxx = "++" in compiler
        path = self.write("program.cpp" if cxx else "program.c", source)
        tail = [LIBSHAPE, "-lm", "-o", "program"] if link else ["-fsyntax-only"]
        return self.command(compiler, "-std=c++11" if cxx else "-std=c11", *WARNINGS, "-I", INCLUDE,
                            "-I", ROOT / "tests", "-I", self.dir, path, *flags, *tail, **options)

    def run_program(self, source, *flags, compiler="gcc", **options):
        self.compile(source, *flags, compiler=compiler)
        return self.command(self.dir / "program", **options)


def main():
    """Runs the script's tests. Exits with CTest's skip status if every one was skipped."""
    result = unittest.main(exit=False).result
    unexcused = [(test, reason) for test, reason in result.skipped if not reason.startswith(LACKS)]
    for test, reason in unexcused if STRICT else []:
        print(f"FAIL: {test} was skipped in strict mode: {reason}", file=sys.stderr)
    if not result.wasSuccessful() or (STRICT and unexcused):
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
