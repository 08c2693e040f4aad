#include "model/namesakes.h"

#include "base/text.h"
#include "model/trace.h"

#include <ctype.h>
#include <inttypes.h>

int64_t source_position(double line, double column)
{
    if (!(line >= 1 && line <= INT32_MAX))
        return 0;
    return (int64_t)line << 32 | (column >= 1 && column <= INT32_MAX ? (int64_t)column : 0);
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

/* The query of a URL is left out, since it mostly just defeats a cache. */
static struct bytes path_tail(const char *path, unsigned parts)
{
    size_t end = strstr(path, "://") ? strcspn(path, "?#") : strlen(path);
    while (end > 1 && is_separator(path[end - 1]))
        end--;
    size_t start = parts < LONGEST_TAIL ? end : 0;
    while (start > 0 && !(is_separator(path[start - 1]) && start < end && --parts == 0))
        start--;
    return bytes_of(path + start, end - start);
}

bool frame_has_source_file(const struct frame *frame)
{
    return frame->kind == FRAME_CODE && frame->path && *frame->path && !*frame->module;
}

/* Returns where a ":12" starts that ends at `end`, or else `end`. */
static size_t before_number(const char *name, size_t end)
{
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)name[start - 1]))
        start--;
    return start > 0 && start < end && name[start - 1] == ':' ? start - 1 : end;
}

const char *frame_file_suffix(const struct frame *frame)
{
    size_t size = strlen(frame->name);
    if (!frame_has_source_file(frame) || !text_ends_with(frame->name, ")"))
        return frame->name + size;
    size_t end =
        frame->id ? before_number(frame->name, before_number(frame->name, size - 1)) : size - 1;
    for (unsigned parts = 1; parts <= LONGEST_TAIL; parts++) {
        struct bytes tail = path_tail(frame->path, parts);
        if (end <= tail.size + strlen(" ("))
            break;
        const char *suffix = frame->name + end - tail.size - strlen(" (");
        if (text_starts_with(suffix, " (") && bytes_equal(bytes_of(suffix + 2, tail.size), tail))
            return suffix;
    }
    return frame->name + size;
}

void frame_add_name_with_file(struct buffer *out, const struct frame *frame, unsigned parts)
{
    struct bytes tail = path_tail(frame->path, parts);
    buffer_add(out, frame->name, (size_t)(frame_file_suffix(frame) - frame->name));
    buffer_add_text(out, " (");
    buffer_add(out, tail.data, tail.size);
    buffer_add_char(out, ')');
}

uint32_t frames_add_in_file(struct frames *frames, uint32_t id, const char *path)
{
    struct frame frame = frames_get(frames, id);
    frame.path = path;
    return frame_has_source_file(&frame) ? frames_add(frames, &frame) : id;
}

struct frame_list {
    ARRAY(uint32_t) ids;
};

static struct frame_list frames_in_use(const struct trace *trace)
{
    struct frame_list used = { 0 };
    bool *is_listed = allocate(frames_count(&trace->frames), sizeof *is_listed);
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct stacks *stacks = &trace->sources.items[i]->stacks;
        for (uint32_t id = 0; id < stacks_count(stacks); id++) {
            uint32_t frame = stacks_get(stacks, id).frame;
            if (!is_listed[frame])
                ARRAY_PUSH(used.ids, frame);
            is_listed[frame] = true;
        }
    }
    free(is_listed);
    return used;
}

static void set_name(struct buffer *name, const struct frame *frame, unsigned parts)
{
    buffer_truncate(name, 0);
    if (parts > 0 && frame_has_source_file(frame))
        frame_add_name_with_file(name, frame, parts);
    else
        buffer_add_text(name, frame->name);
}

/* The file that was first seen under a name, and whether another has that name too. */
struct claim {
    struct bytes file;
    bool is_contested;
};

/*
 * Names each frame that the last `parts` parts of its path tell apart. The rest stay in the list.
 */
static void settle(struct frames *frames, struct frame_list *unsettled, unsigned parts,
                   uint32_t *renamed)
{
    struct intern names = { 0 };
    struct claim *claims = allocate(unsettled->ids.count, sizeof *claims);
    struct buffer name = { 0 };
    size_t left = 0;
    for (size_t i = 0; i < unsettled->ids.count; i++) {
        struct frame frame = frames_get(frames, unsettled->ids.items[i]);
        struct bytes file =
            path_tail(frame_has_source_file(&frame) ? frame.path : "", LONGEST_TAIL);
        set_name(&name, &frame, parts);
        struct claim *claim = &claims[intern_add(&names, buffer_bytes(&name))];
        claim->is_contested |= claim->file.data && !bytes_equal(claim->file, file);
        claim->file = file;
    }
    for (size_t i = 0; i < unsettled->ids.count; i++) {
        uint32_t id = unsettled->ids.items[i];
        struct frame frame = frames_get(frames, id);
        set_name(&name, &frame, parts);
        frame.name = buffer_text(&name);
        if (claims[intern_find(&names, buffer_bytes(&name))].is_contested)
            unsettled->ids.items[left++] = id;
        else if (parts > 0)
            renamed[id] = frames_add(frames, &frame);
    }
    unsettled->ids.count = left;
    buffer_free(&name);
    free(claims);
    intern_free(&names);
}

static void set_name_with_position(struct buffer *name, const struct frame *frame, bool with_column)
{
    set_name(name, frame, *frame_file_suffix(frame) ? 0 : 1);
    buffer_truncate(name, name->size - strlen(")"));
    buffer_format(name, ":%" PRId64, frame->id >> 32);
    if (with_column)
        buffer_format(name, ":%" PRId64, frame->id & INT32_MAX);
    buffer_add_char(name, ')');
}

/* The positions of the functions that have one name. */
struct positions {
    int64_t first;
    bool differ;
};

/* Adds the line to the names that several functions of one file still share, or the column too. */
static void settle_by_position(struct frames *frames, const struct frame_list *used,
                               uint32_t *renamed)
{
    struct intern names = { 0 };
    struct positions *positions = allocate(2 * used->ids.count, sizeof *positions);
    struct buffer name = { 0 };
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < used->ids.count; i++) {
            struct frame frame = frames_get(frames, renamed[used->ids.items[i]]);
            if (!frame.id || !frame_has_source_file(&frame))
                continue;
            set_name_with_position(&name, &frame, false);
            struct positions *of[] = { &positions[intern_add(&names, bytes_of_text(frame.name))],
                                       &positions[intern_add(&names, buffer_bytes(&name))] };
            for (size_t k = 0; k < COUNT_OF(of); k++) {
                of[k]->first = of[k]->first ? of[k]->first : frame.id;
                of[k]->differ |= of[k]->first != frame.id;
            }
            if (pass == 0 || !of[0]->differ)
                continue;
            set_name_with_position(&name, &frame, of[1]->differ);
            frame.name = buffer_text(&name);
            renamed[used->ids.items[i]] = frames_add(frames, &frame);
        }
    }
    buffer_free(&name);
    free(positions);
    intern_free(&names);
}

static bool has_source_files(const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        if (frame_has_source_file(&frame))
            return true;
    }
    return false;
}

void namesakes_tell_apart(struct trace *trace)
{
    if (!has_source_files(&trace->frames))
        return;
    struct frame_list unsettled = frames_in_use(trace), used = frames_in_use(trace);
    uint32_t *renamed = allocate(frames_count(&trace->frames), sizeof *renamed);
    for (uint32_t id = 0; id < frames_count(&trace->frames); id++)
        renamed[id] = id;
    for (unsigned parts = 0; parts <= LONGEST_TAIL && unsettled.ids.count > 0; parts++)
        settle(&trace->frames, &unsettled, parts, renamed);
    settle_by_position(&trace->frames, &used, renamed);
    for (size_t i = 0; i < trace->sources.count; i++) {
        struct stacks *stacks = &trace->sources.items[i]->stacks;
        stacks_seal(stacks);
        for (uint32_t id = 0; id < stacks_count(stacks); id++)
            stacks->list.items[id].frame = renamed[stacks->list.items[id].frame];
    }
    free(renamed);
    ARRAY_FREE(unsettled.ids);
    ARRAY_FREE(used.ids);
}
