#include "tui/widgets/source_list.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

enum {
    SHIFT_STEP = 8,
    SHARE_WIDTH = 6,
    LEAST_TEXT_WIDTH = 72, /* the column of shares gives way to this */
    LEAST_ROWS = 5, /* notices give way to this */
    WHOLE_WEIGHTS = 100, /* from this weight on, fractions are not shown */
};

/* A line stands out if it has this much of all weight as its own. */
#define HOT_SHARE 0.05

static struct number_text weight_text(const struct source_list *source, double weight)
{
    return weight == 0 ? (struct number_text){ "" } : number_grouped(weight, source->decimals);
}

static struct number_text share_text(const struct source_list *source, double weight)
{
    double whole = source->annotation.whole;

    return number_grouped(whole != 0 ? 100 * weight / whole : 0, 1);
}

void source_list_start(struct source_list *source)
{
    const struct annotation *annotation = &source->annotation;
    double largest = 0;
    uint32_t last = 0;

    for (size_t i = 0; i < annotation->lines.count; i++) {
        const struct annotated_line *line = &annotation->lines.items[i];
        largest = fabs(line->total) > fabs(largest) ? line->total : largest;
        last = MAX(last, line->line);
        if (line->total != floor(line->total) && fabs(annotation->whole) < 100 * WHOLE_WEIGHTS)
            source->decimals = fabs(annotation->whole) < WHOLE_WEIGHTS ? 3 : 1;
    }
    source->weight_width = (int)MAX(strlen(weight_text(source, largest).text), strlen("Total"));
    source->number_width = MAX(snprintf(NULL, 0, "%u", last), (int)strlen("Line"));
    list_set_count(&source->list, annotation->lines.count);
    source->list.cursor = annotation->start;
}

void source_list_free(struct source_list *source)
{
    annotation_free(&source->annotation);
}

struct line line_from_rectangle(const struct look *look, struct rectangle *place)
{
    struct line line = line_from(look, &place->rows);

    line.end = MIN(line.end, place->left + place->width);
    line.column = MIN(place->left, line.end);
    return line;
}

static void draw_title(const struct annotation *annotation, struct line line, enum name_style names)
{
    const struct source_code *code = &annotation->code;
    const char *rule = line.look->glyphs->level;

    line_fill(&line, STYLE_FAINT, rule, line.column + 2);
    line_put(&line, STYLE_PLAIN, " ");
    struct line name = line;
    name.end -= line_room(&line) / 3;
    line_name(&name, STYLE_STRONG, &annotation->function, names);
    line.column = name.column;
    line_put(&line, STYLE_PLAIN, "  ");
    line_put_tail(&line, STYLE_PLAIN,
                  code->path && !code->is_embedded ? code->path : annotation->file);
    line_put(&line, STYLE_FAINT, code->is_embedded ? " (from the PDB) " : " ");
    line_fill(&line, STYLE_FAINT, rule, line.end);
}

static void draw_notice(const struct look *look, struct rectangle *place, enum style style,
                        const char *text)
{
    struct buffer printable = { 0 };

    text_add_printable(&printable, text, look->ascii);
    for (const char *rest = buffer_text(&printable); *rest && place->rows.height > LEAST_ROWS;) {
        size_t length = wrap_length(rest, place->width - 2);
        struct line line = line_from_rectangle(look, place);
        line_put(&line, STYLE_PLAIN, " ");
        line_put_part(&line, style, bytes_of(rest, length));
        rest += length;
    }
    buffer_free(&printable);
}

static void draw_notices(const struct source_list *source, const struct look *look,
                         struct rectangle *place)
{
    const struct annotation *annotation = &source->annotation;
    const struct source_code *code = &annotation->code;
    struct arena arena = { 0 };

    if (!code->has_text)
        draw_notice(
            look, place, STYLE_HOT,
            arena_format(&arena, "No source text: %s. Press f and type --sources FOLDER.",
                         code->trouble ? code->trouble : "the file is not on this machine"));
    else if (!code->is_embedded && code->match == SOURCE_DIFFERS)
        draw_notice(look, place, STYLE_BAD,
                    "This file differs from the one that was compiled, so the figures may stand "
                    "beside the wrong lines. Name the right folder with --sources.");
    else if (!code->is_embedded && code->match == SOURCE_UNCHECKED)
        draw_notice(look, place, STYLE_FAINT,
                    "No checksum tells whether this is the version that ran.");
    if (annotation->reason && annotation->unplaced != 0)
        draw_notice(look, place, STYLE_HOT,
                    arena_format(&arena, "Of this function, %s (%s%%) has no line: %s.",
                                 number_short(annotation->unplaced).text,
                                 share_text(source, annotation->unplaced).text,
                                 annotation->reason));
    if (annotation->precision)
        draw_notice(look, place, STYLE_FAINT, annotation->precision);
    arena_free(&arena);
}

struct margin {
    const char *self, *total, *share, *number;
};

static void put_margin(const struct source_list *source, struct line *line, struct margin margin,
                       enum style style)
{
    int needed = 2 * source->weight_width + SHARE_WIDTH + source->number_width + LEAST_TEXT_WIDTH;
    bool has_shares = line_room(line) >= needed;

    line_put(line, STYLE_PLAIN, " ");
    line_figure(line, style, source->weight_width, margin.self);
    line_figure(line, style, source->weight_width, margin.total);
    if (has_shares)
        line_figure(line, style, SHARE_WIDTH, margin.share);
    line_figure(line, STYLE_FAINT, source->number_width, margin.number);
    line_put(line, STYLE_FAINT, line->look->glyphs->upright);
}

static bool line_matches(const struct annotated_line *row, struct patterns *wanted)
{
    return patterns_given(wanted) && (patterns_match(wanted, row->text ? row->text : row->file) ||
                                      (!row->text && patterns_match(wanted, row->function->name)));
}

static void put_text(const struct source_list *source, struct line *line,
                     const struct annotated_line *row, enum style style, enum name_style names)
{
    line_put(line, STYLE_PLAIN, " ");
    if (row->text) {
        line_put(line, style, row->text + text_fit(row->text, (size_t)source->shift));
    } else {
        line_format(line, style, "%s:%u  ", path_base_name(row->file), row->line);
        line_name(line, STYLE_FAINT, row->function, names);
    }
    if (row->callee && line_room(line) > 3 + name_width(line->look, row->callee, names, true)) {
        line_format(line, STYLE_ACCENT, "  %s ", line->look->glyphs->arrow);
        line_method(line, STYLE_ACCENT, row->callee, names);
    }
}

static void draw_row(const struct source_list *source, struct line line,
                     const struct annotated_line *row, enum name_style names,
                     struct patterns *wanted)
{
    bool is_hot = row->self != 0 && fabs(row->self) >= HOT_SHARE * fabs(source->annotation.whole);
    enum style style = is_hot ? STYLE_HOT : row->own_total != 0 ? STYLE_STRONG : STYLE_PLAIN;
    struct number_text self = weight_text(source, row->self),
                       total = weight_text(source, row->total);
    struct number_text share = share_text(source, row->total), number;

    snprintf(number.text, sizeof number.text, "%u", row->line);
    put_margin(
        source, &line,
        (struct margin){ self.text, total.text, row->function ? share.text : "", number.text },
        style);
    put_text(source, &line, row, line_matches(row, wanted) ? STYLE_MATCH : style, names);
    if (line.is_selected)
        line_fill(&line, STYLE_PLAIN, " ", line.end);
}

void source_list_draw(struct source_list *source, const struct look *look, struct rectangle place,
                      enum name_style names, struct patterns *wanted)
{
    struct list *list = &source->list;

    draw_title(&source->annotation, line_from_rectangle(look, &place), names);
    draw_notices(source, look, &place);
    if (place.rows.height > 1) {
        struct line titles = line_from_rectangle(look, &place);
        put_margin(source, &titles, (struct margin){ "Self", "Total", "Total%", "Line" },
                   STYLE_FAINT);
    }
    list->area = place.rows;
    if (list_is_empty(list) || place.rows.height <= 0)
        return;
    if (!source->is_centred)
        list->offset = place.rows.height / 2;
    source->is_centred = true;
    for (uint64_t row = list_scroll(list, place.rows.height);
         row != NO_ROW && place.rows.height > 0; row = list_neighbour(list, row, 1)) {
        struct line line = line_from_rectangle(look, &place);
        line.is_selected = row == list->cursor && !source->hides_cursor;
        draw_row(source, line, &source->annotation.lines.items[row], names, wanted);
    }
}

void source_list_describe(const struct source_list *source, struct line *line,
                          enum name_style names)
{
    const struct annotated_line *row = source_list_line(source);

    line_format(line, STYLE_PLAIN, "%s:%u", path_base_name(row->file), row->line);
    if (!row->function)
        return;
    line_format(line, STYLE_FAINT, "  self %s%%, total %s%%", share_text(source, row->self).text,
                share_text(source, row->total).text);
    if (row->callee) {
        line_put(line, STYLE_FAINT, ", calls ");
        line_name(line, STYLE_PLAIN, row->callee, names);
    } else if (row->own_total == 0) {
        line_put(line, STYLE_FAINT, ", in ");
        line_name(line, STYLE_PLAIN, row->function, names);
    }
}

bool source_list_act(struct source_list *source, enum action action)
{
    const char *text = source_list_line(source)->text;

    if (action == ACTION_NEXT_HEAVY_LINE || action == ACTION_PREVIOUS_HEAVY_LINE)
        list_jump(&source->list, annotation_step(&source->annotation, source->list.cursor,
                                                 action == ACTION_NEXT_HEAVY_LINE ? 1 : -1));
    else if (action == ACTION_HOT_PATH)
        list_jump(&source->list, source->annotation.start);
    else if (action == ACTION_LEFT)
        source->shift = MAX(source->shift - SHIFT_STEP, 0);
    else if (action == ACTION_RIGHT)
        source->shift +=
            text && text_width(text) > (size_t)source->shift + SHIFT_STEP ? SHIFT_STEP : 0;
    else
        return list_act(&source->list, action);
    return true;
}

struct line_search {
    const struct annotation *annotation;
    struct patterns *wanted;
};

static bool row_matches(void *context, uint64_t row)
{
    const struct line_search *search = context;

    return line_matches(&search->annotation->lines.items[row], search->wanted);
}

bool source_list_find(struct source_list *source, struct patterns *wanted, int step)
{
    return list_find(&source->list, step, row_matches,
                     &(struct line_search){ &source->annotation, wanted });
}
