"""Seeded random models and blobs lie alike with constants open, fixed by -D, or given as numbers.

With numbers the compiler places the members. Otherwise the generated code does, at run time.
"""

import json
import re
import sys

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "generated"))
from layouts import Sizes, Tensor, listed  # noqa: E402


def random_model(rng, number, spell):
    """A model of tensors and of the models before it, which is sure to be open."""
    members = ["sure : u8[i: N1];"]
    for index in range(rng.randint(1, 4)):
        count = f"[{rng.randint(0, 2)}]" if rng.random() < 0.3 else ""
        if number and rng.random() < 0.3:
            kind = rng.choice([f"m{rng.randrange(max(0, number - 3), number)}", "fixed"])
            kind += rng.choice(["", "", " align(8)", " align(256)"])
        elif rng.random() < 0.15:
            kind = f"f64[i: N0] align({rng.choice([8, 512])})"
        else:
            kind = Tensor(rng, unknown=0, spell=spell).text
        members.append(f"x{index}{count} : {kind};")
    rng.shuffle(members)
    align = rng.choice(["", "", " align(4)", " align(64)"])
    return f"model m{number}{align} {{ {' '.join(members)} }}\n"


def address_of(path, leaf_is_handle):
    """The C for a leaf's first element. An open model points to what is fixed."""
    head, _, last = path.rpartition(".")
    if last in ("a", "b"):  # a member of the model `fixed`
        return f"model.{head}{'.' if head.endswith(']') else '->'}{last}.data"
    return f"model.{path}{'.' if leaf_is_handle else '->'}data"


class RandomModels(harness.Case):
    def described(self, text):
        self.write("one.shape", text)
        found = json.loads(self.shapec("describe", "--json", "one.shape").stdout)
        return found["models"][1:] + found["blobs"]

    def test_offsets_and_bytes(self):
        rng = harness.seeded(1)
        spell = Sizes(rng, 0.5).spell
        text = "model fixed { a : i16[i: 3]; b : f64[]; }\n"
        text += "".join(random_model(rng, number, spell) for number in range(30))
        text += "".join(f"blob b{number} : m{number};\n" for number in range(5))
        with_numbers = self.described(Sizes.constants(are_open=False) + text)
        text = Sizes.constants(are_open=True) + text

        lines, expected = [], []
        for fixed, model in zip(with_numbers, self.described(text)):
            self.assertIsNone(model["bytes"])
            name = model["name"]
            lines += [f"{{ static r_{name} model; size_t bytes = 0;",
                      f"if (r_{name}_bytes(&bytes, &sizes)) return 1;",
                      f"if (r_{name}_init(&model, memory, bytes, &sizes)) return 2;",
                      f'printf("{name} %zu\\n", bytes);']
            expected.append(f"{name} {fixed['bytes']}")
            for placed, leaf in list(zip(fixed["leaves"], model["leaves"]))[:40]:
                if placed["bytes"]:
                    address = address_of(leaf["path"], leaf["bytes"] is None)
                    lines.append(f'printf("%td\\n", (char *){address} - memory);')
                    expected.append(str(placed["offset"]))
            lines.append("}")
        source = ('#include "r.shape.h"\n#include <stdio.h>\n'
                  "SHAPE_ALIGNAS(512) static char memory[1 << 26];\n"
                  f"static const r_sizes sizes = {{{listed(range(Sizes.MOST + 1))}}};\n"
                  "int main(void) {\n" + "\n".join(lines) + "\nreturn 0;\n}\n")

        names = []
        for flags, compiler in ([], "clang-19"), (Sizes.definitions(), "clang++-19"):
            header = self.generate("r", text, *flags)
            names.append(re.findall(r"^(?:SHAPE_[A-Z]+ [^{]*|typedef struct [^}]*)", header, re.M))
            found = self.run_program(source, compiler=compiler).stdout
            self.assertEqual(found.splitlines(), expected)
        self.assertEqual(names[0], names[1], "-D has changed a struct or a signature")


if __name__ == "__main__":
    harness.main()
