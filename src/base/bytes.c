#include "base/bytes.h"

#include <xxhash.h>

bool bytes_contain(struct bytes bytes, const char *text)
{
    size_t size = strlen(text);
    for (size_t at = 0; at + size <= bytes.size; at++) {
        if (bytes.data[at] == (uint8_t)text[0] && memcmp(bytes.data + at, text, size) == 0)
            return true;
    }
    return false;
}

uint64_t bytes_hash(struct bytes bytes)
{
    return XXH3_64bits(bytes.data, bytes.size);
}
