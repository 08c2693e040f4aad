#include "symbols/symbol_path.h"

#include "tests/support/symbol_files.h"

#include <unistd.h>

/* Each place, with the numbers of those that keep what it finds; then the warnings. */
static const char *describe(const char *text)
{
    scratch_text("a/file", "");
    scratch_text("b c/file", "");
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    struct symbol_path path = symbol_path_parse(text);
    struct buffer out = { 0 };
    for (size_t i = 0; i < path.places.count; i++) {
        buffer_format(&out, "%s%s", i ? " | " : "", path.places.items[i].location);
        for (size_t keeper = 0; keeper < i; keeper++)
            if (symbol_path_keeps(&path, keeper, i))
                buffer_format(&out, " >%zu", keeper);
    }
    for (size_t i = 0; i < path.warnings.list.count; i++)
        buffer_format(&out, "\n%s", path.warnings.list.items[i].message);
    symbol_path_free(&path);
    return (const char *)built(out).data;
}

/* Parsing touches no place, so these folders need not exist and no server is asked. */
#define URL "http://127.0.0.1/s"

START_TEST(elements_become_places_with_their_caches)
{
    static const char *const cases[][2] = {
        { " a ;;\"b c\";", "a | b c" },
        { "srv*a", "a" },
        { "SRV*new*a;b c", "new | a >0 | b c" },
        { "srv*near*far*" URL, "near | far >0 | " URL " >0 >1" },
        { "SymSrv*symsrv.dll*new*" URL, "new | " URL " >0" },
        { "srv*" URL, "/c/stackdive | " URL " >0" },
        { URL, "/c/stackdive | " URL " >0" },
        { "srv**a", "/c/stackdive | a >0" },
        { "a;Cache*new;b c;srv*" URL, "a | new | b c >1 | " URL " >1" },
        { "cache*;a", "/c/stackdive | a >0" },
        { "srv*~/new*a", "/h/new | a >0" },
        { "srv*", "/c/stackdive" },
    };
    setenv("XDG_CACHE_HOME", "/c", 1);
    setenv("HOME", "/h", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(describe(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(a_windows_cache_is_replaced_and_a_windows_store_skipped)
{
    setenv("XDG_CACHE_HOME", "/c", 1);
    const char *places = describe("\\\\host\\share;SRV*%TEMP%\\cache*" URL ";d:/pdbs");
    ck_assert_ptr_eq(strstr(places, "/c/stackdive | " URL " >0\n"), places);
    assert_contains(places, "skipped the Windows folder \\\\host\\share");
    assert_contains(places, "skipped the Windows folder d:/pdbs");
    assert_contains(places, "%TEMP%\\cache is a Windows folder, so the cache is /c/stackdive");
}
END_TEST

START_TEST(what_cannot_be_used_is_skipped_with_a_warning)
{
    static const char *const cases[] = { "typo", "srv*typo", "srv*http://", "https:///a",
                                         "file://a" };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *places = describe(cases[i]);
        ck_assert_ptr_eq(strstr(places, "\nsymbol path: skipped"), places);
    }
}
END_TEST

START_TEST(the_default_cache_falls_back_on_the_home_folder)
{
    setenv("XDG_CACHE_HOME", "relative", 1);
    setenv("HOME", "/h", 1);
    ck_assert_str_eq(describe("cache*"), "/h/.cache/stackdive");
    unsetenv("HOME");
    assert_contains(describe(URL), URL "\nsymbol path: there is no default cache");
}
END_TEST

START_TEST(a_login_survives_its_delimiters_and_is_never_shown)
{
    static const char *const cases[][3] = {
        { "http://u:p@h/s?sig=1;a", "http://u:p@h/s?sig=1 >0 | a", "http://h/s;a" },
        { "http://token@h:81", "http://token@h:81 >0", "http://h:81" },
        { "http://u@x:p@h", "http://u%40x:p@h >0", "http://h" },
        { "srv*http://u:a/b;c*d#?@h/s;a", "http://u:a%2Fb%3Bc%2Ad%23%3F@h/s >0 | a",
          "srv*http://h/s;a" },
        { "http://h:81/a@b", "http://h:81/a@b >0", "http://h:81/a@b" },
        { "http://[::1]:81/a@b", "http://[::1]:81/a@b >0", "http://[::1]:81/a@b" },
        { "http://h;http://u:p@i", "http://h >0 | /c/stackdive | http://u:p@i >2",
          "http://h;http://i" },
    };
    setenv("XDG_CACHE_HOME", "/c", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_str_eq(describe(cases[i][0]), test_format("/c/stackdive | %s", cases[i][1]));
        ck_assert_str_eq(symbol_path_without_secrets(test_arena(), cases[i][0]), cases[i][2]);
    }
    assert_contains(describe("srv:http://u:p@h"), "skipped srv:http://h, which");
}
END_TEST

Suite *symbol_path_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbol_path", &tests);
    tcase_add_test(tests, elements_become_places_with_their_caches);
    tcase_add_test(tests, a_windows_cache_is_replaced_and_a_windows_store_skipped);
    tcase_add_test(tests, what_cannot_be_used_is_skipped_with_a_warning);
    tcase_add_test(tests, the_default_cache_falls_back_on_the_home_folder);
    tcase_add_test(tests, a_login_survives_its_delimiters_and_is_never_shown);
    return suite;
}
