#include "decode/activity_path.h"

#include "base/cursor.h"

#include <inttypes.h>

enum { PATH_BYTES = 12, PATH_NIBBLES = 2 * PATH_BYTES };
enum { END = 0, LARGEST_SMALL = 10, OVERFLOW_MARK = 11, ONE_BYTE = 12 };

/* The last word is a checksum, into which newer runtimes mix the pid. */
static uint32_t mixed_in(const struct guid *id)
{
    struct cursor c = cursor_over(bytes_of(id->bytes, sizeof id->bytes));
    uint32_t sum = 0x599D99AD;

    for (int i = 0; i < 3; i++)
        sum += cursor_u32(&c);
    return sum ^ cursor_u32(&c);
}

bool activity_is_path(const struct guid *id, int64_t pid)
{
    return mixed_in(id) == 0 || mixed_in(id) == pid;
}

static unsigned nibble_at(const struct guid *id, size_t index)
{
    return index < PATH_NIBBLES ? (id->bytes[index / 2] >> (index % 2 ? 0 : 4)) & 0xFU : END;
}

void activity_add_path(struct buffer *out, const struct guid *id, int64_t pid)
{
    char text[GUID_TEXT_SIZE];

    if (!activity_is_path(id, pid)) {
        buffer_add_text(out, guid_format(id, text));
        return;
    }
    buffer_add_char(out, '/');
    if (mixed_in(id) != 0)
        buffer_format(out, "#%" PRId64, pid);

    for (size_t at = 0; nibble_at(id, at) != END;) {
        char separator = nibble_at(id, at) == OVERFLOW_MARK ? '$' : '/';
        at += separator == '$';
        uint64_t number = nibble_at(id, at++);
        if (number > LARGEST_SMALL) {
            size_t size = (size_t)(number - ONE_BYTE + 1);
            number = at % 2 ? nibble_at(id, at++) : 0;
            if (size == 0 || at / 2 + size > PATH_BYTES)
                break;
            for (size_t i = size; i-- > 0;)
                number = number << 8 | id->bytes[at / 2 + i];
            at += 2 * size;
        }
        buffer_format(out, "%c%" PRIu64, separator, number);
    }
    buffer_add_char(out, '/');
}

static void add_parent_path(struct buffer *out, const struct guid *id, int64_t pid)
{
    activity_add_path(out, id, pid);
    size_t size = out->size - 1;
    while (size > 0 && !strchr("/$", out->data[size - 1]))
        size--;
    buffer_truncate(out, size);
}

bool activity_are_siblings(const struct guid *a, const struct guid *b, int64_t pid)
{
    struct buffer first = { 0 }, second = { 0 };

    add_parent_path(&first, a, pid);
    add_parent_path(&second, b, pid);
    bool are_siblings = strcmp(buffer_text(&first), buffer_text(&second)) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return are_siblings;
}
