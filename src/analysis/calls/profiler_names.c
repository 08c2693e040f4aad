#include "analysis/calls/profiler_names.h"

#include "base/text.h"

struct profiled_method {
    uint32_t pid;
    uint32_t frame; /* NONE until it is named */
    uint32_t nameless_frame; /* NONE unless it was called before that */
    bool was_named_first;
};

static struct profiled_method *method_of(struct profiler_names *names, int64_t pid,
                                         uint64_t function_id, bool is_being_named)
{
    const uint64_t key[] = { (uint64_t)pid, function_id };
    uint32_t index = intern_add(&names->method_keys, bytes_of(key, sizeof key));
    if (index == names->methods.count)
        ARRAY_PUSH(names->methods,
                   (struct profiled_method){ (uint32_t)pid, NONE, NONE, is_being_named });
    return &names->methods.items[index];
}

static uint32_t list_method(struct profiler_names *names, struct call_method method)
{
    ARRAY_EXTEND(names->is_listed, (size_t)method.frame + 1);
    if (!names->is_listed.items[method.frame])
        ARRAY_PUSH(names->calls->methods, method);
    names->is_listed.items[method.frame] = true;
    return method.frame;
}

const char *profiler_read_text(struct profiler_names *names, struct cursor *c)
{
    buffer_truncate(&names->text, 0);
    utf8_add_utf16(&names->text, cursor_text16(c));
    return trace_text(names->trace, buffer_bytes(&names->text));
}

void profiler_read_method(struct profiler_names *names, int64_t pid, struct cursor *c,
                          bool has_token)
{
    uint64_t function_id = cursor_u64(c);
    const char *name = profiler_read_text(names, c);
    const char *type = profiler_read_text(names, c);
    const char *path = profiler_read_text(names, c);
    struct call_method method = { .token = has_token ? cursor_u32(c) : 0, .has_token = has_token };
    if (!cursor_ok(c))
        return;
    method.frame = calls_method_frame(&names->trace->frames, function_id, path, type, name);
    method_of(names, pid, function_id, true)->frame = list_method(names, method);
}

void profiler_read_thread_name(struct profiler_names *names, int64_t pid, struct cursor *c)
{
    uint32_t number = cursor_u32(c);
    const char *name = profiler_read_text(names, c);
    if (!cursor_ok(c))
        return;
    map_put(&names->thread_name_of, key_of_pair((uint32_t)pid, number),
            (uint32_t)names->thread_names.count);
    ARRAY_PUSH(names->thread_names, name);
}

bool profiler_method_is_known(const struct profiler_names *names, int64_t pid, uint64_t function_id)
{
    const uint64_t key[] = { (uint64_t)pid, function_id };
    return intern_find(&names->method_keys, bytes_of(key, sizeof key)) != NONE;
}

bool profiler_method_is_named(struct profiler_names *names, int64_t pid, uint64_t function_id)
{
    return method_of(names, pid, function_id, false)->was_named_first;
}

uint32_t profiler_method_frame(struct profiler_names *names, int64_t pid, uint64_t function_id)
{
    struct profiled_method *method = method_of(names, pid, function_id, false);
    if (method->frame == NONE && method->nameless_frame == NONE) {
        uint32_t frame = calls_method_frame(&names->trace->frames, function_id, "", "", "");
        method->nameless_frame = list_method(names, (struct call_method){ .frame = frame });
    }
    return method->frame != NONE ? method->frame : method->nameless_frame;
}

const char *profiler_thread_name(const struct profiler_names *names, int64_t pid, uint32_t number)
{
    uint32_t index = map_get(&names->thread_name_of, key_of_pair((uint32_t)pid, number));
    return index == NONE ? "" : names->thread_names.items[index];
}

/* Processes share the frame of a nameless id, so `renamed` goes by process and frame. */
static void rename_calls(struct calls *calls, const struct map *renamed)
{
    uint32_t *pids = allocate(calls->count, sizeof *pids);
    for (size_t i = 0; i < calls->threads.count; i++)
        pids[calls->threads.items[i].call] = (uint32_t)calls->threads.items[i].pid;
    for (uint32_t call = 0; call < calls->count; call++) {
        if (calls->parent[call] != NONE)
            pids[call] = pids[calls->parent[call]];
        uint32_t frame = map_get(renamed, key_of_pair(pids[call], calls->frame[call]));
        if (frame != NONE)
            calls->frame[call] = frame;
    }
    free(pids);
}

/* Keeps a nameless frame in the list of methods only if some process still lacks its name. */
static void unlist_renamed(struct profiler_names *names)
{
    const struct profiled_method *methods = names->methods.items;
    struct calls *calls = names->calls;
    size_t kept = 0;
    for (size_t i = 0; i < names->methods.count; i++)
        if (methods[i].nameless_frame != NONE)
            names->is_listed.items[methods[i].nameless_frame] = false;
    for (size_t i = 0; i < names->methods.count; i++) {
        uint32_t frame = methods[i].frame != NONE ? methods[i].frame : methods[i].nameless_frame;
        if (frame != NONE)
            names->is_listed.items[frame] = true;
    }
    for (size_t i = 0; i < calls->methods.count; i++)
        if (names->is_listed.items[calls->methods.items[i].frame])
            calls->methods.items[kept++] = calls->methods.items[i];
    calls->methods.count = kept;
}

uint64_t profiler_names_settle(struct profiler_names *names)
{
    struct map renamed = { 0 };
    uint64_t nameless = 0;
    for (size_t i = 0; i < names->methods.count; i++) {
        const struct profiled_method *method = &names->methods.items[i];
        if (method->nameless_frame != NONE && method->frame != NONE)
            map_put(&renamed, key_of_pair(method->pid, method->nameless_frame), method->frame);
        nameless += method->nameless_frame != NONE && method->frame == NONE;
    }
    if (renamed.count > 0) {
        rename_calls(names->calls, &renamed);
        unlist_renamed(names);
    }
    map_free(&renamed);
    return nameless;
}

void profiler_names_free(struct profiler_names *names)
{
    intern_free(&names->method_keys);
    ARRAY_FREE(names->methods);
    ARRAY_FREE(names->is_listed);
    map_free(&names->thread_name_of);
    ARRAY_FREE(names->thread_names);
    buffer_free(&names->text);
}
