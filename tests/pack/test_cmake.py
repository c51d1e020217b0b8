"""shapec_pack, in a project that uses an installed shapec."""

import harness
import numpy as np
from packing import PackCase

# Each program links the targets of its own name, and each has its own copy of the .shape file.
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(shapec REQUIRED)
set(model MODEL m WEIGHTS "my weights.safetensors")

shapec_pack(alone SHAPE alone/net.shape ${model})

shapec_pack(own SHAPE own/net.shape ${model} DEFINES GAP=8 SECTION .qspi)

shapec_generate(before_shapes before/net.shape other.shape lib/sizes.shape
  IMPORT_DIRS lib DEFINES GAP=12 OTHER=1)
shapec_pack(before SHAPE before/net.shape ${model})

shapec_pack(after SHAPE after/net.shape ${model})
shapec_generate(after_shapes after/net.shape DEFINES GAP=16)

foreach(name alone own before after)
  add_executable(${name}_app main.c)
  target_compile_definitions(${name}_app PRIVATE HEADER="${name}/net.shape.h")
  target_link_libraries(${name}_app PRIVATE ${name} $<TARGET_NAME_IF_EXISTS:${name}_shapes>)
endforeach()
"""
SMALL_PROJECT = """
cmake_minimum_required(VERSION 3.10)
project(user {language})
find_package(shapec REQUIRED)
{lists}
add_executable(app {main})
target_link_libraries(app PRIVATE weights)
"""
PACK = "shapec_pack(weights SHAPE net.shape MODEL m WEIGHTS w.safetensors)\n"
GAP = "const GAP = 4;"
MODEL = "model m { a : i32[] offset(GAP); }"
MAIN = r"""
#include HEADER
int main(void) { return printf("%d %d", NET_M_BYTES, net_m_a_tensor_get(&net_m_packed->a)) < 0; }
"""


class Pack(PackCase):
    def build(self):
        log = self.command("cmake", "--build", "build").stdout
        return log.count("Packing"), [self.command(f"build/{name}_app").stdout
                                      for name in ["alone", "own", "before", "after"]]

    def test_it_follows_shapec_generate_and_its_inputs(self):
        self.command("cmake", "--install", harness.BUILD, "--prefix", self.dir / "prefix")
        for name, content in {
                "CMakeLists.txt": PROJECT, "main.c": MAIN, "other.shape": "const OTHER = 0;",
                "alone/net.shape": GAP + MODEL, "own/net.shape": GAP + MODEL,
                "after/net.shape": GAP + MODEL, "lib/sizes.shape": GAP,
                "before/net.shape": 'import "sizes.shape";' + MODEL}.items():
            self.write(name, content)
        self.weights({"a": np.array(7)}, "my weights.safetensors")
        self.command("cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.dir}/prefix")
        self.assertEqual(self.build(), (4, ["8 7", "12 7", "16 7", "20 7"]))
        self.assertIn(" .qspi ", self.command("readelf", "-S", "build/own_app").stdout)
        self.assertEqual(self.build()[0], 0)
        self.write("lib/sizes.shape", GAP + "const MORE = 1;")
        self.assertEqual(self.build()[0], 1)
        self.weights({"a": np.array(9)}, "my weights.safetensors")
        self.assertEqual(self.build(), (4, ["8 9", "12 9", "16 9", "20 9"]))

    def run_project(self, lists, language="C", main="main.c"):
        """Gives what the program prints. The build folder is among the sources."""
        self.command("cmake", "--install", harness.BUILD, "--prefix", self.dir / "prefix")
        self.write("CMakeLists.txt",
                   SMALL_PROJECT.format(language=language, lists=lists, main=main))
        self.write(main, MAIN.replace("HEADER", '"net.shape.h"'))
        self.weights({"a": np.array(7)})
        self.command("cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.dir}/prefix")
        self.assertNotIn("warning", self.command("cmake", "--build", "build").stdout)
        return self.command("build/app").stdout

    def test_a_project_without_c(self):
        self.write("net.shape", GAP + MODEL)
        self.assertEqual(self.run_project(PACK, "CXX", "main.cpp"), "8 7")

    def test_a_file_that_the_build_makes(self):
        self.write("net.in", GAP + MODEL)
        made = "${CMAKE_BINARY_DIR}/made/net.shape"
        self.assertEqual(self.run_project(
            f"configure_file(net.in {made})\nshapec_generate(shapes {made})\n" +
            PACK.replace("net.shape", made)), "8 7")

    def test_it_follows_what_it_links_and_can_be_exported(self):
        self.write("lib/sizes.shape", GAP)
        self.write("net.shape", 'import "sizes.shape";' + MODEL)
        self.assertEqual(self.run_project(PACK + """
            shapec_generate(sizes lib/sizes.shape BASE_DIR lib DEFINES GAP=8)
            target_link_libraries(weights PUBLIC sizes)
            install(TARGETS weights sizes EXPORT user)
            install(EXPORT user DESTINATION lib/cmake)"""), "12 7")

    def test_misuse(self):
        for arguments, reason in [("MODEL m WEIGHTS w", "SHAPE is missing"),
                                  ("SHAPE s MODEL m WEIGHTS", "WEIGHTS is missing"),
                                  ("s MODEL m WEIGHTS w", "unexpected 's'")]:
            self.write("use.cmake", f'include("{harness.ROOT}/cmake/shapec-pack.cmake")\n'
                                    f"shapec_pack(t {arguments})")
            self.assertIn(reason, self.command("cmake", "-P", "use.cmake", status=1).stderr)


if __name__ == "__main__":
    harness.main()
