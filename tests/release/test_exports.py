"""A shared library that links shapec's libraries exports none of their private names."""

import harness
import interface

WEIGHTS_INCLUDE = harness.ROOT / "runtime" / "weights" / "include"


class Exports(harness.Case):
    def test_only_public_functions_are_exported(self):
        libraries = sorted((harness.BUILD / "runtime").rglob("libshape*.a"))
        self.command("gcc", "-shared", "-o", "libuser.so", "-Wl,--whole-archive", *libraries,
                     "-Wl,--no-whole-archive")
        listed = self.command("nm", "-D", "--defined-only", "libuser.so").stdout
        exported = {line.split()[-1] for line in listed.splitlines()}
        self.assertIn("shape_tensor_init", exported)

        public = set()
        for folder in harness.INCLUDE, WEIGHTS_INCLUDE:
            for header in folder.glob("shape/*.h"):
                public |= interface.names_declared_in(header.read_text())
        self.assertEqual(sorted(exported - public), [])


if __name__ == "__main__":
    harness.main()
