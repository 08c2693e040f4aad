#include "base/text.h"
#include "base/elide.h"
#include "base/number.h"
#include "tests/support/support.h"

START_TEST(what_is_not_text_becomes_the_replacement_character)
{
    struct buffer out = { 0 };
    utf8_add_repaired(&out, bytes_of("é\xFF\0\xED\xA0\x80!", 8));
    ck_assert_str_eq(out.data, "é�����!");
    buffer_truncate(&out, 0);
    utf8_add_utf16(&out, bytes_of("a\0\x3D\xD8\x00\xDE\x3D\xD8\x36\x04", 10));
    ck_assert_str_eq(out.data, "a😀�ж");
    buffer_free(&out);
}
END_TEST

START_TEST(controls_are_spelled_out)
{
    struct buffer out = { 0 };
    text_add_printable(&out, "a\x1B[2J\n\xC2\x9B値", false);
    text_add_printable(&out, " 値😀", true);
    ck_assert_str_eq(out.data, "a\\x1B[2J\\n\\u009B値 \\u5024\\U0001F600");
    buffer_free(&out);
}
END_TEST

START_TEST(a_wide_character_is_never_cut_in_half)
{
    ck_assert_uint_eq(text_width("a値b"), 4);
    ck_assert_uint_eq(text_width("e\u0301"), 1);
    ck_assert_uint_eq(text_width("\u0915\u093E"), 2); /* a letter and a spacing vowel */
    ck_assert_uint_eq(text_width("\u1112\u1161\u11AB"), 2); /* one Hangul syllable */
    ck_assert_uint_eq(text_fit("a値b", 2), 1);
    ck_assert_uint_eq(text_fit("a値b", 3), 4);
}
END_TEST

START_TEST(a_type_loses_only_its_own_namespace)
{
    ck_assert_str_eq(type_without_namespace("System.IO.IOException"), "IOException");
    ck_assert_str_eq(type_without_namespace("Plain"), "Plain");
    ck_assert_str_eq(type_without_namespace("System.ServiceModel.FaultException`1[Shop.Refusal]"),
                     "FaultException`1[Shop.Refusal]");
    ck_assert_str_eq(type_without_namespace("Shop.Cart+<Shop.ICart.Add>d__3"),
                     "Cart+<Shop.ICart.Add>d__3");
}
END_TEST

START_TEST(numbers_print_for_people_and_for_programs)
{
    static const struct {
        double value;
        const char *brief, *plain;
    } cases[] = {
        { 1204.5678, "1,205", "1204.568" },
        { -123456, "-123,456", "-123456" },
        { 12.34, "12.3", "12.34" },
        { 0.0456, "0.046", "0.046" },
        { -1e-9, "0.000", "0" },
        { 1e25, "1.0000000000000001e+25", "1.0000000000000001e+25" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct number_text brief = number_short(cases[i].value),
                           plain = number_plain(cases[i].value, 3);
        ck_assert_str_eq(brief.text, cases[i].brief);
        ck_assert_str_eq(plain.text, cases[i].plain);
    }
}
END_TEST

START_TEST(a_number_must_be_whole_and_in_range)
{
    int64_t whole;
    double real;
    ck_assert(parse_signed("-9223372036854775808", &whole) && whole == INT64_MIN);
    ck_assert(parse_signed("0x10", &whole) && whole == 16);
    ck_assert(!parse_signed("9223372036854775808", &whole) && !parse_signed("1 ", &whole));
    ck_assert(!parse_real("1,5", &real) && !parse_real("nan", &real) && !parse_real("", &real));
}
END_TEST

static const struct {
    const char *text, *elided;
} elisions[] = {
    { "/home/me/work/traces/nightly/app.etl: is empty", "/home/me/work/trac~/app.etl: is empty" },
    { "It awaits http://bank/charge/{id} in Pay.Run", "It awaits http://bank/charge/{id} in~" },
};

START_TEST(a_path_is_cut_in_its_middle_but_a_url_in_a_sentence_is_not)
{
    struct buffer out = { 0 };
    text_add_elided(&out, elisions[_i].text, 37, "~");
    ck_assert_str_eq(buffer_text(&out), elisions[_i].elided);
    buffer_free(&out);
}
END_TEST

Suite *text_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("text", &tests);
    tcase_add_test(tests, what_is_not_text_becomes_the_replacement_character);
    tcase_add_test(tests, controls_are_spelled_out);
    tcase_add_test(tests, a_wide_character_is_never_cut_in_half);
    tcase_add_test(tests, a_type_loses_only_its_own_namespace);
    tcase_add_test(tests, numbers_print_for_people_and_for_programs);
    tcase_add_test(tests, a_number_must_be_whole_and_in_range);
    tcase_add_loop_test(tests, a_path_is_cut_in_its_middle_but_a_url_in_a_sentence_is_not, 0,
                        (int)COUNT_OF(elisions));
    return suite;
}
