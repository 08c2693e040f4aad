#include "symbols/location.h"

#include "base/cursor.h"
#include "io/compression/deflate.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

enum { EMBEDDED_SOURCE_LIMIT = 64 * 1024 * 1024 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static bool has_checksum(const struct source_file *file, struct bytes content)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    size_t size = sizeof digest;

    if (file->checksum_kind == CHECKSUM_MD5) {
        MD5_CTX hash;
        MD5Init(&hash);
        MD5Update(&hash, content.data, content.size);
        MD5Final(digest, &hash);
        size = MD5_DIGEST_LENGTH;
    } else if (file->checksum_kind == CHECKSUM_SHA1) {
        SHA1_CTX hash;
        SHA1Init(&hash);
        SHA1Update(&hash, content.data, content.size);
        SHA1Final(digest, &hash);
        size = SHA1_DIGEST_LENGTH;
    } else {
        SHA2_CTX hash;
        SHA256Init(&hash);
        SHA256Update(&hash, content.data, content.size);
        SHA256Final(digest, &hash);
    }
    return bytes_equal(file->checksum, bytes_of(digest, size));
}

/* Tries `text` with every line ending in `line_end`, with and without a byte-order mark. */
static bool has_checksum_with(const struct source_file *file, struct bytes text,
                              const char *line_end)
{
    struct buffer copy = { 0 };
    size_t mark = strlen(byte_order_mark);

    buffer_add_text(&copy, byte_order_mark);
    for (size_t i = bytes_start_with(text, byte_order_mark) ? mark : 0; i < text.size; i++) {
        if (text.data[i] == '\n')
            buffer_add_text(&copy, line_end);
        else if (text.data[i] != '\r' || i + 1 == text.size || text.data[i + 1] != '\n')
            buffer_add_char(&copy, (char)text.data[i]);
    }
    bool is_same = has_checksum(file, buffer_bytes(&copy)) ||
                   has_checksum(file, bytes_of(copy.data + mark, copy.size - mark));
    buffer_free(&copy);
    return is_same;
}

enum source_match source_file_compare(const struct source_file *file, struct bytes content)
{
    if (file->checksum_kind == CHECKSUM_NONE || file->checksum.size == 0)
        return SOURCE_UNCHECKED;
    bool is_same = has_checksum(file, content) || has_checksum_with(file, content, "\n") ||
                   has_checksum_with(file, content, "\r\n");
    return is_same ? SOURCE_SAME : SOURCE_DIFFERS;
}

bool source_file_unpack(const struct source_file *file, struct buffer *content)
{
    struct cursor c = cursor_over(file->embedded);
    uint32_t size = cursor_u32(&c);
    struct bytes rest = cursor_take(&c, cursor_left(&c));

    if (!cursor_ok(&c) || size > EMBEDDED_SOURCE_LIMIT)
        return false;
    if (size > 0)
        return deflate_expand(rest, size, content);
    buffer_add(content, rest.data, rest.size); /* the size 0 means that it is not packed */
    return true;
}
