#include "query/lines/annotation.h"

#include "model/methods.h"
#include "query/naming/managed_lines.h"
#include "symbols/symbols.h"

struct source_code source_code_of(struct document *document, const char *file, struct texts folders)
{
    const struct symbols *symbols = lined_document(document)->symbols;
    const struct source_file *known = symbols ? symbols_source_file(symbols, file) : NULL;

    return source_code_find(known ? known : &(struct source_file){ .path = file }, folders);
}

/* What is known of each frame of the list's tree. */
struct frame_facts {
    bool is_wanted; /* it is of the function that was asked for */
    uint32_t index; /* among the annotation's lines, or NONE */
    double total;
};

struct annotator {
    const struct line_list *list;
    const struct tree *tree;
    struct annotation *annotation;
    struct frame_facts *facts;
};

/* Returns the annotation's own copy of a frame of the tree. */
static const struct frame *kept_frame(struct annotator *a, uint32_t id)
{
    struct frames *frames = &a->annotation->frames;
    struct frame *frame = arena_allocate(&a->annotation->arena, 1, sizeof *frame);

    *frame = frames_get(&a->tree->frames, id);
    *frame = frames_get(frames, frames_add(frames, frame));
    return frame;
}

static bool has_name(const struct frame *frame, const char *name)
{
    return strcmp(frame->name, name) == 0 || frame_is_method(frame, name);
}

/* Returns a frame of that name, or one without any. */
static struct frame frame_of_name(const struct frames *frames, const char *name)
{
    for (uint32_t id = 1; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        if (has_name(&frame, name))
            return frame;
    }
    return frame_named(FRAME_CODE, "");
}

/* The lines of an async method or an iterator are those of its state machine. */
static bool is_of_function(const struct frame *frame, const char *name, const struct frame *named)
{
    return has_name(frame, name) || frame_is_state_machine_of(frame, named);
}

/* Returns the frame of the function's heaviest line, or else the one without a line; or NONE. */
static uint32_t find_function(struct annotator *a, const char *name)
{
    const struct tree *tree = a->tree;
    uint32_t *counted_until = allocate(frames_count(&tree->frames), sizeof *counted_until);
    uint32_t best = NONE;
    bool best_has_line = false;
    struct frame named = frame_of_name(&tree->frames, name);

    for (uint32_t node = 1; node < tree->count; node++) {
        if (node >= counted_until[tree->frame[node]]) {
            counted_until[tree->frame[node]] = tree->end[node];
            a->facts[tree->frame[node]].total += tree->total[node];
        }
    }
    free(counted_until);
    for (uint32_t id = 1; id < frames_count(&tree->frames); id++) {
        struct frame frame = frames_get(&tree->frames, id);
        bool has_line = frame.line != 0;
        a->facts[id].is_wanted = is_of_function(&frame, name, &named);
        if (!a->facts[id].is_wanted)
            continue;
        if (best == NONE || has_line > best_has_line ||
            (has_line == best_has_line && a->facts[id].total > a->facts[best].total)) {
            best = id;
            best_has_line = has_line;
        }
    }
    return best;
}

struct stray {
    bool is_elsewhere;
    struct frame frame;
    uint32_t id;
};

static int compare_strays(const void *first, const void *second)
{
    const struct stray *a = first, *b = second;

    if (a->is_elsewhere != b->is_elsewhere)
        return COMPARE(a->is_elsewhere, b->is_elsewhere);
    return a->frame.file != b->frame.file ? strcmp(a->frame.file, b->frame.file)
                                          : COMPARE(a->frame.line, b->frame.line);
}

/* Makes the lines, and gives each frame the index of its own. */
static void list_lines(struct annotator *a)
{
    struct annotation *annotation = a->annotation;
    const struct source_code *code = &annotation->code;
    ARRAY(struct stray) strays = { 0 };

    for (uint32_t line = 1; line <= code->lines.count; line++)
        ARRAY_PUSH(annotation->lines,
                   (struct annotated_line){ annotation->file, line,
                                            .text = source_code_line(code, line) });
    for (uint32_t id = 0; id < frames_count(&a->tree->frames); id++) {
        struct frame frame = frames_get(&a->tree->frames, id);
        bool is_elsewhere = strcmp(frame.file, annotation->file) != 0;
        a->facts[id].index = NONE;
        if (!frame.line || (!a->facts[id].is_wanted && (is_elsewhere || frame.is_waker)))
            continue;
        if (!is_elsewhere && source_code_line(code, frame.line))
            a->facts[id].index = frame.line - 1;
        else
            ARRAY_PUSH(strays, (struct stray){ is_elsewhere, frame, id });
    }
    ARRAY_SORT(strays, compare_strays);
    for (size_t i = 0; i < strays.count; i++) {
        const struct stray *stray = &strays.items[i];
        if (i == 0 || compare_strays(stray - 1, stray) != 0)
            ARRAY_PUSH(annotation->lines,
                       (struct annotated_line){
                           stray->is_elsewhere ? arena_text(&annotation->arena, stray->frame.file)
                                               : annotation->file,
                           .line = stray->frame.line });
        a->facts[stray->id].index = (uint32_t)annotation->lines.count - 1;
    }
    ARRAY_FREE(strays);
}

static void weigh_lines(struct annotator *a)
{
    const struct tree *tree = a->tree;
    struct annotation *annotation = a->annotation;
    uint32_t *counted_until = allocate(annotation->lines.count, sizeof *counted_until);
    double *heaviest = allocate(annotation->lines.count, sizeof *heaviest);

    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t index = a->facts[tree->frame[node]].index;
        if (index == NONE)
            continue;
        annotation->lines.items[index].self += a->list->charged[node];
        if (node >= counted_until[index]) {
            counted_until[index] = tree->end[node];
            annotation->lines.items[index].total += tree->total[node];
        }
    }
    for (uint32_t id = 0; id < frames_count(&tree->frames); id++) {
        struct frame_facts facts = a->facts[id];
        if (facts.index == NONE)
            continue;
        struct annotated_line *line = &annotation->lines.items[facts.index];
        line->own_total += facts.is_wanted ? facts.total : 0;
        if (!line->function || facts.total > heaviest[facts.index])
            line->function = kept_frame(a, id);
        heaviest[facts.index] = MAX(heaviest[facts.index], facts.total);
    }
    free(heaviest);
    free(counted_until);
}

/* The weight of the calls from one line to one function. */
struct call_weight {
    uint32_t index, frame;
    double weight;
    bool is_row;
};

static int compare_calls(const void *first, const void *second)
{
    const struct call_weight *a = first, *b = second;

    if (a->is_row != b->is_row)
        return COMPARE(b->is_row, a->is_row);
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->frame, b->frame);
}

/*
 * A callee that has a row is the one to follow, even through code that has none, as from a line
 * with Select() to its lambda. Failing that, the line's heaviest callee is named all the same.
 */
static void find_callees(struct annotator *a)
{
    const struct tree *tree = a->tree;
    struct annotation *annotation = a->annotation;
    /* This holds, by node, 1 + the index of the line that it is called from. */
    uint32_t *from = allocate(tree->count, sizeof *from);
    uint32_t *first = first_frames_by_name(&tree->frames);
    ARRAY(struct call_weight) calls = { 0 };
    struct map call_index = { 0 };

    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = tree->parent[node], frame = tree->frame[node];
        uint32_t direct = a->facts[tree->frame[parent]].index;
        from[node] = direct != NONE                         ? direct + 1
                     : a->list->is_row[tree->frame[parent]] ? 0
                                                            : from[parent];
        if (!from[node] || (direct == NONE && !a->list->is_row[frame]))
            continue;
        uint32_t call = map_get_or_put(&call_index, key_of_pair(from[node], first[frame]),
                                       (uint32_t)calls.count);
        ARRAY_EXTEND(calls, (size_t)call + 1);
        calls.items[call].index = from[node] - 1;
        calls.items[call].frame = frame;
        calls.items[call].weight += tree->total[node];
        calls.items[call].is_row |= a->list->is_row[frame];
    }
    ARRAY_SORT(calls, compare_calls);
    for (size_t i = 0; i < calls.count; i++) {
        struct annotated_line *line = &annotation->lines.items[calls.items[i].index];
        struct frame frame = frames_get(&tree->frames, calls.items[i].frame);
        if (!line->callee && frame_is_callee(&frame))
            line->callee = kept_frame(a, calls.items[i].frame);
    }
    map_free(&call_index);
    ARRAY_FREE(calls);
    free(first);
    free(from);
}

/* Returns a negative number if the line `a` comes before `b` among the heavy lines. */
static int compare_heat(const struct annotated_line *a, const struct annotated_line *b)
{
    if (a->own_total != b->own_total)
        return COMPARE(b->own_total, a->own_total);
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a, b);
}

size_t annotation_step(const struct annotation *annotation, size_t from, int step)
{
    const struct annotated_line *lines = annotation->lines.items, *next = NULL, *first = NULL;

    for (const struct annotated_line *line = lines; line < lines + annotation->lines.count;
         line++) {
        if (!line->function)
            continue;
        if (!first || step * compare_heat(line, first) < 0)
            first = line;
        if (from < annotation->lines.count && step * compare_heat(line, &lines[from]) > 0 &&
            (!next || step * compare_heat(line, next) < 0))
            next = line;
    }
    return next ? (size_t)(next - lines) : first ? (size_t)(first - lines) : from;
}

static size_t find_start(const struct annotation *annotation, uint32_t line)
{
    for (size_t i = 0; i < annotation->lines.count; i++)
        if (annotation->lines.items[i].line == line &&
            annotation->lines.items[i].file == annotation->file)
            return i;
    size_t heaviest = annotation_step(annotation, SIZE_MAX, 1);
    return heaviest < annotation->lines.count ? heaviest : 0;
}

/* The stub that starts a state machine has no lines, and needs none. */
static void explain_unplaced(struct annotator *a, struct document *document,
                             const struct query *query)
{
    struct annotation *annotation = a->annotation;

    for (uint32_t id = 0; id < frames_count(&a->tree->frames); id++) {
        struct frame frame = frames_get(&a->tree->frames, id);
        if (!a->facts[id].is_wanted || frame.line ||
            frame_is_state_machine_of(&annotation->function, &frame))
            continue;
        annotation->unplaced += a->facts[id].total;
        annotation->reason = lines_explain(document, query, &frame, &annotation->arena);
    }
}

void annotate(struct document *document, const struct query *query, const struct line_list *list,
              struct code_place place, struct texts folders, struct annotation *annotation)
{
    const struct tree *tree = &list->result->tree;
    struct annotator a = { list, tree, annotation,
                           allocate(frames_count(&tree->frames), sizeof *a.facts) };
    uint32_t heaviest = find_function(&a, place.name);
    struct frame frame =
        heaviest == NONE ? frame_named(FRAME_CODE, "") : frames_get(&tree->frames, heaviest);

    annotation->function = heaviest == NONE ? frame : *kept_frame(&a, heaviest);
    annotation->whole = tree->total[0];
    annotation->precision = list->precision;
    explain_unplaced(&a, document, query);
    if (!place.file && frame_is_in_assembly(&frame) && !query->shape.no_symbols) {
        frame = managed_lines_locate_start(lined_document(document), frame);
        place.line = frame.line;
    }
    if (place.file || frame.line) {
        annotation->file = arena_text(&annotation->arena, place.file ? place.file : frame.file);
        annotation->code = source_code_of(document, annotation->file, folders);
        list_lines(&a);
        weigh_lines(&a);
        find_callees(&a);
        annotation->start = find_start(annotation, place.line);
    }
    free(a.facts);
}

void annotation_free(struct annotation *annotation)
{
    source_code_free(&annotation->code);
    ARRAY_FREE(annotation->lines);
    frames_free(&annotation->frames);
    arena_free(&annotation->arena);
}
