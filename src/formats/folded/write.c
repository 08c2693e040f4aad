/*
 * Writes folded stacks sorted bytewise, without holding the lines. Under one caller, a stack gives
 * a piece "name weight" that ends a line, and a piece "name;" that starts those of its callees.
 * No name holds a ";", so sorting each caller's pieces sorts the lines.
 */
#include "base/decimal.h"
#include "formats/stacks/named_stacks.h"
#include "formats/stacks/stoppable_sort.h"
#include "formats/stacks/writers.h"

struct piece {
    const char *text;
    uint32_t caller;
    uint32_t continued; /* the stack whose callees follow; NONE when the piece ends a line */
};

struct pieces {
    struct arena arena;
    ARRAY(struct piece) list;
};

/* Where to go on once a stack's callees are written. */
struct return_point {
    size_t piece, line_size;
};

static void respell(char *name)
{
    for (; (name = strpbrk(name, ";\r\n\t")); name++)
        *name = *name == ';' ? ':' : ' ';
}

static void add_line_end(struct pieces *pieces, uint32_t caller, const char *name, double weight)
{
    if (weight == 0)
        return;
    struct buffer text = { 0 };
    buffer_add_text(&text, name);
    buffer_add_char(&text, ' ');
    decimal_add_tidy(&text, weight);
    ARRAY_PUSH(pieces->list, (struct piece){ arena_text(&pieces->arena, text.data), caller, NONE });
    buffer_free(&text);
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->caller != b->caller ? COMPARE(a->caller, b->caller) : strcmp(a->text, b->text);
}

static struct pieces sorted_pieces(const struct named_stacks *named,
                                   const struct progress *progress)
{
    struct pieces pieces = { 0 };
    uint32_t count = stacks_count(&named->stacks);
    bool *has_callees = allocate(count, sizeof *has_callees);
    const char **starts = allocate(intern_count(&named->names), sizeof *starts);
    for (uint32_t name = 0; name < intern_count(&named->names); name++)
        starts[name] = arena_format(&pieces.arena, "%s;", intern_text(&named->names, name));

    add_line_end(&pieces, NONE, "", named->root_weight);
    for (uint32_t id = count; id-- > 0 && !progress_cancelled(progress);) {
        struct stack stack = stacks_get(&named->stacks, id);
        add_line_end(&pieces, stack.caller, named_stacks_name(named, id), named->weights.items[id]);
        if (has_callees[id])
            ARRAY_PUSH(pieces.list, (struct piece){ starts[stack.frame], stack.caller, id });
        if (stack.caller != NONE)
            has_callees[stack.caller] = true;
    }
    stoppable_sort(pieces.list.items, pieces.list.count, sizeof(struct piece), compare_pieces,
                   progress);
    free(has_callees);
    free(starts);
    return pieces;
}

static size_t first_piece_under(const struct pieces *pieces, uint32_t caller)
{
    size_t low = 0, high = pieces->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pieces->list.items[middle].caller < caller)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_lines(const struct pieces *pieces, const struct write_request *request)
{
    FILE *out = request->out;
    ARRAY(struct return_point) path = { 0 };
    struct buffer line = { 0 };
    uint32_t caller = NONE;
    for (size_t at = first_piece_under(pieces, NONE); write_goes_on(request);) {
        if (at == pieces->list.count || pieces->list.items[at].caller != caller) {
            if (path.count == 0)
                break;
            struct return_point back = path.items[--path.count];
            buffer_truncate(&line, back.line_size);
            caller = pieces->list.items[back.piece].caller;
            at = back.piece + 1;
        } else if (pieces->list.items[at].continued == NONE) {
            fwrite(buffer_text(&line), 1, line.size, out);
            fprintf(out, "%s\n", pieces->list.items[at++].text);
        } else {
            ARRAY_PUSH(path, (struct return_point){ at, line.size });
            buffer_add_text(&line, pieces->list.items[at].text);
            caller = pieces->list.items[at].continued;
            at = first_piece_under(pieces, caller);
        }
    }
    buffer_free(&line);
    ARRAY_FREE(path);
}

bool folded_write(const struct write_request *request, struct error *error)
{
    (void)error;
    struct named_stacks named = named_stacks_of(request, respell);
    struct pieces pieces = sorted_pieces(&named, request->progress);
    named_stacks_free(&named);
    write_lines(&pieces, request);
    arena_free(&pieces.arena);
    ARRAY_FREE(pieces.list);
    return true;
}
