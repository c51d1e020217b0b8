"""What each release offered still works.

A folder named for a version holds inputs that never change, and what that release made of them:

  runtime.txt, generated.txt   facts about the public names of the runtime and of old.shape's header
  old.json                     its description
  old.image, old.raw           its model `weights`, packed from weights.safetensors
  program.txt                  what program.c printed
  models/NAME.shape            the import of models/NAME
"""

import json
import shutil
from pathlib import Path

import harness
import interface

OLD = Path(__file__).parent / "0.1.0"

# An arena's plan may improve from release to release.
PLANNED = {"bytes", "offset", "lower_bound"}


class Release(harness.Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(OLD, self.dir, dirs_exist_ok=True)
        for name in "sizes", "old":
            self.shapec(f"{name}.shape", "-o", f"{name}.shape.h", "-I", ".", "--depfile", "old.d")

    def assert_facts_hold(self, recorded, source):
        today = interface.lines(interface.facts(source, harness.INCLUDE, self.dir))
        promised = (OLD / recorded).read_text().splitlines()
        self.assertGreater(len(promised), 100)
        self.assertEqual([fact for fact in promised if fact not in today], [])

    def assert_contains(self, today, recorded, place, may_change=frozenset()):
        """An object may have gained fields."""
        if isinstance(recorded, dict):
            for name, value in recorded.items():
                self.assertIn(name, today, place)
                if name not in may_change:
                    self.assert_contains(today[name], value, f"{place}.{name}",
                                         PLANNED if name == "arenas" else may_change)
        elif isinstance(recorded, list):
            self.assertEqual(len(today), len(recorded), place)
            for i, value in enumerate(recorded):
                self.assert_contains(today[i], value, f"{place}[{i}]", may_change)
        else:
            self.assertEqual(today, recorded, place)

    def describe(self, file):
        return json.loads(self.shapec("describe", "--json", file).stdout)

    def test_the_runtime_keeps_its_names(self):
        self.assert_facts_hold("runtime.txt", interface.runtime_source(harness.INCLUDE))

    def test_a_header_keeps_its_names(self):
        self.assert_facts_hold("generated.txt", '#include "old.shape.h"\n')

    def test_a_description_keeps_its_fields(self):
        recorded = json.loads((OLD / "old.json").read_text())
        self.assert_contains(self.describe("old.shape"), recorded, "old.json")

    def test_the_program_opens_the_old_image_and_prints_the_same(self):
        self.compile((OLD / "program.c").read_text())
        printed = self.command("./program", "old.image", "saved.image").stdout
        self.assertEqual(printed, (OLD / "program.txt").read_text())
        self.assertEqual((self.dir / "saved.image").read_bytes(), (OLD / "old.image").read_bytes())

    def test_packing_gives_the_same_bytes(self):
        self.shapec("unpack", "old.shape", "weights", "old.image", "-o", "back.safetensors")
        for weights in "weights.safetensors", "back.safetensors":
            for name, flags in ("old.image", []), ("old.raw", ["--raw"]):
                self.shapec("pack", "old.shape", "weights", weights, "-DSIDE=4", *flags,
                            "-o", "new")
                self.assertEqual((self.dir / "new").read_bytes(), (OLD / name).read_bytes())

    def test_import_keeps_its_names_and_the_layout_of_its_weights(self):
        recorded = sorted((OLD / "models").glob("*.shape"))
        self.assertTrue(recorded)
        for old in recorded:
            with self.subTest(old.stem):
                self.shapec("import", old.with_suffix(""), "-o", "net.shape")
                today = self.shapec("net.shape").stdout
                models = self.describe("net.shape")["models"]
                shutil.copy(old, self.dir / "net.shape")
                promised = interface.names_in_header(self.shapec("net.shape").stdout, "net")
                self.assertEqual(promised - interface.names_in_header(today, "net"), set())
                self.assert_contains(models, self.describe("net.shape")["models"], old.name)


if __name__ == "__main__":
    harness.main()
