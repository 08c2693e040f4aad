#include "symbols/cabinet.h"

#include "base/number.h"
#include "io/archives/unpacker.h"
#include "io/filters.h"
#include "io/stream.h"

static struct file *unpack(struct unpacker *unpacker, uint64_t size_limit,
                           struct progress *progress, struct error *error)
{
    struct error damage = { 0 };
    if (!unpacker_next(unpacker, &damage)) {
        error_set(error, ERROR_INPUT, "%s", damage.kind ? damage.message : "it is empty");
        return NULL;
    }
    struct stream *member = stream_limited(unpacker_stream(unpacker, false), size_limit);
    struct file *file = stream_to_file(member, progress, error);
    stream_pass_damage(member, &damage);
    stream_close(member);
    if (!file || damage.kind == ERROR_NONE)
        return file;

    *error = damage;
    if (file_size(file) > size_limit)
        error_set(error, ERROR_INPUT,
                  "it holds more than the limit of %s bytes, which STACKDIVE_SYMBOL_LIMIT raises",
                  number_grouped((double)size_limit, 0).text);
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
