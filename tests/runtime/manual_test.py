"""docs/runtime.md names all that is public, and its programs print what it says."""

import re

import harness

PAGE = (harness.ROOT / "docs" / "runtime.md").read_text(encoding="utf-8")
HEADERS = ["blob", "dims", "dlpack", "dtype", "image", "inspect", "iterator", "layout", "status",
           "tensor", "view"]


class Manual(harness.Case):
    def test_programs(self):
        programs = re.findall(r"```c\n(.*?)```\n```text\n(.*?)```", PAGE, re.DOTALL)
        self.assertEqual(len(programs), PAGE.count("```c\n"))
        for source, output in programs:
            name = re.search(r"int (\w+)\(void\)", source)[1]
            program = f"{source}int main(void) {{ return {name}(); }}\n"
            self.assertEqual(self.run_program(program).stdout, output)

    def test_every_public_function_is_listed(self):
        for header in HEADERS:
            text = (harness.INCLUDE / "shape" / f"{header}.h").read_text(encoding="utf-8")
            declared = set(re.findall(r"^\w[\w *]*?\b(shape_\w+)\(", text, re.MULTILINE))
            self.assertTrue(declared, header)
            self.assertEqual(declared - set(re.findall(r"\w+", PAGE)), set())


if __name__ == "__main__":
    harness.main()
