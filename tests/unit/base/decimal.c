#include "base/decimal.h"
#include "tests/support/support.h"

#include <math.h>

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

Suite *decimal_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("decimal", &tests);
    tcase_add_loop_test(tests, only_finite_decimals_are_numbers, 0, (int)COUNT_OF(not_numbers));
    tcase_add_test(tests, every_number_reads_back_exactly);
    tcase_add_test(tests, tidy_numbers_drop_only_the_noise_of_sums);
    return suite;
}
