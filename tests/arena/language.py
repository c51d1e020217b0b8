"""Lifetimes, sizes and errors of arena declarations, and the plans of the recorded problems."""

import json

import arenas
import harness


class Plans(arenas.Case):
    def test_lifetimes(self):
        arena, = self.arenas("""
            tensor v : u8[n: 4];
            arena a {
              late_input : v;  early_output : v;  between : v;  kept : v keep();
              state : v;  in_place : v;  work : v;  rewritten : v;  step : v;
              step zero : -> between, in_place;
              step one : between -> early_output, kept, rewritten;
              step two scratch(work) : late_input, late_input, kept, in_place -> in_place;
              step three scratch(work, step) : state, in_place, rewritten -> state;
              step four : -> rewritten;
              step five : -> ;
            }""")
        self.assertEqual({m["name"]: (m["first"], m["last"]) for m in arena["members"]}, {
            "late_input": (0, 2), "early_output": (1, 5), "between": (0, 1), "kept": (1, 5),
            "state": (0, 5), "in_place": (0, 3), "work": (2, 3), "rewritten": (1, 5),
            "step": (3, 3)})
        self.assertEqual((arena["bytes"], arena["lower_bound"]), (28, 28))
        self.assert_sound(arena)

    def test_beats_largest_first(self):
        lives = [(10, 0, 1), (20, 1, 2), (30, 2, 3), (40, 3, 4), (50, 0, 1)]
        members = [(f"m{size}", f"u8[n: {size}]", first, last) for size, first, last in lives]
        arena, = self.arenas(arenas.source_of(members, "limit(80)"))
        self.assertEqual((arena["bytes"], arena["lower_bound"]), (80, 80))
        self.assert_sound(arena)

    def test_alignment(self):
        members = [("x", "u8[n: 3]", 0, 0), ("y", "u8[n: 17]", 0, 0),
                   ("z", "u8[n: 1] align(64)", 0, 0), ("none", "f32[n: 0] align(4096)", 0, 0)]
        for declared, lower_bound, size in ((1, 84, 128), (16, 112, 128), (128, 384, 384)):
            arena, = self.arenas(arenas.source_of(members, f"align({declared})"))
            self.assertEqual((arena["lower_bound"], arena["bytes"]), (lower_bound, size))
            self.assertEqual([m["bytes"] for m in arena["members"]], [3, 17, 64, 0])
            self.assertEqual([m["offset"] % declared for m in arena["members"]], [0] * 4)
            self.assertEqual(arena["members"][2]["offset"] % 64, 0)
            self.assert_sound(arena)

    def test_describe_shows_the_plan_the_bound_and_the_saving(self):
        self.write("net.shape", """arena a {
            x : u8[n: 100];  y : u8[n: 200];  z : u8[n: 100];
            step up : x -> y;  step down : y -> z; }""")
        shown = self.shapec("describe", "net.shape").stdout
        self.assertRegex(shown, r"lower bound[^\n]*300")
        self.assertRegex(shown, r"400[^\n]*25\.0%")
        self.assertRegex(shown, r"\b200\b[^\n]*\by\b[^\n]*up[^\n]*down")


@harness.needs_data
class Recorded(arenas.Case):
    def test_recorded_problems(self):
        paths = sorted(harness.DATA.rglob("*.arena.json"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                problem = json.loads(path.read_text(encoding="utf-8"))
                tensors = problem["tensors"]
                times = sorted({t[end] for t in tensors for end in ("first", "last")})
                step = {time: i for i, time in enumerate(times)}
                members = [(f"m{i}", f"u8[n: {t['bytes']}]", step[t["first"]], step[t["last"]])
                           for i, t in enumerate(tensors)]
                arena, = self.arenas(arenas.source_of(members, "align(16)"))
                self.assertEqual(arena["lower_bound"], problem["lower_bound"])
                self.assertLessEqual(arena["bytes"],
                                     problem.get("known_capacity", problem["lower_bound"]))
                self.assert_sound(arena)


class Errors(arenas.Case):
    def refusal(self, source):
        self.write("net.shape", source)
        return self.shapec("check", "net.shape", status=1).stderr

    def test_limit_names_the_fullest_step_and_its_members(self):
        error = self.refusal("""arena a limit(299) {
            image : u8[n: 10];  hidden : u8[n: 100];  wide : u8[n: 200];
            step first : image -> hidden;
            step widen : hidden -> wide; }""")
        self.assertIn("net.shape:1:9: error: arena 'a' needs 300 bytes, 1 over its limit of 299",
                      error)
        self.assertIn("net.shape:4:18: note: the fullest step is 'widen', with 300 bytes: "
                      "'wide' (200), 'hidden' (100)\n", error)

    def test_each_fault_is_one_error_at_its_place(self):
        """A `^` stands before the place."""
        x = "x : u8[n: 1];"
        huge = "u8[n: 0x1000_0000_0000_0000]"
        for source, message in [
            (f"arena a {{ ^{x} }}", "no step of arena 'a' names 'x'"),
            ("arena a { conv : u8[]; step s : ^cnov -> ; }", "did you mean 'conv'?"),
            (f"arena a {{ step s : ^x -> ; {x} }}", "'x' is not declared above this step"),
            (f"arena a {{ {x} step s : x -> ; step ^s : -> ; }}", "there is already a step 's'"),
            (f"arena a {{ {x} step s : x -> ; step ^S : -> ; }}", "'NET_A_STEP_S'"),
            (f"tensor a_member_x : u8[]; arena a {{ ^{x} step s : x -> ; }}", "'net_a_member_x'"),
            (f"arena a {{ {x} step s ^scrach(x) : -> ; }}", "did you mean 'scratch'?"),
            (f"arena a {{ {x} step s ^scratch() : x -> ; }}", "scratch(columns, sums)"),
            (f"arena a {{ {x} step s scratch(^3) : x -> ; }}", "scratch(columns, sums)"),
            ("arena a { x : u8[] ^keep(1); step s : x -> ; }", "keep()"),
            ("arena a { x : u8[] ^offset(0); step s : x -> ; }", "no attribute 'offset'"),
            ("arena a { ^x : u8[n: ?]; step s : x -> ; }", "its size is not fixed"),
            ("arena a {} arena b { ^x : a; step s : x -> ; }", "it is an arena"),
            ("arena a limit(^-1) {}", "a limit"),
            ("arena a align(^3) {}", "a power of two"),
            (f"arena ^a {{ x : {huge}; y : {huge}; step s : x -> y; }}", "2^61 bytes or more"),
        ]:
            with self.subTest(source):
                error = self.refusal(source.replace("^", ""))
                self.assertEqual(error.count(" error: "), 1, error)
                self.assertIn(f"net.shape:1:{source.index('^') + 1}: error: ", error)
                self.assertIn(message, error)

    def test_too_many_members(self):
        members = [(f"m{i}", "v", 0, 0) for i in range(50001)]
        self.assertIn("an arena has at most 50000 members",
                      self.refusal("tensor v : u8[];" + arenas.source_of(members)))


if __name__ == "__main__":
    harness.main()
