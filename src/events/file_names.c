#include "events/file_names.h"

#include "base/text.h"
#include "events/fields.h"

enum {
    HOOK_NAME = 0x0400,
    HOOK_FILE_CREATE = 0x0420,
    HOOK_FILE_DELETE = 0x0423,
    HOOK_RUNDOWN = 0x0424,
    HOOK_CREATE = 0x0440,
};

/* An entry's value is a path's id, shifted, and which way in time the name holds. */
enum { HOLDS_BEFORE = 1, HOLDS_AFTER = 2, PATH_SHIFT = 2 };

enum { VOLUME_LIMIT = 256 };

bool event_names_file(uint32_t hook)
{
    return hook == HOOK_NAME || hook == HOOK_FILE_CREATE || hook == HOOK_FILE_DELETE ||
           hook == HOOK_RUNDOWN || hook == HOOK_CREATE;
}

void file_names_learn(struct file_names *names, const struct event *event)
{
    uint32_t hook = event->type->id;
    uint64_t key;
    struct field path;
    if (!event_field_integer(event, hook == HOOK_CREATE ? "FileObject" : "FileKey", &key) ||
        !event_field(event, "FileName", &path))
        return;

    uint32_t holds = HOLDS_BEFORE | HOLDS_AFTER;
    if (hook == HOOK_FILE_DELETE)
        holds = HOLDS_BEFORE;
    else if (hook == HOOK_FILE_CREATE || hook == HOOK_CREATE)
        holds = HOLDS_AFTER;
    uint32_t id = intern_add(&names->paths, path.value);
    history_add(&names->keys, key, event->number, id << PATH_SHIFT | holds);
}

static const char *take_text(struct arena *arena, struct cursor *c)
{
    struct buffer text = { 0 };
    utf8_add_utf16(&text, cursor_text16(c));
    return arena_take(arena, &text);
}

void file_names_learn_volume(struct file_names *names, struct bytes payload)
{
    struct cursor c = cursor_over(payload);
    struct volume volume;
    volume.device = take_text(&names->arena, &c);
    volume.drive = take_text(&names->arena, &c);
    if (cursor_ok(&c) && *volume.device && names->volumes.count < VOLUME_LIMIT)
        ARRAY_PUSH(names->volumes, volume);
}

bool file_names_add_name(struct file_names *names, uint64_t key, uint64_t event_number,
                         struct buffer *out)
{
    const struct history_entry *entry = history_before(&names->keys, key, event_number);
    if (!entry || !(entry->value & HOLDS_AFTER)) {
        /* Failing this, a deleted name still serves: I/O can finish after the key is gone. */
        const struct history_entry *later = history_after(&names->keys, key, event_number);
        if (later && later->value & HOLDS_BEFORE)
            entry = later;
    }
    if (entry)
        file_names_add_path(names, intern_bytes(&names->paths, entry->value >> PATH_SHIFT), out);
    return entry != NULL;
}

static const struct volume *volume_of(const struct file_names *names, const char *path)
{
    const struct volume *best = NULL;
    size_t best_size = 0;
    for (size_t index = 0; index < names->volumes.count; index++) {
        const struct volume *volume = &names->volumes.items[index];
        size_t size = strlen(volume->device);
        if (size > best_size && compare_any_case_n(path, volume->device, size) == 0) {
            best = volume;
            best_size = size;
        }
    }
    return best;
}

void file_names_add_path(const struct file_names *names, struct bytes path, struct buffer *out)
{
    struct buffer text = { 0 };
    utf8_add_utf16(&text, path);
    const struct volume *volume = volume_of(names, buffer_text(&text));
    if (volume)
        buffer_add_text(out, volume->drive);
    buffer_add_text(out, buffer_text(&text) + (volume ? strlen(volume->device) : 0));
    buffer_free(&text);
}

void file_names_free(struct file_names *names)
{
    intern_free(&names->paths);
    history_free(&names->keys);
    ARRAY_FREE(names->volumes);
    arena_free(&names->arena);
}
