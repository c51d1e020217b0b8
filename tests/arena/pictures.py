"""`describe --svg`: the rectangles show the plan, and the names are there to read."""

import re
from xml.etree import ElementTree

import arenas
import harness

SVG = "{http://www.w3.org/2000/svg}"


def sides(rectangle):
    return [int(rectangle.get(name)) for name in ("x", "y", "width", "height")]


class Pictures(arenas.Case):
    def draw(self, source):
        """Returns the lines of text, and the rectangles that have a tooltip by the name in it."""
        self.write("net.shape", source)
        root = ElementTree.fromstring(self.shapec("describe", "net.shape", "--svg").stdout)
        named = {}
        for rectangle in root.findall(f"{SVG}rect[@x]"):
            x, y, width, height = sides(rectangle)
            self.assertTrue(0 <= x < x + width <= int(root.get("width")), rectangle.attrib)
            self.assertTrue(0 <= y < y + height <= int(root.get("height")), rectangle.attrib)
            for title in rectangle:
                named.setdefault(title.text.split(":")[0], []).append(rectangle)
        return ["".join(line.itertext()) for line in root.iter(f"{SVG}text")], named

    def test_rectangles_are_to_scale_and_every_member_is_named(self):
        members = arenas.random_members(2, count=9, steps=6, longest=3)
        source = arenas.source_of(members + [("big", "u8[n: 2000]", 5, 5)])
        arena, = self.arenas(source)
        lines, named = self.draw(source)
        big = arena["members"][-1]
        x, y, column, height = sides(named["big"][0])
        scale = height / big["bytes"]
        left, bottom = x - 5 * column, y + height + big["offset"] * scale
        for m in arena["members"]:
            x, y, width, height = sides(named[m["name"]][0])
            self.assertEqual((x, width), (left + m["first"] * column,
                                          (m["last"] - m["first"] + 1) * column))
            self.assertAlmostEqual(bottom - y - height, m["offset"] * scale, delta=2)
            self.assertAlmostEqual(height, m["bytes"] * scale, delta=2)
            self.assertIn(m["name"], [line.split(":")[0] for line in lines])
        self.assertIn(f"arena a: {arena['bytes']:,} bytes", lines)

    def test_many_steps_are_wrapped_and_stay_wide_enough_for_a_name(self):
        members = [(f"m{i}", "u8[n: 64]", i, i + 1) for i in range(600)]
        lines, named = self.draw(arenas.source_of(members))
        self.assertLessEqual({f"{kind}{i}" for kind in "ms" for i in range(600)}, set(lines))
        self.assertGreaterEqual(min(sides(r)[2] for parts in named.values() for r in parts), 12)

    def test_memory_map(self):
        lines, named = self.draw("""
            model layer { w : f32[d: 250]; }
            model m { flag : u8[]; layers[3] : layer; tail : f64[n: 124] offset(3008); }""")
        self.assertIn("flag|u8[]|0|1|(padding)||1|3|layers[3]|layer|4|3,000|(padding)||3,004|4|"
                      "tail|f64[n: 124]|3,008|992", "|".join(lines))
        self.assertAlmostEqual(sides(named["layers[3]"][0])[2] / sides(named["tail"][0])[2],
                               3000 / 992, delta=0.02)

    def test_the_manual_shows_what_shapec_writes(self):
        page = (harness.ROOT / "docs" / "arenas.md").read_text(encoding="utf-8")
        self.write("net.shape", page.split("```")[1].removeprefix("shape"))
        self.assertIn(self.shapec("describe", "net.shape").stdout, page)
        self.assertEqual(self.shapec("describe", "net.shape", "--svg").stdout,
                         (harness.ROOT / "docs" / "arenas.svg").read_text(encoding="utf-8"))

    def test_extremes(self):
        long_name = "n" * 200
        for source, expected in [
            ("tensor t : u8[];", "no arena or model"),
            ("arena a {} model m {}", "arena a: 0 bytes"),
            ("arena a { x : u8[n: 0]; step s : x -> ; }", "x: 0 bytes"),
            (f"arena a {{ {long_name} : u8[]; step {long_name} : -> {long_name}; }}", "n…n"),
            ("arena a { x : u8[n: 0x1fff_ffff_ffff_ffff]; step s : x -> ; }", "1,536 PiB"),
            ("model m {" + "".join(f"m{i} : u8[];" for i in range(1200)) + "}", r"\(200 more\)"),
            (arenas.source_of([("x", "u8[]", 0, 0), ("y", "u8[]", 19999, 19999)]),
             "y: 1 byte at 0, in s19999"),
        ]:
            with self.subTest(source[:50]):
                self.assertTrue(re.search(expected, "\n".join(self.draw(source)[0])))


if __name__ == "__main__":
    harness.main()
