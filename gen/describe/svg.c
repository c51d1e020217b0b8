// `describe --svg`: a file's arenas and models, one below the other. The picture has a background
// of its own, so it reads on any page, and turns dark where the viewer prefers that.
#include "describe/svg_canvas.h"

static const char style_sheet[] =
    "<style>\n"
    "text{font:11px Menlo,Consolas,'DejaVu Sans Mono',monospace}\n"
    ".page{fill:#fff;stroke:#c8cdd4}.plain,.title{fill:#1b1f24}.faint{fill:#555e69}\n"
    ".title{font-size:15px;font-weight:bold}.end{text-anchor:end}.middle{text-anchor:middle}\n"
    ".label{fill:#111;text-anchor:middle;pointer-events:none}.accent{fill:#c0262d}\n"
    ".grid{stroke:#e3e6ea}.gap{fill:#c8cdd4}.bound{stroke:#c0262d;stroke-dasharray:6 4}\n"
    ".m{stroke:#1b1f24;stroke-opacity:.55;stroke-width:.6}\n"
    ".c0{fill:#8fc1ee}.c1{fill:#f6b877}.c2{fill:#93d6a4}.c3{fill:#f0a3b5}\n"
    ".c4{fill:#bfadee}.c5{fill:#ead974}.c6{fill:#84d4d4}\n"
    "@media (prefers-color-scheme:dark){\n"
    ".page{fill:#14181d;stroke:#3a424c}.plain,.title{fill:#e6eaee}.faint{fill:#a3adb8}\n"
    ".grid{stroke:#2a3038}.gap{fill:#4a535e}.accent{fill:#ff8580}.bound{stroke:#ff8580}\n"
    "}\n"
    "</style>\n";

static void draw_declarations(canvas *page, const program *file) {
  for (size_t i = 0; i < file->declarations.count && !emit_is_full(&page->e); i++) {
    const declaration *d = file->declarations.items[i];
    if (d->kind != DECLARATION_TYPE || type_has_axes(d->type)) continue;
    if (type_is_handle(d->type)) continue; // it has no offsets to draw
    (d->type->kind == TYPE_ARENA ? svg_draw_arena : svg_draw_model)(page, d->type);
    page->y += SVG_MARGIN;
    pool_free(page->e.memory);
  }
  if (page->e.out->length > 0) return;
  svg_text(page, SVG_MARGIN, page->y, "plain", "This file declares no arena or model to draw.");
  page->y += SVG_MARGIN;
}

bool emit_svg(text *out, const program *file, const char **problem) {
  text body = {0};
  pool scratch = {0};
  canvas page = {{.out = &body, .memory = &scratch}, SVG_MARGIN};
  draw_declarations(&page, file);
  bool ok = emit_finish(&page.e, problem);
  if (ok) {
    text_format(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                "viewBox=\"0 0 %d %d\">\n%s"
                "<rect class=\"page\" width=\"100%%\" height=\"100%%\" rx=\"6\"/>\n",
                SVG_WIDTH, page.y, SVG_WIDTH, page.y, style_sheet);
    text_add_bytes(out, body.bytes, body.length);
    text_add(out, "</svg>\n");
  }
  text_free(&body);
  return ok;
}
