/* The config file, and options that would do nothing. */
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

static const char *const bad_files[][2] = {
    { "limit = 1\n", "line 1: a key must stand under [preset NAME]" },
    { "[presets a]\n\nlimit = 1\n", "not [presets a]" },
    { "[preset a\n", "line 1: expected [section]" },
    { "[preset a]\n# why\nlimt = 1\n", "line 3: unknown option '--limt'; did you mean '--limit'?" },
    { "[preset a]\nlimit = many\n", "line 2: --limit: 'many' is not a whole number" },
    { "[preset a]\ninclude\n", "line 2: --include needs a value" },
    { "[preset a]\npreset = b\n", "line 2: a preset cannot hold 'preset'" },
    { "[preset a]\nprofile = b\n", "line 2: a preset cannot hold 'profile'" },
    { "[source a]\nevent\n", "line 2: 'event' needs a value" },
    { "[source a]\ninclude = b\n", "line 2: unknown key 'include'" },
};

START_TEST(a_bad_config_file_gets_its_line_and_cause)
{
    struct run run = STACKDIVE("top", scratch_text("p", "a;b 1\n"), "--config",
                               scratch_text("config", bad_files[_i][0]));

    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "config: line ");
    assert_contains(run.err, bad_files[_i][1]);
}
END_TEST

START_TEST(a_preset_replaces_a_built_in_one_and_adds_to_others)
{
    scratch_text("p", "m;a 1\nm;b 2\nm;c 4\n");
    scratch_text("xdg/stackdive/config",
                 "[preset modules]\ninclude = a\n[Preset more]\n--Include = b\n");
    yajl_val json = json_of(run_shell(
        "XDG_CONFIG_HOME=xdg $STACKDIVE top p --preset modules --preset more --format json"));

    ck_assert_double_eq(json_number(json, "total"), 3);
    ck_assert_int_eq(run_shell("$STACKDIVE top p --config missing").status, 3);
}
END_TEST

START_TEST(a_config_file_may_be_utf_16)
{
    scratch_file("config",
                 bytes_of("\xFF\xFE[\0p\0r\0e\0s\0e\0t\0 \0x\0]\0\r\0\n\0d\0r\0o\0p\0=\0a\0", 38));
    scratch_text("p", "m;a 1\nm;b 2\n");

    ck_assert_str_eq(run_shell("$STACKDIVE export p --to folded --config config --preset x").out,
                     "m;b 2\n");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *says;
} unused[] = {
    { "top shop --where Depth=2", 2, "--where has no meaning for the source thread-time" },
    { "tree shop --leaf x", 2, "choose events with --event PATTERN" },
    { "top shop --source cpu --event 'GC*'", 2, "and no --source" },
    { "top p --event x", 2, "this file is folded" },
    { "export p --to folded --weight period", 2, "--weight is for the events" },
    { "diff shop shop --type '*Fatal*'", 2, "need --by exceptions" },
    { "methods shop --invert", 2, "no meaning for methods" },
    { "tags shop --fold x", 2, "no meaning for tags" },
    { "top shop --tags builtin", 0, "--tags has no effect here without --by-tags" },
    { "top shop --regions builtin", 0, "without --region PATTERN" },
    { "tree shop --include-sequence", 0, "without a call trace" },
    { "export p --to folded --names module", 0, "no effect on an export" },
    { "diff p p --depth 1", 0, "without --tree" },
    { "diff shop shop --type '*Fatal*' --by exceptions", 0, NULL },
    { "top shop --profile layout", 0, NULL },
    { "top shop --tags builtin --by-tags", 0, NULL },
    { "events shop --where 'ExceptionType=*'", 0, NULL },
};

START_TEST(no_option_is_ignored_in_silence)
{
    shop_trace("shop", false);
    scratch_text("p", "a;b 1\n");
    scratch_text("layout",
                 "<WpaProfileContainer><Content><Sessions><Session><FileReferences>"
                 "<FileReference FileName='p' ServiceMoniker='Regions.1'/>"
                 "</FileReferences></Session></Sessions></Content></WpaProfileContainer>");
    struct run run = run_shell("$STACKDIVE %s", unused[_i].arguments);

    ck_assert_int_eq(run.status, unused[_i].status);
    if (unused[_i].says)
        assert_contains(run.err, unused[_i].says);
    else
        assert_lacks(run.err, "no effect");
}
END_TEST

START_TEST(a_limit_that_was_asked_for_holds_under_unlimited)
{
    const char *path = scratch_text("p", "m;a 1\nm;b 2\nm;c 4\n");

    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("tree", path, "--unlimited", "--limit", "2"), "rows"), 2);
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("callers", path, "m", "--unlimited", "--limit", "2"), "rows"),
        2);
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("tree", path, "--unlimited", "--depth", "0"), "rows"), 1);
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("tree", path, "--unlimited", "--min-percent", "50"), "rows"), 2);
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("diff", path, path, "--tree", "--unlimited", "--depth", "0"),
                    "rows"),
        1);
}
END_TEST

START_TEST(include_module_serves_sampled_stacks_too)
{
    const char *path = scratch_text("p", "app!N.T.Main() 1\n");

    assert_contains(STACKDIVE("tree", path, "--include-module").out, "app!N.T.Main");
    assert_contains(STACKDIVE("top", path, "--include-module").out, "app!N.T.Main");
}
END_TEST

START_TEST(a_preset_may_name_the_view_that_a_pipe_gets)
{
    scratch_text("p", "m;a 1\n");
    scratch_text("config", "[preset x]\nview = top\n");

    assert_contains(run_shell("$STACKDIVE p --config config --preset x").out, "Self%");
}
END_TEST

START_TEST(a_typed_default_overrides_a_preset)
{
    scratch_text("p", "m;a;b 1\nm;b 2\n");
    scratch_text("config", "[preset x]\nformat = json\nunique\n");

    ck_assert_str_eq(
        run_shell("$STACKDIVE top p --config config --preset x --format text --unique=off").out,
        run_shell("$STACKDIVE top p").out);
    assert_contains(run_shell("$STACKDIVE top p --config config --preset x --format text").out,
                    "--unique kept");
}
END_TEST

Suite *config_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("config", &tests);

    tcase_add_loop_test(tests, a_bad_config_file_gets_its_line_and_cause, 0, COUNT_OF(bad_files));
    tcase_add_test(tests, a_preset_replaces_a_built_in_one_and_adds_to_others);
    tcase_add_test(tests, a_config_file_may_be_utf_16);
    tcase_add_loop_test(tests, no_option_is_ignored_in_silence, 0, COUNT_OF(unused));
    tcase_add_test(tests, a_limit_that_was_asked_for_holds_under_unlimited);
    tcase_add_test(tests, include_module_serves_sampled_stacks_too);
    tcase_add_test(tests, a_preset_may_name_the_view_that_a_pipe_gets);
    tcase_add_test(tests, a_typed_default_overrides_a_preset);
    return suite;
}
