#include "base/decimal.h"
#include "base/number.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const not_numbers[] = { "",    "-",     "1,5", "0x10", "nan",
                                           "inf", "1e999", " 1",  "1.2.3" };

START_TEST(only_finite_decimals_are_numbers)
{
    double value;
    ck_assert(!parse_decimal(bytes_of_text(not_numbers[_i]), &value));
}
END_TEST

START_TEST(every_number_reads_back_exactly)
{
    uint64_t seed = 5;
    struct buffer text = { 0 };
    for (int round = 0; round < 2000; round++) {
        double value =
                   ldexp(random_below(&seed, 2000000) - 1e6, (int)random_below(&seed, 200) - 120) /
                   7,
               back;
        buffer_truncate(&text, 0);
        decimal_add(&text, value);
        ck_assert_msg(parse_decimal(buffer_bytes(&text), &back) && back == value &&
                          !strchr(text.data, 'e'),
                      "%s", text.data);
    }
    buffer_free(&text);
}
END_TEST

START_TEST(tidy_numbers_drop_only_the_noise_of_sums)
{
    const double values[] = { 0.1 + 0.2, -0.0, 1e-7, 9007199254740991, 123456789012.25 };
    struct buffer text = { 0 };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        decimal_add_tidy(&text, values[i]);
        buffer_add_char(&text, ' ');
    }
    ck_assert_str_eq(text.data, "0.3 0 0.0000001 9007199254740991 123456789012.25 ");
    buffer_free(&text);
}
END_TEST

/* Eighths and thousandths fall on, or right beside, the middle between two roundings. */
START_TEST(numbers_round_as_printf_rounds_them)
{
    static const double divisors[] = { 1, 7, 8, 128, 1000, 2e6, 1e7, 1e-9 };
    uint64_t seed = 9;
    for (int round = 0; round < 40000; round++) {
        double value = ((double)random_below(&seed, 1U << (round % 31 + 1)) - 500) /
                       divisors[random_below(&seed, COUNT_OF(divisors))];
        int decimals = (int)random_below(&seed, 9);
        char wanted[64];
        snprintf(wanted, sizeof wanted, "%.*f", decimals, value);
        struct number_text ours = number_plain(value, decimals);
        if (strtod(ours.text, NULL) != strtod(wanted, NULL) || strcmp(ours.text, "-0") == 0)
            ck_abort_msg("%.17g is %s, not %s", value, ours.text, wanted);
    }
}
END_TEST

START_TEST(integers_print_whole_at_their_limits)
{
    ck_assert_str_eq(
        test_format("%s %s %s %s %s %s %s", number_signed(0).text, number_signed(INT64_MIN).text,
                    number_signed(INT64_MAX).text, number_unsigned(UINT64_MAX).text,
                    number_hex(0, 1).text, number_hex(0xAB, 8).text,
                    number_hex(UINT64_MAX, 8).text),
        "0 -9223372036854775808 9223372036854775807 18446744073709551615 0x0 0x000000ab "
        "0xffffffffffffffff");
}
END_TEST

Suite *decimal_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("decimal", &tests);
    tcase_add_loop_test(tests, only_finite_decimals_are_numbers, 0, (int)COUNT_OF(not_numbers));
    tcase_add_test(tests, every_number_reads_back_exactly);
    tcase_add_test(tests, tidy_numbers_drop_only_the_noise_of_sums);
    tcase_add_test(tests, numbers_round_as_printf_rounds_them);
    tcase_add_test(tests, integers_print_whole_at_their_limits);
    return suite;
}
