#include "pattern/patterns.h"
#include "pattern/perfview.h"
#include "tests/support/support.h"

#include <fnmatch.h>

static bool finish(struct patterns *patterns, const char *text)
{
    struct error error = { 0 };
    bool matches = patterns_match(patterns, text);

    ck_assert_msg(patterns_ok(patterns, &error), "%s", error.message);
    patterns_free(patterns);
    return matches;
}

static bool wildcard_matches(const char *pattern, const char *text)
{
    struct patterns patterns = { 0 };
    struct error error = { 0 };

    ck_assert_msg(patterns_add(&patterns, pattern, &error), "%s", error.message);
    return finish(&patterns, text);
}

static bool perfview_matches(const char *list, const char *text)
{
    struct patterns patterns = { 0 };
    struct error error = { 0 };

    ck_assert_msg(perfview_add_all(&patterns, (struct texts){ &list, 1 }, &error), "%s",
                  error.message);
    return finish(&patterns, text);
}

static const char *repeated(const char *part, size_t times, const char *end)
{
    struct buffer text = { 0 };

    buffer_repeat(&text, part, times);
    const char *kept = test_format("%s%s", buffer_text(&text), end);
    buffer_free(&text);
    return kept;
}

static const struct example {
    const char *pattern, *text;
    bool matches;
} wildcards[] = {
    { "get*", "GetChildItem", true },
    { "child", "GetChildItem", false },
    { "*", "", true },
    { "*", NULL, false },
    { "a*c", "a\nb.c", true },
    { "a", "a\n", false },
    { "a?c", "aéc", true },
    { "a?c", "ac", false },
    { "éЗ", "Éз", true },
    { "ß", "SS", false },
    { "[a-c]x", "Bx", true },
    { "[!a]", "b", false },
    { "[^a]", "^", true },
    { "[]a]", "]", true },
    { "[a-]", "-", true },
    { "[*?]", "x", false },
    { "[`]]", "]", true },
    { "a`*", "a*", true },
    { "a`*", "ab", false },
    { "a`", "a`", true },
    { "a\\d.(", "a\\d.(", true },
    { "a.c", "abc", false },
    { "List``1", "List`1", true },
    { "List`1", "List`1", true },
    { "*List`1[System.Int32].Add", "System.List`1[System.Int32].Add", true },
    { "app!Main(class System.String[])", "app!Main(class System.String[])", true },
    { "re:child|x", "GetChildItem", true },
    { "re:^child", "GetChildItem", false },
    { "re:(?-i)child", "GetChildItem", false },
};

START_TEST(a_wildcard_follows_powershell)
{
    ck_assert_int_eq(wildcard_matches(wildcards[_i].pattern, wildcards[_i].text),
                     wildcards[_i].matches);
}
END_TEST

static const char *random_text(uint64_t *seed, const char *alphabet)
{
    char text[10] = { 0 };

    for (uint32_t i = random_below(seed, sizeof text); i-- > 0;)
        text[i] = alphabet[random_below(seed, (uint32_t)strlen(alphabet))];
    return test_format("%s", text);
}

START_TEST(stars_and_question_marks_agree_with_fnmatch)
{
    uint64_t seed = 1;

    for (int round = 0; round < 2000; round++) {
        const char *pattern = random_text(&seed, "ab**?"), *text = random_text(&seed, "ab");
        ck_assert_msg(wildcard_matches(pattern, text) == (fnmatch(pattern, text, 0) == 0),
                      "%s on %s", pattern, text);
    }
}
END_TEST

START_TEST(an_escaped_text_matches_only_itself)
{
    uint64_t seed = 2;

    for (int round = 0; round < 500; round++) {
        const char *text = random_text(&seed, "re:*?[]`1("), *other = random_text(&seed, "e*`1");
        const char *pattern = pattern_exactly(test_arena(), text);

        ck_assert(pattern_is_plain(pattern));
        ck_assert_msg(wildcard_matches(pattern, text), "%s", pattern);
        ck_assert(wildcard_matches(pattern, other) == (strcmp(text, other) == 0));
    }
    ck_assert(wildcard_matches(pattern_exactly(test_arena(), "re:("), "re:("));
    ck_assert(!pattern_is_plain("a[bc]") && !pattern_is_plain("re:a") && !pattern_is_plain("a?"));
}
END_TEST

START_TEST(a_glob_has_only_two_wildcards)
{
    struct patterns patterns = { 0 };
    struct error error;

    ck_assert(patterns_add_glob(&patterns, "re:[a`1*?", &error));
    ck_assert(!patterns_match(&patterns, "re:[a1xy"));
    ck_assert(finish(&patterns, "RE:[a`1xy"));
}
END_TEST

START_TEST(many_stars_do_not_blow_up)
{
    const char *text = repeated("a", 50000, "bc");

    ck_assert(!wildcard_matches("*a*a*a*a*a*a*a*a*b", text));
    ck_assert(wildcard_matches("*a*a*a*a*a*a*a*a*b?", text));
    ck_assert(!perfview_matches("^*a*a*a*a*a*a*a*a*cb", text));
}
END_TEST

START_TEST(a_hit_limit_is_an_error_and_not_a_miss)
{
    struct patterns patterns = { 0 };
    struct error error;

    ck_assert(patterns_add(&patterns, "re:^(a+)+$", &error));
    for (int use = 0; use < _i * 100; use++)
        ck_assert(patterns_match(&patterns, "aa"));
    ck_assert(!patterns_match(&patterns, repeated("a", 60, "b")));
    ck_assert(!patterns_ok(&patterns, &error));
    ck_assert_int_eq(error.kind, ERROR_USAGE);
    assert_contains(error.message, "'re:^(a+)+$' takes too long");
    patterns_free(&patterns);
}
END_TEST

START_TEST(an_invalid_pattern_points_at_the_place)
{
    static const char *const cases[][2] = {
        { "é[a", "at character 2, '[a': this [ is never closed" },
        { "[]", "at character 1" },
        { "x[az-a]", "at character 4, 'z-a]': this range runs backwards" },
        /* For most other mistakes, the releases of PCRE2 differ by a character. */
        { "re:a{3,2}c", "at character 9, '}c'" },
        { "re:(a", "at its end" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct patterns patterns = { 0 };
        struct error error;

        ck_assert(!patterns_add(&patterns, cases[i][0], &error));
        ck_assert_int_eq(error.kind, ERROR_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
}
END_TEST

START_TEST(an_expression_gives_its_captures)
{
    struct error error;
    struct regex *regex = regex_compile("(?<key>\\w+)=(x)?(\\d+)", REGEX_WHOLE, &error);

    ck_assert(!regex_matches(regex, " size=42"));
    ck_assert(regex_matches(regex, "size=42"));
    ck_assert_uint_eq(regex_group_count(regex), 3);
    ck_assert(bytes_are(regex_capture(regex, 1), "size"));
    ck_assert(bytes_are(regex_capture(regex, 2), ""));
    ck_assert(bytes_are(regex_capture(regex, 3), "42"));
    ck_assert(bytes_are(regex_capture(regex, 9), ""));
    regex_free(regex);
}
END_TEST

static const struct example perfview_items[] = {
    { "CART.price", "orders!Orders.Cart.Price()", true },
    { "^Cart", "orders!Orders.Cart.Price()", false },
    { "orders!%(", "orders!Orders.Cart.Price()", true },
    { "^%!", "lib-zip!deflate", false },
    { "x|defl", "lib-zip!deflate", true },
    { " x ; zip! ;", "lib-zip!deflate", true },
    { ";", "lib-zip!deflate", false },
    { "\\gac\\*!$", "c:\\gac\\a!$x", true },
    { "@^lib-\\w+!", "lib-zip!deflate", true },
};

START_TEST(a_list_follows_perfview)
{
    ck_assert_int_eq(perfview_matches(perfview_items[_i].pattern, perfview_items[_i].text),
                     perfview_items[_i].matches);
}
END_TEST

START_TEST(groups_rename_in_order_until_an_entry_group)
{
    static const struct {
        const char *list, *frame, *name;
        enum group_kind kind;
    } cases[] = {
        { "[by module] {%}!->module $1", "c:\\a\\app!f", "module app", GROUP_PLAIN },
        { "{%}!{%}->$2 in $1 ($&)", "app!f()", "f in app (app!f)", GROUP_PLAIN },
        { "System.%.", "a!System.IO.File.Open()", "System.IO.File.", GROUP_PLAIN },
        { "app!->LIB;^LIB->Framework", "app!f", "Framework", GROUP_PLAIN },
        { "app!=>LIB;LIB->never", "app!f", "LIB", GROUP_ENTRY },
        { "app!->;!=>OTHER", "app!f", NULL, GROUP_NONE },
        { "{%}!=>module $1", "?!?", "module ", GROUP_ENTRY },
        { "{%}!=> module $1", "?!?", "module ?", GROUP_ENTRY },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct groups groups = { 0 };
        struct error error;

        ck_assert(groups_add_all(&groups, (struct texts){ &cases[i].list, 1 }, &error));
        ck_assert_int_eq(groups_apply(&groups, cases[i].frame), cases[i].kind);
        if (cases[i].name)
            ck_assert_str_eq(buffer_text(&groups.name), cases[i].name);
        groups_free(&groups);
    }
}
END_TEST

START_TEST(unbalanced_braces_are_refused)
{
    static const char *const lists[] = { "a;b{c->x", "c}" };
    struct groups groups = { 0 };
    struct error error;

    ck_assert(!groups_add_all(&groups, (struct texts){ lists, 1 }, &error));
    assert_contains(error.message, "'b{c' at character 2");
    ck_assert(!groups_add_all(&groups, (struct texts){ lists + 1, 1 }, &error));
    assert_contains(error.message, "this } has no {");
    groups_free(&groups);
}
END_TEST

Suite *patterns_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("patterns", &tests);

    tcase_add_loop_test(tests, a_wildcard_follows_powershell, 0, COUNT_OF(wildcards));
    tcase_add_test(tests, stars_and_question_marks_agree_with_fnmatch);
    tcase_add_test(tests, an_escaped_text_matches_only_itself);
    tcase_add_test(tests, a_glob_has_only_two_wildcards);
    tcase_add_test(tests, many_stars_do_not_blow_up);
    tcase_add_loop_test(tests, a_hit_limit_is_an_error_and_not_a_miss, 0, 2);
    tcase_add_test(tests, an_invalid_pattern_points_at_the_place);
    tcase_add_test(tests, an_expression_gives_its_captures);
    tcase_add_loop_test(tests, a_list_follows_perfview, 0, COUNT_OF(perfview_items));
    tcase_add_test(tests, groups_rename_in_order_until_an_entry_group);
    tcase_add_test(tests, unbalanced_braces_are_refused);
    return suite;
}
