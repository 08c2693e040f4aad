#include "model/namesakes.h"

#include "base/text.h"
#include "model/trace.h"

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

const char *frame_file_suffix(const struct frame *frame)
{
    size_t size = strlen(frame->name);
    bool may_have_one = frame_has_source_file(frame) && text_ends_with(frame->name, ")");
    for (unsigned parts = 1; may_have_one && parts <= LONGEST_TAIL; parts++) {
        struct bytes tail = path_tail(frame->path, parts);
        if (size <= tail.size + strlen(" ()"))
            break;
        const char *suffix = frame->name + size - tail.size - strlen(" ()");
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
    struct frame_list unsettled = frames_in_use(trace);
    uint32_t *renamed = allocate(frames_count(&trace->frames), sizeof *renamed);
    for (uint32_t id = 0; id < frames_count(&trace->frames); id++)
        renamed[id] = id;
    for (unsigned parts = 0; parts <= LONGEST_TAIL && unsettled.ids.count > 0; parts++)
        settle(&trace->frames, &unsettled, parts, renamed);
    for (size_t i = 0; i < trace->sources.count; i++) {
        struct stacks *stacks = &trace->sources.items[i]->stacks;
        stacks_seal(stacks);
        for (uint32_t id = 0; id < stacks_count(stacks); id++)
            stacks->list.items[id].frame = renamed[stacks->list.items[id].frame];
    }
    free(renamed);
    ARRAY_FREE(unsettled.ids);
}
