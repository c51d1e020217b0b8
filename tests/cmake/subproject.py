"""shapec built inside another project, for this machine and for another."""

import json
import re
import shutil
import unittest

import harness
import projects

ADD = "add_subdirectory(shapec)\n"
# Each of these would break shapec's own sources, or its answers, if it reached them.
HOSTILE = """
set(CMAKE_C_STANDARD 99)
set(CMAKE_UNITY_BUILD ON)
set(BUILD_SHARED_LIBS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
string(APPEND CMAKE_C_FLAGS " -ffast-math")
add_compile_options(-Werror -Wunused-macros -Wswitch-enum -Wformat=2)
add_link_options(-static)
include_directories(ours)
enable_testing()
"""
CAST_NAN = """#include "net.shape.h"
#include <string.h>
#include <stdio.h>

int main(void) {
  static net_image image;
  static net_bytes bytes;
  memset(&image, 0xff, sizeof image);
  shape_tensor from = net_image_generic(&image), to = net_bytes_generic(&bytes);
  return shape_copy(&to, &from) || printf("%d\\n", net_bytes_get(&bytes, 0, 0, 0)) < 0;
}
"""


class Subproject(projects.Project):
    def assert_asks_for_nothing(self):
        unasked = "cmocka|PKG_CONFIG|PYTHON|CXX_COMPILER|CPACK_PACKAGE|INSTALL_BINDIR"
        self.assertEqual(re.findall(unasked, self.cache()), [])
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", self.cache())
        self.command("cmake", "--install", self.binary, "--prefix", self.prefix)
        self.assertFalse(self.prefix.exists())


class AddSubdirectory(Subproject):
    generator = "Unix Makefiles"

    def test_hostile_parent(self):
        projects.copy_sources(self.source / "shapec")
        self.write_project(HOSTILE + ADD + projects.APP, {
            "ours/parser.h": "#error", "ours/support/text.h": "#error",
            "net.shape": projects.NET + "tensor bytes : image type(i8);",
            "main.c": CAST_NAN})
        self.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.assert_builds("0\n")
        self.assert_idle()
        self.assert_asks_for_nothing()
        self.assertIn("Total Tests: 0", self.command("ctest", "-N", cwd=self.binary).stdout)
        commands = json.loads((self.binary / "compile_commands.json").read_text())
        ours, = [entry["command"] for entry in commands if "app.dir" in entry["command"]]
        self.assertRegex(ours, "-ffast-math.*-std=gnu99")
        self.assertNotRegex(ours, " -w |-fno-fast-math|-std=c11|-D")


class FetchContent(Subproject):
    def test_git_url(self):
        projects.copy_sources(self.dir / "origin")
        for words in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]:
            self.command("git", "-c", "user.name=test", "-c", "user.email=test@example.com",
                         "-c", "commit.gpgsign=false", *words, cwd=self.dir / "origin")
        fetch = ("include(FetchContent)\n"
                 f"FetchContent_Declare(shapec GIT_REPOSITORY file://{self.dir}/origin\n"
                 "                     GIT_TAG main)\n"
                 "FetchContent_MakeAvailable(shapec)\n")
        self.write_project(fetch + projects.APP)
        self.configure()
        self.assert_builds()
        self.assert_idle()
        self.assert_asks_for_nothing()
        self.assert_examples_work(fetch)


class MultiConfig(projects.Project):
    generator = "Ninja Multi-Config"

    def test_installed_with_its_parent(self):
        self.write_project(f'add_subdirectory("{harness.ROOT}" shapec)' + projects.APP +
                           "install(TARGETS net_shapes EXPORT user)\n"
                           "install(EXPORT user DESTINATION lib/cmake/user)\n")
        self.configure("-DSHAPEC_INSTALL=ON")
        self.assert_builds()
        self.assert_idle()
        self.command("cmake", "--install", self.binary, "--config", "Debug",
                     "--prefix", self.prefix)
        self.command(self.prefix / "bin/shapec", "check", self.source / "net.shape")


@unittest.skipUnless(shutil.which("arm-linux-gnueabihf-gcc") and shutil.which("qemu-arm"),
                     "needs arm-linux-gnueabihf-gcc and qemu-arm")
class Cross(projects.Project):
    """The program is for 32-bit Arm, and the build is not told of the emulator."""

    def setUp(self):
        super().setUp()
        toolchain = self.write("arm.cmake", "set(CMAKE_SYSTEM_NAME Linux)\n"
                               "set(CMAKE_SYSTEM_PROCESSOR arm)\n"
                               "set(CMAKE_EXE_LINKER_FLAGS_INIT -static)\n")
        self.environment.update(CMAKE_TOOLCHAIN_FILE=str(toolchain), CC="arm-linux-gnueabihf-gcc",
                                CFLAGS="-mthumb")

    def check(self):
        self.assert_builds(runner=["qemu-arm"])
        self.assert_idle()

    def check_host_tool(self):
        projects.copy_sources(self.source / "shapec")
        self.write_project(ADD + projects.APP)
        self.configure("-DSHAPEC_HOST_C_FLAGS=-O0")
        self.check()
        template = self.source / "shapec/gen/templates/header.m4"
        self.edit(template, template.read_text().replace("Do not edit", "Hands off"))
        self.check()
        self.assertIn("Hands off", self.header().read_text())

    def test_host_tool_under_ninja(self):
        self.check_host_tool()

    def test_host_tool_under_make(self):
        self.generator = "Unix Makefiles"
        self.check_host_tool()

    def test_given_executable(self):
        self.write_project(f'add_subdirectory("{harness.ROOT}" shapec)' + projects.APP)
        self.configure(f"-DSHAPEC_EXECUTABLE={harness.SHAPEC}")
        self.check()
        self.assertEqual(list(self.binary.rglob("parser.c")), [])

    def test_installation_for_the_build_machine(self):
        self.lay_out(projects.APP)
        self.check()

    def test_installation_for_the_target(self):
        self.command("cmake", "-S", harness.ROOT, "-B", "runtime", "-G", "Ninja",
                     "-DCMAKE_BUILD_TYPE=None")
        self.command("cmake", "--build", "runtime")
        self.install(self.dir / "runtime")
        self.assertFalse((self.prefix / "bin").exists())
        self.environment["PATH"] += f":{harness.SHAPEC.parent}"
        self.lay_out(projects.APP)
        self.check()
        self.assertEqual(list(self.binary.rglob("libshape.a")), [])


if __name__ == "__main__":
    harness.main()
