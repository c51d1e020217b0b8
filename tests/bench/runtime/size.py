"""The flash that parts of the runtime take on a Cortex-M4, built freestanding at -Os.

Each row links every public function of some headers, and whatever those call in libshape, libgcc
and the C library.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET_BYTES = 4096
COMPILER = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-std=c11", "-Os", "-ffreestanding",
            "-ffunction-sections", "-fdata-sections"]


def run(*words: object, folder: Path) -> str:
    return subprocess.run([str(word) for word in words], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def functions(runtime: Path, header: str) -> list[str]:
    text = (runtime / "include" / "shape" / header).read_text(encoding="utf-8")
    return re.findall(r"^(?!SHAPE_|typedef)\w+ (shape_\w+)\(", text, re.MULTILINE)


def linked_bytes(folder: Path, names: list[str]) -> int:
    run(*COMPILER, "-nostdlib", f"-Wl,--gc-sections,-e,{names[0]}",
        *[f"-Wl,--require-defined={name}" for name in names], *sorted(folder.glob("*.o")),
        "-lc_nano", "-lgcc", "-o", "program", folder=folder)
    text, data = run("arm-none-eabi-size", "program", folder=folder).splitlines()[1].split()[:2]
    return int(text) + int(data)


def main() -> None:
    runtime = Path(sys.argv[1]).resolve()
    layout, dims, view = (functions(runtime, f"{name}.h") for name in ("layout", "dims", "view"))
    arithmetic = [name for name in layout if not name.startswith("shape_layout_")]
    core = arithmetic + dims + view
    tensors = ["shape_tensor_init", "shape_tensor_wrap", "shape_tensor_at", "shape_iterator_init",
               "shape_walk_turn"]
    rows = [("shape_count alone", ["shape_count"]), ("arithmetic", arithmetic), ("dims", dims),
            ("shape_view_slice alone", ["shape_view_slice"]), ("view steps", view),
            ("arithmetic, dims and view steps", core),
            ("the same without flip and slide",
             [name for name in core if name not in ("shape_view_flip", "shape_view_slide")]),
            ("with layouts, tensors, iterator", core + layout + tensors)]

    print(f"\nCortex-M4 at -Os, bytes. Target: arithmetic, dims and view steps in {TARGET_BYTES}.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(*COMPILER, "-I", runtime / "include", "-c", *sorted(runtime.glob("src/*.c")),
            folder=folder)
        for title, names in rows:
            whole = linked_bytes(folder, names)
            verdict = "  met" if whole < TARGET_BYTES else "  MISSED"
            print(f"{title:36} {whole:8}{verdict if names is core else ''}")


if __name__ == "__main__":
    main()
