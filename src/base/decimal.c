#include "base/decimal.h"

#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Room for every digit of the largest and of the smallest double. */
enum { LONGEST_NUMBER = 400 };

/* Most numbers are a few digits, which need no rounding and so no strtod(). */
static bool parse_small_integer(struct bytes text, double *value)
{
    uint64_t number = 0;
    if (text.size > DBL_DIG)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
        number = number * 10 + (uint64_t)(text.data[i] - '0');
    }
    *value = (double)number;
    return true;
}

bool parse_decimal(struct bytes text, double *value)
{
    char copy[LONGEST_NUMBER], *end;
    if (text.size == 0 || text.size >= sizeof copy)
        return false;
    if (parse_small_integer(text, value))
        return true;

    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    if (strspn(copy, "0123456789+-.eE") != text.size)
        return false;
    double number = strtod(copy, &end);
    if (*end != '\0' || !isfinite(number))
        return false;
    *value = number;
    return true;
}

void decimal_add(struct buffer *out, double value)
{
    if (fabs(value) < 1e18 && value == floor(value)) {
        buffer_add_text(out, number_signed((int64_t)value).text);
        return;
    }
    if (!isfinite(value) || value == floor(value)) {
        buffer_format(out, "%.0f", value);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, value);
        if (strtod(text, NULL) == value)
            break;
    }
    const char *exponent = strchr(text, 'e'), *last = exponent - 1;
    while (*last == '0')
        last--;
    long decimals = (last - strchr(text, '.')) - strtol(exponent + 1, NULL, 10);
    buffer_format(out, "%.*f", (int)decimals, value);
}

void decimal_add_tidy(struct buffer *out, double value)
{
    char text[LONGEST_NUMBER];
    /* Twelve digits, but never fewer than four places. */
    if (value != floor(value)) {
        snprintf(text, sizeof text, fabs(value) < 1e8 ? "%.12g" : "%.4f", value);
        value = strtod(text, NULL);
    }
    decimal_add(out, value);
}
