"""What is particular to Windows: its paths, its line endings, and its way of mapping files."""

import json
import subprocess
import sys

import numpy as np

import harness
import wine

sys.path.append(str(harness.ROOT / "tests" / "weights"))
import writers  # noqa: E402

TOOL = [wine.WINE, wine.INSTALLED / "bin" / "shapec.exe"]
FOLDER = "mes modèles 模型"
NET = """import "größen.shape";
/// Ещё один.
model weights { w : f16[i: N] align(131072); }
arena a { x : u8[i: 3]; step s : x -> ; }
"""
# In these bytes a stream in text mode would find line ends and an end of file.
VALUES = np.frombuffer(b"\n\r\r\n\x1a\x1a", np.float16)

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(shapec REQUIRED)
shapec_generate(shapes net.shape größen.shape)
add_executable(app main.c)
target_link_libraries(app PRIVATE shapes shapec::weights)
"""
MAIN = r"""#include "net.shape.h"
#include <shape/weights.h>
#include <errno.h>
#include <stdio.h>

#define REQUIRE(condition) if (!(condition)) return printf("line %d\n", __LINE__), 1

int main(void) {
  const net_weights *mapped;
  shape_file file;
  REQUIRE(net_weights_map(&mapped, &file, "mes modèles 模型\\net.image") == SHAPE_OK);
  REQUIRE((uintptr_t)mapped % NET_WEIGHTS_ALIGN == 0);
  REQUIRE(shape_image_verify(file.data, file.bytes) == SHAPE_OK);
  REQUIRE(net_weights_save(mapped, "mes modèles 模型\\копия.image") == SHAPE_OK);
  REQUIRE(net_weights_save(mapped, "mes modèles 模型/копия.image") == SHAPE_OK);
  printf("%d", mapped->w.data[2]);
  shape_file_close(&file);
  REQUIRE(net_weights_map(&mapped, &file, "absent") == SHAPE_IO_ERROR && errno == ENOENT);

  shape_weights *files;
  shape_tensor tensor;
  REQUIRE(shape_weights_open(&files, "mes modèles 模型\\m.safetensors.index.json") == SHAPE_OK);
  REQUIRE(shape_weights_find(files, "w", &tensor) == SHAPE_OK && tensor.dtype == SHAPE_F16);
  printf(" %d", ((const uint16_t *)tensor.data)[0]);
  shape_weights_close(files);
  REQUIRE(shape_weights_open(&files, "mes modèles 模型\\outside.index.json") != SHAPE_OK);
  printf(" %s", shape_weights_error(files));
  shape_weights_close(files);
  return 0;
}
"""


@wine.needs_wine
class Windows(harness.Case):
    def setUp(self):
        super().setUp()
        self.folder = self.dir / FOLDER
        self.write(self.folder / "net.shape", NET)
        self.write(self.folder / "größen.shape", "prefix sizes; const N = 3;")
        self.write(self.folder / "część.safetensors",
                   writers.safetensors({"w": ("F16", [3], VALUES.tobytes())}))

    def windows(self, *words, **options):
        return self.command(*TOOL, *words, env=wine.ENVIRONMENT, **options)

    def spellings(self, name):
        backwards = str(self.folder / name).replace("/", "\\")
        return [f"{FOLDER}\\{name}", f"{FOLDER}/{name}", f"Z:{backwards}",
                f"z:{self.folder / name}", backwards]

    def test_every_spelling_of_a_path_gives_the_same_header(self):
        header = self.shapec(self.folder / "net.shape").stdout.encode()
        for source, output in zip(self.spellings("net.shape"), self.spellings("вывод.h")):
            self.write(self.folder / "вывод.h", "old")
            self.windows(source, "-o", output)
            self.assertEqual((self.folder / "вывод.h").read_bytes(), header, source)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_standard_output_has_the_same_bytes_as_on_linux(self):
        net, weights = f"{FOLDER}/net.shape", f"{FOLDER}/część.safetensors"
        for words in ([net], ["describe", net], ["describe", "--json", net],
                      ["describe", "--svg", net], ["import", weights],
                      ["pack", net, "weights", weights, "-o", "-"]):
            linux = subprocess.check_output([harness.SHAPEC, *words], cwd=self.dir)
            for slash in "/", "\\":
                with open(self.dir / "printed", "wb") as printed:
                    self.windows(*(word.replace("/", slash) for word in words), stdout=printed)
                self.assertEqual((self.dir / "printed").read_bytes(), linux, words)

    def test_a_file_is_one_file_under_every_spelling(self):
        for output in [*self.spellings("größen.shape"), f"{FOLDER}\\NET.SHAPE"]:
            refused = self.windows(f"{FOLDER}\\net.shape", "-o", output, status=1)
            self.assertIn("overwritten", refused.stderr)
        self.assertIn("the same file", self.windows(f"{FOLDER}\\net.shape", "-o", "b.h",
                                                    "--depfile", ".\\B.H", status=2).stderr)

    def test_a_failed_run_leaves_the_old_output_and_names_the_file(self):
        self.write(self.folder / "größen.shape", "const N = ;")
        self.write("net.h", "old")
        refused = self.windows(f"{FOLDER}\\net.shape", "-o", "net.h", status=1)
        self.assertIn(f"{FOLDER}\\größen.shape:1:11: error:", refused.stderr)
        self.assertEqual((self.dir / "net.h").read_text(), "old")

    def test_a_depfile_leaves_a_drive_as_it_is(self):
        self.write("m.shape", "const A = 1;")
        self.windows(f"Z:{self.dir}/m.shape", "-o", "m.h", "--depfile", "m.d")
        self.assertEqual((self.dir / "m.d").read_bytes(), f"m.h: Z:{self.dir}/m.shape\n".encode())

    def test_the_null_device_is_written(self):
        self.assertEqual(self.windows(f"{FOLDER}\\net.shape", "-o", "NUL").stdout, "")
        self.assertEqual([path.name for path in self.dir.iterdir()], [FOLDER])

    def test_a_program_maps_saves_and_opens_weights(self):
        self.write(self.folder / "CMakeLists.txt", PROJECT)
        self.write(self.folder / "main.c", MAIN)
        for name, shard in ("m.safetensors", "część"), ("outside", "..\\część"):
            self.write(self.folder / f"{name}.index.json",
                       json.dumps({"weight_map": {"w": f"{shard}.safetensors"}}))
        self.write("część.safetensors", (self.folder / "część.safetensors").read_bytes())
        self.shapec("pack", "net.shape", "weights", "część.safetensors", "-o", "net.image",
                    cwd=self.folder)
        self.command("cmake", "-S", self.folder, "-B", "build", *wine.CROSS,
                     f"-Dshapec_DIR={wine.INSTALLED}/lib/cmake/shapec",
                     f"-DSHAPEC_EXECUTABLE={harness.SHAPEC}")
        self.command("cmake", "--build", "build")
        printed = self.command(wine.WINE, "build/app.exe", env=wine.ENVIRONMENT).stdout
        self.assertRegex(printed, f"^{0x1a1a} {0x0d0a} .*outside.index.json.*folder")
        self.assertEqual((self.folder / "копия.image").read_bytes(),
                         (self.folder / "net.image").read_bytes())


if __name__ == "__main__":
    harness.main()
