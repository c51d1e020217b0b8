"""Where headers lie, and imports within and across targets."""

import harness
import projects
from projects import printing

APP = "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE {})\n"
SIZES = "const N = 3;"


def importing(path):
    return f'import "{path}";\ntensor t : u8[i: N];'


class Paths(projects.Project):
    def test_same_base_name(self):
        self.lay_out("shapec_generate(shapes a/m.shape b/m.shape)\n" + APP.format("shapes"),
                     {"a/m.shape": "tensor x : u8[i: 2];", "b/m.shape": "tensor y : u8[i: 5];",
                      "main.c": printing("M_X_BYTES * M_Y_BYTES", "a/m", "b/m")})
        self.assert_builds("10\n")

    def test_base_dir_and_spaces(self):
        self.lay_out('shapec_generate(shapes "my shapes/a b/c d.shape" BASE_DIR "my shapes/")\n' +
                     APP.format("shapes"),
                     {"my shapes/a b/c d.shape": SIZES, "main.c": printing("C_D_N", "a b/c d")})
        self.assert_builds("3\n")
        self.assert_idle()

    def test_files_outside_the_project(self):
        self.write("outside/sizes.shape", SIZES)
        self.lay_out('file(CONFIGURE OUTPUT made.shape CONTENT "const K = 7;")\n'
                     "shapec_generate(shapes net.shape ../outside/sizes.shape\n"
                     "                ${CMAKE_CURRENT_BINARY_DIR}/made.shape)\n" +
                     APP.format("shapes"),
                     {"net.shape": importing("../outside/sizes.shape"),
                      "main.c": printing("NET_T_BYTES * MADE_K", "net", "made")})
        self.assert_builds("21\n")
        self.assertEqual(list(self.dir.glob("*/sizes.shape.h")), [])

    def test_import_dirs_in_one_target(self):
        self.lay_out("shapec_generate(shapes a/net.shape b/sizes.shape c/k.shape IMPORT_DIRS b)\n" +
                     APP.format("shapes"),
                     {"a/net.shape": 'import "c/k.shape";' + importing("sizes.shape"),
                      "b/sizes.shape": SIZES, "c/k.shape": "const K = 7;",
                      "main.c": printing("NET_T_BYTES * K_K", "a/net")})
        self.assert_builds("21\n")

    def test_call_made_at_the_end_of_the_project(self):
        self.lay_out("shapec_generate(first sizes.shape)\n"
                     "cmake_language(DEFER CALL shapec_generate shapes sizes.shape DEFINES N=4)\n" +
                     APP.format("shapes"),
                     {"sizes.shape": SIZES, "main.c": printing("SIZES_N", "sizes")})
        self.assert_builds("4\n")

    def test_empty_base_dir_is_the_default(self):
        self.lay_out('shapec_generate(shapes net.shape BASE_DIR "")\n' + APP.format("shapes"))
        self.assert_builds()

    def test_misuse(self):
        for call, message in [("", "name at least one .shape file"),
                              ("net.shape BASE_DIR", "BASE_DIR needs a folder")]:
            self.assertIn(message, self.lay_out(f"shapec_generate(shapes {call})", status=1).stderr)


class AcrossTargets(projects.Project):
    def check(self, lists, header, files):
        self.lay_out(lists, {"lib/common/sizes.shape": SIZES,
                             "main.c": printing("NET_T_BYTES", header), **files})
        self.assert_builds("3\n")
        self.edit("lib/common/sizes.shape", "const N = 5;")
        self.assert_builds("5\n")
        self.assert_idle()

    def check_linked(self, path):
        """The imported target comes later, in another folder, behind an alias."""
        self.check("add_subdirectory(net)\nadd_subdirectory(lib/common)\n" + APP.format("net"),
                   "net",
                   {"net/CMakeLists.txt": "shapec_generate(net net.shape)\n"
                                          "target_link_libraries(net INTERFACE my::common)",
                    "lib/common/CMakeLists.txt": "shapec_generate(common sizes.shape)\n"
                                                 "add_library(my::common ALIAS common)",
                    "net/net.shape": importing(path)})

    def test_linked(self):
        self.check_linked("sizes.shape")

    def test_linked_by_relative_path(self):
        self.check_linked("../lib/common/sizes.shape")

    def test_linked_by_relative_path_under_make(self):
        self.generator = "Unix Makefiles"
        self.check_linked("../lib/common/sizes.shape")

    def test_import_dirs(self):
        self.check("shapec_generate(common lib/common/sizes.shape)\n"
                   "shapec_generate(net net.shape IMPORT_DIRS lib/common)\n" +
                   APP.format("net common"), "net", {"net.shape": importing("sizes.shape")})

    def test_import_dirs_above_the_other_base(self):
        self.check("shapec_generate(common lib/common/sizes.shape BASE_DIR lib/common)\n"
                   "shapec_generate(net net.shape IMPORT_DIRS lib)\n" + APP.format("net common"),
                   "net", {"net.shape": importing("common/sizes.shape")})

    def test_relative_path_with_both_linked_to_the_program(self):
        self.check("shapec_generate(common lib/common/sizes.shape)\n"
                   "shapec_generate(net net/net.shape)\n" + APP.format("net common"),
                   "net/net", {"net/net.shape": importing("../lib/common/sizes.shape")})

    def test_defines_pass_along_links(self):
        self.lay_out("shapec_generate(common sizes.shape other.shape DEFINES N=6 UNSEEN=1)\n"
                     "shapec_generate(middle middle.shape)\n"
                     "shapec_generate(net net.shape DEFINES K=7)\n"
                     "target_link_libraries(middle INTERFACE common)\n"
                     "target_link_libraries(net INTERFACE middle)\n" + APP.format("net"),
                     {"sizes.shape": SIZES, "other.shape": "const UNSEEN = 0;",
                      "middle.shape": importing("sizes.shape"),
                      "net.shape": 'import "middle.shape"; const K = 1; tensor u : u8[i: N * K];',
                      "main.c": printing("NET_U_BYTES + MIDDLE_T_BYTES", "net")})
        self.assert_builds("48\n")

    def test_one_file_with_two_sets_of_defines(self):
        self.lay_out("foreach(n 2 7)\n"
                     "  shapec_generate(shapes${n} net.shape sizes.shape DEFINES N=${n})\n"
                     "  add_executable(app${n} main.c)\n"
                     "  target_link_libraries(app${n} PRIVATE shapes${n})\n"
                     "endforeach()\n",
                     {"sizes.shape": SIZES, "net.shape": importing("sizes.shape"),
                      "main.c": printing("NET_T_BYTES", "net")})
        self.assert_builds("2\n", program="app2")
        self.assertEqual(self.output("app7"), "7\n")


if __name__ == "__main__":
    harness.main()
