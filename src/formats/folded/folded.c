/*
 * Folded stacks, in any order: each line is "root;callee;leaf weight" or, in a differential file,
 * "root;callee;leaf before after".
 */
#include "base/decimal.h"
#include "formats/stacks/lines.h"
#include "formats/stacks/named_stacks.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/stoppable_sort.h"

#include <ctype.h>
#include <inttypes.h>

enum folded_kind {
    FOLDED_STACK,
    FOLDED_IGNORED, /* blank, or a comment */
    FOLDED_COMMA, /* the weight reads 1,234: a thousand and more, or one and a bit */
    FOLDED_STRAY,
};

struct folded_line {
    enum folded_kind kind;
    struct bytes frames;
    double weight;
};

static bool is_number_with_comma(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit(word.data[i]) && (i == 0 || (word.data[i] != ',' && word.data[i] != '.')))
            return false;
    }
    return bytes_contain(word, ",");
}

/* Takes the last word for the weight. */
static struct folded_line folded_split(struct bytes text)
{
    while (text.size > 0 && isblank(text.data[text.size - 1]))
        text.size--;
    if (text.size == 0 || (bytes_start_with(text, "# ") && !bytes_contain(text, ";")))
        return (struct folded_line){ .kind = FOLDED_IGNORED };

    size_t start = text.size;
    while (start > 0 && !isblank(text.data[start - 1]))
        start--;
    struct bytes last_word = bytes_of(text.data + start, text.size - start);
    struct folded_line line = { FOLDED_STACK, bytes_of(text.data, start ? start - 1 : 0), 0 };
    if (start > 0 && parse_decimal(last_word, &line.weight))
        return line;
    if (text.data[0] == '#')
        line.kind = FOLDED_IGNORED;
    else
        line.kind = start > 0 && is_number_with_comma(last_word) ? FOLDED_COMMA : FOLDED_STRAY;
    return line;
}

/* Takes a second count off the end of the line's frames; false if there is none. */
static bool folded_take_count(struct folded_line *line, double *count)
{
    struct folded_line shorter = folded_split(line->frames);
    if (shorter.kind != FOLDED_STACK || shorter.weight < 0 || line->weight < 0)
        return false;
    line->frames = shorter.frames;
    *count = shorter.weight;
    return true;
}

/* A frame's name without the blanks that some tools put around it. */
static struct bytes folded_unpadded(struct bytes name)
{
    struct bytes trimmed = bytes_trimmed(name);
    if (trimmed.size == name.size || trimmed.size == 0)
        return name;
    /* Blanks at the end of a process's arguments or an exception's message are the trace's own. */
    if (bytes_contain(trimmed, "Args:") || bytes_start_with(trimmed, "Throw("))
        trimmed.size = name.size - (size_t)(trimmed.data - name.data);
    return trimmed;
}

/* Recognition. Many a log has lines that end in a number, so the names must look like frames. */

static struct bytes take_name(struct bytes *frames)
{
    const uint8_t *separator = memchr(frames->data, ';', frames->size);
    struct bytes name =
        bytes_of(frames->data, separator ? (size_t)(separator - frames->data) : frames->size);
    size_t taken = name.size + (separator != NULL);
    *frames = bytes_of(frames->data + taken, frames->size - taken);
    return bytes_trimmed(name);
}

static bool starts_like_a_log_line(struct bytes text)
{
    size_t at = text.size > 0 && text.data[0] == '[', digits = 0;
    for (; at < text.size && isdigit(text.data[at]); at++)
        digits++;
    return digits >= 2 && at + 1 < text.size && text.data[at] != '\0' &&
           strchr("-:/", text.data[at]) && isdigit(text.data[at + 1]);
}

static bool has_joined_frames(struct bytes text)
{
    for (size_t i = 1; i + 1 < text.size; i++) {
        if (text.data[i] == ';' && !isblank(text.data[i + 1]))
            return true;
    }
    return false;
}

static bool looks_like_one_frame(struct bytes name)
{
    bool has_letter = false, has_space = false;
    for (size_t i = 0; i < name.size; i++) {
        has_letter |= isalpha(name.data[i]) || name.data[i] >= 0x80 || name.data[i] == '?';
        has_space |= isblank(name.data[i]) != 0;
    }
    bool is_code =
        bytes_contain(name, "(") || bytes_contain(name, "!") || bytes_contain(name, "::");
    /* A quote is more likely the start of some JSON. */
    if (bytes_contain(name, "\":"))
        return false;
    return name.size == 0 || (has_letter && (!has_space || is_code));
}

/* Prose has a space after ";" too, so most of what lies between them must look like a frame. */
static bool looks_like_frames(struct folded_line line)
{
    double count;
    size_t names = 0, likely = 0;
    if (looks_like_one_frame(line.frames))
        return true;
    folded_take_count(&line, &count);
    for (struct bytes rest = line.frames; rest.size > 0; names++)
        likely += looks_like_one_frame(take_name(&rest));
    return likely * 2 > names;
}

static int folded_probe(const struct member *member)
{
    struct bytes rest = member->text_head, text;
    size_t lines = 0, damaged = 0, weighted = 0, joined = 0, single = 0;
    bool is_whole = member->head.size < INPUT_HEAD_SIZE;
    while (bytes_take_line(&rest, &text)) {
        if (memchr(text.data, '\0', text.size)) {
            damaged++;
            continue;
        }
        /* One deep stack can outrun the head. */
        if (rest.size == 0 && !is_whole && lines + damaged == 0)
            return has_joined_frames(text) && !bytes_contain(text, "={") ? 5 : 0;
        struct folded_line line = folded_split(text);
        if (line.kind == FOLDED_IGNORED ||
            (rest.size == 0 && line.kind == FOLDED_STRAY && joined > 0))
            continue;
        lines += rest.size > 0 || is_whole || line.kind != FOLDED_STRAY;
        if (line.kind == FOLDED_STRAY || starts_like_a_log_line(text))
            continue;
        weighted++;
        joined += has_joined_frames(line.frames);
        single += looks_like_frames(line);
    }
    if (joined > 0 && weighted * 2 >= lines + damaged)
        return BID_GUESS;
    return weighted == lines && single * 2 >= lines && lines > damaged ? 10 : 0;
}

/* A lone count on the last line is taken for a cut only after this many lines with two. */
enum { ENOUGH_TO_BE_SURE = 10 };

enum role { ROLE_STACK, ROLE_CALLER, ROLE_LEAF };

/* What the lines so far say on whether the first of two numbers is a count. */
struct survey {
    struct map roles; /* by the hash of a stack, or of a name that ends in a number */
    size_t lines;
    bool has_lone_count;
};

static bool is_new_or_alike(struct survey *survey, struct bytes name, enum role role)
{
    return map_get_or_put(&survey->roles, ~bytes_hash(name), role) == role;
}

/* PerfView's frames "GC Gen 2" and "EventData Size 24" are known to end in a number. */
static bool is_numbered_marker(struct bytes leaf)
{
    size_t spaces = 0;
    for (size_t i = 0; i < leaf.size; i++)
        spaces += leaf.data[i] == ' ';
    return spaces == 2 &&
           (bytes_start_with(leaf, "GC Gen ") || bytes_start_with(leaf, "EventData "));
}

/*
 * A differential file lists each stack once, so "Worker 1 5" beside "Worker 2 7" are two names. So
 * is "Worker 1" when it is a caller elsewhere.
 */
static bool may_have_two_counts(struct survey *survey, struct folded_line line)
{
    struct bytes rest = line.frames, name;
    double count;
    if (survey->has_lone_count)
        return false;
    if (!folded_take_count(&line, &count)) {
        survey->has_lone_count = true;
        return survey->lines >= ENOUGH_TO_BE_SURE;
    }
    for (name = take_name(&rest); rest.size > 0; name = take_name(&rest)) {
        if (folded_split(name).kind == FOLDED_STACK && !is_new_or_alike(survey, name, ROLE_CALLER))
            return false;
    }
    size_t known = survey->roles.count;
    map_put(&survey->roles, bytes_hash(line.frames), ROLE_STACK);
    survey->lines++;
    return survey->roles.count > known && !is_numbered_marker(name) &&
           is_new_or_alike(survey, name, ROLE_LEAF);
}

/* Whether the member has two counts on each line, rather than names that end in a number. */
static bool folded_is_differential(const struct read_request *request)
{
    struct stream *text = input_text(request->input, request->member);
    struct survey survey = { 0 };
    bool may_be = true;
    for (struct bytes row; may_be && stream_line(text, &row);) {
        struct folded_line line = folded_split(row);
        if (line.kind == FOLDED_STACK && !memchr(row.data, '\0', row.size))
            may_be = may_have_two_counts(&survey, line) && !progress_cancelled(request->progress);
    }
    stream_close(text);
    map_free(&survey.roles);
    return may_be && survey.lines > 1;
}

/* Reading. Each count of a line adds to the one sample of its stack. */

/* A frame of the previous line, and the stack up to it. */
struct step {
    size_t end; /* the offset just past its name */
    uint32_t frame, stack;
};

/* One count of each line, as a source. */
struct column {
    struct source *source; /* NULL when the file lacks this column */
    struct buffer previous; /* the frames of the previous line */
    ARRAY(struct step) steps;
    ARRAY(uint32_t) sample_plus_one; /* by stack + 1: equal lines add up to one sample */
};

struct reader {
    struct trace *trace;
    struct frame_names names;
    struct column last, before;
};

static size_t shared_size(const uint8_t *a, const uint8_t *b, size_t size)
{
    size_t at = 0;
    while (at + sizeof(uint64_t) <= size && memcmp(a + at, b + at, sizeof(uint64_t)) == 0)
        at += sizeof(uint64_t);
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

/* Neighbouring lines mostly start alike, so only the frames after that start are looked up. */
static uint32_t stack_of(struct reader *reader, struct column *column, struct bytes frames)
{
    if (frames.size == 0)
        return NONE;
    struct bytes previous = buffer_bytes(&column->previous);
    size_t shared = shared_size(previous.data, frames.data, MIN(previous.size, frames.size));
    while (column->steps.count > 0 && ARRAY_LAST(column->steps).end >= shared)
        column->steps.count--;
    buffer_truncate(&column->previous, shared);
    buffer_add(&column->previous, frames.data + shared, frames.size - shared);

    size_t kept = column->steps.count;
    uint32_t stack = kept > 0 ? ARRAY_LAST(column->steps).stack : NONE;
    size_t start = kept > 0 ? ARRAY_LAST(column->steps).end + 1 : 0;
    while (start <= frames.size) {
        const uint8_t *separator = memchr(frames.data + start, ';', frames.size - start);
        size_t end = separator ? (size_t)(separator - frames.data) : frames.size;
        struct bytes name = bytes_of(frames.data + start, end - start);
        if (name.size > 0 && (name.data[0] <= ' ' || name.data[name.size - 1] <= ' '))
            name = folded_unpadded(name);
        uint32_t frame = frame_names_get(&reader->names, reader->trace, name);
        ARRAY_PUSH(column->steps, (struct step){ end, frame, NONE });
        start = end + 1;
    }
    /* A loop of its own is faster: the look-ups of names above then overlap in the processor. */
    for (size_t i = kept; i < column->steps.count; i++) {
        stack = stacks_push(&column->source->stacks, stack, column->steps.items[i].frame);
        column->steps.items[i].stack = stack;
    }
    return stack;
}

static void add_weight(struct reader *reader, struct column *column, struct bytes frames,
                       double weight)
{
    uint32_t stack = stack_of(reader, column, frames);
    size_t slot = stack == NONE ? 0 : (size_t)stack + 1;
    ARRAY_EXTEND(column->sample_plus_one, slot + 1);
    uint32_t *sample = &column->sample_plus_one.items[slot];
    if (*sample == 0) {
        ARRAY_PUSH(column->source->samples, (struct sample){ .stack = stack, .thread = NONE });
        *sample = (uint32_t)column->source->samples.count;
    }
    column->source->samples.items[*sample - 1].weight += weight;
}

static void read_stack(struct reader *reader, struct folded_line line, uint64_t number,
                       struct skipped *skipped)
{
    double before = 0;
    if (reader->before.source && !folded_take_count(&line, &before)) {
        skipped_add(skipped, "line %" PRIu64 " has one count, where the others have two", number);
        return;
    }
    /* A count of 0 in a differential file says that the stack is not in that profile. */
    if (before != 0)
        add_weight(reader, &reader->before, line.frames, before);
    if (line.weight != 0 || !reader->before.source)
        add_weight(reader, &reader->last, line.frames, line.weight);
    reader->trace->event_count++;
}

static void read_line(void *context, struct bytes text, uint64_t number, struct skipped *skipped)
{
    struct folded_line line = folded_split(text);
    if (line.kind == FOLDED_STACK)
        read_stack(context, line, number, skipped);
    else if (line.kind == FOLDED_COMMA)
        skipped_add(skipped,
                    "line %" PRIu64 ": the comma in the weight is ambiguous (write 1234.5)",
                    number);
    else if (line.kind == FOLDED_STRAY)
        skipped_add(skipped, "line %" PRIu64 " is not a folded stack (it has no weight at its end)",
                    number);
}

static void column_free(struct column *column)
{
    buffer_free(&column->previous);
    ARRAY_FREE(column->steps);
    ARRAY_FREE(column->sample_plus_one);
}

static void add_sources(struct reader *reader, const struct read_request *request)
{
    bool is_differential = folded_is_differential(request);
    reader->last.source =
        trace_add_source(reader->trace, is_differential ? "after" : "stacks", "samples");
    if (!is_differential)
        return;
    reader->before.source = trace_add_source(reader->trace, "before", "samples");
    reader->before.source->is_variant = true;
    warn_file(&reader->trace->warnings, WARNING_NOTE, request->label,
              "each line ends in two counts, which are the sources 'before' and 'after'");
}

static bool read_folded(const struct read_request *request, struct error *error)
{
    struct reader reader = { .trace = request->trace };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    add_sources(&reader, request);
    saved_read_lines(request, input_text(request->input, request->member),
                     (struct line_reader){ .context = &reader, .read = read_line }, &skipped,
                     &stopped);
    frame_names_free(&reader.names);
    column_free(&reader.last);
    column_free(&reader.before);
    return saved_finish(request, &skipped, &stopped, error);
}

/*
 * Writes folded stacks sorted bytewise, without holding the lines. Under one caller, a stack gives
 * a piece "name weight" that ends a line, and a piece "name;" that starts those of its callees.
 * No name holds a ";", so sorting each caller's pieces sorts the lines.
 */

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

static bool folded_write(const struct write_request *request, struct error *error)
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

const struct format folded_format = {
    .name = "folded",
    .description = "folded stacks",
    .probe = folded_probe,
    .read = read_folded,
    .write = folded_write,
    .extension = ".folded",
};
