#include "tests/support/pack.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t collect(struct archive *archive, void *out, const void *data, size_t size)
{
    (void)archive;
    buffer_add(out, data, size);
    return (la_ssize_t)size;
}

struct buffer pack_files(enum packing packing, const struct packed_file *files, size_t count)
{
    static const char *const recipes[PACKING_COUNT][2] = {
        { "zip", NULL },     { "7zip", NULL },  { "ustar", NULL },
        { "ustar", "gzip" }, { "ustar", "xz" }, { "raw", "gzip" },
        { "raw", "xz" },     { "raw", "zstd" }, { "raw", "bzip2" },
    };
    struct buffer out = { 0 };
    struct archive *archive = archive_write_new();
    archive_write_set_format_by_name(archive, recipes[packing][0]);
    if (recipes[packing][1])
        archive_write_add_filter_by_name(archive, recipes[packing][1]);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open(archive, &out, NULL, collect, NULL);

    for (size_t i = 0; i < count; i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, files[i].name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)files[i].content.size);
        archive_write_header(archive, entry);
        archive_write_data(archive, files[i].content.data, files[i].content.size);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    return out;
}
