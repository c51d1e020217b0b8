"""Which conversions are planned at build time, what they link, and what `describe` says of them."""

import harness

IMAGE = "f32[c: 3, h: 224, w: 224]"

# A source, which may end in view steps, a destination, attributes, and a part of the plan.
AT_BUILD_TIME = [
    ("u8[h: 224, w: 224, c: 3] strides(h: ?, w: 3, c: 1)", IMAGE, "", "split 3 channels"),
    ("u8[h: ?, w: ?, c: 3]", "f32[c: 3, h: ?, w: ?]", "", "src->dim_h * src->dim_w (h, w)"),
    ("u8[h: ?, w: ?, c: 3]", IMAGE, "scale(c)", "50176 (h, w)"),
    ("u8[h: ?, w: ?, c: 3] pitch(h: 4) .flip(h, c)", IMAGE, "pad(h: ?, w: 8)", "(flipped h)"),
    ("u8[h: 200, w: 224, c: 3]", IMAGE, "pad(h: ?)", "fill runs of start_h * 224"),
    ("u8[s: ?, c: 3]", "u8[s: ?, c: 4]", "pad(c: 0)", "adding 1 of fill"),
    ("u8[n: ?, h: ?, w: ?] strides(n: ?, h: ?, w: 1)", "u8[n: ?, h: ?, w: ?]", "", "copy runs"),
    ("f32[h: ?, w: ?]", "f32[h: ?, w: ?] strides(h: ?, w: 1)", "", "copy runs of src->dim_w"),
    ("f32[h: ?, w: ?]", "f32[w: ?, h: ?]", "", "transpose in tiles"),
    ("u8[t: ?, c: 64]", "u8[c: 64, t: ?]", "", "or, if short, transpose in tiles of 16 x 16"),
    ("i16[t: ?, c: ?]", "f32[c: ?, t: ?]", "", "split 2 channels"),
    ("f32[h: ?, w: ?, c: ?]", "f32[c: ?, h: ?, w: ?]", "", "if src->dim_c is 3\n"),
    ("f32[c: ?, s: ?]", "f32[c: ?, s: ?] block(c: 16)", "", "zero runs"),
    ("i16[t: ?] .slide(t, n: 400).every(t: 160)", "f32[t: ?, n: 400]", "scale()", "runs of 400"),
    ("f32[i: ?] strides(i: ?)", "f16[i: ?]", "", "if src->stride_i is 1\n"),
]

AT_RUN_TIME = [
    ("f32[h: ?, w: ?] strides(h: ?, w: ?)", "f32[h: ?, w: ?]", "", "order of its strides"),
    ("?[i: 8]", "f32[i: 8]", "", "an element type is open"),
    ("f32[i: ?] block(i: 7)", "f32[i: ?] block(i: 11)", "", "do not divide each other"),
    ("f32[i: ?]", "f32[i: 64] block(i: 8)", "pad(i: 0)", "both blocked and padded"),
]


def shape_source(conversions):
    text = ""
    for i, (source, target, attributes, _) in enumerate(conversions):
        whole, dot, steps = source.partition(" .")
        text += f"tensor w{i} : {whole};\ntensor d{i} : {target};\n"
        text += f"view s{i} = w{i}.{steps};\n" if dot else ""
        text += f"convert k{i} {attributes} : {'s' if dot else 'w'}{i} -> d{i};\n"
    return text


class Plans(harness.Case):
    def plans(self, conversions):
        self.generate("t", shape_source(conversions))
        plans = self.shapec("describe", "t.shape").stdout.split("convert k")[1:]
        self.assertEqual(len(plans), len(conversions))
        for plan, (_, _, attributes, words) in zip(plans, conversions):
            self.assertIn(attributes, plan.splitlines()[0])
            self.assertIn(words, plan)
        return plans

    def linked(self, count):
        """What the functions need of libshape."""
        uses = ", ".join(f"(void (*)(void))t_k{i}" for i in range(count))
        self.write("t.c", f'#include "t.shape.h"\nvoid (*uses[])(void) = {{{uses}}};\n')
        self.command("gcc", "-O0", *harness.WARNINGS, "-I", harness.INCLUDE, "-c", "t.c")
        return {name for name in self.command("nm", "-u", "t.o").stdout.split() if "shape" in name}

    def test_a_known_order_of_strides_links_no_planner(self):
        self.assertNotIn("at run time", "".join(self.plans(AT_BUILD_TIME)))
        self.assertEqual(self.linked(len(AT_BUILD_TIME)), {"shape_layout_overlaps"})

    def test_the_others_say_why_they_are_planned_at_run_time(self):
        for plan in self.plans(AT_RUN_TIME):
            self.assertIn("planned at run time, since", plan)
        self.assertEqual(self.linked(len(AT_RUN_TIME)), {"shape_convert_part"})

    def test_arguments_follow_the_order_of_the_attributes(self):
        header = self.generate("t", shape_source([
            ("u8[h: 2, w: 2]", "f16[h: 4, w: 4]", "pad(w: ?, h: ?) scale()", ""),
            ("u8[h: 2, w: 2]", "i8[h: 4, w: 2]", "scale(w) pad(h: 1)", "")]))
        header = " ".join(header.split())
        self.assertIn("shape_status t_k0(t_d0 *dst, const t_w0 *src, ptrdiff_t start_w, "
                      "ptrdiff_t start_h, float fill, float scale, float bias)", header)
        self.assertIn("void t_k1_part(t_d1 *SHAPE_RESTRICT dst, const t_w1 *SHAPE_RESTRICT src, "
                      "const float *scale, const float *bias, int8_t fill, int part, int parts)",
                      header)


if __name__ == "__main__":
    harness.main()
