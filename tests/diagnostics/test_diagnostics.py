"""The exact text of errors: X.txt is what X.shape gives. SHAPEC_UPDATE=1 rewrites them."""

import os
import pty
from pathlib import Path

import harness

HERE = Path(__file__).parent


class Diagnostics(harness.Case):
    def test_recorded_text(self):
        sources = sorted(HERE.glob("*.shape"))
        self.assertTrue(sources)
        for source in sources:
            with self.subTest(source.name):
                result = self.shapec(source.name, cwd=HERE, status=1)
                self.assertEqual(result.stdout, "")
                self.assert_recorded(source.with_suffix(".txt"), result.stderr)

    def errors(self, content):
        self.write("m.shape", content)
        return self.shapec("check", "m.shape", status=1).stderr

    def test_line_endings_and_a_byte_order_mark_do_not_move_the_place(self):
        text = b"const A = 1;\nconst B = C;\n"
        self.assertIn("m.shape:2:11: error", self.errors(text))
        for saved in (text.replace(b"\n", b"\r\n"), text.replace(b"\n", b"\r"),
                      b"\xef\xbb\xbf" + text):
            self.assertEqual(self.errors(saved), self.errors(text))

    def test_bytes_that_are_not_text_are_named_and_never_echoed(self):
        self.assertIn("1:13: error: unexpected character U+0000", self.errors(b"const A = 1;\0"))
        self.assertIn("unexpected byte 0xE9", self.errors(b"const \xe9 = 1;"))
        self.assertIn("UTF-16", self.errors("const A = 1;".encode("utf-16")))
        self.assertNotIn("\x1b", self.errors(b"/* \x1b[2J */ oops"))

    def test_a_binary_file_is_one_error(self):
        errors = self.errors(b'H\0\0\0\0\0\0\0{"a":{"dtype":"I64"}};' + bytes(range(256)))
        self.assertEqual(errors.count("error:"), 1)
        self.assertIn("use 'shapec import'", errors)

    def test_a_long_line_is_shown_around_the_caret(self):
        errors = self.errors("const A = " + "1 + " * 500 + "oops" + " + 1" * 500 + ";")
        _, line, caret = errors.splitlines()
        self.assertLess(len(line), 220)
        self.assertEqual(line.index("oops"), caret.index("^~~~"))

    def on_terminal(self, **environment):
        self.write("m.shape", "oops")
        reader, writer = pty.openpty()
        self.shapec("check", "m.shape", status=1, stderr=writer,
                    env={"TERM": "xterm", **environment})
        shown = os.read(reader, 4096)
        os.close(reader)
        os.close(writer)
        return shown

    @harness.posix_only
    def test_colour_is_for_terminals_that_want_it(self):
        self.assertIn(b"\x1b[1;31merror", self.on_terminal())
        self.assertNotIn(b"\x1b", self.on_terminal(NO_COLOR="1"))


if __name__ == "__main__":
    harness.main()
