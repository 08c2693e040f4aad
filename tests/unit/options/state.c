/* What the viewer keeps in the state folder. */
#include "options/state.h"
#include "io/state_files.h"
#include "options/words.h"
#include "tests/support/support.h"

#define FOLDER ".state/stackdive"

static struct options options_of(const char *line)
{
    struct options options = { 0 };
    struct texts arguments, words = { 0 };
    struct error error;
    ck_assert(words_split(test_arena(), line, &arguments, &error));
    ck_assert_msg(options_parse(test_arena(), arguments, &options, &words, &error), "%s",
                  error.message);
    return options;
}

static const char *line_of(const struct options *options)
{
    return words_join(test_arena(), options_as_arguments(test_arena(), options, 0));
}

static void save(const char *trace, const char *options)
{
    struct saved_place place = { 7, options_of(options), .cursor = UINT64_MAX, .row = 3 };
    ARRAY_PUSH(place.folds, (struct saved_fold){ 11, 1 });
    ARRAY_PUSH(place.opened_calls, 5);
    state_save_place(trace, &place);
    saved_place_free(&place);
}

/* Returns the options of the place, or NULL. */
static const char *load(const char *trace)
{
    struct saved_place place = { 0 };
    bool found = state_load_place(test_arena(), trace, 7, &place);
    saved_place_free(&place);
    return found ? line_of(&place.options) : NULL;
}

static const char *history_text(void)
{
    struct prompt_history history = { 0 };
    struct buffer text = { 0 };
    state_load_history(test_arena(), &history);
    for (size_t i = 0; i < history.lines.count; i++)
        buffer_format(&text, "%s:%s|", history.lines.items[i].prompt, history.lines.items[i].text);
    ARRAY_FREE(history.lines);
    return test_keep(&text);
}

START_TEST(a_place_comes_back_whole_and_only_for_its_own_trace)
{
    const char *options = "--start 1.5 --include 'a b' --include $'x\\x0ay' --unique=adopt "
                          "--preset modules --by self --view top";
    struct saved_place place = { 0 };
    save("t", options);
    ck_assert(state_load_place(test_arena(), "t", 7, &place));
    ck_assert_str_eq(line_of(&place.options), options);
    ck_assert(place.cursor == UINT64_MAX && place.row == 3 && place.folds.count == 1);
    ck_assert(place.folds.items[0].node == 11 && place.folds.items[0].kind == 1);
    ck_assert(place.opened_calls.count == 1 && place.opened_calls.items[0] == 5);
    ck_assert(!state_load_place(test_arena(), "t", 8, &place));
    ck_assert_ptr_null(load("other"));
    saved_place_free(&place);
}
END_TEST

START_TEST(a_place_brings_in_no_file_server_or_process_and_keeps_those_given)
{
    save("t", "--invert --symbols 'srv*c*http://h' --baseline b --tags t -o out --force --pid 4 "
              "--config c --follow --arguments --sources s");
    ck_assert_str_eq(load("t"), "--invert");

    struct options now = options_of("--exclude x --no-symbols --baseline mine --ascii");
    struct options then = options_of("--invert --baseline other");
    options_take_place(&now, &then);
    ck_assert_str_eq(line_of(&now), "--invert --no-symbols --baseline mine --ascii");
}
END_TEST

START_TEST(a_cut_file_gives_no_place_and_is_replaced)
{
    save("t", "--view top");
    const char *name = run_shell("printf %%s " FOLDER "/place-*").out;
    struct bytes whole = read_whole_file(scratch_path(name));
    for (size_t size = 0; size + 1 < whole.size; size++) {
        scratch_file(name, bytes_of(whole.data, size));
        ck_assert_ptr_null(load("t"));
    }
    scratch_text(name, "\177ELF\n[");
    save("t", "--view flame");
    ck_assert_str_eq(load("t"), "--view flame");
}
END_TEST

START_TEST(the_files_of_a_later_version_are_left_alone)
{
    save("t", "--view top");
    state_add_history((struct history_line){ "search", "old" });
    const char *before =
        run_shell("cd " FOLDER "; sed -i '1s/1/12/' *; touch -t 200001010000 *; cat *").out;
    ck_assert_ptr_null(load("t"));
    ck_assert_str_eq(history_text(), "");
    save("t", "--view flame");
    state_add_history((struct history_line){ "search", "new" });
    state_files_prune("", 1, 0);
    ck_assert_str_eq(run_shell("cat " FOLDER "/*").out, before);
}
END_TEST

START_TEST(the_state_is_private_and_bounded)
{
    run_shell("mkdir -p " FOLDER "; cd " FOLDER "; chmod 755 .; : >history; chmod 644 history; "
              "seq -f place-%%g 250 | xargs touch -t 200001010000");
    save("t", "--view top");
    for (int i = 0; i < MOST_HISTORY_LINES + 5; i++)
        state_add_history((struct history_line){ "search", test_format("%d", i) });
    ck_assert_str_eq(load("t"), "--view top");
    ck_assert_str_eq(run_shell("cd " FOLDER "; stat -c %%a . history place-????????*; "
                               "ls -A | wc -l; wc -l <history; sed -n 2p history")
                         .out,
                     "700\n600\n600\n201\n302\nsearch = 5\n");
}
END_TEST

START_TEST(history_has_each_line_once_and_no_url)
{
    static const struct history_line lines[] = {
        { "search", " it's " },
        { "filter", "--symbols srv*https://me:secret@host" },
        { "filter", "b" },
        { "search", " it's " },
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        state_add_history(lines[i]);
    ck_assert_str_eq(history_text(), "filter:b|search: it's |");
}
END_TEST

START_TEST(nothing_is_kept_without_a_home_or_when_it_is_turned_off)
{
    setenv("STACKDIVE_NO_STATE", "1", 1);
    save("t", "--view top");
    unsetenv("STACKDIVE_NO_STATE");
    setenv("XDG_STATE_HOME", scratch_text("file", ""), 1);
    save("t", "--view top");
    unsetenv("XDG_STATE_HOME");
    setenv("HOME", scratch_path("home"), 1);
    save("t", "--view top");
    unsetenv("HOME");
    save("t", "--view top");
    ck_assert_str_eq(run_shell("find . -name 'place-*' -o -name home").out, "");

    run_shell("mkdir home");
    setenv("HOME", scratch_path("home"), 1);
    save("t", "--view top");
    ck_assert_int_eq(run_shell("test -s home/.local/state/stackdive/place-*").status, 0);
}
END_TEST

START_TEST(the_stamp_changes_with_the_content_or_the_time)
{
    const char *path = scratch_path("t");
    ck_assert_uint_eq(state_stamp_of(path), 0);
    run_shell("echo a >t; touch -t 200001010000 t");
    uint64_t first = state_stamp_of(path);
    ck_assert_uint_eq(state_stamp_of(path), first);
    run_shell("echo b >t; touch -t 200001010000 t");
    ck_assert_uint_ne(state_stamp_of(path), first);
    run_shell("echo a >t");
    ck_assert_uint_ne(state_stamp_of(path), first);
}
END_TEST

Suite *state_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("state", &tests);
    tcase_add_test(tests, a_place_comes_back_whole_and_only_for_its_own_trace);
    tcase_add_test(tests, a_place_brings_in_no_file_server_or_process_and_keeps_those_given);
    tcase_add_test(tests, a_cut_file_gives_no_place_and_is_replaced);
    tcase_add_test(tests, the_files_of_a_later_version_are_left_alone);
    tcase_add_test(tests, the_state_is_private_and_bounded);
    tcase_add_test(tests, history_has_each_line_once_and_no_url);
    tcase_add_test(tests, nothing_is_kept_without_a_home_or_when_it_is_turned_off);
    tcase_add_test(tests, the_stamp_changes_with_the_content_or_the_time);
    return suite;
}
