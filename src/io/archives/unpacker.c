#include "io/archives/unpacker.h"

#include "base/number.h"
#include "os/text_support.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

struct unpacker {
    struct archive *archive;
    struct file *file;
    uint64_t offset;
    struct utf8_locale *utf8; /* libarchive drops names that the current locale cannot spell */
    bool opened, is_raw;

    /* Of the current member: what is unpacked but not handed out, after `hole` zeros. */
    struct bytes pending;
    uint64_t position, hole;
    bool failed;

    uint8_t block[64 * 1024];
};

static bool is_compressed(struct bytes head)
{
    return bytes_start_with(head, "\xFD\x37zXZ") || bytes_start_with(head, "\x28\xB5\x2F\xFD") ||
           (bytes_start_with(head, "BZh") && head.size > 10 &&
            memcmp(head.data + 4, "1AY&SY", 6) == 0);
}

bool is_archive(struct bytes head)
{
    bool is_tar =
        head.size > 262 && memcmp(head.data + 257, "ustar", 5) == 0 && memchr(head.data, 0, 257);
    bool is_cabinet = head.size > 8 && memcmp(head.data, "MSCF\0\0\0\0", 8) == 0;
    return is_tar || is_cabinet || is_compressed(head) || bytes_start_with(head, "PK\3\4") ||
           bytes_start_with(head, "PK\5\6") || bytes_start_with(head, "7z\xBC\xAF\x27\x1C");
}

static la_ssize_t read_block(struct archive *archive, void *state, const void **block)
{
    (void)archive;
    struct unpacker *unpacker = state;
    size_t got =
        file_read_at(unpacker->file, unpacker->offset, unpacker->block, sizeof unpacker->block);
    unpacker->offset += got;
    *block = unpacker->block;
    return (la_ssize_t)got;
}

static la_int64_t seek_to(struct archive *archive, void *state, la_int64_t offset, int whence)
{
    (void)archive;
    struct unpacker *unpacker = state;
    uint64_t base = whence == SEEK_SET   ? 0
                    : whence == SEEK_CUR ? unpacker->offset
                                         : file_size(unpacker->file);
    if (base + (uint64_t)offset > file_size(unpacker->file))
        return ARCHIVE_FATAL;
    unpacker->offset = base + (uint64_t)offset;
    return (la_int64_t)unpacker->offset;
}

struct unpacker *unpacker_open(struct file *file)
{
    struct unpacker *unpacker = allocate(1, sizeof *unpacker);
    struct archive *archive = unpacker->archive = archive_read_new();
    if (!archive)
        out_of_memory();
    unpacker->file = file_share(file);
    unpacker->utf8 = utf8_locale_new();

    archive_read_support_format_tar(archive);
    if (is_compressed(bytes_of(unpacker->block, file_read_at(file, 0, unpacker->block, 16)))) {
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_format_raw(archive);
    } else {
        archive_read_support_format_zip(archive);
        archive_read_support_format_7zip(archive);
        archive_read_support_format_cab(archive);
    }
    archive_read_set_read_callback(archive, read_block);
    archive_read_set_seek_callback(archive, seek_to);
    archive_read_set_callback_data(archive, unpacker);
    unpacker->opened = archive_read_open1(archive) >= ARCHIVE_WARN;
    return unpacker;
}

static void report_damage(const struct unpacker *unpacker, struct error *damage)
{
    const char *cause = archive_error_string(unpacker->archive);
    if (!cause || !*cause)
        cause = "unreadable";
    /* The archive chooses how much it needs, so this is no reason to end the program. */
    bool lacks_memory = archive_errno(unpacker->archive) == ENOMEM;
    error_set(damage, ERROR_INPUT, "%s at or before byte %s (%.*s)",
              lacks_memory ? "memory ran out while unpacking"
                           : "the archive is truncated or damaged",
              number_grouped((double)unpacker->offset, 0).text, (int)strcspn(cause, "\n"), cause);
}

static const char *next_file(struct unpacker *unpacker, struct error *damage)
{
    struct archive_entry *entry;
    int status = ARCHIVE_FATAL;
    while (unpacker->opened &&
           (status = archive_read_next_header(unpacker->archive, &entry)) != ARCHIVE_EOF &&
           status >= ARCHIVE_WARN) {
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        if (archive_entry_is_data_encrypted(entry)) {
            error_set(damage, ERROR_INPUT, "the archive is encrypted; unpack it first");
            return NULL;
        }
        unpacker->is_raw = archive_format(unpacker->archive) == ARCHIVE_FORMAT_RAW;
        const char *name = archive_entry_pathname_utf8(entry);
        name = name ? name : archive_entry_pathname(entry);
        return unpacker->is_raw ? "" : name ? name : "(unnamed)";
    }
    if (status != ARCHIVE_EOF)
        report_damage(unpacker, damage);
    return NULL;
}

const char *unpacker_next(struct unpacker *unpacker, struct error *damage)
{
    /* Looking for a second member would unpack all of the first. */
    if (unpacker->is_raw)
        return NULL;

    unpacker->pending.size = unpacker->position = unpacker->hole = 0;
    unpacker->failed = false;
    utf8_locale_enter(unpacker->utf8);
    const char *name = next_file(unpacker, damage);
    utf8_locale_leave(unpacker->utf8);
    return name;
}

static bool unpack_more(struct unpacker *unpacker)
{
    const void *block = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int status = archive_read_data_block(unpacker->archive, &block, &size, &offset);
    unpacker->failed = status < ARCHIVE_OK;
    if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
        return false;
    unpacker->pending = bytes_of(block, block ? size : 0);
    if (size && offset > 0 && (uint64_t)offset > unpacker->position)
        unpacker->hole = (uint64_t)offset - unpacker->position;
    return true;
}

static size_t read_member(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct unpacker *unpacker = state;
    while (unpacker->pending.size == 0) {
        if (unpacker->failed || !unpack_more(unpacker)) {
            if (unpacker->failed)
                report_damage(unpacker, damage);
            return 0;
        }
    }
    if (unpacker->hole) {
        size = (size_t)MIN(size, unpacker->hole);
        memset(into, 0, size);
        unpacker->hole -= size;
    } else {
        size = MIN(size, unpacker->pending.size);
        memcpy(into, unpacker->pending.data, size);
        unpacker->pending = bytes_of(unpacker->pending.data + size, unpacker->pending.size - size);
    }
    unpacker->position += size;
    return size;
}

static uint64_t member_consumed(const void *state)
{
    return ((const struct unpacker *)state)->offset;
}

static void leave_open(void *state)
{
    (void)state;
}

static void close_unpacker(void *state)
{
    unpacker_close(state);
}

struct stream *unpacker_stream(struct unpacker *unpacker, bool take_over)
{
    static const struct stream_source borrowing = { read_member, member_consumed, leave_open,
                                                    NULL };
    static const struct stream_source owning = { read_member, member_consumed, close_unpacker,
                                                 NULL };
    return stream_new(take_over ? &owning : &borrowing, unpacker, file_size(unpacker->file));
}

void unpacker_close(struct unpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    utf8_locale_free(unpacker->utf8);
    file_close(unpacker->file);
    free(unpacker);
}
