"""Whole jobs of preparing an input: from real work, and from a seed.

Each has the plain fused loop that a C programmer would write, and the calls of the libraries that
can do it.
"""

import random

from case import Case, Tensor, loops, spread

PCM = ("bench_pcm_scale", "bench_zero")


def image(dtype: str, height: int, width: int, channels: int) -> Tensor:
    return Tensor(dtype, {"h": height, "w": width, "c": channels})


def scaled(dtype: str, value: str) -> str:
    """Channel c of a normalised pixel."""
    return f"to_{dtype}({value} * scale[c] + bias[c])"


def normalise(height: int, width: int, dtype: str, is_bgr: bool, side: int = 0) -> Case:
    """Pixels to normalised planes. With a `side`, they lie in the middle of a square."""
    rows, columns = side or height, side or width
    top, left = (rows - height) // 2, (columns - width) // 2
    plane = rows * columns
    channel = "2 - c" if is_bgr else "c"
    value = scaled(dtype, f"src[(y * {width} + x) * 3 + {channel}]")
    loop = (loops(y=height, x=width, c=3)
            + f"    dst[c * {plane} + (y + {top}) * {columns} + x + {left}] = {value};\n")
    borders = [(0, top, 0, columns), (top + height, rows, 0, columns), (top, top + height, 0, left),
               (top, top + height, left + width, columns)]
    for y0, y1, x0, x1 in borders:
        if y1 > y0 and x1 > x0:
            loop += (loops(c=3, y=y1 - y0, x=x1 - x0) + f"    dst[c * {plane} + (y + {y0}) * "
                     f"{columns} + x + {x0}] = to_{dtype}(BENCH_GREY);\n")
    name = f"{'bgr' if is_bgr else 'rgb'}>planar {dtype} {height}x{width}"
    frame = f"{{{height}, {width}, {rows}, {columns}, {str(is_bgr).lower()}}}"
    return Case("Letterboxes" if side else "Normalised planes",
                f"letterbox {name} in {side}" if side else f"normalise {name}",
                image("u8", height, width, 3), Tensor(dtype, {"c": 3, "h": rows, "w": columns}),
                loop, [f"opencv_normalises(c, {frame})"], ".flip(c)" if is_bgr else "", "c",
                pad=f"h: {top}, w: {left}" if side else "", fill="BENCH_GREY")


def normalise_pixels(height: int, width: int, dtype: str) -> Case:
    """For a model that takes whole pixels."""
    value = scaled(dtype, "src[i * 3 + c]")
    loop = loops(i=height * width, c=3) + f"    dst[i * 3 + c] = {value};\n"
    return Case("Normalised planes", f"normalise rgb>pixels {dtype} {height}x{width}",
                image("u8", height, width, 3), image(dtype, height, width, 3), loop,
                scale_axis="c")


def quantise(height: int, width: int) -> Case:
    count = height * width * 3
    loop = loops(i=count) + "    dst[i] = to_i8(src[i] * scale[0] + bias[0]);\n"
    return Case("Normalised planes", f"quantise u8>i8 {height}x{width}x3",
                image("u8", height, width, 3), image("i8", height, width, 3), loop,
                [f"opencv_scales(c, {count})"], scale_axis="")


def turn(height: int, width: int, channels: int, how: str) -> Case:
    """A mirror, or a clockwise rotation by 90, 180 or 270 degrees."""
    view, y, x = {"mirror": (".flip(w)", "y", f"{width - 1} - x"),
                  "90": (".flip(h)", f"{height - 1} - x", "y"),
                  "180": (".flip(h, w)", f"{height - 1} - y", f"{width - 1} - x"),
                  "270": (".flip(w)", "x", f"{width - 1} - y")}[how]
    is_sideways = how in ("90", "270")
    rows, columns = (width, height) if is_sideways else (height, width)
    dst = Tensor("u8", {"w": width, "h": height, "c": channels})
    loop = (loops(y=rows, x=columns) + f"    memcpy(&dst[(y * {columns} + x) * {channels}], "
            f"&src[(({y}) * {width} + {x}) * {channels}], {channels});\n")
    src = image("u8", height, width, channels)
    arguments = f"(c, {height}, {width}, {channels}, {0 if how == 'mirror' else how})"
    name = how if how == "mirror" else f"rotate {how}"
    return Case("Rotations" if is_sideways else "Mirrors", f"{name} {height}x{width}x{channels}",
                src, dst if is_sideways else src, loop,
                [f"opencv_turns{arguments}", f"yuv_turns{arguments}"], view)


def repack(height: int, width: int, source: str, target: str) -> Case:
    """Between "rgb", "bgr", "rgba" and "bgra"."""
    swaps = source[0] != target[0]
    view = (".slice(c: 0..3)" if len(source) == 4 else "") + (".flip(c)" if swaps else "")
    value = f"src[i * {len(source)} + {'2 - c' if swaps else 'c'}]"
    adds_alpha = len(target) == 4
    loop = (loops(i=height * width, c=len(target)) + f"    dst[i * {len(target)} + c] = "
            + (f"c < 3 ? {value} : 255;\n" if adds_alpha else f"{value};\n"))
    arguments = f"(c, {height}, {width}, {{{len(source)}, {len(target)}, {str(swaps).lower()}}})"
    return Case("Repacked pixels", f"{source}>{target} {height}x{width}",
                image("u8", height, width, len(source)), image("u8", height, width, len(target)),
                loop, [f"opencv_repacks{arguments}", f"yuv_repacks{arguments}"], view,
                pad="c: 0" if adds_alpha else "", fill="255")


def audio(samples: int, channels: int) -> Case:
    loop = (loops(t=samples, c=channels)
            + f"    dst[c * {samples} + t] = src[t * {channels} + c] * (1.0F / 32768);\n")
    peers = [f"{peer}_decodes(c, {samples}, {channels})" for peer in ("opencv", "swresample")]
    return Case("Audio", f"i16>planar f32 {samples}x{channels}",
                Tensor("i16", {"t": samples, "c": channels}),
                Tensor("f32", {"c": channels, "t": samples}), loop, peers, scale_axis="", pair=PCM)


def frames(count: int, length: int, hop: int) -> Case:
    """The windowed frames of a short-time Fourier transform."""
    loop = (loops(t=count, n=length)
            + f"    dst[t * {length} + n] = src[t * {hop} + n] * bench_window[n];\n")
    return Case("Audio", f"stft frames {count}x{length}, hop {hop}",
                Tensor("i16", {"t": (count - 1) * hop + length}),
                Tensor("f32", {"t": count, "n": length}), loop,
                view=f".slide(t, n: {length}).every(t: {hop})", scale_axis="n",
                pair=("bench_window", "NULL"))


def im2col(dtype: str, side: int, channels: int, window: int, stride: int, is_planar: bool) -> Case:
    out = (side - window) // stride + 1
    y, x = f"(h * {stride} + y)", f"w * {stride} + x"
    if is_planar:
        src = Tensor(dtype, {"c": channels, "h": side, "w": side})
        axes = {"c": channels, "y": window, "x": window, "h": out, "w": out}
        element = f"(c * {side} + {y}) * {side} + {x}"
    else:
        src = image(dtype, side, side, channels)
        axes = {"h": out, "w": out, "y": window, "x": window, "c": channels}
        element = f"({y} * {side} + {x}) * {channels} + c"
    view = f".slide(h, y: {window}).slide(w, x: {window}).every(h: {stride}, w: {stride})"
    return Case("im2col and patches",
                f"im2col {'chw' if is_planar else 'hwc'} {dtype} {side}x{side}x{channels}, "
                f"{window}x{window}/{stride}", src, Tensor(dtype, axes),
                loops(**axes) + f"    *dst++ = src[{element}];\n", view=view)


def patches(count: int, side: int, dtype: str) -> Case:
    """The normalised patches of a vision transformer, `count` by `count`."""
    value = scaled(dtype, f"src[((i * {side} + y) * {count * side} + j * {side} + x) * 3 + c]")
    loop = (loops(i=count, j=count, y=side, x=side, c=3)
            + f"    dst[(((i * {count} + j) * 3 + c) * {side} + y) * {side} + x] = {value};\n")
    return Case("im2col and patches", f"patches {dtype} {count}x{count} of {side}x{side}",
                image("u8", count * side, count * side, 3),
                Tensor(dtype, {"i": count, "j": count, "c": 3, "y": side, "x": side}), loop,
                view=f".split(h, i: {count}, y: {side}).split(w, j: {count}, x: {side})",
                scale_axis="c")


def real_set() -> list[Case]:
    return [
        normalise(224, 224, "f32", False),
        normalise(640, 640, "f32", True),
        normalise(1080, 1920, "f32", True),
        normalise(640, 640, "f16", True),
        normalise(320, 320, "i8", False),
        normalise_pixels(224, 224, "f32"),
        quantise(320, 320),
        normalise(360, 640, "f32", True, 640),
        normalise(416, 234, "f16", False, 416),
        *(turn(720, 1280, channels, how)
          for how in ("90", "180", "270", "mirror") for channels in (1, 3, 4)),
        repack(720, 1280, "rgb", "rgba"),
        repack(720, 1280, "bgra", "rgb"),
        repack(480, 640, "bgr", "rgb"),
        *(audio(48000, channels) for channels in (2, 6, 8)),
        frames(998, 400, 160),
        im2col("f32", 58, 64, 3, 1, True),
        im2col("i8", 97, 3, 3, 2, False),
        im2col("f32", 229, 3, 7, 2, True),
        patches(14, 16, "f32"),
        patches(16, 14, "f32"),
    ]


def draw(rng: random.Random, kind: int) -> Case:
    height, width = spread(rng, 96, 1100), spread(rng, 96, 1400)
    dtype = rng.choice(["f32", "f32", "f16", "i8"])
    is_bgr = rng.random() < 0.5
    kinds = [
        normalise(height, width, dtype, is_bgr),
        normalise(min(height, 700), min(width, 700), dtype, is_bgr,
                  min(max(height, width), 700) + rng.choice([0, 7, 32])),
        turn(height, width, rng.choice([1, 3, 4]), rng.choice(["90", "270"])),
        turn(height, width, rng.choice([1, 3, 4]), rng.choice(["180", "mirror"])),
        repack(height, width, *rng.choice([("rgb", "rgba"), ("bgr", "rgba"), ("rgba", "rgb"),
                                           ("bgra", "rgb"), ("bgr", "rgb")])),
        audio(spread(rng, 1000, 200000), rng.randint(2, 8)),
        frames(spread(rng, 50, 2000), rng.choice([256, 320, 400, 512, 1024]),
               rng.choice([100, 128, 160])),
        im2col(rng.choice(["f32", "i8"]), spread(rng, 20, 100), spread(rng, 3, 48),
               rng.choice([3, 3, 5]), rng.choice([1, 2]), rng.random() < 0.5),
        patches(rng.randint(7, 32), rng.choice([8, 14, 16, 32]), dtype),
    ]
    return kinds[kind % len(kinds)]


def drawn_set(seed: int, count: int = 27) -> list[Case]:
    """As many of each kind of job."""
    rng = random.Random(seed)
    return [draw(rng, kind) for kind in range(count)]
