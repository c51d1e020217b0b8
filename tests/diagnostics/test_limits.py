"""Each limit is usable, and what passes it is refused clearly under a cap on memory."""

import resource

import harness


def cap_memory():
    if not harness.ON_WINDOWS:  # Wine itself reserves more than this
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def nested_models(depth, width):
    return "model m0 { x : f32[]; }\n" + "".join(
        f"model m{i} {{ " + "".join(f"x{j} : m{i - 1}; " for j in range(width)) + "}\n"
        for i in range(1, depth))


class Limits(harness.Case):
    def attempt(self, source, *command, status):
        self.write("m.shape", source)
        return self.shapec(*(command or ["check"]), "m.shape", status=status, preexec_fn=cap_memory)

    def assert_limit(self, make, limit, message):
        self.attempt(make(limit), status=0)
        self.assertIn(message, self.attempt(make(limit + 1), status=1).stderr)

    def test_names_and_strings(self):
        self.assert_limit(lambda n: f"const {'A' * n} = 1;", 255, "at most 255 characters")
        self.assert_limit(lambda n: f'model m {{ x : u8[] key("{"k" * n}"); }}', 65536,
                          "65536 bytes")

    def test_expressions(self):
        self.assert_limit(lambda n: f"const A = {'(' * n}1{')' * n};", 256, "256 brackets")
        self.assert_limit(lambda n: f"const A = {'1+' * n}1;", 2000, "2000 operators")
        self.assert_limit(lambda n: f"const A = {'-' * n}1;", 2000, "2000 operators")
        self.assertIn("too deeply", self.attempt(f"const A = {'-' * 10**6}1;", status=1).stderr)

    def test_view_steps_and_model_depth(self):
        self.assert_limit(lambda n: f"tensor t : u8[i: ?]; view v = t{'.every(i: 1)' * n};", 64,
                          "at most 64 steps")
        self.assert_limit(lambda n: nested_models(n, 1), 64, "at most 64 deep")

    def test_declarations(self):
        self.assert_limit(lambda n: "".join(f"const C{i} = 1;" for i in range(n)), 100000,
                          "at most 100000 declarations")

    def test_file_size_and_tokens(self):
        self.assert_limit(lambda n: " " * n, 32 << 20, "limit of 32 MiB")
        self.assertIn("32 MiB", self.shapec("/dev/zero", status=1, preexec_fn=cap_memory).stderr)
        self.assertIn("4000000 tokens", self.attempt(";" * (32 << 20), status=1).stderr)

    def test_imports(self):
        for i in range(1000):
            self.write(f"deep{i}.shape", f'import "deep{i - 1}.shape";' * 2 if i else "")
            self.write(f"flat{i}.shape", "")
        self.assert_limit(lambda n: f'import "deep{n - 1}.shape";', 100, "at most 100 deep")
        self.assert_limit(lambda n: "".join(f'import "flat{i}.shape";' for i in range(n - 1)), 1000,
                          "at most 1000 files")

    def test_a_model_that_doubles_at_each_level_is_never_flattened(self):
        source = nested_models(50, 2)
        self.assertLess(len(self.attempt(source, "-I.", status=0).stdout), 200000)
        self.assertIn("1000000 tensors",
                      self.attempt(source, "describe", "--json", status=1).stderr)
        self.assertIn("1000000 tensors", self.attempt(source + "blob b : m49;", status=1).stderr)

    def test_members_without_tensors_are_not_walked(self):
        hollow = "".join(f"e{i} : e; " for i in range(90000))
        source = f"model e {{}} model f {{ x : u8[]; {hollow}}} model g {{ y[100000] : f; }}"
        listing = self.attempt(source, "describe", "--json", status=0).stdout
        self.assertEqual(listing.count('"path"'), 100001)

    def test_output_size(self):
        source = f'model m {{ x[900000] : u8[] key("{"k" * 60000}"); }}'
        self.assertIn("the output would pass the limit",
                      self.attempt(source, "describe", "--json", status=1).stderr)

    def test_errors(self):
        errors = self.attempt("oops;\n" * 100000, status=1).stderr
        self.assertEqual(errors.count("error:"), 20)
        self.assertIn("stopping after 20 errors", errors)


if __name__ == "__main__":
    harness.main()
