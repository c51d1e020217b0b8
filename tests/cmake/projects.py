"""Separate projects that use shapec as its users do.

Every project, build folder and installation has a space in its path, and the installation has been
moved since it was made.
"""

import os
import re
import shutil
import sys
import time

import harness

PREAMBLE = "cmake_minimum_required(VERSION 3.21)\nproject(user C)\n"
# GNU ld does not escape spaces in its depfile, so a CMake that reads it would link in every build.
SETTINGS = ["-DCMAKE_LINK_DEPENDS_USE_LINKER=OFF", "--no-warn-unused-cli"]
APP = """
shapec_generate(net_shapes net.shape)
add_executable(app main.c)
target_link_libraries(app PRIVATE net_shapes)
"""
NET = "const SIDE = 4;\ntensor image : f32[c: 3, h: SIDE, w: 5];\n"
# Uses the header and the library.
MAIN = """#include "net.shape.h"
#include <stdio.h>

static net_image image, copy;

int main(void) {
  net_image_set(&image, 2, 1, 3, 7);
  shape_tensor from = net_image_generic(&image), to = net_image_generic(&copy);
  if (shape_copy(&to, &from) != SHAPE_OK) return 1;
  printf("%d %d\\n", (int)net_image_offset(2, 1, 3), (int)net_image_get(&copy, 2, 1, 3));
  return 0;
}
"""
OUTPUT = "48 7\n"


def printing(expression, *headers):
    """A program that prints an integer."""
    includes = "".join(f'#include "{header}.shape.h"\n' for header in headers)
    return (f"{includes}#include <stdio.h>\n"
            f'int main(void) {{ return printf("%d\\n", (int)({expression})) < 0; }}\n')


def copy_sources(destination):
    """The part of the checkout that building shapec may need."""
    for folder in "cmake", "gen", "grammar", "runtime":
        shutil.copytree(harness.ROOT / folder, destination / folder)
    shutil.copy(harness.ROOT / "CMakeLists.txt", destination)


class Project(harness.Case):
    generator = "Ninja"
    config = "Debug"

    def setUp(self):
        super().setUp()
        self.source = self.dir / "my project"
        self.binary = self.dir / "my build"
        self.prefix = self.dir / "moved here"
        self.environment = {name: value for name, value in os.environ.items()
                            if not re.match("CMAKE_|MAKE|C(C|FLAGS)$|LDFLAGS|DESTDIR", name)}

    def command(self, *words, **options):
        return super().command(*words, **{"env": self.environment, **options})

    def install(self, build=harness.BUILD):
        self.command("cmake", "--install", build, "--prefix", self.dir / "first")
        (self.dir / "first").rename(self.prefix)

    def edit(self, name, content):
        time.sleep(0.02)  # longer than a tick of the file system's clock
        return self.write(self.source / name, content)

    def lay_out(self, lists, files=None, **options):
        """Writes a project that finds the installation, and configures it."""
        if not self.prefix.exists():
            self.install()
        self.write_project("find_package(shapec REQUIRED)\n" + lists, files)
        return self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", **options)

    def write_project(self, lists, files=None):
        files = {"net.shape": NET, "main.c": MAIN, **(files or {})}
        for name, content in {"CMakeLists.txt": PREAMBLE + lists, **files}.items():
            self.edit(name, content)

    def configure(self, *flags, **options):
        result = self.command("cmake", "-S", self.source, "-B", self.binary, "-G", self.generator,
                              *SETTINGS, *flags, **options)
        self.assertNotIn("CMake Warning", result.stderr)
        return result

    def build(self, *flags, **options):
        """Returns all that the build printed."""
        result = self.command("cmake", "--build", self.binary, "--config", self.config, "-j2",
                              *flags, **options)
        return result.stdout + result.stderr

    def steps(self, *flags):
        """Builds, and names the headers that were generated and the files that were compiled."""
        log = self.build(*flags)
        return sorted(re.findall(r"Generating (.*\.shape\.h)", log) +
                      re.findall(r"Building C object .*/([^/]*\.c)\.o", log))

    def output(self, program="app", runner=()):
        folder = self.binary / self.config if "Multi" in self.generator else self.binary
        return self.command(*runner, folder / program).stdout

    def assert_builds(self, expected=OUTPUT, **options):
        self.assertNotIn("warning", self.build())
        self.assertEqual(self.output(**options), expected)

    def assert_examples_work(self, lists):
        """Adds the examples that use each part of shapec to a project that has got it."""
        writer = harness.ROOT / "tests/tinyml/every_kernel.py"
        self.command(sys.executable, "-B", writer, "m.tflite")
        for name in "camera", "gguf", "tinyml":
            lists += f'add_subdirectory("{harness.ROOT}/examples/{name}" {name})\n'
        self.write_project(lists)
        self.configure(f"-DTINYML_MODEL={self.dir}/m.tflite")
        self.assertNotIn("warning", self.build())
        self.write("in.bin", bytes(240))
        self.command(self.binary / "tinyml/tinyml", "in.bin", "out.bin")
        self.assertGreater((self.dir / "out.bin").stat().st_size, 1000)
        self.assertIn("in.bin", self.command(self.binary / "gguf/gguf", "in.bin", status=1).stderr)
        self.assertIn("usage", self.command(self.binary / "camera/letterbox", status=2).stderr)

    def assert_idle(self):
        log = self.build()
        if "Ninja" in self.generator:
            self.assertEqual(log, "ninja: no work to do.\n")
        else:
            self.assertEqual([line for line in log.splitlines()
                              if not re.search("Built target|^Consolidate", line)], [])

    def header(self, name="net"):
        found = list(self.binary.rglob(f"{name}.shape.h"))
        self.assertEqual(len(found), 1, found)
        return found[0]

    def cache(self):
        return (self.binary / "CMakeCache.txt").read_text()
