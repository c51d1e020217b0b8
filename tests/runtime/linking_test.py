"""A program links only the parts of libshape that it calls, with no help from linker flags."""

import harness

HOSTED = {"malloc", "free", "fopen", "fprintf", "snprintf"}
PARTS = {"shape_count", "shape_dims_set", "shape_view_slice", "shape_layout_slice",
         "shape_tensor_init", "shape_tensor_get", "shape_iterator_init", "shape_copy",
         "shape_blob_reshape", "shape_blob_update", "shape_tensor_print", "shape_tensor_save_npy",
         "shape_status_text"}


class Linking(harness.Case):
    def linked(self, function):
        self.compile("int main(void) { return 0; }", f"-Wl,-u,{function}")
        lines = self.command("nm", "program").stdout.splitlines()
        return {line.split()[-1].split("@")[0] for line in lines} & (PARTS | HOSTED)

    def test_each_part_brings_only_what_it_needs(self):
        needs = {
            "shape_status_text": set(),
            "shape_blob_update": set(),
            "shape_count": set(),
            "shape_dims_set": {"shape_count"},
            "shape_tensor_init": {"shape_count"},
            "shape_view_slice": {"shape_count", "shape_layout_slice"},
            "shape_iterator_init": {"shape_count", "shape_tensor_init"},
            "shape_tensor_get": {"shape_count", "shape_tensor_init"},
            "shape_blob_reshape": {"shape_count", "shape_dims_set", "shape_blob_update", "malloc",
                                   "free"},
        }
        for function, others in needs.items():
            with self.subTest(function):
                self.assertEqual(self.linked(function), {function} | others)

    def test_the_only_mutable_global_remembers_the_processors_instructions(self):
        lines = self.command("nm", "--format=sysv", harness.LIBSHAPE).stdout.splitlines()
        symbols = [(line.split()[0], line.split("|")[-1]) for line in lines if "|" in line]
        self.assertIn(("shape_count", ".text"), symbols)
        writable = {".data", ".data.rel", ".data.rel.local", ".bss", "*COM*"}
        mutable = {name.split(".")[0] for name, section in symbols if section in writable}
        self.assertLessEqual(mutable, {"path"})


if __name__ == "__main__":
    harness.main()
