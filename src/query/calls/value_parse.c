#include "query/calls/value_parse.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

static bool fail_at(struct error *error, const char *text, const char *place, const char *wanted)
{
    if (*place == '\0')
        return FAIL(error, ERROR_USAGE, "'%s' is not %s", text, wanted);
    return FAIL(error, ERROR_USAGE, "'%s' is not %s: see character %zu, '%s'", text, wanted,
                (size_t)(place - text) + 1, place);
}

static bool parse_bool(const char *text, struct value *value, struct error *error)
{
    const char *word = text + (*text == '$'); /* PowerShell's $true */
    value->bits = strcasecmp(word, "true") == 0 || strcmp(text, "1") == 0;
    return value->bits || strcasecmp(word, "false") == 0 || strcmp(text, "0") == 0 ||
           FAIL(error, ERROR_USAGE, "'%s' is neither true nor false", text);
}

static bool parse_char(const char *text, struct value *value, struct error *error)
{
    if (strlen(text) == 6 && text_starts_with(text, "\\u") &&
        strspn(text + 2, "0123456789abcdefABCDEF") == 4) {
        value->bits = strtoul(text + 2, NULL, 16);
        return true;
    }
    uint32_t character = 0;
    if (*text == '\0' || utf8_decode(bytes_of_text(text), &character) != strlen(text))
        return FAIL(error, ERROR_USAGE, "'%s' is not one character, or a code such as \\u00E9",
                    text);
    value->bits = character;
    return character <= UINT16_MAX ||
           FAIL(error, ERROR_USAGE, "'%s' is out of range: a char is one UTF-16 unit", text);
}

static bool parse_real_value(const char *text, struct value *value, struct error *error)
{
    if (strcmp(text + (*text == '-'), "∞") == 0) {
        value->real = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    char *end;
    errno = 0;
    value->real = value->kind == VALUE_FLOAT ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end)
        return fail_at(error, text, end, "a number");
    return errno != ERANGE || !isinf(value->real) ||
           FAIL(error, ERROR_USAGE, "'%s' is out of range: the largest %s is about %s", text,
                value_kind_name(value->kind), value->kind == VALUE_FLOAT ? "3.4e38" : "1.8e308");
}

static bool parse_integer(const char *text, struct value *value, struct error *error)
{
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    bool is_hex = strncasecmp(digits, "0x", 2) == 0;
    digits += is_hex ? 2 : 0;
    size_t length = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");
    if (length == 0 || digits[length])
        return fail_at(error, text, digits + length, "a whole number");
    errno = 0;
    uint64_t size = strtoull(digits, NULL, is_hex ? 16 : 10);

    bool is_address = value->kind == VALUE_INTPTR || value->kind == VALUE_UINTPTR;
    unsigned step = value->kind - VALUE_SBYTE; /* signed and unsigned alternate, by width */
    bool is_signed = is_address ? value->kind == VALUE_INTPTR : step % 2 == 0;
    uint64_t all_bits = is_address ? UINT64_MAX : UINT64_MAX >> (64 - (8U << step / 2));
    uint64_t largest = is_signed ? all_bits / 2 : all_bits;
    uint64_t lowest = is_signed ? largest + 1 : 0;

    /* Hex may spell out the bits of a negative number, as addresses are shown. */
    if (errno == ERANGE || size > (is_negative ? lowest : is_hex ? all_bits : largest))
        return FAIL(error, ERROR_USAGE, "'%s' is out of range: %s%" PRIu64 " to %" PRIu64, text,
                    is_signed ? "-" : "", lowest, largest);
    value->bits = is_negative ? 0 - size : size > largest ? size | ~all_bits : size;
    return true;
}

bool value_parse(const char *text, struct value *value, struct error *error)
{
    switch (value->kind) {
    case VALUE_BOOL:
        return parse_bool(text, value, error);
    case VALUE_CHAR:
        return parse_char(text, value, error);
    case VALUE_FLOAT:
    case VALUE_DOUBLE:
        return parse_real_value(text, value, error);
    default:
        return parse_integer(text, value, error);
    }
}
