#include "base/guid.h"

#include <ctype.h>

/* Where each stored byte is printed: the first three groups are little-endian. */
static const uint8_t printed_at[16] = { 6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34 };
static const char digits[] = "0123456789abcdef";

const char *guid_format(const struct guid *guid, char text[GUID_TEXT_SIZE])
{
    memset(text, '-', GUID_TEXT_SIZE - 1);
    for (size_t i = 0; i < sizeof guid->bytes; i++) {
        text[printed_at[i]] = digits[guid->bytes[i] >> 4];
        text[printed_at[i] + 1] = digits[guid->bytes[i] & 15];
    }
    text[GUID_TEXT_SIZE - 1] = '\0';
    return text;
}

static int digit_value(char c)
{
    const char *digit = c ? strchr(digits, tolower((unsigned char)c)) : NULL;
    return digit ? (int)(digit - digits) : -1;
}

bool guid_parse(const char *text, struct guid *guid)
{
    size_t length = strlen(text);
    if (length == GUID_TEXT_SIZE + 1 && text[0] == '{' && text[length - 1] == '}')
        text++;
    else if (length != GUID_TEXT_SIZE - 1)
        return false;

    for (size_t i = 0; i < sizeof guid->bytes; i++) {
        int high = digit_value(text[printed_at[i]]);
        int low = digit_value(text[printed_at[i] + 1]);
        if (high < 0 || low < 0)
            return false;
        guid->bytes[i] = (uint8_t)(high << 4 | low);
    }
    return text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-';
}
