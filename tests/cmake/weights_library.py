"""shapec::weights and shape-weights, in projects that ask for them and in those that do not."""

import re
import shlex
import shutil
import sys
import unittest

import harness
import projects

sys.path.append(str(harness.ROOT / "tests" / "weights"))
import writers  # noqa: E402

READER = r"""#include <shape/weights.h>
#include <stdio.h>

int show(const char *path);
int show(const char *path) {
  shape_weights *files;
  shape_tensor w;
  if (shape_weights_open(&files, path) || shape_weights_find(files, "w", &w))
    printf("%s\n", shape_weights_error(files));
  else
    printf("%d\n", *(const int8_t *)w.data);
  shape_weights_close(files);
  return 0;
}
"""
MAIN = """int show(const char *path);
int main(void) { return show("w.gguf") + show("w.safetensors"); }
"""
FILES = {"reader.c": READER, "show.c": MAIN}
SHOW = """
add_executable(show show.c reader.c)
target_link_libraries(show PRIVATE shapec::weights)
"""
WITHOUT_JANSSON = "5\nw.safetensors: reading safetensors needs jansson"


class Project(projects.Project):
    def setUp(self):
        super().setUp()
        self.write("w.gguf", writers.gguf([("w", 24, [1], b"\5")]))
        self.write("w.safetensors", writers.safetensors({"w": ("I8", [1], b"\6")}))


class Installed(Project):
    def test_only_those_that_ask_get_it_and_no_private_name_is_exported(self):
        self.lay_out(projects.APP + """
            add_library(reader SHARED reader.c)
            target_link_libraries(reader PRIVATE shapec::weights)
            add_executable(show show.c)
            target_link_libraries(show PRIVATE reader)""", FILES)
        self.assert_builds("5\n6\n", program="show")
        self.assertNotIn("shape_weights", self.command("nm", self.binary / "app").stdout)
        self.assertNotIn("jansson", self.command("ninja", "-C", self.binary, "-t", "commands",
                                                 "app").stdout)

        public = "".join(path.read_text() for path in harness.INCLUDE.rglob("*.h"))
        exported = self.command("nm", "-D", "--defined-only", "--format=just-symbols",
                                self.binary / "libreader.so").stdout.split()
        self.assertIn("shape_weights_open", exported)
        self.assertEqual([name for name in exported if not re.search(rf"\b{name}\(", public)],
                         ["show"])

    def test_every_name_in_the_archive_has_the_prefix(self):
        archive = harness.BUILD / "runtime/weights/libshape-weights.a"
        names = self.command("nm", "-g", "--defined-only", "--format=just-symbols", archive).stdout
        self.assertEqual([name for name in names.split() if not name.startswith("shape_")], [])
        needs = self.command("nm", "-u", "--format=just-symbols", archive).stdout.split()
        self.assertFalse({"exit", "abort", "stderr", "stdout", "printf", "puts"} & set(needs))

    def test_pkg_config(self):
        self.install()
        self.environment["PKG_CONFIG_PATH"] = str(next(self.prefix.rglob("pkgconfig")))
        flags = self.command("pkg-config", "--cflags", "--libs", "shape-weights").stdout
        self.command("gcc", *(self.write(*file) for file in FILES.items()), *shlex.split(flags))
        self.assertEqual(self.command("./a.out").stdout, "5\n6\n")
        self.assertNotRegex(self.command("pkg-config", "--libs", "shape").stdout, "weights|jansson")


class FromSource(Project):
    TOOL = f"-DSHAPEC_EXECUTABLE={harness.SHAPEC}"

    def test_in_a_subdirectory_it_is_built_only_when_it_is_linked(self):
        lists = f'add_subdirectory("{harness.ROOT}" shapec)\n' + projects.APP
        self.write_project(lists, FILES)
        self.configure(self.TOOL)
        self.assertNotIn("gguf.c", self.build())
        self.write_project(lists + SHOW, FILES)
        self.assert_builds("5\n6\n", program="show")

    @unittest.skipUnless(shutil.which("s390x-linux-gnu-gcc") and shutil.which("qemu-s390x"),
                         "needs s390x-linux-gnu-gcc and qemu-s390x")
    def test_a_cross_build_without_jansson_reads_gguf(self):
        self.install()
        self.write_project("find_package(shapec REQUIRED)\n" + SHOW, FILES)
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_SYSTEM_NAME=Linux",
                       "-DCMAKE_SYSTEM_PROCESSOR=s390x", "-DCMAKE_C_COMPILER=s390x-linux-gnu-gcc",
                       "-DCMAKE_EXE_LINKER_FLAGS=-static")
        self.assertNotIn("warning", self.build())
        self.assertIn(WITHOUT_JANSSON, self.output("show", ["qemu-s390x"]))


if __name__ == "__main__":
    harness.main()
