/* Draws the Timeline: a ruler, the lanes with their flame charts, and a legend. */
#include "tui/views/timeline_view.h"

#include "base/text.h"
#include "query/threads/sites.h"
#include "tui/views/rows.h"

#include <inttypes.h>
#include <math.h>

enum { ROWS_FOR_LEGEND = 9, TICK_GAP = 4, FIGURE_WIDTH = 7 };

struct drawing {
    const struct view_context *context;
    const struct timeline_view *view;
    const struct timeline *timeline;
    struct time_grid grid;
    int left, cursor; /* the grid's place on the screen, and the cursor's column in the grid */
    uint32_t cursor_row;
    int first_lit, last_lit; /* the columns of the selection, or else of the query's range */
    double most_moments; /* in any cell of a thread in sight */
};

static int decimals_for(double step_ms)
{
    return step_ms >= 1 || !(step_ms > 0) ? 0 : (int)fmin(ceil(-log10(step_ms) - 1e-9), 6);
}

struct number_text time_to_step(double time_ms, double step_ms)
{
    return number_grouped(time_ms, decimals_for(step_ms));
}

static struct number_text length_text(double ms)
{
    return time_to_step(ms, ms / 100);
}

void lane_add_label(struct buffer *out, const struct timeline_view *view, size_t index)
{
    const struct time_lane *lane = &view->timeline.lanes.items[index];
    size_t start = out->size;

    if (lane->tid != NO_ID)
        buffer_format(out, "%" PRId64, lane->tid);
    if (*lane->process && (view->has_processes || (lane->tid == NO_ID && !*lane->name)))
        buffer_format(out, "%s%s", out->size > start ? " " : "", lane->process);
    if (*lane->name && strcmp(lane->name, view->has_processes ? lane->process : "") != 0)
        buffer_format(out, "%s%s", out->size > start ? " " : "",
                      lane->name + (text_starts_with(lane->name, ".NET ") ? strlen(".NET ") : 0));
    if (out->size == start)
        buffer_add_text(out, "all stacks");
}

/* Returns the least of 1, 2, 5, 10 and so on whose labels do not touch. */
static double tick_step(struct time_grid grid)
{
    static const double factors[] = { 2, 2.5, 2 };
    double step_ms = pow(10, floor(log10(grid.cell_ms)));
    double last_ms = grid_cell(grid, grid.columns).start_ms;

    for (size_t i = 0;
         step_ms < grid.cell_ms * (double)(strlen(time_to_step(last_ms, step_ms).text) + TICK_GAP);
         i++)
        step_ms *= factors[i % COUNT_OF(factors)];
    return step_ms;
}

static void draw_ruler(const struct drawing *drawing, struct line *line)
{
    const struct timeline_view *view = drawing->view;
    const struct glyphs *glyphs = line->look->glyphs;
    struct time_grid grid = drawing->grid;
    double step_ms = tick_step(grid), tick = ceil(grid.start_ms / step_ms) + 0.0;
    struct number_text label;
    const char *digits = "";
    bool has_earlier = grid.start_ms > drawing->timeline->extent.start_ms + grid.cell_ms / 2;

    line_figure(line, STYLE_FAINT, drawing->left - 3, "ms");
    line_format(line, STYLE_HOT, " %s", has_earlier ? glyphs->off_left : " ");
    line->column = drawing->left;
    for (int column = 0; column < grid.columns; column++) {
        char digit[] = { *digits ? *digits : ' ', 0 };
        const char *glyph = digit;
        digits += *digits != 0;
        if (tick * step_ms < grid_cell(grid, column).stop_ms) {
            label = time_to_step(tick++ * step_ms, step_ms);
            digits = column + (int)strlen(label.text) < grid.columns ? label.text : "";
            glyph = glyphs->edge;
        }
        line->is_selected = view->is_selecting
                                ? column >= drawing->first_lit && column <= drawing->last_lit
                                : column == drawing->cursor;
        line_put(line, STYLE_FAINT, glyph);
    }
    line->is_selected = false;
    if (view->window.stop_ms < drawing->timeline->extent.stop_ms - grid.cell_ms / 2)
        line_put(line, STYLE_HOT, glyphs->off_right);
}

/* The tallest leaves a gap, so that busy lanes do not run into each other. */
static const char *height_glyph(const struct glyphs *glyphs, double share)
{
    int step = (int)ceil(fmin(share, 1) * (GLYPH_STEPS - 1) - 0.5) - 1;
    return glyphs->heights[step == GLYPH_STEPS - 2 && glyphs->are_ascii ? step + 1 : MAX(step, 0)];
}

static const char *waiting_glyph(const struct glyphs *glyphs)
{
    return glyphs->are_ascii ? "~" : glyphs->shade;
}

/* A band sums its rows. `first` and `end` then only tell how many slices there are. */
static struct cover cover_of(const struct timeline *timeline, const struct time_lane *lane,
                             struct span span)
{
    struct cover sum = timeline_cover(timeline, lane, span);
    for (size_t row = 0; row < lane->row_count; row++) {
        struct cover part =
            timeline_cover(timeline, &timeline->rows.items[lane->first_row + row], span);
        sum.running_ms += part.running_ms;
        sum.end += part.end - part.first;
    }
    return sum;
}

/* Moments go by their number, and a band by how much of it overlaps. */
static double load_of(const struct drawing *drawing, const struct time_lane *lane,
                      struct cover cover)
{
    return drawing->timeline->has_moments && lane->kind == LANE_THREAD
               ? (double)(cover.end - cover.first)
               : cover.running_ms / drawing->grid.cell_ms;
}

static void put_cell(const struct drawing *drawing, struct line *line, const struct time_lane *lane,
                     struct cover cover, double peak)
{
    static const enum style styles[] = { [LANE_GC] = STYLE_HOT,
                                         [LANE_REGIONS] = STYLE_GOOD,
                                         [LANE_OPERATIONS] = STYLE_GOOD,
                                         [LANE_THREAD] = STYLE_ACCENT };
    const struct glyphs *glyphs = line->look->glyphs;
    int column = line->column - drawing->left;
    bool is_lit = column >= drawing->first_lit && column <= drawing->last_lit;
    enum style style = STYLE_FAINT;
    const char *glyph;

    if (line->is_selected || cover.first == cover.end) {
        glyph = column == drawing->cursor && !line->is_selected ? glyphs->upright : " ";
    } else if (cover.waiting_ms > cover.running_ms * (GLYPH_STEPS - 1)) {
        glyph = waiting_glyph(glyphs);
    } else if (cover.idle_ms > 0 && !(cover.running_ms > 0)) {
        glyph = glyphs->speck;
    } else {
        glyph = height_glyph(glyphs, load_of(drawing, lane, cover) / peak);
        style = is_lit ? styles[lane->kind] : style;
    }
    line_fill(line, style, glyph, line->column + 1);
}

static void draw_label(const struct drawing *drawing, struct line *line, size_t index)
{
    const struct timeline_view *view = drawing->view;
    const struct time_lane *lane = &drawing->timeline->lanes.items[index];
    const struct glyphs *glyphs = line->look->glyphs;
    struct line label = line_field(line, drawing->left - 1);
    struct buffer text = { 0 };

    if (COLS >= WIDE_SCREEN && lane->kind == LANE_THREAD && !drawing->timeline->has_moments) {
        struct line figure = label;
        figure.column = label.end -= FIGURE_WIDTH;
        line_figure(&figure, STYLE_FAINT, FIGURE_WIDTH,
                    time_to_step(cover_of(drawing->timeline, lane, view->window).running_ms,
                                 drawing->grid.cell_ms)
                        .text);
    }
    label.is_selected = index == view->cursor.lane && drawing->cursor_row == 0;
    line_format(&label, STYLE_FAINT, " %s ", view->is_open[index] ? glyphs->open : glyphs->closed);
    lane_add_label(&text, view, index);
    line_put(&label, index == view->cursor.lane ? STYLE_STRONG : STYLE_PLAIN, buffer_text(&text));
    line_fill(&label, STYLE_PLAIN, " ", label.end);
    buffer_free(&text);
}

/* Threads share one scale, or a single throw would look like a storm. */
static void count_moments(struct drawing *drawing)
{
    const struct timeline *timeline = drawing->timeline;
    size_t first = drawing->view->top.lane;
    size_t end = MIN(first + (size_t)MAX(drawing->view->area.height, 0), timeline->lanes.count);

    for (size_t i = first; timeline->has_moments && i < end; i++) {
        for (int column = 0; column < drawing->grid.columns; column++) {
            struct cover cover = timeline_cover(timeline, &timeline->lanes.items[i],
                                                grid_cell(drawing->grid, column));
            drawing->most_moments = fmax(drawing->most_moments, (double)(cover.end - cover.first));
        }
    }
}

static void draw_lane(const struct drawing *drawing, struct line *line, size_t index)
{
    const struct time_lane *lane = &drawing->timeline->lanes.items[index];
    struct cover *covers = allocate((size_t)drawing->grid.columns, sizeof *covers);
    double peak = lane->kind == LANE_THREAD ? drawing->most_moments : 1;

    draw_label(drawing, line, index);
    for (int column = 0; column < drawing->grid.columns; column++) {
        covers[column] = cover_of(drawing->timeline, lane, grid_cell(drawing->grid, column));
        peak = fmax(peak, load_of(drawing, lane, covers[column]));
    }
    for (int column = 0; column < drawing->grid.columns; column++) {
        line->is_selected = index == drawing->view->cursor.lane && drawing->cursor_row == 0 &&
                            column == drawing->cursor;
        put_cell(drawing, line, lane, covers[column], peak);
    }
    free(covers);
}

static struct frame frame_of_box(const struct timeline *timeline, const struct time_lane *lane,
                                 const struct time_box *box)
{
    return lane->kind == LANE_THREAD
               ? timeline_frame(timeline, box->node)
               : frame_named(FRAME_GROUP, timeline->marks.items[box->node].name);
}

static void draw_box(const struct drawing *drawing, struct line *line, const struct time_lane *lane,
                     const struct time_box *box)
{
    const struct view_context *context = drawing->context;
    const struct glyphs *glyphs = context->look->glyphs;
    struct frame frame = frame_of_box(drawing->timeline, lane, box);
    const char *detail = lane->kind == LANE_THREAD || box->has_gaps
                             ? ""
                             : drawing->timeline->marks.items[box->node].detail;
    struct patterns *wanted = &context->search->patterns;
    enum style style =
        patterns_match(wanted, frame.name) || (*detail && patterns_match(wanted, detail))
            ? STYLE_BOX_MATCH
            : rows_box_style(&frame);

    line->column = drawing->left + box->left;
    line->end = drawing->left + box->right;
    line_put(line, style, line->is_selected ? glyphs->closed : glyphs->edge);
    if (line_room(line) > 2)
        line_method(line, style, &frame, context->display->names);
    if (*detail && line_room(line) > 3 && !strstr(frame.name, detail))
        line_format(line, style, " %s", detail);
    line_fill(line, style, context->look->has_color || line->is_selected ? " " : glyphs->level,
              line->end);
}

/* Takes a row off the area for each level from `first` on. */
static void draw_chart(const struct drawing *drawing, struct area *area, size_t index,
                       uint32_t first)
{
    const struct timeline_view *view = drawing->view;
    const struct time_lane *lane = &drawing->timeline->lanes.items[index];
    uint32_t levels = sight_levels(view, index);
    uint32_t count = MIN(levels - MIN(first, levels), (uint32_t)area->height);
    struct time_boxes boxes = { 0 };
    size_t at = 0;

    if (count > 0)
        plot_lane(drawing->timeline, lane, drawing->grid, first, count, &boxes);
    for (uint32_t level = first; level < first + count; level++) {
        struct line line = line_from(drawing->context->look, area);
        bool has_cursor = index == view->cursor.lane && level + 1 == drawing->cursor_row;
        if (level == first && first > 0)
            line_format(&line, STYLE_FAINT, "   %" PRIu32 " above", first);
        else if (level + 1 == first + count && level + 1 < levels)
            line_format(&line, STYLE_FAINT, "   %" PRIu32 " below", levels - level - 1);
        line.column = drawing->left + drawing->cursor;
        line.is_selected = has_cursor;
        line_put(&line, STYLE_FAINT, has_cursor ? " " : line.look->glyphs->upright);
        for (; at < boxes.list.count && boxes.list.items[at].level == level; at++) {
            const struct time_box *box = &boxes.list.items[at];
            line.is_selected =
                has_cursor && drawing->cursor >= box->left && drawing->cursor < box->right;
            draw_box(drawing, &line, lane, box);
        }
    }
    ARRAY_FREE(boxes.list);
}

static void draw_legend(const struct drawing *drawing, struct line *line)
{
    const struct timeline *timeline = drawing->timeline;
    const struct glyphs *glyphs = line->look->glyphs;
    struct buffer place = { 0 };

    buffer_format(&place, "  lane %s",
                  number_grouped((double)drawing->view->cursor.lane + 1, 0).text);
    buffer_format(&place, " of %s ", number_grouped((double)timeline->lanes.count, 0).text);
    line_put_last(line, STYLE_FAINT, buffer_text(&place));
    buffer_free(&place);
    line_format(line, STYLE_ACCENT, " %s", height_glyph(glyphs, 1));
    line_format(line, STYLE_FAINT, " %s", timeline->has_waits ? "running" : timeline->source);
    if (timeline->has_waits)
        line_format(line, STYLE_FAINT, "  %s waiting", waiting_glyph(glyphs));
    line_format(line, STYLE_FAINT, "  a column is %s ms",
                time_to_step(drawing->grid.cell_ms, drawing->grid.cell_ms / 10).text);
    if (COLS >= WIDE_SCREEN && !timeline->has_moments)
        line_format(line, STYLE_FAINT, "  the figure is the ms of %s in sight",
                    timeline->has_waits ? "running" : timeline->source);
}

void timeline_add_legend(struct page *page, const struct look *look)
{
    const struct glyphs *glyphs = look->glyphs;

    page_add_heading(page, "On the screen");
    page_add_field(page,
                   arena_format(&page->arena, "%s%s", glyphs->heights[0], height_glyph(glyphs, 1)),
                   "the thread ran for a little of this column, or for all of it");
    page_add_field(page, waiting_glyph(glyphs), "it waited");
    page_add_field(page, glyphs->speck, "it was idle, which is blank until I shows it");
    page_add_field(page, arena_format(&page->arena, "%s %s", glyphs->off_left, glyphs->off_right),
                   "the trace goes on beyond this edge");
}

static void explain(const struct view_context *context, const struct timeline_view *view,
                    struct area area)
{
    struct buffer text = { 0 };

    if (view->scene_number == 0) {
        rows_explain_wait(context, area, "Laying out the lanes");
    } else if (view->missing_reason) {
        buffer_format(&text, "There is no timeline. %s Press 1 for the tree.",
                      view->missing_reason);
        area_explain(context->look, &area, buffer_text(&text));
    } else {
        rows_explain_nothing(context, area, "samples", context->is_filtered,
                             &view->timeline.warnings);
    }
    buffer_free(&text);
}

void timeline_draw(const struct view_context *context, void *state, struct area area)
{
    struct timeline_view *view = state;
    if (view->timeline.lanes.count == 0) {
        explain(context, view, area);
        return;
    }
    struct span lit = view->is_selecting ? sight_span(view) : view->timeline.range;
    double slack_ms = sight_grid(view).cell_ms / 100;
    struct drawing drawing = { context,
                               view,
                               &view->timeline,
                               sight_grid(view),
                               sight_left(view),
                               sight_column(view, view->cursor_ms),
                               sight_row(view),
                               sight_column(view, lit.start_ms + slack_ms),
                               sight_column(view,
                                            fmax(lit.stop_ms - slack_ms, lit.start_ms + slack_ms)),
                               .most_moments = 1 };
    struct line line = line_from(context->look, &area);

    draw_ruler(&drawing, &line);
    if (area.height >= ROWS_FOR_LEGEND) {
        line = line_at(context->look, area.top + --area.height);
        draw_legend(&drawing, &line);
    }
    view->area = area;
    sight_scroll(view);
    count_moments(&drawing);
    for (size_t lane = view->top.lane; area.height > 0 && lane < view->timeline.lanes.count;
         lane++) {
        line = line_from(context->look, &area);
        draw_lane(&drawing, &line, lane);
        draw_chart(&drawing, &area, lane, lane == view->top.lane ? view->top.row : 0);
    }
}

static void describe_span(struct line *line, struct span span)
{
    double length_ms = span.stop_ms - span.start_ms;

    if (!(length_ms > 0)) {
        line_format(line, STYLE_STRONG, "At %s ms", number_grouped(span.start_ms, 3).text);
        return;
    }
    line_format(line, STYLE_STRONG, "%s ms", length_text(length_ms).text);
    line_format(line, STYLE_PLAIN, " from %s", time_to_step(span.start_ms, length_ms / 100).text);
}

static void describe_box(const struct view_context *context, const struct timeline_view *view,
                         const struct time_box *box, struct line *line)
{
    const struct timeline *timeline = &view->timeline;
    struct frame frame = frame_of_box(timeline, sight_lane(view), box);
    struct cover cover = timeline_cover(timeline, sight_lane(view), box->span);

    describe_span(line, box->span);
    if (box->has_gaps)
        line_put(line, STYLE_PLAIN, ", off and on");
    else if (cover.waiting_ms > 0)
        line_format(line, STYLE_PLAIN, ", %.0f%% waiting",
                    100 * cover.waiting_ms / (box->span.stop_ms - box->span.start_ms));
    line_put(line, STYLE_PLAIN, "  ");
    line_name(line, STYLE_ACCENT, &frame, context->display->names);
    if (sight_lane(view)->kind != LANE_THREAD && !box->has_gaps)
        line_format(line, STYLE_PLAIN, "  %s", timeline->marks.items[box->node].detail);
}

/* Names the user's nearest frame and what that called; without one, the innermost two. */
static void describe_stack(const struct view_context *context, const struct timeline *timeline,
                           uint32_t leaf, struct line *line)
{
    uint32_t site = leaf, call = 0;

    for (; site && !timeline->is_own[timeline->tree.frame[site]];
         site = timeline->ancestry[site].caller)
        call = site;
    if (!site) {
        site = timeline->ancestry[leaf].caller ? timeline->ancestry[leaf].caller : leaf;
        call = site == leaf ? 0 : leaf;
    }
    struct frame frame = timeline_frame(timeline, site);
    line_name(line, STYLE_ACCENT, &frame, context->display->names);
    if (call) {
        frame = timeline_frame(timeline, call);
        line_put(line, STYLE_FAINT, " > ");
        line_name(line, STYLE_PLAIN, &frame, context->display->names);
    }
}

static void describe_band(const struct timeline *timeline, const struct time_lane *lane,
                          struct span cell, struct line *line)
{
    struct cover cover = cover_of(timeline, lane, cell);
    size_t slice = NO_SLICE, count = cover.end - cover.first;

    for (size_t row = 0; slice == NO_SLICE && row < lane->row_count; row++)
        slice = plot_typical_slice(timeline, &timeline->rows.items[lane->first_row + row], cell);
    if (slice != NO_SLICE) {
        const struct time_slice *typical = &timeline->slices.items[slice];
        line_put(line, STYLE_ACCENT, timeline->marks.items[typical->node].name);
        line_format(line, STYLE_PLAIN, ", %s ms",
                    length_text(typical->end_ms - typical->start_ms).text);
    }
    if (count > 1)
        line_format(line, STYLE_FAINT, ", and %s more", number_grouped((double)count - 1, 0).text);
    if (lane->left_out > 0)
        line_format(line, STYLE_HOT, "  %s overlap too many others to be drawn",
                    number_grouped((double)lane->left_out, 0).text);
}

void timeline_describe(const struct view_context *context, void *state, struct line *line)
{
    const struct timeline_view *view = state;
    const struct timeline *timeline = &view->timeline;
    struct time_box box;

    if (timeline->lanes.count == 0)
        return;
    if (view->is_selecting) {
        describe_span(line, sight_span(view));
        line_put(line, STYLE_PLAIN, " selected; Enter makes it the range, Esc lets go");
        return;
    }
    if (sight_box(view, &box)) {
        describe_box(context, view, &box, line);
        return;
    }
    struct time_grid grid = sight_grid(view);
    struct span cell = grid_cell(grid, sight_column(view, view->cursor_ms));
    size_t index = plot_typical_slice(timeline, sight_lane(view), cell);
    const struct time_slice *slice = index == NO_SLICE ? NULL : &timeline->slices.items[index];

    line_format(line, STYLE_STRONG, "%s ms  ", time_to_step(view->cursor_ms, grid.cell_ms).text);
    if (sight_lane(view)->kind != LANE_THREAD)
        describe_band(timeline, sight_lane(view), cell, line);
    if (slice && slice->reason != WAIT_NONE)
        line_format(line, STYLE_PLAIN, slice->reason == WAIT_IDLE ? "%s  " : "waits (%s)  ",
                    wait_reason_name((enum wait_reason)slice->reason));
    if (slice && slice->node)
        describe_stack(context, timeline, slice->node, line);
}
