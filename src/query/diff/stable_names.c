#include "query/diff/stable_names.h"

#include "base/text.h"
#include "model/command_line.h"
#include "model/namesakes.h"
#include "pattern/regex.h"

#include <assert.h>
#include <ctype.h>

/*
 * Profilers, runtimes and bundlers put ids and addresses into the names of code. In a name that
 * holds `hint`, what the groups of the expression capture is cut out.
 */
static const struct {
    const char *hint, *expression;
} changing_parts[] = {
    { ".map!", "^perf(-\\d+)\\.map!" },
    { "jitted-", "^jitted(-\\d+-\\d+)\\.so!" },
    { "pMT: ", "pMT(: [[:xdigit:]]+)" },
    /* Bundlers put a hash of its content in a script's name, in hex or in eight digits of base 64.
     */
    { "js", "[.-]([\\da-f]{8,32}|(?=[\\w-]{0,7}[A-Z])(?=(?:[a-z_-]{0,5}[A-Z\\d]){3})[\\w-]{8})"
            "(?:\\.[a-z]{1,8})?\\.[cm]?js[:)]" },
    { "0x", "\\b0x([[:xdigit:]]{6,})\\b" },
};

struct stable_names {
    struct frames *frames;
    struct regex *expressions[COUNT_OF(changing_parts)];
    struct intern processes_before, processes_after; /* their names */
    struct intern keys;
    struct intern with_files; /* the stable names, in either trace, that end in a source file */
    ARRAY(uint32_t) frame_of_key;
    struct buffer name, rest;
};

static void cut_captures(struct stable_names *names, struct regex *expression)
{
    struct buffer kept = names->rest;
    const char *at = buffer_text(&names->name);

    buffer_truncate(&kept, 0);
    while (regex_matches(expression, at)) {
        for (unsigned group = 1; group <= regex_group_count(expression); group++) {
            struct bytes cut = regex_capture(expression, group);
            buffer_add(&kept, at, (size_t)((const char *)cut.data - at));
            at = (const char *)cut.data + cut.size;
        }
    }
    buffer_add_text(&kept, at);
    names->rest = names->name;
    names->name = kept;
}

static void cut_changing_parts(struct stable_names *names)
{
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++)
        if (strstr(buffer_text(&names->name), changing_parts[i].hint))
            cut_captures(names, names->expressions[i]);
}

static void note_names_with_files(struct stable_names *names, const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        /* An export keeps only the name, so any that ends in brackets may hold a file. */
        if (*frame.module || !text_ends_with(frame.name, ")"))
            continue;
        buffer_truncate(&names->name, 0);
        buffer_add_text(&names->name, frame.name);
        cut_changing_parts(names);
        intern_add(&names->with_files, buffer_bytes(&names->name));
    }
}

static void note_processes(struct intern *processes, const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++)
        if (frames_kind(frames, id) == FRAME_PROCESS)
            intern_add(processes, bytes_of_text(frames_get(frames, id).method));
}

struct stable_names *stable_names_new(struct frames *frames, const struct frames *before,
                                      const struct frames *after)
{
    struct stable_names *names = allocate(1, sizeof *names);
    struct error error;

    names->frames = frames;
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++) {
        names->expressions[i] = regex_compile(changing_parts[i].expression, 0, &error);
        assert(names->expressions[i]);
    }
    note_processes(&names->processes_before, before);
    note_processes(&names->processes_after, after);
    note_names_with_files(names, before);
    note_names_with_files(names, after);
    return names;
}

/* A function takes as much of its file as either trace needs to tell it from its namesakes. */
static void set_function_name(struct stable_names *names, const struct frame *frame)
{
    for (unsigned parts = frame_has_source_file(frame) ? LONGEST_TAIL : 0; parts > 0; parts--) {
        frame_add_name_with_file(&names->name, frame, parts);
        cut_changing_parts(names);
        if (intern_find(&names->with_files, buffer_bytes(&names->name)) != NONE)
            return;
        buffer_truncate(&names->name, 0);
    }
    buffer_add_text(&names->name, frame->marker && *frame->stem ? frame->stem : frame->name);
    cut_changing_parts(names);
}

/* An entry assembly that only one side has may have been renamed, so it makes no difference. */
static const char *stable_process_name(const struct stable_names *names, const char *name)
{
    bool is_shared = intern_find(&names->processes_before, bytes_of_text(name)) != NONE &&
                     intern_find(&names->processes_after, bytes_of_text(name)) != NONE;

    return is_shared ? name : process_name_program(name);
}

/* Returns the frame as both traces know it. Its name lies in `names->name`. */
static struct frame stable_frame(struct stable_names *names, struct frame frame)
{
    buffer_truncate(&names->name, 0);
    if (frame.kind == FRAME_PROCESS) {
        frame.method = stable_process_name(names, frame.method);
        bool is_named = *frame.method && !frame.is_unnamed;
        buffer_format(&names->name, "Process%s%s", is_named ? " " : "",
                      is_named ? frame.method : "");
        frame = (struct frame){ .kind = FRAME_PROCESS, .method = frame.method, .id = ANY_OWNER_ID };
    } else if (frame.kind == FRAME_THREAD) {
        /* Even a role depends on which events happened to fall on the thread. */
        buffer_add_text(&names->name, "Thread");
        frame = (struct frame){ .kind = FRAME_THREAD, .id = ANY_OWNER_ID };
    } else if (*frame.stem && (frame.kind == FRAME_CODE || frame.kind == FRAME_NATIVE)) {
        buffer_add_text(&names->name, frame.stem);
        frame = (struct frame){ .kind = FRAME_NATIVE, .module = frame.module };
    } else {
        set_function_name(names, &frame);
    }
    frame.name = buffer_text(&names->name);
    return frame;
}

/* The letter case of a module, and whether it was precompiled, depend on the order of events. */
static uint32_t key_of(struct stable_names *names, const char *name)
{
    struct buffer *key = &names->rest;
    const char *mark = strchr(name, '!');

    buffer_truncate(key, 0);
    for (; mark && name < mark; name++)
        buffer_add_char(key, (char)tolower((unsigned char)*name));
    if (text_ends_with(buffer_text(key), ".ni"))
        buffer_truncate(key, key->size - strlen(".ni"));
    buffer_add_text(key, name);
    return intern_add(&names->keys, buffer_bytes(key));
}

uint32_t *stable_names_translate(struct stable_names *names, const struct frames *own)
{
    uint32_t *stable = allocate(frames_count(own), sizeof *stable);

    for (uint32_t id = 0; id < frames_count(own); id++) {
        struct frame frame = stable_frame(names, frames_get(own, id));
        uint32_t key = key_of(names, frame.name);

        if (key == names->frame_of_key.count)
            ARRAY_PUSH(names->frame_of_key, frames_add(names->frames, &frame));
        stable[id] = names->frame_of_key.items[key];
    }
    return stable;
}

void stable_names_free(struct stable_names *names)
{
    for (size_t i = 0; i < COUNT_OF(changing_parts); i++)
        regex_free(names->expressions[i]);
    intern_free(&names->processes_before);
    intern_free(&names->processes_after);
    intern_free(&names->keys);
    intern_free(&names->with_files);
    ARRAY_FREE(names->frame_of_key);
    buffer_free(&names->name);
    buffer_free(&names->rest);
    free(names);
}
