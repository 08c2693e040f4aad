#include "io/ini.h"
#include "tests/support/support.h"

static bool list_entry(void *list, const struct ini_entry *entry, struct error *error)
{
    if (strcmp(entry->key, "bad") == 0)
        return FAIL(error, ERROR_USAGE, "refused");
    buffer_format(list, "<%s|%s|%s>", entry->section, entry->key,
                  entry->value ? entry->value : "(none)");
    return true;
}

/* The entries, and after them the error, if any. */
static const char *entries_of(const char *text)
{
    struct buffer list = { 0 };
    struct error error = { 0 };
    if (!ini_read(bytes_of_text(text), list_entry, &list, &error))
        buffer_add_text(&list, error.message);
    return test_keep(&list);
}

static const char *const cases[][2] = {
    { "", "" },
    { "a=1\n[s t]\nb = 2", "<|a|1><s t|b|2>" },
    { "flag\nempty =\n", "<|flag|(none)><|empty|>" },
    { "a = x ;y #z;\n", "<|a|x ;y #z;>" },
    { "# a=1\n  ; b=2\n\n \t\n", "" },
    { "a: re:b=c\nd = e:f\n", "<|a|re:b=c><|d|e:f>" },
    { "a = 1\n    b = 2\n\tc\n", "<|a|1><|b|2><|c|(none)>" },
    { " [s] ; why\r\n a b \t= \t1 2 \r\nc\rd", "<s|a b|1 2><s|c|(none)><s|d|(none)>" },
    { "a\n\xEF\xBB\xBF[s]\nb\n", "<|a|(none)><s|b|(none)>" },
    { "a\n\n[s\nb\n", "<|a|(none)>line 3: expected [section], key or key = value" },
    { "#\r\nbad\r\na\r\n", "line 2: refused" },
};

START_TEST(each_kind_of_line_is_read)
{
    ck_assert_str_eq(entries_of(cases[_i][0]), cases[_i][1]);
}
END_TEST

START_TEST(a_line_is_whole_up_to_the_limit_and_refused_beyond)
{
    enum { LIMIT = 64 * 1024 };
    ck_assert(strcmp(entries_of(test_format("[%0*d]\na=%0*d\n", LIMIT - 2, 1, LIMIT - 2, 2)),
                     test_format("<%0*d|a|%0*d>", LIMIT - 2, 1, LIMIT - 2, 2)) == 0);
    ck_assert_str_eq(entries_of(test_format("\na=%0*d\n", LIMIT - 1, 0)),
                     "line 2: the line is longer than the limit of 64 KiB");
}
END_TEST

Suite *ini_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("ini", &tests);
    tcase_add_loop_test(tests, each_kind_of_line_is_read, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_line_is_whole_up_to_the_limit_and_refused_beyond);
    return suite;
}
