"""What the tests of the readers share: a weight file goes through import, describe and pack."""

import json

import harness


def noise(size, seed=0):
    return harness.seeded(seed + size).randbytes(size)


class ImportCase(harness.Case):
    def load(self, name, content=None):
        """Imports a file as net.shape, after writing it if `content` is given. Returns the text."""
        self.path = name if content is None else self.write(name, content)
        self.notes = self.shapec("import", self.path, "-o", "net.shape").stderr
        self.facts = json.loads(self.shapec("describe", "net.shape", "--json").stdout)
        model, = [model for model in self.facts["models"] if model["name"] == "weights"]
        self.leaves = {leaf["key"]: leaf for leaf in model["leaves"]}
        self.assertEqual(len(self.leaves), len(model["leaves"]))
        return (self.dir / "net.shape").read_text(encoding="utf-8")

    def pack(self, **options):
        return self.shapec("pack", "net.shape", "weights", self.path, "--raw", "-o", "net.raw",
                           **options)

    def packed(self):
        """The loaded file's weights: (element type, shape, bytes) by key."""
        self.pack()
        image = (self.dir / "net.raw").read_bytes()
        return {key: (leaf["dtype"], leaf["shape"], image[leaf["offset"]:][:leaf["bytes"]])
                for key, leaf in self.leaves.items()}

    def weights(self, name, content):
        self.load(name, content)
        return self.packed()

    def tensors(self):
        """The loaded file's inputs and outputs: (element type, {axis: extent}) by name."""
        return {tensor["name"]: (tensor["dtype"],
                                 {axis["name"]: axis["extent"] for axis in tensor["axes"]})
                for tensor in self.facts["tensors"]}

    def lifetimes(self):
        arena, = self.facts["arenas"]
        return {member["name"]: (member["first"], member["last"]) for member in arena["members"]}

    def assert_compiles(self, body="", compilers=("gcc", "g++")):
        self.shapec("net.shape", "-o", "net.shape.h")
        program = f'#include <errno.h>\n#include <stdio.h>\n#include "net.shape.h"\n{body}\n'
        for compiler in compilers:
            self.compile(program, compiler=compiler, link=False)

    def assert_refused(self, name, content, cause):
        """`cause` is a regular expression. The error is one line, and nothing is written."""
        self.write(name, content)
        result = self.shapec("import", name, "-o", "refused.shape", status=1)
        self.assertRegex(result.stderr, f"^{name}: error: .*({cause}).*\n$")
        self.assertFalse((self.dir / "refused.shape").exists())

    def assert_cuts_refused(self, name, content):
        size = len(content)
        for kept in sorted({*range(1, 12), *range(12, size, size // 25 + 1), size - 1}):
            with self.subTest(kept=kept):
                self.assert_refused(name, content[:kept], "cut short")
