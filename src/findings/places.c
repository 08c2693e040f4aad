#include "findings/places.h"

#include "findings/kinds.h"
#include "query/filter/matcher.h"
#include "query/lines/lines.h"
#include "query/lines/prospect.h"

#include <ctype.h>
#include <math.h>

/* The stacks that show what a kind blames a function for. No stack shows an await. */
static const struct blamed_stacks {
    const struct finding_kind *kind;
    const char *source; /* in a recording */
    enum { ALL_SAMPLES, WAITS, RUNNING } samples;
} kinds[] = {
    { &stuck_kind, "thread-time", WAITS },
    { &starvation_kind, "thread-time", WAITS },
    { &lock_kind, "thread-time", WAITS },
    { &wait_kind, "thread-time", WAITS },
    { &gc_kind, "alloc", ALL_SAMPLES },
    { &heap_growth_kind, "alloc", ALL_SAMPLES },
    { &exceptions_kind, "exceptions", ALL_SAMPLES },
    { &slow_request_kind, "activities", ALL_SAMPLES },
    { &cpu_kind, NULL, RUNNING },
};

/* The share of a function's own weight that its line must have. Samples scatter over a loop. */
#define LEAST_SHARE 0.8
#define LEAST_RUNNING_SHARE 0.25

static const struct blamed_stacks *stacks_of(const struct finding *finding)
{
    for (size_t i = 0; finding->frame && i < COUNT_OF(kinds); i++)
        if (kinds[i].kind == finding->kind)
            return &kinds[i];
    return NULL;
}

static struct query query_of(struct inquiry *inquiry, const struct finding *finding,
                             const struct blamed_stacks *stacks)
{
    struct query query = inquiry->query;
    struct texts words = finding->evidence.arguments;

    query.selection.source.name = inquiry->document->events ? stacks->source : NULL;
    query.filters.no_waits = stacks->samples == RUNNING;
    query.shape.my_code = true;
    if (finding->kind == &gc_kind && !finding->is_of_allocations) {
        query.selection.source.name = "thread-time";
        query.filters.through = texts_with(inquiry->arena, (struct texts){ 0 }, "GC.Collect");
    }
    for (size_t i = 0; i + 1 < words.count; i++) {
        if (strcmp(words.items[i], "--operation") == 0)
            query.selection.operations = (struct texts){ &words.items[i + 1], 1 };
        else if (strcmp(words.items[i], "--process") == 0)
            query.selection.processes = (struct texts){ &words.items[i + 1], 1 };
    }
    if (finding->subject)
        query.filters.through =
            texts_with(inquiry->arena, (struct texts){ 0 },
                       pattern_exactly(inquiry->arena, arena_format(inquiry->arena, "Throw(%s)",
                                                                    finding->subject)));
    return query;
}

static bool is_of_samples(const struct finding *finding)
{
    return finding->kind == &cpu_kind || finding->kind == &slow_request_kind;
}

/* Any one of a function's throws may be the fatal one, so all must agree. */
static bool stands_out(const struct line_list *list, const struct line_row *row,
                       const struct finding *finding)
{
    double least = isinf(finding->cost_ms)  ? 1
                   : is_of_samples(finding) ? LEAST_RUNNING_SHARE
                                            : LEAST_SHARE;
    double own = 0;

    for (size_t i = 0; i < list->rows.count; i++)
        if (strcmp(list->rows.items[i].frame.name, row->frame.name) == 0)
            own += list->rows.items[i].self;
    /* A slow request that mostly awaits has a few samples too, which explain nothing. */
    if (finding->kind == &slow_request_kind && own < list->result->tree.total[0] / 2)
        return false;
    return row->self > 0 && row->self >= least * own;
}

/* A function that waits in two ways has its heavier wait told first, and the line is that one's. */
static bool is_taken(const struct inquiry *inquiry, const struct finding *finding)
{
    for (const struct finding *earlier = inquiry->found.items; earlier < finding; earlier++)
        if (finding->kind == &wait_kind && earlier->line &&
            strcmp(earlier->frame, finding->frame) == 0)
            return true;
    return false;
}

/* The line follows the first mention of its function. */
static void set_place(struct inquiry *inquiry, struct finding *finding, const struct frame *frame)
{
    struct arena *arena = inquiry->arena;
    const char *label = line_label(arena, frame), *text = finding->text;
    struct buffer name = { 0 };

    finding->file = arena_text(arena, frame->file);
    finding->line = frame->line;
    name_add_as_written(&name, frame);
    const char *end = strstr(text, buffer_text(&name));
    while (end && (isalnum((unsigned char)end[name.size]) || end[name.size] == '_'))
        end = strstr(end + 1, buffer_text(&name));
    if (end) {
        end += name.size;
        finding->text = arena_format(arena, "%.*s %s %s%s", (int)(end - text), text,
                                     is_of_samples(finding) ? "near" : "at", label, end);
    }
    buffer_free(&name);
}

static bool add_place(struct inquiry *inquiry, struct finding *finding,
                      const struct blamed_stacks *stacks, struct error *error)
{
    struct query query = query_of(inquiry, finding, stacks);
    struct line_list list = { .only_waits = stacks->samples == WAITS };
    bool ok = lines_select(inquiry->document, &query, &list, inquiry->progress, error);
    const struct line_row *row = line_list_heaviest(&list, finding->frame, TOP_BY_SELF);

    if (row && stands_out(&list, row, finding))
        set_place(inquiry, finding, &row->frame);
    line_list_free(&list);
    return ok;
}

bool findings_add_places(struct inquiry *inquiry, struct error *error)
{
    bool are_wanted = false, are_likely = false;

    for (size_t i = 0; i < inquiry->found.count; i++)
        are_wanted |= stacks_of(&inquiry->found.items[i]) != NULL;
    bool ok =
        !are_wanted || !lines_are_quick(inquiry->document) ||
        lines_are_likely(inquiry->document, &inquiry->query, &are_likely, inquiry->progress, error);
    for (size_t i = 0; ok && are_likely && i < inquiry->found.count; i++) {
        struct finding *finding = &inquiry->found.items[i];
        if (stacks_of(finding) && !is_taken(inquiry, finding))
            ok = add_place(inquiry, finding, stacks_of(finding), error);
    }
    return ok;
}
