"""Times opening and binding a GGUF with the shapes of Llama 3 8B in Q4_0.

Usage: run.py OPEN. The files are sparse, and their headers are in the page cache. Each time is that
of the one call in a fresh process, so it includes every page fault. Ratios are of processor time,
since on a busy machine only the longer runs are interrupted.
"""

import math
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

MIB = 1 << 20
ROUNDS = 40
DIM, HIDDEN, KV_DIM, TOKENS = 4096, 14336, 1024, 128_000
F32, Q4_0 = 0, 2
LAYER = {"attn_norm": [DIM], "attn_q": [DIM, DIM], "attn_k": [KV_DIM, DIM], "attn_v": [KV_DIM, DIM],
         "attn_output": [DIM, DIM], "ffn_norm": [DIM], "ffn_gate": [HIDDEN, DIM],
         "ffn_up": [HIDDEN, DIM], "ffn_down": [DIM, HIDDEN]}


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def array(key: str, kind: int, elements: list[bytes]) -> bytes:
    return string(key) + struct.pack("<IIQ", 9, kind, len(elements)) + b"".join(elements)


def vocabulary() -> list[bytes]:
    """Llama 3 has a little over two merges for each token."""
    words = [f"w{number}" for number in range(TOKENS)]
    merges = [string(f"{word} {letter}") for word in words for letter in "ab"]
    return [array("tokenizer.ggml.tokens", 8, [string(word) for word in words]),
            array("tokenizer.ggml.token_type", 5, [bytes(4)] * TOKENS),
            array("tokenizer.ggml.merges", 8, merges)]


def write_model(path: Path, layers: int, metadata: list[bytes]) -> int:
    """Gives the bytes before the weights."""
    shapes = {"token_embd": [TOKENS, DIM], "output_norm": [DIM], "output": [TOKENS, DIM],
              **{f"blk.{i}.{name}": LAYER[name] for i in range(layers) for name in LAYER}}
    parts, end = [b"GGUF", struct.pack("<IQQ", 3, len(shapes), len(metadata)), *metadata], 0
    for name, shape in shapes.items():
        kind = F32 if len(shape) == 1 else Q4_0
        parts += [string(f"{name}.weight"),
                  struct.pack(f"<I{len(shape)}QIQ", len(shape), *reversed(shape), kind, end)]
        end += math.prod(shape) * 4 if kind == F32 else math.prod(shape) // 32 * 18
    header = b"".join(parts)
    header += bytes(-len(header) % 32)
    path.write_bytes(header)
    os.truncate(path, len(header) + end)
    return len(header)


def report(what: str, result: str, target: str, met: bool) -> None:
    print(f"{what:<48}{result:>24}  {target:<20}{'met' if met else 'MISSED'}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=".") as name:
        words = vocabulary()
        paths = {(layers, has_words): Path(name, f"{layers}-{has_words}.gguf").resolve()
                 for layers in (33, 333) for has_words in (True, False)}
        headers = {case: write_model(path, case[0], words if case[1] else [])
                   for case, path in paths.items()}
        runs: dict[tuple[int, bool], list[list[float]]] = {case: [] for case in paths}
        for _ in range(ROUNDS):
            for case, path in paths.items():
                printed = subprocess.check_output([sys.argv[1], path])
                runs[case].append([float(word) for word in printed.split()])
        size = paths[33, True].stat().st_size

    seconds, _, heap, resident = min(runs[33, True])
    report(f"open and bind {size / 2**30:.1f} GiB, 300 tensors", f"{seconds * 1e3:.2f} ms",
           "under 20 ms", seconds < 0.02)
    report("all that it allocates", f"{heap / MIB:.2f} MiB", "under 8 MiB", heap < 8 * MIB)
    # The kernel maps in some cached pages around each one that is read.
    header = headers[33, True]
    report(f"mapped in, beside a header of {header / MIB:.1f} MiB", f"{resident / MIB:.1f} MiB",
           "only the header", 0 <= resident <= header + 2 * MIB)
    for has_words in True, False:
        few, many = (min(run[1] for run in runs[layers, has_words]) for layers in (33, 333))
        report(f"3,000 tensors, {'with' if has_words else 'without'} the vocabulary",
               f"{many * 1e3:.2f} ms, {many / few:.1f}x", "at most 13x", many <= 13 * few)


if __name__ == "__main__":
    main()
