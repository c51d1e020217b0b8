"""Models in several files, through import and pack; and weights that outgrow memory."""

import json
import os
import re
import resource
import subprocess

import harness
import numpy as np
from packing import PackCase, checkpoints, writers

ROW = np.arange(32, dtype="<f4")
TENSORS = [(f"blk.{i}.norm", 0, [32], (ROW + i).tobytes()) for i in range(4)]
PARTS = [[], TENSORS[:3], TENSORS[3:]]
WHOLE = b"".join(tensor[3] for tensor in TENSORS)

# Dumps the model, if it lies in the section, whose bounds the linker gives these names.
DUMP_SECTION = r"""
#include "net.shape.h"
extern const char __start_flash_weights[], __stop_flash_weights[];
int main(void) {
  uintptr_t model = (uintptr_t)net_weights_packed;
  if (model < (uintptr_t)__start_flash_weights) return 2;
  if (model + NET_WEIGHTS_BYTES > (uintptr_t)__stop_flash_weights) return 3;
  FILE *file = fopen("dump", "wb");
  if (fwrite(net_weights_packed, 1, NET_WEIGHTS_BYTES, file) != NET_WEIGHTS_BYTES) return 4;
  return fclose(file) != 0;
}
"""


def declarations(source):
    return re.sub(r"(?m)^//.*\n", "", source)


class ShardCase(PackCase):
    def write_all(self, files, folder="."):
        return [str(self.write(f"{folder}/{name}", content).relative_to(self.dir))
                for name, content in files.items()]

    def imported(self, *files):
        self.shapec("import", *files, "-o", "net.shape")
        return declarations((self.dir / "net.shape").read_text())

    def packed(self, *files, **options):
        self.shapec("pack", "net.shape", "weights", *files, "--raw", "-o", "out", "--depfile",
                    "out.d", **options)
        return (self.dir / "out").read_bytes()

    def import_error(self, *files):
        return self.shapec("import", *files, status=1).stderr


class Split(ShardCase):
    def check_whole_way(self, whole, parts):
        """The parts import as one model, pack into a section, and are read by a C program."""
        expected_source, expected_bytes = self.imported(whole), self.packed(whole)
        self.assertEqual(self.imported(*parts), expected_source)
        self.shapec("net.shape", "-o", "net.shape.h")
        self.shapec("pack", "net.shape", "weights", *parts, "--section", "flash_weights",
                    "-o", "weights.c")
        self.run_program(DUMP_SECTION, "weights.c")
        self.assertEqual((self.dir / "dump").read_bytes(), expected_bytes)
        return expected_bytes

    def test_from_parts_to_a_section(self):
        parts = self.write_all(checkpoints.split_gguf("m", PARTS))
        whole = self.write("whole.gguf", writers.gguf(TENSORS))
        self.assertEqual(self.check_whole_way(whole, parts), WHOLE)

    @harness.needs_data
    def test_from_the_parts_of_llama_cpp_to_a_section(self):
        faults = harness.DATA / "faults"
        self.check_whole_way(faults / "whole.gguf", sorted(faults.glob("part-*-of-00003.gguf")))

    def test_any_parts_find_the_others(self):
        first, second, third = self.write_all(checkpoints.split_gguf("m", PARTS), "a b")
        expected = self.imported(self.write("whole.gguf", writers.gguf(TENSORS)))
        for given in [first], [third], [third, f"./{second}"], [second, first, third, second]:
            self.assertEqual(self.imported(*given), expected)
            self.assertEqual(self.packed(*given), WHOLE)
            self.assertEqual((self.dir / "out.d").read_text().count("-of-00003.gguf \\"), 2)
        self.assertIn("would be overwritten",
                      self.shapec("import", first, "-o", third, status=1).stderr)

    def test_renamed_parts_must_all_be_given(self):
        names = self.write_all(dict(zip("abc", checkpoints.split_gguf("m", PARTS).values())))
        self.imported(*reversed(names))
        self.assertEqual(self.packed(*names), WHOLE)
        self.assertIn("b: error: this is part 2 of 3 of a model", self.import_error("b", "a"))

    def test_a_missing_part(self):
        first, second, third = self.write_all(checkpoints.split_gguf("m", PARTS))
        (self.dir / third).unlink()
        self.assertRegex(self.import_error(first), f"^{third}: error: cannot open it")
        self.assertEqual(self.raw('model m { a : f32[i: 32] key("blk.0.norm"); }', files=[second]),
                         ROW.tobytes())
        self.assertIn("whose part 3 was not found", self.refusal(
            'model m { a : f32[i: 32] key("blk.3.norm"); }', files=[first]))

    def test_parts_that_do_not_belong_together(self):
        first, _, third = self.write_all(checkpoints.split_gguf("m", PARTS))
        for content in [writers.gguf(TENSORS[3:]),
                        checkpoints.split_gguf("m", PARTS, total=5)[third],
                        checkpoints.split_gguf("m", PARTS, no=1)[third]]:
            self.write(third, content)
            self.assertRegex(self.import_error(first), f"^{third}: error: .* make it part 3 of")
        self.write_all(checkpoints.split_gguf("m", PARTS, total=5))
        self.assertIn("its parts have 4 tensors, but it states 5", self.import_error(first))
        self.write_all(checkpoints.split_gguf("m", PARTS, no=3))
        self.assertIn("split.no", self.import_error(first))

    def test_a_file_that_was_merged_from_parts_is_whole(self):
        merged, = checkpoints.split_gguf("m", [TENSORS], count=0).values()
        self.imported(self.write("merged.gguf", merged))
        self.assertEqual(self.packed("merged.gguf"), WHOLE)

    def test_metadata_that_changes_what_bytes_mean_gets_a_note(self):
        def notes(layout, version):
            return self.shapec("import", self.write("m.gguf", writers.gguf(
                TENSORS, checkpoints.metadata({
                    "general.architecture": (checkpoints.STRING, "llama"),
                    "llama.tensor_data_layout": (checkpoints.STRING, layout),
                    "general.quantization_version": (checkpoints.UINT32, version)})))).stderr
        self.assertRegex(notes("Meta AI original pth", 1),
                         'quantization_version", which is 1.*\n.*"Meta AI original pth"')
        self.assertNotRegex(notes("reference", 2), "quantization|layout")


def f32(key):
    return {key: ("F32", [32], ROW.tobytes())}


class Index(ShardCase):
    SHARDS = {f"model-{i}.safetensors": {key: ("F32", shape, data)}
              for i, (key, _, shape, data) in enumerate(TENSORS)}

    def test_an_index_or_its_shards_are_one_model(self):
        index, *shards = self.write_all(checkpoints.sharded(self.SHARDS), "snapshot")
        expected = self.imported(self.write("whole.gguf", writers.gguf(TENSORS)))
        for given in [index], shards, [index, *shards]:
            self.assertEqual(self.imported(*given), expected)
            self.assertEqual(self.packed(*given), WHOLE)
            self.assertIn(shards[-1], (self.dir / "out.d").read_text())

    def test_an_index_as_an_editor_saves_it(self):
        index, *_ = self.write_all(checkpoints.sharded(self.SHARDS))
        text = (self.dir / index).read_text()
        self.write(index, "\ufeff \t" + text.replace("\n", "\r\n"))
        self.imported(index)
        self.assertEqual(self.packed(index), WHOLE)

    @harness.posix_only
    def test_shards_may_be_links_out_of_the_folder(self):
        (self.dir / "snapshot").mkdir()
        for number, (name, content) in enumerate(checkpoints.sharded(self.SHARDS).items()):
            self.write(f"blobs/{number}", content)
            (self.dir / "snapshot" / name).symlink_to(f"../blobs/{number}")
        self.imported("snapshot/model.safetensors.index.json")
        self.assertEqual(self.packed("snapshot/model.safetensors.index.json"), WHOLE)

    def test_an_index_names_only_files_in_its_folder(self):
        outside = self.write("outside", writers.safetensors(f32("a")))
        self.write("m/below/inside", writers.safetensors(f32("a")))
        self.write("m/index.json", json.dumps({"weight_map": {"a": "./below/inside"}}))
        self.imported("m/index.json")
        for name, cause in [("../outside", "outside the index's folder"),
                            ("below/../../outside", "outside the index's folder"),
                            (str(outside), "outside the index's folder"),
                            ("index.json", "where a shard should be"), ("below", "a folder"),
                            ("absent", "m/absent: error: cannot open"), ("", "a file's name"),
                            ("below/inside\0x", "a file's name"), (3, "a file's name")]:
            self.write("m/index.json", json.dumps({"weight_map": {"a": name}}))
            self.assertIn(cause, self.import_error("m/index.json"))

    def test_the_index_says_which_shard_has_a_key(self):
        self.write("x", writers.safetensors({"a": ("U8", [1], b"1"), "b": ("U8", [1], b"2")}))
        self.write("y", writers.safetensors({"b": ("U8", [1], b"3"), "c": ("U8", [1], b"4")}))
        self.write("index.json", json.dumps({"weight_map": {"a": "x", "b": "y"}}))
        self.imported("index.json")
        self.assertEqual(self.packed("index.json"), b"134")
        self.assertIn('y: error: tensor "b" is also in x', self.import_error("x", "y"))
        self.write("index.json", json.dumps({"weight_map": {"a": "x", "c": "x", "b": "y"}}))
        self.assertIn('tensor "c" is not in "x"', self.import_error("index.json"))

    def test_a_model_with_a_graph_is_no_shard(self):
        self.write("x", writers.safetensors(f32("a")))
        self.write("m.onnx", writers.onnx())
        self.assertIn("m.onnx: error: it holds a whole model", self.import_error("x", "m.onnx"))

    @harness.posix_only
    def test_more_shards_than_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        index, *shards = self.write_all(checkpoints.sharded(
            {f"{i:04}": {f"w.{i}": ("U8", [1], bytes([i % 256]))} for i in range(1100)}))
        self.write("net.shape", "model weights { w[1100] : u8[i: 1]; }")
        for given in [index], shards:
            self.assertEqual(self.packed(*given, preexec_fn=limit),
                             bytes(i % 256 for i in range(1100)))


class Sections(PackCase):
    def test_each_compiler_puts_the_weights_there(self):
        self.weights({"a": ROW})
        self.pack("model m align(64) { a : f32[i: 32]; }", "--section", ".qspi", output="out.c")
        for compiler in "gcc", "clang-19", "g++", "clang++-19":
            self.command(compiler, *harness.WARNINGS, "-x", "c++" if "++" in compiler else "c",
                         "-c", "out.c")
            self.command("objcopy", "-O", "binary", "-j", ".qspi", "out.o", "section")
            self.assertEqual((self.dir / "section").read_bytes()[:128], ROW.tobytes())

    def test_a_section_needs_c_source_and_a_plain_name(self):
        for name, output in [(".qspi", "out"), ("", "out.c"), ('a"b', "out.c"), ("a\nb", "out.c")]:
            said = self.pack("model m {}", "--section", name, output=output, status=2).stderr
            self.assertIn("--section", said)


class LargeWeights(PackCase):
    @harness.posix_only
    def test_temporary_copies_go_to_tmpdir(self):
        self.write("a.npy", writers.npy(np.zeros(3 << 20, ">f4")))
        source = f"model m {{ a : f32[i: {3 << 20}]; }}"
        self.assertIn("needs a temporary copy", self.refusal(
            source, files=["a.npy"], env={**os.environ, "TMPDIR": str(self.dir / "absent")}))
        (self.dir / "scratch").mkdir()
        self.pack(source, files=["a.npy"], env={**os.environ, "TMPDIR": str(self.dir / "scratch")})
        self.assertEqual(list((self.dir / "scratch").iterdir()), [])

    def test_a_tall_matrix_is_transposed_with_or_without_a_temporary_file(self):
        rows = 300_007
        matrix = np.arange(rows * 64, dtype="<u4").astype("<u2").reshape(rows, 64)
        matrix[:, 0] = np.arange(rows) % 65521
        self.write("a.npy", writers.npy(matrix))
        for folder in self.dir, self.dir / "absent":
            packed = self.raw(f"model m {{ a : u16[a: {rows}, b: 64] order(b, a); }}",
                              files=["a.npy"], env={**os.environ, "TMPDIR": str(folder)})
            self.assertTrue(packed == matrix.T.tobytes())

    def pack_while(self, disturb):
        """Calls `disturb` on a file, a shard and external data, each in the midst of a pack. The
        output is a pipe, so pack waits for the test to read on."""
        zeros = bytes(4 << 20)
        self.write("index.json", json.dumps({"weight_map": {"a": "shard"}}))
        self.write("a.onnx", writers.onnx([writers.onnx_tensor(
            "a", 2, [len(zeros)], writers.onnx_external(location="external"))]))
        shard = writers.safetensors({"a": ("U8", [len(zeros)], zeros)})
        for given, name, content in [("shard", "shard", shard), ("index.json", "shard", shard),
                                     ("a.onnx", "external", zeros)]:
            for dtype in "u8", "i16":
                self.write(name, content)
                os.utime(self.dir / name, (0, 0))
                self.write("net.shape", f'model m {{ pad : u8[i: {len(zeros)}] key("a"); '
                                        f"a : {dtype}[i: {len(zeros)}]; }}")
                with subprocess.Popen([harness.SHAPEC, "pack", "net.shape", "m", given, "--raw",
                                       "-o", "-"], cwd=self.dir, stdout=subprocess.PIPE,
                                      stderr=subprocess.PIPE) as pack:
                    pack.stdout.read(1 if dtype == "u8" else len(zeros) - (1 << 20))
                    disturb(self.dir / name, content)
                    said = pack.communicate()[1].decode()
                yield name, pack.returncode, said

    @harness.posix_only
    def test_a_file_that_is_cut_while_pack_runs(self):
        for end in 0, 1000, -1:
            for name, status, said in self.pack_while(
                    lambda path, content: os.truncate(path, len(content[:end]))):
                self.assertEqual(status, 1, said)
                self.assertRegex(said, f"{name}.*cut short")

    @harness.posix_only
    def test_a_file_that_is_written_again_while_pack_runs(self):
        """As by cp, which leaves it with its old size."""
        for name, status, said in self.pack_while(
                lambda path, content: path.write_bytes(content[:-1] + b"x")):
            self.assertEqual(status, 1, said)
            self.assertRegex(said, f"{name}.*(changed|cut short)")

    @harness.posix_only
    def test_a_file_may_be_replaced_while_pack_runs(self):
        def replace(path, content):
            self.write("new", content)
            os.replace(self.dir / "new", path)

        for _, status, said in self.pack_while(replace):
            self.assertEqual((status, said), (0, ""))


if __name__ == "__main__":
    harness.main()
