/* GUIDs, held in the byte order that Windows writes to disk. */
#ifndef STACKDIVE_BASE_GUID_H
#define STACKDIVE_BASE_GUID_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct guid {
    uint8_t bytes[16];
};

enum { GUID_TEXT_SIZE = 37 };

#define GUID_BYTE(value, index) ((uint8_t)(((uint64_t)(value) >> (8 * (index))) & 0xFF))

/* An initialiser from the five printed groups. */
#define GUID(a, b, c, d, e) \
    { \
        { \
            GUID_BYTE(a, 0), GUID_BYTE(a, 1), GUID_BYTE(a, 2), GUID_BYTE(a, 3), GUID_BYTE(b, 0), \
                GUID_BYTE(b, 1), GUID_BYTE(c, 0), GUID_BYTE(c, 1), GUID_BYTE(d, 1), \
                GUID_BYTE(d, 0), GUID_BYTE(e, 5), GUID_BYTE(e, 4), GUID_BYTE(e, 3), \
                GUID_BYTE(e, 2), GUID_BYTE(e, 1), GUID_BYTE(e, 0) \
        } \
    }

static inline bool guid_equal(const struct guid *a, const struct guid *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static inline bool guid_is_zero(const struct guid *guid)
{
    return guid_equal(guid, &(struct guid){ 0 });
}

/* Lower case, without braces. Returns `text`. */
const char *guid_format(const struct guid *guid, char text[GUID_TEXT_SIZE]);
/* Either letter case, with or without braces. */
bool guid_parse(const char *text, struct guid *guid);

#endif
