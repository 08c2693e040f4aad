#include "options/profile.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"
#include "wpa/profiles/recording_profile.h"
#include "wpa/regions/definitions.h"
#include "wpa/tags/tags.h"

#include <fnmatch.h>

static bool loads(enum wpa_sample kind, struct bytes content, struct error *error)
{
    const char *path = scratch_file("sample.xml", content);
    struct texts files = { &path, 1 };
    struct warnings warnings = { 0 };
    struct definitions definitions = { 0 };
    struct tagger *tagger = NULL;
    struct recording_profile profile;
    bool ok;

    if (kind == SAMPLE_REGIONS)
        ok = definitions_load(&definitions, files, &warnings, error);
    else if (kind == SAMPLE_STACKTAGS)
        ok = (tagger = tagger_new(files, NULL, &warnings, error)) != NULL;
    else if (kind == SAMPLE_WPRP)
        ok = recording_profile_read(test_arena(), path, &profile, &warnings, error);
    else
        ok = profile_apply(test_arena(), &(struct options){ .settings.profile = path }, NULL,
                           &warnings, error);
    definitions_free(&definitions);
    tagger_free(tagger);
    warnings_free(&warnings);
    return ok;
}

START_TEST(a_cut_file_never_passes_as_whole)
{
    const char *text = wpa_sample((enum wpa_sample)_i);
    struct error error = { 0 };
    ck_assert_msg(loads((enum wpa_sample)_i, bytes_of_text(text), &error), "%s", error.message);
    for (size_t size = 0; size + 1 < strlen(text); size += 7) {
        ck_assert(!loads((enum wpa_sample)_i, bytes_of(text, size), &error));
        ck_assert_int_eq(error.kind, ERROR_TRUNCATED);
        assert_contains(error.message, "sample.xml");
    }
}
END_TEST

START_TEST(a_damaged_file_loads_or_is_refused_by_name)
{
    uint64_t seed = 6;
    for (int round = 0; round < 300; round++) {
        char *text = arena_text(test_arena(), wpa_sample((enum wpa_sample)_i));
        struct error error = { 0 };
        uint32_t at = random_below(&seed, (uint32_t)strlen(text));
        text[at] = "x0 <'/(\xFF"[random_below(&seed, 8)];
        if (!loads((enum wpa_sample)_i, bytes_of_text(text), &error))
            assert_contains(error.message, "sample.xml");
    }
}
END_TEST

START_TEST(a_file_of_another_kind_is_refused)
{
    struct error error = { 0 };
    const char *other = wpa_sample((enum wpa_sample)((_i + 1) % WPA_SAMPLE_COUNT));
    ck_assert(!loads((enum wpa_sample)_i, bytes_of_text(other), &error));
    assert_contains(error.message, "sample.xml: line 1: not a ");
}
END_TEST

START_TEST(endless_nesting_is_refused)
{
    struct buffer text = { 0 };
    struct error error = { 0 };
    buffer_repeat(&text, "<Tag Name='a'>", 100000);
    buffer_repeat(&text, "</Tag>", 100000);
    ck_assert(!loads(SAMPLE_STACKTAGS, buffer_bytes(&text), &error));
    assert_contains(error.message, "nested more than");
    buffer_free(&text);
}
END_TEST

/* Of a file with `count` numbered pieces in its middle. */
static const char *refusal_of(enum wpa_sample kind, const char *before, const char *opening,
                              const char *closing, int count, const char *after)
{
    struct buffer text = { 0 };
    struct error error = { 0 };
    buffer_add_text(&text, before);
    for (int i = 0; i < count; i++)
        buffer_format(&text, "%s%d%s", opening, i, closing);
    buffer_add_text(&text, after);
    ck_assert(!loads(kind, buffer_bytes(&text), &error));
    buffer_free(&text);
    return test_format("%s", error.message);
}

static void random_word(uint64_t *seed, const char *letters, char word[8])
{
    memset(word, 0, 8);
    for (uint32_t i = random_below(seed, 8); i-- > 0;)
        word[i] = letters[random_below(seed, (uint32_t)strlen(letters))];
}

START_TEST(tag_patterns_agree_with_fnmatch)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char pattern[8], text[8];
        random_word(&seed, "ab*?", pattern);
        random_word(&seed, "ab", text);
        if (tag_pattern_matches(pattern, bytes_of_text(text)) != !fnmatch(pattern, text, 0))
            ck_abort_msg("%s against %s", pattern, text);
    }
    ck_assert(tag_pattern_matches("list`1[?]+*", bytes_of_text("List`1[\xC3\x84]+Node")));
}
END_TEST

START_TEST(a_profile_with_endless_lists_is_refused)
{
    const char *start = "<WindowsPerformanceRecorder><Profiles><Profile Id='p'><Collectors>"
                        "<SystemCollectorId Value='c'><SystemProvider><Keywords>";
    const char *end = "</Keywords></SystemProvider></SystemCollectorId></Collectors></Profile>"
                      "</Profiles></WindowsPerformanceRecorder>";
    const char *next_provider = "'/></Keywords></SystemProvider><SystemProvider><Keywords>";

    assert_contains(refusal_of(SAMPLE_WPRP, start, "<Keyword Value='", "'/>", 300, end),
                    "more than 256 values");
    assert_contains(refusal_of(SAMPLE_WPRP, start, "<Keyword Value='", next_provider, 300, end),
                    "more than 256 values");
    assert_contains(refusal_of(SAMPLE_WPRP, start, "<Keyword Value='", next_provider, 5000, end),
                    "more than 4096 providers");
}
END_TEST

START_TEST(a_region_with_an_endless_path_is_refused)
{
    const char *file =
        test_format(REGIONS_FILE(REGION(1, "%3000s", REGION(2, "%3000s", ""))), "a", "b");
    struct error error = { 0 };

    ck_assert(!loads(SAMPLE_REGIONS, bytes_of_text(file), &error));
    assert_contains(error.message, "more than 4096 bytes");
}
END_TEST

Suite *wpa_files_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("wpa_files", &tests);
    tcase_add_loop_test(tests, a_cut_file_never_passes_as_whole, 0, WPA_SAMPLE_COUNT);
    tcase_add_loop_test(tests, a_damaged_file_loads_or_is_refused_by_name, 0, WPA_SAMPLE_COUNT);
    tcase_add_loop_test(tests, a_file_of_another_kind_is_refused, 0, WPA_SAMPLE_COUNT);
    tcase_add_test(tests, endless_nesting_is_refused);
    tcase_add_test(tests, tag_patterns_agree_with_fnmatch);
    tcase_add_test(tests, a_profile_with_endless_lists_is_refused);
    tcase_add_test(tests, a_region_with_an_endless_path_is_refused);
    return suite;
}
