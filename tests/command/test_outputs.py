"""What becomes of an output that is a link, a device, an open descriptor or somebody's file."""

import os
import stat
import threading

import numpy as np

import harness

SAVER = """#include "m.shape.h"
int main(int argc, char **argv) {
  static m_w model;
  return argc != 2 || m_w_save(&model, argv[1]) != SHAPE_OK;
}
"""


class Outputs(harness.Case):
    """Each test runs all the ways of writing a file: the tool's commands, and the runtime."""

    def setUp(self):
        super().setUp()
        self.generate("m", "model w { x : u8[i: 3]; }")
        np.save(self.dir / "x.npy", np.zeros(3, np.uint8))
        self.compile(SAVER)

    def each_writer(self):
        """Yields a command that lacks only its output, and the bytes that it writes."""
        for words in ([harness.SHAPEC, "m.shape", "-o"],
                      [harness.SHAPEC, "describe", "m.shape", "-o"],
                      [harness.SHAPEC, "pack", "m.shape", "w", "x.npy", "-o"],
                      ["./program"]):
            self.command(*words, "plain")
            yield words, (self.dir / "plain").read_bytes()

    def assert_nothing_is_left(self):
        self.assertEqual([path.name for path in self.dir.rglob(".*")], [])

    def test_an_open_descriptor_is_appended_to(self):
        (self.dir / "to_stdout").symlink_to("/dev/stdout")
        for words, written in self.each_writer():
            for name in "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "to_stdout":
                path = self.write("flash", "BOOT")
                with open(path, "ab") as flash:
                    self.command(*words, name, stdout=flash)
                self.assertEqual(path.read_bytes(), b"BOOT" + written)

    def test_a_descriptor_shares_its_position_with_the_caller(self):
        for words, written in self.each_writer():
            with open(self.dir / "flash", "wb", buffering=0) as flash:
                flash.write(b"BOOT")
                self.command(*words, f"/dev/fd/{flash.fileno()}", pass_fds=[flash.fileno()])
                self.command(*words, "/dev/stderr", stderr=flash)
                flash.write(b"END")
            self.assertEqual((self.dir / "flash").read_bytes(), b"BOOT" + 2 * written + b"END")

    def test_the_descriptor_of_another_process_is_appended_to(self):
        for words, written in self.each_writer():
            path = self.write("flash", "BOOT")
            with open(path, "ab") as flash:
                self.command(*words, f"/proc/{os.getpid()}/fd/{flash.fileno()}")
            self.assertEqual(path.read_bytes(), b"BOOT" + written)

    def test_pack_writes_to_a_dash(self):
        self.shapec("pack", "m.shape", "w", "x.npy", "-o", "plain")
        path = self.write("flash", "BOOT")
        with open(path, "ab") as flash:
            self.shapec("pack", "m.shape", "w", "x.npy", "-o", "-", stdout=flash)
        self.assertEqual(path.read_bytes(), b"BOOT" + (self.dir / "plain").read_bytes())

    def test_links_lead_to_a_file_that_is_not_there_yet(self):
        (self.dir / "deep").mkdir()
        (self.dir / "link").symlink_to("deep/next")
        (self.dir / "deep/next").symlink_to("real")
        for words, written in self.each_writer():
            (self.dir / "deep/real").unlink(missing_ok=True)
            self.command(*words, "link")
            self.assertEqual((self.dir / "deep/real").read_bytes(), written)
            self.assertEqual(os.readlink(self.dir / "link"), "deep/next")
            self.assertEqual(os.readlink(self.dir / "deep/next"), "real")

    def test_a_link_that_leads_nowhere_is_an_error_and_stays(self):
        for name, target in ("loop", "loop"), ("lost", "absent/file"):
            (self.dir / name).symlink_to(target)
            for words, _ in self.each_writer():
                self.command(*words, name, status=1)
                self.assertEqual(os.readlink(self.dir / name), target)
        self.assert_nothing_is_left()

    def test_a_pipe_is_written_and_stays_one(self):
        pipe = self.dir / "pipe"
        os.mkfifo(pipe)
        for words, written in self.each_writer():
            received = []
            reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()))
            reader.start()
            self.command(*words, "pipe")
            reader.join()
            self.assertEqual(received, [written])
            self.assertTrue(stat.S_ISFIFO(pipe.stat().st_mode))

    def test_a_replaced_file_keeps_its_owner_and_permissions(self):
        owner = (65534, 65533) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
        for words, written in self.each_writer():
            path = self.write("theirs", "old")
            os.chown(path, *owner)
            path.chmod(0o640)
            self.command(*words, "theirs")
            after = path.stat()
            self.assertEqual((after.st_uid, after.st_gid, after.st_mode & 0o777), (*owner, 0o640))
            self.assertEqual(path.read_bytes(), written)

    def test_a_file_reaches_the_disk_before_it_takes_the_old_ones_place(self):
        for words, _ in self.each_writer():
            self.command("strace", "-o", "calls", "-e", "trace=fsync,/^rename", *words, "plain")
            self.assertRegex((self.dir / "calls").read_text(), r"^fsync.*\nrename")

    def test_the_depfile_is_never_the_output(self):
        (self.dir / "link").symlink_to("b.h")
        (self.dir / "sub").mkdir()
        for exists in False, True:
            if exists:
                self.write("b.h", "old")
            for other in "./b.h", "sub/../b.h", self.dir / "b.h", "link":
                for header, depfile in ("b.h", other), (other, "b.h"):
                    refused = self.shapec("m.shape", "-o", header, "--depfile", depfile, status=2)
                    self.assertIn("the same file", refused.stderr)
            self.assertEqual((self.dir / "b.h").exists(), exists)


if __name__ == "__main__":
    harness.main()
