"""Random Llama models as GGUF files, and their forward pass in NumPy."""

import sys

import harness
import numpy as np

sys.path += [str(harness.ROOT / "tests" / folder) for folder in ("weights", "packed")]
import checkpoints  # noqa: E402
import packed_reference as packed  # noqa: E402
import writers  # noqa: E402
from checkpoints import ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32  # noqa: E402

GGUF = harness.BUILD / "examples" / "gguf" / "gguf"
CODES = {"f32": 0, "f16": 1, "bf16": 30, "q4_0": 2, "q4_1": 3, "q5_0": 6, "q5_1": 7, "q8_0": 8,
         "q2_k": 10, "q3_k": 11, "q4_k": 12, "q5_k": 13, "q6_k": 14}


def typed(value):
    """A Python value as checkpoints.metadata takes it."""
    if isinstance(value, list):
        kind = INT32 if isinstance(value[0], int) else typed(value[0])[0]
        return ARRAY, (kind, value)
    return {bool: BOOL, int: UINT32, float: FLOAT32, str: STRING}[type(value)], value


def random_bytes(random, dtype, shape, mean, spread):
    """Elements of that type. Blocks are random bits, under scales that give about that spread."""
    if dtype in packed.PLAIN:
        return packed.cast(dtype, random.normal(mean, spread, shape)).tobytes()
    size = packed.span_bytes(dtype, int(np.prod(shape)))
    fields = packed.block_dtype("<", *packed.FIELDS[dtype])
    blocks = np.frombuffer(random.bytes(size), fields).copy()

    def values(**scales):
        for name in set(scales) & set(blocks.dtype.names):
            blocks[name] = scales[name]
        return packed.decode(dtype, blocks.tobytes()).astype(float)

    scaled, offsets = values(d=1, m=0), values(d=0, m=1)
    centring = -scaled.mean() / offsets.mean() if offsets.any() else 0
    scale = spread / (scaled + centring * offsets).std()
    values(d=scale, m=scale * centring)
    return blocks.tobytes()


class Llama:
    """`dtypes` are dealt to the tensors in turn, wherever their blocks fit the rows."""

    def __init__(self, dim=32, hidden=48, layers=2, heads=4, kv_heads=4, head=None, tokens=300,
                 tied=True, dtypes=("f32",), stretched=False, **metadata):
        self.layers, self.heads, self.head = layers, heads, head or dim // heads
        self.metadata = {
            "general.architecture": "llama", "llama.embedding_length": dim,
            "llama.context_length": 64, "llama.block_count": layers,
            "llama.feed_forward_length": hidden, "llama.attention.head_count": heads,
            "llama.attention.layer_norm_rms_epsilon": 1e-5,
            **({"llama.attention.head_count_kv": kv_heads} if kv_heads != heads else {}),
            **({"llama.attention.key_length": head, "llama.attention.value_length": head}
               if head else {}),
            **{f"llama.{key}".replace("__", "."): value for key, value in metadata.items()}}

        wide, narrow = heads * self.head, kv_heads * self.head
        layer = {"attn_norm": [dim], "attn_q": [wide, dim], "attn_k": [narrow, dim],
                 "attn_v": [narrow, dim], "attn_output": [dim, wide], "ffn_norm": [dim],
                 "ffn_gate": [hidden, dim], "ffn_up": [hidden, dim], "ffn_down": [dim, hidden]}
        shapes = {"token_embd": [tokens, dim], "output_norm": [dim],
                  **({} if tied else {"output": [tokens, dim]}),
                  **{f"blk.{i}.{name}": layer[name] for i in range(layers) for name in layer}}
        random = np.random.default_rng([harness.SEED, dim, layers])
        self.tensors = {}
        for turn, (name, shape) in enumerate(shapes.items()):
            dtype = dtypes[turn % len(dtypes)]
            if shape[-1] % packed.block_values(dtype):
                dtype = "f16"
            mean, spread = (1, 0.5) if len(shape) == 1 else (0, 1.5 / shape[-1] ** 0.5)
            self.tensors[name] = dtype, shape, random_bytes(random, dtype, shape, mean, spread)
        if stretched:
            factors = np.linspace(1, 8, self.rotary() // 2).astype("<f4")
            self.tensors["rope_freqs"] = "f32", [len(factors)], factors.tobytes()

    def rotary(self):
        return self.metadata.get("llama.rope.dimension_count", self.head)

    def listed(self):
        return [(name if name.endswith(".bias") else f"{name}.weight", CODES[dtype], shape, data)
                for name, (dtype, shape, data) in self.tensors.items()]

    def entries(self):
        return {key: typed(value) for key, value in self.metadata.items()}

    def file(self):
        return writers.gguf(self.listed(), checkpoints.metadata(self.entries()))

    def logits(self, tokens):
        """All positions at once under a causal mask, with no cache, in double precision."""
        w = {name: packed.decode(dtype, data).astype(float).reshape(shape)
             for name, (dtype, shape, data) in self.tensors.items()}
        said, count, rotary = self.metadata, len(tokens), self.rotary()
        speeds = said.get("llama.rope.freq_base", 1e4) ** -(np.arange(0, rotary, 2) / rotary)
        speeds /= w.get("rope_freqs", 1) * said.get("llama.rope.scaling.factor", 1)
        speeds = np.pad(speeds, (0, (self.head - rotary) // 2))
        turns = np.exp(1j * np.outer(range(count), speeds))[:, None]

        def norm(x, gain):
            epsilon = said["llama.attention.layer_norm_rms_epsilon"]
            return gain * x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)

        def heads(x):
            x = x.reshape(count, -1, self.head)
            return x.repeat(self.heads // x.shape[1], axis=1)

        x = w["token_embd"][tokens]
        for layer in range(self.layers):
            own = {name.split(".")[-1]: w[name] for name in w if name.startswith(f"blk.{layer}.")}
            q, k, v = (heads(norm(x, own["attn_norm"]) @ own[f"attn_{name}"].T) for name in "qkv")
            q, k = ((z.view(complex) * turns).view(float) for z in (q, k))
            shares = np.tril(np.exp(np.einsum("phi,thi->hpt", q, k) / np.sqrt(self.head)))
            shares /= shares.sum(-1, keepdims=True)
            x = x + np.einsum("hpt,thi->phi", shares, v).reshape(count, -1) @ own["attn_output"].T
            gate, up = (norm(x, own["ffn_norm"]) @ own[f"ffn_{name}"].T for name in ("gate", "up"))
            x = x + (gate / (1 + np.exp(-gate)) * up) @ own["ffn_down"].T
        return norm(x, w["output_norm"]) @ w.get("output", w["token_embd"]).T
