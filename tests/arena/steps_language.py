"""What the checker and the planner make of state, `over`, kernels and the steps that call them."""

import json

import arenas
import harness

KERNELS = """
tensor run : f32[i: ?];
tensor map : f32[h: ?, w: ?, c: ?];
tensor v : f32[i: 100];
tensor hwc : f32[h: 2, w: 3, c: 4];
tensor chw : hwc order(c, h, w);
kernel relu { input : run; output : run over(input); }
kernel copy { input : run; output : run; }
kernel add { input : run; other : run repeat(); output : run over(input, other); }
kernel subtract { input : run; other : run; output : run over(input); }
kernel narrow { input : run; output : i8[i: ?] over(input); }
kernel shuffle { input : i8[i: ?]; output : i8[i: ?]; }
kernel pool { input : map; output : map; size : u8; gain : f32;
              rows : i16[i: pool.size * pool.input.c + 1] scratch(); }
kernel affine { input : run; bias : f32[out: ?] align(16); output : run; }
kernel smooth { input : run; output : run; last : run state(); }
convert same : v -> v;
convert fit scale(i) pad(i: ?) : run -> v;
convert any : run -> run;
model weights { one : f32[] align(16); pad : f32[]; bias : f32[out: 3]; many[2] : v; initial : v; }
model others { bias : f32[out: 3]; }
""".replace("\n", " ")


class Plans(arenas.Case):
    def plan(self, body):
        arena, = self.arenas(f"{KERNELS} arena a {{ {body} }}")
        return arena["bytes"], {member["name"]: member for member in arena["members"]}

    def test_state_lives_through_every_step(self):
        _, members = self.plan("""x : v; wide : v; k : v; cache : v state(); y : v;
            step a : x -> wide; step b : wide -> k; step c : k -> cache; step d : cache -> y;""")
        self.assertEqual((members["cache"]["first"], members["cache"]["last"]), (0, 3))
        self.assertTrue(members["cache"]["state"])

    def test_a_member_over_another_shares_its_bytes_and_its_life(self):
        size, members = self.plan("""x : v; y : v; flat : u8[i: 7] over(y) align(64); z : v;
            result : v over(z); step a : x -> y; step b : -> ; step c : flat -> z;""")
        for name, under in (("flat", "y"), ("result", "z")):
            self.assertEqual(members[name]["over"], under)
            for key in ("offset", "first", "last"):
                self.assertEqual(members[name][key], members[under][key])
        self.assertEqual((members["y"]["first"], members["y"]["last"]), (0, 2))
        self.assertEqual((members["y"]["offset"] % 64, size), (0, 832))

    def test_a_result_replaces_only_an_operand_that_is_no_longer_needed(self):
        for members, steps, size in [
            ("", "step a relu() : x -> y;", 400),
            ("z : v;", "step a relu() : x -> y; step b relu() : y -> z;", 400),
            ("", "step a copy() : x -> y;", 800),
            ("", "step a add() : x, x -> y;", 400),
            ("", "step a subtract() : x, x -> y;", 800),
            ("z : v;", "step a relu() : x -> y; step b add() : x, y -> z;", 800),
            ("k : v over(x) keep();", "step a relu() : x -> y;", 800),
            ("s : v state();", "step a relu() : x -> s; step b relu() : s -> y;", 800),
            ("k : v keep();", "step a relu() : x -> k; step b relu() : k -> y;", 800),
            ("short : f32[i: 50];", "step a add() : x, short -> y; step b : x -> ;", 1000),
        ]:
            with self.subTest(steps):
                self.assertEqual(self.plan(f"x : v; y : v; {members} {steps}")[0], size)

    def test_the_room_that_a_smaller_result_leaves_is_used(self):
        size, members = self.plan("""x : v; y : i8[i: 100]; z : i8[i: 100];
            step a narrow() : x -> y; step b shuffle() : y -> z;""")
        self.assertEqual((size, members["y"]["replaces"], members["z"]["replaces"]),
                         (400, "x", None))

    def test_scratch_is_worked_out_for_each_step(self):
        _, members = self.plan("""x : hwc; y : f32[h: 1, w: 1, c: 7]; z : hwc;
            step a pool(size: 2, gain: 1) : x -> y; step b pool(size: 3, gain: 0.5) : y -> z;""")
        self.assertEqual([(m["bytes"], m["first"], m["last"], m["dtype"])
                          for m in (members["a.rows"], members["b.rows"])],
                         [(18, 0, 0, "i16"), (44, 1, 1, "i16")])

    def test_the_size_without_sharing_counts_alignment(self):
        self.write("net.shape",
                   "arena a { x : i8[n: 1] align(32); y : i8[n: 1]; step s : x -> y; }")
        shown = self.shapec("describe", "net.shape").stdout
        self.assertIn("bytes 64,", shown)
        self.assertIn("without sharing 64:", shown)

    def test_descriptions_show_calls_and_sharing(self):
        self.write("net.shape", KERNELS + """arena a { x : v; y : v; z : v; flat : v over(z);
            step s relu() : x -> y; step t affine(bias: weights.one) : y -> z; }""")
        table = self.shapec("describe", "net.shape").stdout
        self.assertIn("affine(input: y, bias: weights.one, output: z)", table)
        for text in (table, self.shapec("describe", "net.shape", "--svg").stdout):
            self.assertIn("in place of x", text)
        described = json.loads(self.shapec("describe", "net.shape", "--json").stdout)
        self.assertEqual(described["arenas"][0]["calls"], ["relu", "affine"])
        add, = (kernel for kernel in described["kernels"] if kernel["name"] == "add")
        self.assertEqual([(f["role"], f["repeat"], f["over"]) for f in add["fields"]],
                         [("input", False, []), ("input", True, []),
                          ("output", False, ["input", "other"])])

    def test_json_gives_the_layouts_of_members_and_leaves_and_the_starts_of_views(self):
        self.write("net.shape", """tensor t : f32[h: 4, c: 6];  tensor any : f32[h: ?, c: ?];
            view crop = t.slice(h: 1..).flip(c);  view row = any.at(h: 1);
            model m { w : t block(c: 2); }  arena a { x : m.w; y : m; step s : x -> y; }""")
        described = json.loads(self.shapec("describe", "net.shape", "--json").stdout)
        self.assertEqual([(v["source"], v["offset"]) for v in described["tensors"][2:]],
                         [("t", (6 + 5) * 4), ("any", None)])
        x, y = described["arenas"][0]["members"]
        for item in (x, described["models"][0]["leaves"][0]):
            self.assertEqual((item["dtype"], item["blocks"]), ("f32", [{"axis": "c", "size": 2}]))
            self.assertEqual([(a["name"], a["extent"], a["stride"]) for a in item["axes"]],
                             [("h", 4, 6), ("c", 6, None)])
        self.assertIsNone(y["axes"])

    def test_the_fingerprint_of_the_weights_covers_the_steps(self):
        def symbol(kernel="affine", gain="1", operand="x", attributes=""):
            header = self.generate("net", KERNELS + f"""arena a {attributes} {{
                x : hwc; y : hwc; z : hwc;
                step s {kernel}(bias: weights.one) : x -> y;
                step t pool(size: 1, gain: {gain}) : {operand} -> z; }}""".replace(
                    "add(bias", "add(other"))
            line, = (line for line in header.splitlines() if "define net_weights_packed" in line)
            return line

        symbols = [symbol(), symbol(kernel="add"), symbol(gain="2"), symbol(operand="y")]
        self.assertEqual(len(set(symbols)), len(symbols))
        self.assertEqual(symbol(gain="1.0", attributes="align(64) sealed()"), symbols[0])


class Errors(arenas.Case):
    def assert_faults(self, cases):
        """A `^` stands before the place of each error."""
        for source, message in cases:
            with self.subTest(source):
                self.write("net.shape", f"{KERNELS}\n{source.replace('^', '')}")
                error = self.shapec("check", "net.shape", status=1).stderr
                self.assertEqual(error.count(" error: "), 1, error)
                self.assertIn(f"net.shape:2:{source.index('^') + 1}: error: ", error)
                self.assertIn(message, error)

    def test_members(self):
        self.assert_faults((f"arena a {{ x : v; {body} }}", message) for body, message in [
            ("y : f32[i: 101] ^over(x);", "does not fit over the 400"),
            ("y : v over(^y);", "no member 'y' above"),
            ("y : v over(x); step a : x -> ^y; step b : x -> ;", "writes 'y' over 'x'"),
            ("y : v over(x); step a : -> x; step b : -> ^y;", "not yet read"),
            ("k : v keep(); y : v over(k); step a : x -> k; step b : k -> ^y;", "it is kept"),
            ("s : v state(); y : v over(s); step a : x, s -> ^y;", "it is state"),
            ("y : v over(x); z : v over(x); step a : x -> ^z; step b : y -> ;", "over 'y'"),
            ("s : v state(^weights.bias); step a : x -> ;", "initial value"),
            ("s : v state(^3); step a : x -> ;", "expected a member of a model"),
        ])

    def test_kernels(self):
        self.assert_faults([
            ("kernel ^k {}", "1 to 128 fields"),
            ("kernel ^k { " + "".join(f"f{i} : u8;" for i in range(129)) + "}", "1 to 128 fields"),
            ("kernel k for(^3) { x : u8; }", "for(quantize)"),
            ("kernel k { ^output : i32; }", "must be a tensor"),
            ("kernel k { x[^2] : v; }", "not an array"),
            ("kernel k { x : i32 ^scratch(); }", "takes no attribute"),
            ("kernel k { ^x : run scratch(); }", "needs a size"),
            ("kernel k { x : map ^repeat(); }", "rank 1"),
            ("kernel k { x : run; y : run ^over(x); }", "field that is written"),
            ("kernel k { n : u8; output : run over(^n); }", "read-only tensors"),
            ("kernel k { output : run over(^inptu); input : run; }", "did you mean 'input'?"),
            ("kernel k { s : u8[i: k.^x.i] scratch(); x : run; }", "above this one"),
            ("kernel k { x : run; s : u8[i: k.x.^j] scratch(); }", "no axis 'j'"),
            ("kernel k { x : f32; s : u8[i: ^k.x] scratch(); }", "not an integer"),
            ("kernel k { x : u8; s : u8[i: ^most(k.x, 2)] scratch(); }", "unknown function"),
            ("tensor k_args : u8[]; kernel ^k { x : u8; }", "'net_k_args'"),
            ("kernel k { n : u8; s : u8[i: 7 ^/ k.n] scratch(); }"
             "arena a { step s k(n: 2) : -> ; }", "in step 's'"),
            ("arena a sealed() { x : v; step ^s : x -> ; }", "is sealed"),
        ])

    def test_steps(self):
        pool = "step s pool(size: 1, gain: 1)"
        self.assert_faults((f"arena a {{ {body} }}", message) for body, message in [
            ("step s ^rleu() : -> ;", "did you mean 'relu'?"),
            ("step s ^run() : -> ;", "is neither"),
            ("step s relu() ^copy() : -> ;", "only one"),
            ("x : v; step s ^relu() : x -> ;", "no 'output'"),
            ("x : v; y : v; step s relu() : x, ^x -> y;", "no read-only field left"),
            ("x : v; y : v; step s ^smooth() : x -> y;", "on both sides"),
            ("x : v; y : v; step s relu(^inptu: 1) : x -> y;", "did you mean 'input'?"),
            ("x : hwc; y : hwc; step s ^pool(size: 1) : x -> y;", "no 'gain'"),
            ("x : hwc; y : hwc; step s pool(size: ^256, gain: 1) : x -> y;", "does not fit"),
            ("x : hwc; y : hwc; step s pool(size: ^1.5, gain: 1) : x -> y;", "whole number"),
            ("x : hwc; y : hwc; step s pool(size: 1, gain: ^1e39) : x -> y;", "too large"),
            (f"x : chw; y : hwc; {pool} : ^x -> y;", "axis 'h' has stride 3, not 12"),
            (f"x : v; y : hwc; {pool} : ^x -> y;", "its axes are [i], not [h, w, c]"),
            (f"x : hwc type(f16); y : hwc; {pool} : ^x -> y;", "are f16, not f32"),
            ("x : hwc pitch(h: 64); y : hwc; step s relu() : ^x -> y;", "not dense"),
            ("x : hwc; y : chw; step s relu() : x -> ^y;", "lies differently"),
            ("x : v; y : f32[i: 99]; step s relu() : x -> ^y;", "99 elements, not 100"),
            ("x : v; y : v; step s subtract(other: ^weights.bias) : x -> y;", "3 elements"),
            ("x : v; y : v; step s add(other: ^weights.bias) : x -> y;", "do not repeat"),
            ("x : chw; b : f32[c: 4]; y : chw; step s add() : x, ^b -> y;", "lies differently"),
            ("x[2] : v; y : v; step s relu() : ^x -> y;", "is an array"),
            ("x : v; step s copy() : x -> ^x;", "cannot write its 'output' over its 'input'"),
            ("x : v; y : v over(x); step s copy() : x -> ^y;", "would share bytes"),
            ("x : v; y : v; step s affine(bias: ^weights.bias) : x -> y;", "aligned to 4"),
            ("x : v; y : v; step s add(other: weights.^many) : x -> y;", "is an array"),
            ("x : v state(weights.initial); y : v; step s affine(bias: ^others.bias) : x -> y;",
             "from one model"),
            ("x : v; step s relu(output: ^weights.initial) : x -> ;", "is written"),
            ("x : v; step s same() : x -> ^x;", "cannot work in place"),
            ("x : v; y : f32[i: 9]; step s any() : x -> ^y;", "extent 100 in 'x' but 9"),
            ("x : v; y : v; step s ^fit(i: 0, fill: 0) : x -> y;", "no 'scale'"),
            ("x : v; y : v; step s fit(i: 0, fill: 0, scale: ^weights.bias, bias: none())"
             " : x -> y;", "3 elements, not 100"),
            ("x : v; y : v; step s fit(i: 1, fill: 0, scale: weights.initial, bias: none())"
             " : x -> ^y;", "does not fit"),
            ("x : v; step s ^same() : x -> ;", "writes one member"),
            ("x : hwc; y : v; step s same() : ^x -> y;", "its axes are"),
        ])


if __name__ == "__main__":
    harness.main()
