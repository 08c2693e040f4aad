/*
 * A flame graph as one SVG file, callers on top and the heaviest callee on the left. It holds no
 * script, so it is safe to open and shows in places that strip scripts.
 */
#include "base/number.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/stacks/named_stacks.h"
#include "io/xml.h"
#include "model/names.h"

#include <math.h>

/* In pixels. */
enum { WIDTH = 1400, MARGIN = 12, HEADER = 60, FOOTER = 34, ROW = 18, PADDING = 4 };
#define NARROWEST_BOX 0.5
#define COLUMN_WIDTH 7.25

enum { MOST_ROWS = 1000, FEWEST_COLUMNS = 3 };

static const char style[] =
    "<style>\n"
    "svg{max-width:100%;height:auto}\n"
    "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1c1c1c;white-space:pre;"
    "pointer-events:none}\n"
    ".title{font:600 17px system-ui,sans-serif}\n"
    ".note{font:13px system-ui,sans-serif;fill:#5c5c5c}\n"
    "g:hover rect{stroke:#1c1c1c}\n"
    "</style>\n";

struct box {
    uint32_t stack, caller, row;
    double total;
    double span; /* the total with every weight taken as positive, which gives the width */
    double left; /* in the same measure */
};

struct graph {
    const struct write_request *request;
    struct named_stacks named;
    ARRAY(struct box) boxes;
    double total, span;
    uint32_t rows;
    size_t too_narrow, too_deep;
};

/* A caller's id is below its callees', and NONE + 1 is 0, so callers come first. */
static int compare_boxes(const void *left, const void *right)
{
    const struct box *a = left, *b = right;
    if (a->caller != b->caller)
        return COMPARE(a->caller + 1, b->caller + 1);
    return a->span != b->span ? COMPARE(b->span, a->span) : COMPARE(a->stack, b->stack);
}

static double pixels(const struct graph *graph, double span)
{
    return graph->span > 0 ? span / graph->span * (WIDTH - 2 * MARGIN) : 0;
}

/* Returns a box for each stack, with its sums and its row. */
static struct box *measure(struct graph *graph)
{
    const struct named_stacks *named = &graph->named;
    uint32_t count = stacks_count(&named->stacks);
    struct box *boxes = allocate(count, sizeof *boxes);
    graph->total = named->root_weight;
    graph->span = fabs(named->root_weight);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t caller = stacks_get(&named->stacks, id).caller;
        double weight = named->weights.items[id];
        uint32_t row = caller == NONE ? 1 : boxes[caller].row + 1;
        boxes[id] = (struct box){ id, caller, row, weight, fabs(weight), 0 };
        graph->total += weight;
        graph->span += fabs(weight);
    }
    for (uint32_t id = count; id-- > 0;) {
        if (boxes[id].caller != NONE) {
            boxes[boxes[id].caller].total += boxes[id].total;
            boxes[boxes[id].caller].span += boxes[id].span;
        }
    }
    return boxes;
}

static void lay_out(struct graph *graph)
{
    struct box *by_stack = measure(graph);
    for (uint32_t id = 0; id < stacks_count(&graph->named.stacks); id++) {
        if (pixels(graph, by_stack[id].span) < NARROWEST_BOX)
            graph->too_narrow += by_stack[id].span > 0;
        else if (by_stack[id].row > MOST_ROWS)
            graph->too_deep++;
        else
            ARRAY_PUSH(graph->boxes, by_stack[id]);
    }
    ARRAY_SORT(graph->boxes, compare_boxes);
    graph->rows = 1;
    for (size_t i = 0; i < graph->boxes.count; i++) {
        struct box *box = &graph->boxes.items[i];
        if (i > 0 && box[-1].caller == box->caller)
            box->left = box[-1].left + box[-1].span;
        else if (box->caller != NONE)
            box->left = by_stack[box->caller].left;
        by_stack[box->stack].left = box->left;
        graph->rows = MAX(graph->rows, box->row + 1);
    }
    free(by_stack);
}

/* Code has a warm hue that its module sets, and a shade that tells neighbours apart. */
static void add_colour(struct buffer *out, const struct frame *frame, double total)
{
    const char *family = *frame->module ? frame->module : *frame->type ? frame->type : frame->name;
    unsigned hue = (unsigned)(bytes_hash(bytes_of_text(family)) % 52);
    unsigned shade = (unsigned)(bytes_hash(bytes_of_text(frame->name)) % 9);
    if (total < 0)
        buffer_format(out, "hsl(210,75%%,%u%%)", 70 + shade);
    else if (frame->kind == FRAME_CODE || frame->kind == FRAME_GROUP)
        buffer_format(out, "hsl(%u,88%%,%u%%)", hue + 2, 66 + shade);
    else if (frame->kind == FRAME_NATIVE)
        buffer_format(out, "hsl(%u,38%%,%u%%)", hue + 2, 72 + shade);
    else if (frame->kind == FRAME_TIME_KIND)
        buffer_add_text(out, "hsl(150,35%,76%)");
    else
        buffer_add_text(out, "hsl(220,14%,83%)");
}

/* The only way by which a trace's text gets into the file. */
static void add_text(struct buffer *out, const char *text)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, false);
    xml_add_escaped(out, buffer_text(&printable));
    buffer_free(&printable);
}

static void add_box(struct buffer *out, const struct graph *graph, const struct box *box,
                    const struct frame *frame)
{
    double x = MARGIN + pixels(graph, box->left), width = pixels(graph, box->span);
    unsigned y = HEADER + box->row * ROW;
    buffer_add_text(out, "<g><title>");
    add_text(out, frame->name);
    buffer_format(out, " (%s ", number_short(box->total).text);
    add_text(out, graph->request->unit);
    buffer_format(out, ", %.2f%%)</title>", 100 * box->span / graph->span);
    buffer_format(out, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"", x,
                  y, width - MIN(width / 4, 1), ROW - 1);
    add_colour(out, frame, box->total);
    buffer_add_text(out, "\"/>");

    double columns = (width - 2 * PADDING) / COLUMN_WIDTH;
    if (columns >= FEWEST_COLUMNS) {
        struct buffer label = { 0 };
        name_add_fitted(&label, frame, NAME_SHORT, (size_t)columns, false);
        buffer_format(out, "<text x=\"%.2f\" y=\"%u\">", x + PADDING, y + ROW - 5);
        add_text(out, buffer_text(&label));
        buffer_add_text(out, "</text>");
        buffer_free(&label);
    }
    buffer_add_text(out, "</g>\n");
}

static void add_header(struct buffer *out, const struct graph *graph, unsigned height)
{
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                  "viewBox=\"0 0 %d %u\">\n%s"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fdfcfa\"/>\n"
                  "<text class=\"title\" x=\"%d\" y=\"27\">",
                  WIDTH, height, WIDTH, height, style, MARGIN);
    add_text(out, graph->request->title);
    buffer_format(out, "</text>\n<text class=\"note\" x=\"%d\" y=\"48\">", MARGIN);
    add_text(out, graph->request->source);
    buffer_format(out, ": %s ", number_short(graph->total).text);
    add_text(out, graph->request->unit);
    buffer_add_text(out, "</text>\n");
}

static void add_footer(struct buffer *out, const struct graph *graph, unsigned height)
{
    buffer_format(out, "<text class=\"note\" x=\"%d\" y=\"%u\">%s", MARGIN, height - MARGIN,
                  graph->span > 0 ? "Point at a box for its full name and weight."
                                  : "There are no stacks to draw.");
    if (graph->span > graph->total)
        buffer_add_text(out, " Negative weights are blue.");
    if (graph->too_narrow > 0)
        buffer_format(out, " Too narrow to draw: %s frame%s.",
                      number_grouped((double)graph->too_narrow, 0).text,
                      plural((double)graph->too_narrow));
    if (graph->too_deep > 0)
        buffer_format(out, " Below the last of %d rows: %s frame%s.", MOST_ROWS,
                      number_grouped((double)graph->too_deep, 0).text,
                      plural((double)graph->too_deep));
    buffer_add_text(out, "</text>\n</svg>\n");
}

static bool write_svg(const struct write_request *request, struct error *error)
{
    (void)error;
    struct graph graph = { .request = request, .named = named_stacks_of(request, NULL) };
    struct buffer text = { 0 };
    lay_out(&graph);
    unsigned height = HEADER + graph.rows * ROW + FOOTER;
    add_header(&text, &graph, height);
    if (graph.span > 0) {
        struct box whole = { .total = graph.total, .span = graph.span };
        add_box(&text, &graph, &whole,
                &(struct frame){ FRAME_MARKER, "all", "", "", "", "", .marker = MARKER_ROOT });
    }
    for (size_t i = 0; i < graph.boxes.count; i++) {
        uint32_t name = stacks_get(&graph.named.stacks, graph.boxes.items[i].stack).frame;
        struct frame frame = frames_get(&request->tree->frames, graph.named.frames.items[name]);
        add_box(&text, &graph, &graph.boxes.items[i], &frame);
        write_out(&text, request->out);
    }
    add_footer(&text, &graph, height);
    write_out(&text, request->out);
    buffer_free(&text);
    ARRAY_FREE(graph.boxes);
    named_stacks_free(&graph.named);
    return true;
}

const struct format svg_format = {
    .name = "svg",
    .description = "SVG flame graph",
    .write = write_svg,
    .extension = ".svg",
};
