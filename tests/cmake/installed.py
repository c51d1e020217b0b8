"""An installation, used from CMake, Make and Meson, and the packages that carry it."""

import re
import shutil
import unittest

import harness
import projects


def manual_block(language):
    """The manual's one example in this language."""
    manual = (harness.ROOT / "docs/cmake.md").read_text(encoding="utf-8")
    block, = re.findall(f"```{language}\n(.*?)```", manual, re.S)
    return block


class FindPackage(projects.Project):
    def test_moved_installation(self):
        self.lay_out(projects.APP)
        self.assert_builds()
        for path in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            for origin in harness.ROOT, harness.BUILD, self.dir:
                self.assertNotIn(str(origin), path.read_text(), path)

    def test_found_through_a_linked_library_folder(self):
        self.install()
        libraries = next(self.prefix.glob("lib*"))
        self.prefix = self.dir / "root"
        self.prefix.mkdir()
        (self.prefix / libraries.name).symlink_to(libraries)
        self.lay_out(projects.APP)
        self.assert_builds()

    def test_moved_tool(self):
        tool = shutil.copy(harness.SHAPEC, self.dir / "elsewhere")
        expected = self.generate("net", projects.NET)
        self.assertEqual(self.command(tool, "net.shape", env={"PATH": ""}).stdout, expected)

    def test_old_policies_cxx_and_a_shared_library(self):
        self.install()
        self.write_project("", {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(user CXX)\n"
                              "add_subdirectory(library)\nfind_package(shapec 0.1 REQUIRED)\n"
                              "add_executable(app empty.cpp)\ntarget_link_libraries(app library)",
            "library/CMakeLists.txt": "find_package(shapec REQUIRED)\n"
                                      "shapec_generate(shapes ../net.shape)\n"
                                      "add_library(library SHARED main.cpp)\n"
                                      "target_link_libraries(library PRIVATE shapes)",
            "library/main.cpp": projects.MAIN, "empty.cpp": ""})
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_builds()
        self.assert_idle()

    def test_missing_executable(self):
        self.lay_out("")
        result = self.configure("-DSHAPEC_EXECUTABLE=/none", status=1)
        self.assertIn("there is no program '/none'", result.stderr)

    def test_quickstart_alone(self):
        self.install()
        self.source = harness.ROOT / "examples/quickstart"
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        expected = self.command(harness.BUILD / "examples/quickstart/quickstart").stdout
        self.assert_builds(expected, program="quickstart")


class Examples(projects.Project):
    def test_each_builds_alone(self):
        self.install()
        for lists in sorted(harness.ROOT.glob("examples/*/CMakeLists.txt")):
            self.source, self.binary = lists.parent, self.dir / lists.parent.name
            if self.source.name != "firmware":  # firmware.py has that
                with self.subTest(self.source.name):
                    self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}")
                    self.assertIn("Generating", self.build())
                    self.assert_idle()


class PkgConfig(projects.Project):
    def setUp(self):
        super().setUp()
        self.install()
        self.environment["PKG_CONFIG_PATH"] = str(next(self.prefix.rglob("pkgconfig")))
        self.edit("sizes.shape", "const SIDE = 4;")
        self.edit("net.shape", projects.NET.replace("const SIDE = 4;", 'import "sizes.shape";'))
        self.edit("main.c", projects.MAIN)

    def check(self, build, idle):
        self.command(*build)
        self.assertEqual(self.output(), projects.OUTPUT)
        self.assertIn(idle, self.command(*build).stdout)
        self.edit("sizes.shape", "const SIDE = 2;")
        self.command(*build)
        self.assertEqual(self.output(), "28 7\n")

    def test_makefile(self):
        self.edit("Makefile", manual_block("make"))
        self.binary = self.source
        self.check(["make", "-j8", "-C", self.source], "is up to date")

    @unittest.skipUnless(shutil.which("meson"), "needs meson")
    def test_meson(self):
        self.edit("meson.build", manual_block("meson"))
        self.command("meson", "setup", self.binary, self.source)
        self.check(["ninja", "-C", self.binary], "no work to do")


class Packages(projects.Project):
    def cpack(self, config, pattern):
        self.command("cpack", "--config", harness.BUILD / config, "-B", self.dir)
        package, = self.dir.glob(pattern)
        return package

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's packaging tools")
    def test_deb(self):
        package = self.cpack("CPackConfig.cmake", "shapec_*.deb")
        self.assertIn("libc6", self.command("dpkg-deb", "--field", package, "Depends").stdout)
        self.command("dpkg-deb", "--extract", package, "root")
        self.prefix = self.dir / "root/usr"
        self.lay_out(projects.APP)
        self.assert_builds()
        self.assert_examples_work("find_package(shapec 0.2 REQUIRED)\n")

        page = self.command("gzip", "-dc", self.prefix / "share/man/man1/shapec.1.gz").stdout
        usage = self.shapec("--help").stdout
        for word in re.findall(r"(?<= )--?[A-Za-z][-a-z]*|(?<=  shapec )[a-z]+", usage):
            self.assertRegex(page.replace("\\-", "-"), rf"\n\.TP\n\.BI? {word}\s")

    def test_source_archive_without_generators_or_libraries(self):
        archive = self.cpack("CPackSourceConfig.cmake", "shapec-*.tar.gz")
        self.command("tar", "xf", archive)
        self.source = self.dir / archive.name.removesuffix(".tar.gz")
        self.assertEqual(list(self.source.rglob("CMakeCache.txt")), [])
        for generator in "re2c", "lemon", "m4", "gm4":
            self.write(f"broken/{generator}", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.environment["PATH"] = f"{self.dir}/broken:{self.environment['PATH']}"
        log = self.configure("-DSHAPEC_BUILD_TESTS=OFF", "-DSHAPEC_BUILD_EXAMPLES=OFF",
                             "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
                             f"-DCMAKE_FIND_ROOT_PATH={self.dir}/broken",
                             "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY").stdout
        self.assertRegex(log, "(?s)jansson was not found.*nanopb was not found")
        self.assertNotRegex(self.cache(), "SHAPEC_(RE2C|LEMON|M4)")
        self.build()
        self.install(self.binary)

        self.source, self.binary = self.dir / "user", self.dir / "user build"
        self.lay_out(projects.APP)
        self.assert_builds()
        self.write("w.safetensors", b"\2\0\0\0\0\0\0\0{}")
        self.write("w.onnx", b"\x08\x07\x3a\0")
        for words, library in [(["describe", "--json", "user/net.shape"], "jansson"),
                               (["import", "w.safetensors"], "jansson"),
                               (["import", "w.onnx"], "nanopb")]:
            result = self.command(self.prefix / "bin/shapec", *words, status=1)
            self.assertIn(library, result.stderr)


if __name__ == "__main__":
    harness.main()
