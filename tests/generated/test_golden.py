"""Whole outputs, byte for byte. SHAPEC_UPDATE=1 rewrites them; read the difference."""

from pathlib import Path

import harness

GOLDEN = Path(__file__).parent / "golden"


class Golden(harness.Case):
    def test_headers(self):
        for name in ("minimal", "kinds"):
            self.assert_recorded(GOLDEN / f"{name}.shape.h.txt",
                                 self.shapec(GOLDEN / f"{name}.shape").stdout)

    def test_descriptions(self):
        for suffix, flags in (("txt", []), ("json", ["--json"])):
            self.assert_recorded(GOLDEN / f"kinds.describe.{suffix}",
                                 self.shapec("describe", GOLDEN / "kinds.shape", *flags).stdout)

    def test_a_file_as_people_save_it_gives_the_same_header(self):
        clean = (GOLDEN / "kinds.shape").read_bytes()
        expected = self.generate("kinds", clean)
        for saved in (clean.replace(b"\n", b"\r\n"), clean.replace(b"\n", b"\r"), clean.rstrip(),
                      b"\xef\xbb\xbf" + clean, clean.replace(b"\n  ", b"\n\t"),
                      clean.replace(b"\n", b" \t\n"), "// Größe 大小 😀\n".encode() + clean,
                      "/* Größe */".encode("latin-1") + clean + b"// the end"):
            self.assertEqual(self.generate("kinds", saved), expected)


if __name__ == "__main__":
    harness.main()
