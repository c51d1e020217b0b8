"""The command line: its options, exit statuses and outputs."""

import json
import os
import resource
import shutil

import harness

SOURCE = "const N = 4;\nconst M = N / 2;\ntensor t : f32[i: N, j: M];\n"


class Command(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("m.shape", SOURCE)

    def describe(self, *flags, file="m.shape"):
        return json.loads(self.shapec("describe", file, "--json", *flags).stdout)

    def files(self):
        return sorted(path.name for path in self.dir.iterdir())

    def test_help_and_version(self):
        self.assertIn("usage: shapec", self.shapec("--help").stdout)
        self.assertRegex(self.shapec("--version").stdout, r"^shapec \d+\.\d+\.\d+\n$")

    def test_bad_usage_is_status_2(self):
        for words, complaint in (
                ([], "no input file"), (["m.shape", "--frob"], "unknown option '--frob'"),
                (["m.shape", "-o"], "-o needs a value"), (["m.shape", "m.shape"], "takes one"),
                (["chek", "m.shape"], "did you mean 'check'?"), (["check"], "one or more"),
                (["m.shape", "--json"], "does not take --json"), (["m.shape", "-DN"], "NAME=VALUE"),
                (["m.shape", "-DN="], "malformed"), (["m.shape", "-DN=010"], "octal"),
                (["describe", "m.shape", "--json", "--svg"], "exclude"),
                (["help"], "unknown command 'help'"),
                (["m.shape", "-o", "d", "--depfile", "d"], "the same file"),
                (["m.shape", "--depfile", "d"], "needs -o"), (["pack", "a", "b", "c"], "needs -o")):
            self.assertIn(complaint, self.shapec(*words, status=2).stderr)

    def test_bad_input_is_status_1(self):
        self.assertIn("absent.shape: No such file", self.shapec("absent.shape", status=1).stderr)
        self.assertIn("Is a directory", self.shapec("./", status=1).stderr)

    def test_check_goes_through_every_file(self):
        self.write("a.shape", "oops")
        self.write("b.shape", "oops")
        self.assertEqual(self.shapec("check", "m.shape", "m.shape").stdout, "")
        errors = self.shapec("check", "a.shape", "m.shape", "b.shape", status=1).stderr
        self.assertRegex(errors, r"(?s)a.shape:1:1.*b.shape:1:1")

    def test_a_define_replaces_a_constant_and_must_name_one(self):
        self.assertEqual(self.describe("-D", "N=2", "-DN=0x10")["tensors"][0]["count"], 128)
        self.assertEqual(self.describe("-DN=3", "-DM=1")["tensors"][0]["count"], 3)
        self.assertIn("#define M_K (-3)", self.generate("m", "const K = 1;", "-DK=-3"))
        self.assertIn("-D k: there is no such constant; did you mean 'K'?",
                      self.shapec("m.shape", "-Dk=1", status=1).stderr)

    def test_imports_are_found_beside_the_file_then_along_the_path(self):
        self.write("src/top.shape", 'import "n.shape"; tensor t : u8[i: N];')
        for folder, value in (("second", 3), ("first", 2), ("src", 1)):
            self.write(f"{folder}/n.shape", f"const N = {value};")
            described = self.describe("-Ifirst", "-I", "second", file="src/top.shape")
            self.assertEqual(described["tensors"][0]["count"], value)
        self.assertEqual(self.describe("-DN=9", file="src/top.shape")["tensors"][0]["count"], 9)

    def test_the_prefix_comes_from_the_stem(self):
        for name, prefix in (("my-net.v2", "my_net_v2"), ("3d", "_3d"), ("größe", "gr_e")):
            self.write(f"{name}.shape", SOURCE)
            self.assertEqual(self.describe(file=f"{name}.shape")["prefix"], prefix)

    def test_json_keeps_users_text_and_marks_what_is_not_constant(self):
        key = 'a"b\\c\n</é😀'
        self.write("m.shape", "tensor t : f32[n: ?, c: 2];"
                   f"model inner {{ x[2] : u8[i: 3] key({json.dumps(key)}); }}"
                   'model outer { skipped : inner key(""); named : inner; }')
        described = self.describe()
        tensor = described["tensors"][0]
        self.assertEqual(tensor["axes"][0], {"name": "n", "extent": None, "stride": 2})
        self.assertEqual([tensor[name] for name in ("count", "span", "bytes")], [None] * 3)
        self.assertEqual([(leaf["path"], leaf["key"], leaf["offset"])
                          for leaf in described["models"][1]["leaves"]][1:3],
                         [("skipped.x[1]", f"{key}.1", 3), ("named.x[0]", f"named.{key}.0", 6)])

    def test_make_reads_the_depfile_whatever_the_paths(self):
        self.write("a b/c#$:d.shape", "const K = 1;")
        self.write("m.shape", 'import "a b/c#$:d.shape";')
        self.shapec("m.shape", "-o", "m.h", "--depfile", "m.d")
        self.assertNotIn(":\n", (self.dir / "m.d").read_text())  # CMake 3.21 and 3.22 refuse that
        self.write("Makefile", "m.h:\n\t@true\ninclude m.d\n")
        self.command("make", "-q")
        os.utime(self.dir / "a b/c#$:d.shape", (2**31, 2**31))
        self.command("make", "-q", status=1)

    def test_a_header_is_the_same_from_any_place(self):
        shutil.copy(harness.SHAPEC, self.dir / "moved")
        self.assertEqual(self.command("./moved", "m.shape", env={"PATH": ""}).stdout,
                         self.shapec(self.dir / "m.shape", cwd="/").stdout)

    def test_a_dash_is_standard_output_and_an_input_needs_no_extension(self):
        self.write("m", SOURCE)
        self.assertIn("m_t_offset", self.shapec("m", "-o", "-").stdout)
        self.assertEqual(self.files(), ["m", "m.shape"])

    def test_a_failed_run_leaves_the_old_output(self):
        self.write("m.h", "old")
        self.write("bad.shape", "tensor t : f32[i: 1 / 2];")
        self.shapec("bad.shape", "-o", "m.h", "--depfile", "m.d", status=1)
        self.assertEqual((self.dir / "m.h").read_text(), "old")
        self.assertEqual(self.files(), ["bad.shape", "m.h", "m.shape"])

    @harness.posix_only
    def test_a_failed_write_leaves_the_old_output(self):
        self.write("m.h", "old")
        full = self.shapec("m.shape", "-o", "m.h", status=1,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
        self.assertIn("cannot write m.h", full.stderr)
        self.assertEqual((self.dir / "m.h").read_text(), "old")
        self.assertEqual(self.files(), ["m.h", "m.shape"])

    def test_an_input_is_never_overwritten(self):
        self.assertIn("overwritten", self.shapec("m.shape", "-o", "./m.shape", status=1).stderr)
        self.assertEqual((self.dir / "m.shape").read_text(), SOURCE)

    @harness.posix_only
    def test_a_full_disk_a_closed_pipe_and_an_unwritable_folder_are_errors(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.shapec("m.shape", stdout=full, status=1).stderr)
        reader, writer = os.pipe()
        os.close(reader)
        self.assertIn("Broken pipe", self.shapec("m.shape", stdout=writer, status=1).stderr)
        os.close(writer)
        for folder in ("absent", "m.shape"):
            self.assertIn(f"cannot write {folder}/m.h",
                          self.shapec("m.shape", "-o", f"{folder}/m.h", status=1).stderr)

        # root may write anywhere, so the command runs as nobody.
        user = {"user": 65534} if os.geteuid() == 0 else {}
        shutil.copy(harness.SHAPEC, self.dir / "shapec")
        self.dir.chmod(0o555)
        self.addCleanup(self.dir.chmod, 0o700)
        refused = self.command("./shapec", "m.shape", "-o", "m.h", status=1, **user)
        self.assertIn("Permission denied", refused.stderr)

    def test_an_output_that_is_a_link_stays_one(self):
        self.write("real.h", "old")
        (self.dir / "link.h").symlink_to("real.h")
        self.shapec("m.shape", "-o", "link.h")
        self.assertTrue((self.dir / "link.h").is_symlink())
        self.assertIn("m_t_offset", (self.dir / "real.h").read_text())


if __name__ == "__main__":
    harness.main()
