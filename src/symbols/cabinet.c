#include "symbols/cabinet.h"

#include "base/number.h"
#include "io/unpacker.h"

static bool copy_member(struct stream *member, struct file *into, uint64_t size_limit,
                        struct progress *progress, struct error *error)
{
    progress_begin(progress, "unpacking symbols", stream_total(member));
    for (struct bytes chunk; (chunk = stream_next(member)).size > 0;) {
        if (file_size(into) + chunk.size > size_limit)
            return FAIL(error, ERROR_INPUT,
                        "it holds more than the limit of %s bytes, which STACKDIVE_SYMBOL_LIMIT "
                        "raises",
                        number_grouped((double)size_limit, 0).text);
        if (!file_append(into, chunk, error) ||
            !progress_update(progress, stream_consumed(member), error))
            return false;
    }
    return !stream_damage(member) || FAIL(error, ERROR_INPUT, "%s", stream_damage(member));
}

static struct file *unpack(struct unpacker *unpacker, uint64_t size_limit,
                           struct progress *progress, struct error *error)
{
    struct error damage = { 0 };
    if (!unpacker_next(unpacker, &damage)) {
        error_set(error, ERROR_INPUT, "%s", damage.kind ? damage.message : "it is empty");
        return NULL;
    }
    struct file *file = file_temporary(error);
    if (!file)
        return NULL;
    struct stream *member = unpacker_stream(unpacker, false);
    bool ok = copy_member(member, file, size_limit, progress, error);
    stream_close(member);
    if (ok)
        return file;
    file_close(file);
    return NULL;
}

struct file *cabinet_unpack(struct file *file, uint64_t size_limit, struct progress *progress,
                            struct error *error)
{
    uint8_t magic[4];
    if (!bytes_are(bytes_of(magic, file_read_at(file, 0, magic, sizeof magic)), "MSCF"))
        return file_share(file);
    struct unpacker *unpacker = unpacker_open(file);
    struct file *member = unpack(unpacker, size_limit, progress, error);
    unpacker_close(unpacker);
    if (!member && error->kind != ERROR_CANCELLED)
        error_prefix(error, "a cabinet that cannot be unpacked");
    return member;
}
