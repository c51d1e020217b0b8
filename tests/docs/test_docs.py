"""The manual's snippets compile, and its links lead somewhere.

A `shape` block that begins with `// name.shape` starts that file; others continue the page's
current one. A page's `c` blocks are compiled together after its headers. A block whose lines all
stand in one file under examples/ is a quotation, and the example's own build covers it.
"""

import re

import harness

PAGES = [harness.ROOT / "README.md", *sorted((harness.ROOT / "docs").glob("*.md")),
         *sorted((harness.ROOT / "examples").glob("*/README.md"))]


def lines_of(text):
    return {line.strip() for line in text.splitlines()} - {"", "// ..."}


EXAMPLES = [lines_of(path.read_text()) for path in (harness.ROOT / "examples").rglob("*")
            if path.suffix in (".c", ".h", ".shape")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), flags=re.M | re.S)


def is_quotation(block):
    return any(lines_of(block) <= example for example in EXAMPLES)


class Docs(harness.Case):
    def compile_page(self, page):
        files, name = {}, "net"
        for block in blocks(page, "shape"):
            named = re.match(r"// (\S+)\.shape\n", block)
            name = named[1] if named else name
            if named or not is_quotation(block):
                files[name] = files.get(name, "") + block
        source = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string",
                                                               "shape/shape"))
        for name, text in files.items():
            self.generate(name, text)
            source += f'#include "{name}.shape.h"\n'
        source += "".join(block for block in blocks(page, "c") if not is_quotation(block))
        self.compile(source, "-Wno-unused", "-Wno-shadow", link=False)

    def test_snippets(self):
        self.assertTrue(blocks(PAGES[0], "c") and blocks(PAGES[0], "shape"))
        for page in PAGES:
            with self.subTest(page.name):
                fences = re.findall(r"^```(.*)$", page.read_text(), flags=re.M)
                self.assertNotIn("", fences[::2], "a block does not name its language")
                self.compile_page(page)

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    harness.main()
