#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beyond this, the digits would not fit in a number_text. */
static bool needs_exponent(double value)
{
    return !(fabs(value) < 1e20);
}

/* Writes at least `least` digits and a NUL, and returns where that is. */
static inline char *put_digits(char *to, uint64_t value, unsigned base, int least)
{
    int count = 0;
    for (uint64_t rest = value; rest > 0 || count < least; rest /= base)
        count++;
    to[count] = '\0';
    for (int at = count; at-- > 0; value /= base)
        to[at] = "0123456789abcdef"[value % base];
    return to + count;
}

struct number_text number_unsigned(uint64_t value)
{
    struct number_text number;
    put_digits(number.text, value, 10, 1);
    return number;
}

struct number_text number_signed(int64_t value)
{
    struct number_text number = { "-" };
    put_digits(number.text + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 10, 1);
    return number;
}

struct number_text number_hex(uint64_t value, int least_digits)
{
    struct number_text number = { "0x" };
    put_digits(number.text + 2, value, 16, least_digits);
    return number;
}

/*
 * Gives the digits of printf() many times faster. The scaled fraction is off by less than 1e-9, so
 * only a value that is all but halfway between two results needs printf()'s exact arithmetic.
 */
static bool put_fixed(char *to, double value, int decimals)
{
    static const uint32_t scales[] = { 1, 10, 100, 1000, 10000, 100000, 1000000 };
    double size = fabs(value);
    if (!(size < 1e18) || (size_t)decimals >= sizeof scales / sizeof *scales)
        return false;
    uint64_t whole = (uint64_t)size;
    double scaled = (size - (double)whole) * scales[decimals];
    uint32_t places = (uint32_t)scaled;
    if (fabs(scaled - places - 0.5) < 1e-6)
        return false;

    places += scaled - places > 0.5;
    if (value < 0 && (whole > 0 || places > 0))
        *to++ = '-';
    to = put_digits(to, whole + places / scales[decimals], 10, 1);
    if (decimals > 0) {
        *to++ = '.';
        put_digits(to, places % scales[decimals], 10, decimals);
    }
    return true;
}

static struct number_text fixed(double value, int decimals)
{
    struct number_text number;
    if (put_fixed(number.text, value, decimals))
        return number;
    if (needs_exponent(value))
        snprintf(number.text, sizeof number.text, "%.17g", value);
    else
        snprintf(number.text, sizeof number.text, "%.*f", decimals > 17 ? 17 : decimals, value);

    bool is_negative_zero = number.text[0] == '-' && !number.text[strspn(number.text, "-0.")];
    if (is_negative_zero)
        memmove(number.text, number.text + 1, strlen(number.text));
    return number;
}

struct number_text number_grouped(double value, int decimals)
{
    struct number_text plain = fixed(value, decimals);
    if (needs_exponent(value))
        return plain;

    struct number_text grouped = { { 0 } };
    size_t whole = strcspn(plain.text, "."), size = 0;
    for (size_t i = 0; plain.text[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0 && plain.text[i - 1] != '-')
            grouped.text[size++] = ',';
        grouped.text[size++] = plain.text[i];
    }
    return grouped;
}

struct number_text number_plain(double value, int decimals)
{
    struct number_text number = fixed(value, decimals);
    if (needs_exponent(value) || !strchr(number.text, '.'))
        return number;

    size_t size = strlen(number.text);
    while (number.text[size - 1] == '0')
        size--;
    number.text[size - (number.text[size - 1] == '.')] = '\0';
    return number;
}

struct number_text number_short(double value)
{
    double size = fabs(value);
    if (size >= 100 || value == floor(value))
        return number_grouped(value, 0);
    return number_grouped(value, size >= 1 ? 1 : size >= 0.1 ? 2 : 3);
}

bool parse_unsigned(const char *text, uint64_t *value)
{
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = is_hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, is_hex ? 16 : 10);
    return errno == 0;
}

bool parse_signed(const char *text, int64_t *value)
{
    bool negative = text[0] == '-';
    uint64_t size;
    if (!parse_unsigned(text + (negative || text[0] == '+'), &size) ||
        size > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - size : size);
    return true;
}

bool parse_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !isspace((unsigned char)text[0]) && isfinite(*value);
}
