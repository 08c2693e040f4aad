#include "io/input.h"

#include "base/arena.h"
#include "base/text.h"
#include "io/archives/compound.h"
#include "io/archives/diagsession.h"
#include "io/archives/unpacker.h"
#include "io/filters.h"
#include "os/tail.h"

enum {
    MEMBER_LIMIT = 10000,
    NESTING_LIMIT = 4,
    FREE_EXPANSION = 256 << 20,
    TEXT_FILE_LIMIT = 64 << 20,
};

struct input {
    struct arena arena;
    const char *name, *path;
    const char *prefix; /* of the labels: the name, and the archives opened on the way */
    struct file *file;
    struct diagsession *session; /* NULL unless the file is one */
    bool is_archive, is_packed;
    uint64_t stored_size; /* of the outermost file, or 0 while that is `file` */
    struct error damage;
    ARRAY(struct member) members;
};

static struct stream *gunzipped(struct stream *stream)
{
    return is_gzip(stream_peek(stream, 3)) ? stream_gunzip(stream) : stream;
}

static struct bytes keep(struct input *input, struct bytes bytes)
{
    return bytes_of(arena_copy(&input->arena, bytes), bytes.size);
}

static void add_member(struct input *input, const char *name, struct stream *stream)
{
    struct member member = { .name = arena_text(&input->arena, name), .label = input->prefix };
    if (*name)
        member.label = arena_format(&input->arena, "%s: %s", input->prefix, name);

    stream = gunzipped(stream);
    member.head = member.text_head = keep(input, stream_peek(stream, INPUT_HEAD_SIZE));
    if (stream_damage(stream) && member.head.size < INPUT_HEAD_SIZE && !input_damage(input))
        error_set(&input->damage, ERROR_INPUT, "%s", stream_damage(stream));

    stream = stream_as_text(stream);
    struct bytes text = stream_peek(stream, INPUT_HEAD_SIZE);
    if (!bytes_equal(text, member.head))
        member.text_head = keep(input, text);
    stream_close(stream);
    ARRAY_PUSH(input->members, member);
}

static bool may_list_more(const struct input *input, struct progress *progress, struct error *error)
{
    if (input->members.count > MEMBER_LIMIT)
        return FAIL(error, ERROR_INPUT,
                    "%s: the archive has more than the limit of %d members; unpack the trace first",
                    input->prefix, MEMBER_LIMIT);
    return progress_update(progress, 0, error);
}

static bool list_archive(struct input *input, struct progress *progress, struct error *error)
{
    struct unpacker *unpacker = unpacker_open(input->file);
    bool listed = true;
    progress_begin(progress, "opening the archive", 0);
    for (const char *name; listed && (name = unpacker_next(unpacker, &input->damage));) {
        add_member(input, name, unpacker_stream(unpacker, false));
        listed = may_list_more(input, progress, error);
    }
    unpacker_close(unpacker);
    return listed;
}

static bool list_session(struct input *input, struct progress *progress, struct error *error)
{
    struct buffer name = { 0 };
    bool listed = true;
    progress_begin(progress, "opening the archive", 0);
    for (size_t i = 0; listed && i < diagsession_member_count(input->session); i++) {
        buffer_truncate(&name, 0);
        diagsession_add_member_name(input->session, i, &name);
        add_member(input, buffer_text(&name), diagsession_stream(input->session, i));
        listed = may_list_more(input, progress, error);
    }
    buffer_free(&name);
    return listed;
}

static bool list_members(struct input *input, struct progress *progress, struct error *error)
{
    uint8_t start[512];
    struct bytes head = bytes_of(start, file_read_at(input->file, 0, start, sizeof start));
    input->members.count = 0;
    diagsession_close(input->session);
    input->session = is_compound(head) ? diagsession_open(input->file, &input->damage) : NULL;
    input->is_archive = input->session || is_archive(head);
    input->is_packed = input->is_archive || is_gzip(head);
    if (input->session)
        return list_session(input, progress, error);
    if (input->is_archive)
        return list_archive(input, progress, error);
    add_member(input, "", stream_of_file(input->file));
    return true;
}

/* Build servers zip what they keep, so an archive often holds nothing but another. */
static bool holds_only_an_archive(const struct input *input)
{
    if (!input->is_packed || input->members.count != 1)
        return false;
    struct bytes head = input->members.items[0].head;
    return is_archive(head) || is_gzip(head) || is_compound(head);
}

static uint64_t unpack_limit(const struct input *input)
{
    uint64_t stored = input->stored_size ? input->stored_size : file_size(input->file);
    return FREE_EXPANSION + stored * EXPANSION_LIMIT;
}

/* `damage` is set when the file holds only the start of the member. */
static struct file *unpack(struct input *input, size_t index, struct error *damage,
                           struct progress *progress, struct error *error)
{
    struct stream *stream = stream_read_ahead(input_stream(input, index));
    struct file *file = stream_to_file(stream, progress, error);
    stream_pass_damage(stream, damage);
    stream_close(stream);
    if (file && file_size(file) > unpack_limit(input)) {
        *error = *damage;
        file_close(file);
        file = NULL;
    }
    if (!file)
        error_prefix(error, input->members.items[index].label);
    return file;
}

static bool open_layers(struct input *input, struct progress *progress, struct error *error)
{
    for (int depth = 1; list_members(input, progress, error); depth++) {
        if (!holds_only_an_archive(input))
            return true;
        if (depth == NESTING_LIMIT)
            return FAIL(error, ERROR_INPUT, "%s: is packed more than the limit of %d times over",
                        input->name, NESTING_LIMIT);

        struct file *inner = unpack(input, 0, &input->damage, progress, error);
        if (!inner)
            return false;
        input->prefix = input->members.items[0].label;
        if (depth == 1)
            input->stored_size = file_size(input->file);
        file_close(input->file);
        input->file = inner;
    }
    return false;
}

static bool check_not_empty(const struct input *input, struct error *error)
{
    for (size_t i = 0; i < input->members.count; i++) {
        if (input->members.items[i].head.size)
            return true;
    }
    const char *cause = input->is_packed ? "is empty once unpacked" : "is empty";
    return FAIL(error, ERROR_INPUT, "%s: %s", input->name,
                input_damage(input) ? input_damage(input) : cause);
}

static struct input *input_named(struct file *file, const char *name, bool is_path,
                                 struct progress *progress, struct error *error)
{
    if (!file)
        return NULL;
    struct input *input = allocate(1, sizeof *input);
    input->file = file;
    input->name = input->prefix = arena_text(&input->arena, name);
    input->path = is_path ? input->name : NULL;
    if (open_layers(input, progress, error) && check_not_empty(input, error))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_of_file(struct file *file, const char *path, struct progress *progress,
                            struct error *error)
{
    return input_named(file, path_label(path), strcmp(path, "-") != 0, progress, error);
}

struct input *input_open(const char *path, struct progress *progress, struct error *error)
{
    return input_of_file(tail_read_whole(path, progress, error), path, progress, error);
}

struct input *input_of_unnamed_file(struct file *file, const char *name, struct error *error)
{
    return input_named(file, name, false, NULL, error);
}

struct input *input_of_bytes(const char *name, struct bytes bytes, struct error *error)
{
    struct stream *stream = stream_of_bytes(bytes);
    struct file *file = stream_to_file(stream, NULL, error);
    stream_close(stream);
    return input_of_unnamed_file(file, name, error);
}

void input_close(struct input *input)
{
    if (!input)
        return;
    diagsession_close(input->session);
    file_close(input->file);
    ARRAY_FREE(input->members);
    arena_free(&input->arena);
    free(input);
}

const char *input_name(const struct input *input)
{
    return input->name;
}

const char *input_path(const struct input *input)
{
    return input->path;
}

const char *input_damage(const struct input *input)
{
    return input->damage.kind == ERROR_NONE ? NULL : input->damage.message;
}

bool input_is_packed(const struct input *input)
{
    return input->is_packed || input->stored_size > 0;
}

size_t input_member_count(const struct input *input)
{
    return input->members.count;
}

const struct member *input_member(const struct input *input, size_t index)
{
    return &input->members.items[index];
}

static struct stream *stored_stream(struct input *input, size_t index)
{
    if (!input->is_archive)
        return stream_of_file(input->file);
    if (input->session)
        return diagsession_stream(input->session, index);

    /* If the member is no longer reached, reading it fails and says why. */
    struct unpacker *unpacker = unpacker_open(input->file);
    struct error ignored;
    for (size_t i = 0; i <= index; i++)
        unpacker_next(unpacker, &ignored);
    return unpacker_stream(unpacker, true);
}

struct stream *input_stream(struct input *input, size_t index)
{
    struct stream *stream = stored_stream(input, index);
    return input->is_packed ? stream_limited(gunzipped(stream), unpack_limit(input)) : stream;
}

struct stream *input_text(struct input *input, size_t index)
{
    return stream_as_text(input_stream(input, index));
}

struct file *input_file(struct input *input, size_t index, struct warnings *warnings,
                        struct progress *progress, struct error *error)
{
    if (!input->is_packed)
        return file_share(input->file);

    struct error damage = { 0 };
    struct file *file = unpack(input, index, &damage, progress, error);
    if (file && damage.kind != ERROR_NONE)
        warn_file(warnings, WARNING_DAMAGE, input->members.items[index].label,
                  "%s; kept what could be read", damage.message);
    return file;
}

bool read_text_file(const char *path, struct buffer *text, struct error *error)
{
    struct file *file = tail_read_whole(path, NULL, error);
    if (!file)
        return false;
    struct stream *stream = stream_as_text(gunzipped(stream_of_file(file)));
    file_close(file);

    bool whole = stream_read_all(stream, text, TEXT_FILE_LIMIT);
    if (!whole)
        error_set(error, ERROR_INPUT, "%s: is larger than the limit of %d MiB for such a file",
                  path, TEXT_FILE_LIMIT >> 20);
    else if (stream_damage(stream))
        whole = FAIL(error, ERROR_INPUT, "%s: %s", path, stream_damage(stream));
    else if (is_unmarked_utf16(buffer_bytes(text)))
        whole = FAIL(error, ERROR_INPUT, "%s: is " UNMARKED_UTF16, path);
    stream_close(stream);
    return whole;
}
