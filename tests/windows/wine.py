"""Builds shapec for Windows, and starts and stops the Wine that the other tests run it in."""

import os
import shlex
import shutil
import subprocess
import unittest

import harness

FOLDER = harness.BUILD / "windows"
INSTALLED = FOLDER / "installed"
LIBRARIES = harness.ROOT / "build" / "windows-libraries"
SETTINGS = {"WINEPREFIX": str(FOLDER / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
ENVIRONMENT = {**os.environ, **SETTINGS}
CROSS = ["-G", "Ninja", "--toolchain", harness.ROOT / "cmake/mingw-w64.cmake",
         f"-DCMAKE_FIND_ROOT_PATH={LIBRARIES}"]
# Debian's `wine` is a script, which complains on standard error if there is no 32-bit Wine.
WINE = shutil.which("wine64", path="/usr/lib/wine") or "wine"

needs_wine = unittest.skipUnless(shutil.which(WINE) and LIBRARIES.is_dir(),
                                 "./dev test --all installs Wine and the libraries for MinGW")


def in_background(*words):
    """Wine's server and services outlive the command, and must not hold the test's pipes."""
    subprocess.run(words, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, timeout=300)


@needs_wine
class Start(harness.Case):
    def test_the_tool_builds_and_is_packaged_as_a_zip(self):
        build = FOLDER / "build"
        log = self.command("cmake", "-S", harness.ROOT, "-B", build, *CROSS,
                           "-DSHAPEC_BUILD_TOOL=ON", "-DCMAKE_C_FLAGS=-Werror",
                           "-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG").stdout
        self.assertNotIn("building without", log)
        self.command("cmake", "--build", build)
        self.command("cpack", "--config", build / "CPackConfig.cmake", "-B", self.dir)
        archive, = self.dir.glob("shapec-*.zip")
        shutil.unpack_archive(archive, self.dir)
        shutil.rmtree(INSTALLED, ignore_errors=True)
        shutil.move(archive.with_suffix(""), INSTALLED)

        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in SETTINGS.items())
        program = shlex.quote(str(INSTALLED / "bin" / "shapec.exe"))
        wrapper = self.write(FOLDER / "shapec",
                             f'#!/bin/sh\n{settings} exec {WINE} {program} "$@"\n')
        wrapper.chmod(0o755)
        (FOLDER / "wine").mkdir(exist_ok=True)
        in_background("wineserver", "-p900")
        in_background(WINE, "wineboot")
        self.assertEqual(self.command(wrapper, "--version").stdout, self.shapec("--version").stdout)


@needs_wine
class Stop(harness.Case):
    def test_the_server_ends(self):
        in_background("wineserver", "-k")
        self.command("wineserver", "-w", env=ENVIRONMENT, timeout=60)


if __name__ == "__main__":
    harness.main()
