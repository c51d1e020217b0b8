"""What is generated and compiled again, and when, under each generator."""

import os
import shutil

import harness
import projects
from projects import printing

TWO_PROGRAMS = """
shapec_generate(shapes net.shape sizes.shape other.shape)
foreach(program app other)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE shapes)
endforeach()
"""
FILES = {"sizes.shape": "const N = 3;", "other.shape": "const K = 1;",
         "net.shape": 'import "sizes.shape";\ntensor t : u8[i: N];',
         "app.c": printing("NET_T_BYTES", "net"), "other.c": printing("OTHER_K", "other")}


class Rebuilds(projects.Project):
    def test_edits(self):
        self.lay_out(TWO_PROGRAMS, FILES)
        self.assert_builds("3\n")
        self.assert_idle()

        self.edit("sizes.shape", "const N = 5;")
        self.assertEqual(self.steps(), ["app.c", "net.shape.h", "sizes.shape.h"])
        self.assertEqual(self.output(), "5\n")
        self.assert_idle()

        self.header().unlink()
        self.assertEqual(self.steps(), ["app.c", "net.shape.h"])
        shutil.rmtree(self.binary / "shapes.shapec")
        self.assert_builds("5\n")
        self.assert_idle()

        self.configure()
        self.assertEqual(self.steps(), [])
        os.utime(self.prefix / "bin/shapec")
        self.assertIn("other.shape.h", self.steps())

    def test_removed_import(self):
        lists = TWO_PROGRAMS.replace("sizes.shape ", "")
        self.lay_out(lists + "shapec_generate(sizes sizes.shape)\n"
                     "target_link_libraries(shapes INTERFACE sizes)", FILES)
        self.assert_builds("3\n")
        self.assert_idle()
        self.edit("net.shape", "tensor t : u8[i: 9];")
        self.assert_builds("9\n")
        self.edit("sizes.shape", "const N = 4;")
        self.assertEqual(self.steps(), ["sizes.shape.h"])

        (self.source / "sizes.shape").unlink()
        self.edit("CMakeLists.txt", projects.PREAMBLE + "find_package(shapec)" + lists)
        self.assert_builds("9\n")
        self.assert_idle()

    def test_a_colon_in_the_path_of_an_import(self):
        if "Ninja" not in self.generator:
            return  # CMake's own Makefiles cannot hold such a path
        self.lay_out("shapec_generate(shapes net.shape IMPORT_DIRS v1:2)\n"
                     "add_custom_target(headers ALL)\nadd_dependencies(headers shapes_shapec)",
                     {"net.shape": 'import "sizes.shape";', "v1:2/sizes.shape": "const N = 3;"})
        self.assertEqual(self.steps(), ["net.shape.h"])
        self.assert_idle()
        self.edit("v1:2/sizes.shape", "const N = 4;")
        self.assertEqual(self.steps(), ["net.shape.h"])
        self.assert_idle()

    def test_failed_run(self):
        self.lay_out(projects.APP)
        self.assert_builds()
        before = {path: path.read_bytes() for path in self.header().parent.glob("*.h*")}
        self.edit("net.shape", projects.NET + "const GROUPS = 1376 / 64;\n")
        for _ in range(2):
            self.assertEqual(self.build(status=None).count("net.shape:3:"), 1)
            self.assertEqual({path: path.read_bytes() for path in before}, before)
            self.assertEqual(list(self.binary.rglob(".shapec-*")), [])
        self.edit("net.shape", projects.NET.replace("4", "2"))
        self.assert_builds("28 7\n")

    def test_defines(self):
        self.lay_out(TWO_PROGRAMS.replace("other.shape", "other.shape DEFINES K=2 ${size}"), FILES)
        self.assert_builds("3\n")
        self.assertEqual(self.output("other"), "2\n")
        self.configure("-Dsize=N=8")
        self.assert_builds("8\n")
        self.assert_idle()
        self.configure("-Dsize=M=8")
        for _ in range(2):
            self.assertIn("-D M: there is no such constant", self.build(status=None))
        self.configure("-Dsize=")
        self.assert_builds("3\n")

    def test_race(self):
        # The tool is slow and shows half a header meanwhile, so a compiler that is early must fail.
        tool = self.edit("slow", f'#!/bin/sh\necho run >> "{self.dir}/runs"\n'
                         f'echo "#error" > "$3"\nsleep 0.3\nexec "{harness.SHAPEC}" "$@"\n')
        tool.chmod(0o755)
        self.install()
        user = "add_library(user{0} OBJECT ../main.c)\ntarget_link_libraries(user{0} net_shapes)"
        self.write_project("find_package(shapec)" + projects.APP +
                           "".join(f"add_subdirectory({i})\n" for i in range(3)),
                           {f"{i}/CMakeLists.txt": user.format(i) for i in range(3)})
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DSHAPEC_EXECUTABLE={tool}")
        self.build("-j8")
        self.assertEqual((self.dir / "runs").read_text(), "run\n")
        self.assertEqual(self.output(), projects.OUTPUT)


class Make(Rebuilds):
    generator = "Unix Makefiles"


class Ninja(Rebuilds):
    generator = "Ninja"


class MultiConfig(Rebuilds):
    generator = "Ninja Multi-Config"

    def test_configurations_keep_their_own_headers(self):
        defines = "net.shape DEFINES $<$<CONFIG:Release>:SIDE=2>"
        self.lay_out(projects.APP.replace("net.shape", defines))
        self.assert_builds()
        self.config = "Release"
        self.assert_builds("28 7\n")
        for self.config in "Debug", "Release":
            self.assert_idle()


if __name__ == "__main__":
    harness.main()
