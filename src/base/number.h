/* Numbers to text and back. The program never sets LC_NUMERIC, so no locale changes them. */
#ifndef STACKDIVE_BASE_NUMBER_H
#define STACKDIVE_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so `number_grouped(n, 0).text` can be an argument. */
struct number_text {
    char text[48];
};

/* A nanosecond, when the unit is ms. */
enum { DECIMALS_FOR_PROGRAMS = 6 };

/* For people: 1,204.5 with exactly `decimals` places. */
struct number_text number_grouped(double value, int decimals);
/* For programs: up to `decimals` places, with no trailing zeros or separators. */
struct number_text number_plain(double value, int decimals);
/* For people: grouped, with fewer places the larger it is, and none when it is whole. */
struct number_text number_short(double value);

/* These spare a report of millions of rows its calls of printf(). */
struct number_text number_unsigned(uint64_t value);
struct number_text number_signed(int64_t value);
/* The text starts with 0x, and has from `least_digits`, which is at least 1, up to 16 digits. */
struct number_text number_hex(uint64_t value, int least_digits);

/* The whole text must be the number. Integers are decimal or 0x hex; a real is finite. */
bool parse_signed(const char *text, int64_t *value);
bool parse_unsigned(const char *text, uint64_t *value);
bool parse_real(const char *text, double *value);

/* The "s" of a plural. */
static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
