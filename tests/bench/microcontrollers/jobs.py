"""Conversions that firmware does, each beside the loop that its author would write.

A loop sees `d` and `s` as restrict pointers to arrays of the two tensors' shapes, so every extent
and stride in it is a constant. FOR(i, n) counts i from 0 to n - 1.
"""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    source: str
    target: str
    loop: str
    steps: str = ""
    attributes: str = ""
    arguments: str = ""


RGB, PLANES = "u8[h: 40, w: 48, c: 3]", "u8[c: 3, h: 40, w: 48]"
RGBA, GREY = "u8[h: 40, w: 48, c: 4]", "u8[h: 60, w: 80]"
PIXELS = "FOR(h, 40) FOR(w, 48) "
GREYS = "FOR(h, 60) FOR(w, 80) "


def each(count: int, statement: str) -> str:
    """The statement written out for each channel, as one would by hand."""
    return "{ " + " ".join(statement.replace("@", str(c)) for c in range(count)) + " }"


# Both sides have elements of 8 or 16 bits.
NARROW = [
    Job("split RGB", RGB, PLANES, PIXELS + each(3, "d[@][h][w] = s[h][w][@];")),
    Job("join RGB", PLANES, RGB, PIXELS + each(3, "d[h][w][@] = s[@][h][w];")),
    Job("BGR to RGB planes", RGB, PLANES, PIXELS + each(3, "d[@][h][w] = s[h][w][2 - @];"),
        ".flip(c)"),
    Job("BGR to RGB", RGB, RGB, PIXELS + each(3, "d[h][w][@] = s[h][w][2 - @];"), ".flip(c)"),
    Job("RGBA to RGB", RGBA, RGB, PIXELS + each(3, "d[h][w][@] = s[h][w][@];"), ".slice(c: 0..3)"),
    Job("RGB to RGBA", RGB, RGBA,
        PIXELS + "{" + each(3, "d[h][w][@] = s[h][w][@];") + " d[h][w][3] = 255; }", "",
        "pad(c: 0)", ", 255"),
    Job("split RGBA", RGBA, "u8[c: 4, h: 40, w: 48]", PIXELS + each(4, "d[@][h][w] = s[h][w][@];")),
    Job("luma of YUYV", "u8[h: 60, w: 80, c: 2]", GREY, GREYS + "d[h][w] = s[h][w][0];",
        ".at(c: 0)"),
    Job("half the size", "u8[h: 120, w: 160]", GREY, GREYS + "d[h][w] = s[2 * h][2 * w];",
        ".every(h: 2, w: 2)"),
    Job("mirror grey", GREY, GREY, GREYS + "d[h][w] = s[h][79 - w];", ".flip(w)"),
    Job("mirror RGB", RGB, RGB, PIXELS + each(3, "d[h][w][@] = s[h][47 - w][@];"), ".flip(w)"),
    Job("mirror RGB565", "u16[h: 60, w: 80]", "u16[h: 60, w: 80]",
        GREYS + "d[h][w] = s[h][79 - w];", ".flip(w)"),
    Job("rotate grey", GREY, "u8[w: 80, h: 60]", "FOR(w, 80) FOR(h, 60) d[w][h] = s[59 - h][w];",
        ".flip(h)"),
    Job("rotate RGB565", "u16[h: 60, w: 80]", "u16[w: 80, h: 60]",
        "FOR(w, 80) FOR(h, 60) d[w][h] = s[59 - h][w];", ".flip(h)"),
    Job("rotate RGB", RGB, "u8[w: 48, h: 40, c: 3]",
        "FOR(w, 48) FOR(h, 40) " + each(3, "d[w][h][@] = s[39 - h][w][@];"), ".flip(h)"),
    Job("NHWC to NCHW", "i8[s: 125, c: 32]", "i8[c: 32, s: 125]",
        "FOR(c, 32) FOR(i, 125) d[c][i] = s[i][c];"),
    Job("NCHW to NHWC", "i8[c: 16, s: 256]", "i8[s: 256, c: 16]",
        "FOR(i, 256) FOR(c, 16) d[i][c] = s[c][i];"),
    Job("transpose 49 x 10", "i8[t: 49, f: 10]", "i8[f: 10, t: 49]",
        "FOR(f, 10) FOR(t, 49) d[f][t] = s[t][f];"),
    Job("split stereo", "i16[t: 1000, c: 2]", "i16[c: 2, t: 1000]",
        "FOR(t, 1000) " + each(2, "d[@][t] = s[t][@];")),
    Job("join stereo", "i16[c: 2, t: 1000]", "i16[t: 1000, c: 2]",
        "FOR(t, 1000) " + each(2, "d[t][@] = s[@][t];")),
    Job("split 6 axes", "i16[t: 500, c: 6]", "i16[c: 6, t: 500]",
        "FOR(t, 500) " + each(6, "d[@][t] = s[t][@];")),
    Job("im2col 3 x 3", "i8[h: 18, w: 18, c: 3]", "i8[h: 16, w: 16, y: 3, x: 3, c: 3]",
        "FOR(h, 16) FOR(w, 16) FOR(y, 3) FOR(x, 3) "
        + each(3, "d[h][w][y][x][@] = s[h + y][w + x][@];"), ".slide(h, y: 3).slide(w, x: 3)"),
    Job("crop", "u8[h: 120, w: 160]", GREY, GREYS + "d[h][w] = s[h + 30][w + 40];",
        ".slice(h: 30..90, w: 40..120)"),
    Job("pad by 1", "i8[h: 16, w: 16, c: 8]", "i8[h: 18, w: 18, c: 8]",
        "memset(d, -128, 18 * 18 * 8); FOR(h, 16) memcpy(d[h + 1][1], s[h], 16 * 8);", "",
        "pad(h: 1, w: 1)", ", -128"),
    Job("i8 to i16", "i8[i: 4000]", "i16[i: 4000]", "FOR(i, 4000) d[i] = s[i];"),
    Job("i16 to i8", "i16[i: 4000]", "i8[i: 4000]", "FOR(i, 4000) d[i] = to_i8(s[i]);"),
    Job("RGB to i16 planes", RGB, "i16[c: 3, h: 40, w: 48]",
        PIXELS + each(3, "d[@][h][w] = s[h][w][@];")),
    Job("u8 to i8 less 128", GREY, "i8[h: 60, w: 80]", GREYS + "d[h][w] = (int8_t)(s[h][w] - 128);",
        "", "scale()", ", 1, -128"),
    Job("quantise RGB", RGB, "i8[h: 40, w: 48, c: 3]",
        "COPY_PAIRS; " + PIXELS + each(3, "d[h][w][@] = to_i8(nearest(s[h][w][@] * a[@] + b[@]));"),
        "", "scale(c)", ", scale, bias"),
]

WITH_FLOATS = [
    Job("RGB to float planes", RGB, "f32[c: 3, h: 40, w: 48]",
        PIXELS + each(3, "d[@][h][w] = s[h][w][@];")),
    Job("normalise RGB", RGB, "f32[c: 3, h: 40, w: 48]",
        "COPY_PAIRS; " + PIXELS + each(3, "d[@][h][w] = s[h][w][@] * a[@] + b[@];"), "",
        "scale(c)", ", scale, bias"),
    Job("audio to floats", "i16[i: 2000]", "f32[i: 2000]",
        "COPY_PAIRS; FOR(i, 2000) d[i] = s[i] * a[0] + b[0];", "", "scale()",
        ", scale[0], bias[0]"),
    Job("quantise floats", "f32[i: 1000]", "i8[i: 1000]",
        "COPY_PAIRS; FOR(i, 1000) d[i] = to_i8(nearest(s[i] * a[0] + b[0]));", "", "scale()",
        ", scale[0], bias[0]"),
    Job("transpose floats", "f32[r: 40, c: 50]", "f32[c: 50, r: 40]",
        "FOR(c, 50) FOR(r, 40) d[c][r] = s[r][c];"),
]

JOBS = NARROW + WITH_FLOATS
