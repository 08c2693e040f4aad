/* The answers of DebugTools itself, and of its manual, through the binary. */
#include "base/array.h"
#include "tests/support/support.h"

enum { CASE_COUNT = 155, ARGUMENT_LIMIT = 40 };

static const char *corpus_export(const char *name)
{
    return corpus_path(test_format("debugtools/%s", name));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* "thread sequence depth", or as much of it as is there, from an array or from a row. */
static const char *key_of(yajl_val item, const char *command)
{
    bool is_row = YAJL_IS_OBJECT(item);
    if (strcmp(command, "methods") == 0)
        return is_row ? json_text(item, "function_id") : YAJL_GET_STRING(item);
    double depth = strcmp(command, "tree") == 0 ? json_number(item, is_row ? "depth" : "2") : 1;
    if (depth == 0)
        return NULL;
    return test_format("%.0f %.0f %.0f", json_number(item, is_row ? "thread" : "0"),
                       json_number(item, is_row ? "sequence" : "1"), depth);
}

/* Only a tree has an order to keep. */
static void assert_same_rows(yajl_val rows, yajl_val expected, const char *command,
                             const char *name)
{
    yajl_val lists[] = { rows, expected };
    ARRAY(const char *) keys[2] = { 0 };
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < lists[side]->u.array.len; i++) {
            const char *key = key_of(lists[side]->u.array.values[i], command);
            if (key)
                ARRAY_PUSH(keys[side], key);
        }
        if (strcmp(command, "tree") != 0)
            ARRAY_SORT(keys[side], compare_texts);
    }
    ck_assert_msg(keys[0].count == keys[1].count, "%s: %zu rows instead of %zu", name,
                  keys[0].count, keys[1].count);
    for (size_t i = 0; i < MIN(keys[0].count, keys[1].count); i++)
        if (strcmp(keys[0].items[i], keys[1].items[i]) != 0)
            ck_abort_msg("%s: %s instead of %s", name, keys[0].items[i], keys[1].items[i]);
    ARRAY_FREE(keys[0]);
    ARRAY_FREE(keys[1]);
}

START_TEST(every_case_gives_its_rows)
{
    const char *line = (const char *)read_whole_file(corpus_export("cases.jsonl")).data;
    for (int i = 0; i < _i; i++)
        line += strcspn(line, "\n") + 1;
    yajl_val asked = json_parse(test_format("%.*s", (int)strcspn(line, "\n"), line));
    const char *command = json_text(asked, "command");
    const char *arguments[ARGUMENT_LIMIT] = { stackdive_path(), command,
                                              corpus_export(json_text(asked, "file")), "--format",
                                              "json" };
    for (size_t i = 0; i < json_length(asked, "args"); i++)
        arguments[5 + i] = json_text(asked, test_format("args/%zu", i));
    assert_same_rows(json_at(json_of(run_program(arguments)), "rows"), json_at(asked, "expected"),
                     command, json_text(asked, "id"));
}
END_TEST

static const char *const whole_exports[] = { "values.xml", "shell.gz", "scenarios.xml",
                                             "empty.xml" };

START_TEST(an_unfiltered_export_is_the_very_file_that_debugtools_wrote)
{
    const char *original = corpus_export(whole_exports[_i]), *copy = scratch_path("copy.gz");
    ck_assert_int_eq(STACKDIVE("export", original, "--to", "debugtools", "-o", copy).status, 0);
    ck_assert(bytes_equal(read_whole_file(copy), read_whole_file(original)));
}
END_TEST

START_TEST(the_text_tree_is_that_of_debugtools_but_for_its_flaws)
{
    const char *ours = STACKDIVE("tree", corpus_export("values.xml"), "--include-sequence").out;
    struct buffer missing = { 0 };
    for (const char *line = (const char *)read_whole_file(corpus_export("values.tree.txt")).data;
         *line;) {
        int size = (int)strcspn(line, "\n");
        const char *text = test_format("%.*s\n", size, line), *sequence = strrchr(text, '(');
        if (!strstr(ours, text) && sequence && text[size - 1] == ')')
            buffer_format(&missing, "%.5s", sequence);
        line += size + (line[size] == '\n');
    }
    /* A raw line break, a wrong count, a null left out, and an empty matrix. */
    ck_assert_str_eq(buffer_text(&missing), "(119)(179)(187)(201)");
    buffer_free(&missing);
}
END_TEST

static void assert_true_exceptions(const char *path, yajl_val truth)
{
    yajl_val found = STACKDIVE_JSON("exceptions", path, "--unlimited");
    static const char *const fields[] = { "type", "status", "thrown_frame", "handled_frame" };
    ck_assert_uint_eq(json_length(found, "rows"), json_length(truth, "exceptions"));
    for (size_t i = 0; i < json_length(truth, "exceptions"); i++) {
        yajl_val ours = json_at(found, test_format("rows/%zu", i));
        yajl_val theirs = json_at(truth, test_format("exceptions/%zu", i));
        ck_assert_double_eq(json_number(ours, "thread"), json_number(theirs, "thread"));
        ck_assert_double_eq(json_number(ours, "sequence"), json_number(theirs, "sequence"));
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            ck_assert_pstr_eq(json_text(ours, fields[field]), json_text(theirs, fields[field]));
    }
}

START_TEST(the_profilers_events_give_the_known_calls_and_exceptions_and_so_does_their_export)
{
    yajl_val truth = json_parse(
        (const char *)read_whole_file(corpus_path("etl/made/debugtools.truth.json")).data);
    const char *paths[] = { corpus_path("etl/made/debugtools.etl"), scratch_path("copy.gz") };
    ck_assert_int_eq(STACKDIVE("export", paths[0], "--to", "debugtools", "-o", paths[1]).status, 0);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        yajl_val tree = STACKDIVE_JSON("tree", paths[i], "--unlimited");
        assert_same_rows(json_at(tree, "rows"), json_at(truth, "tree"), "tree", paths[i]);
        ck_assert_str_eq(json_text(tree, "rows/0/name"), "BindIndex 17760");
        yajl_val frames = STACKDIVE_JSON("frames", paths[i]);
        for (size_t row = 0; row < json_length(truth, "frames"); row++) {
            const char *kind = json_text(frames, test_format("rows/%zu/kind", row));
            ck_assert_str_eq(
                test_format("%s%s", strcmp(kind, "managed") != 0 ? test_format("%s ", kind) : "",
                            json_text(frames, test_format("rows/%zu/name", row))),
                json_text(truth, test_format("frames/%zu", row)));
        }
        assert_true_exceptions(paths[i], truth);
    }
}
END_TEST

START_TEST(following_an_etl_gives_the_profilers_exceptions)
{
    const char *path = corpus_path("etl/made/debugtools.etl");
    struct run whole = STACKDIVE("exceptions", path, "--format", "csv");

    assert_contains(whole.out, "Caught");
    ck_assert_str_eq(STACKDIVE("exceptions", path, "--follow", "--format", "csv").out, whole.out);
}
END_TEST

Suite *debugtools_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("debugtools", &tests);
    tcase_add_loop_test(tests, every_case_gives_its_rows, 0, CASE_COUNT);
    tcase_add_loop_test(tests, an_unfiltered_export_is_the_very_file_that_debugtools_wrote, 0,
                        COUNT_OF(whole_exports));
    tcase_add_test(tests, the_text_tree_is_that_of_debugtools_but_for_its_flaws);
    tcase_add_test(
        tests, the_profilers_events_give_the_known_calls_and_exceptions_and_so_does_their_export);
    tcase_add_test(tests, following_an_etl_gives_the_profilers_exceptions);
    return suite;
}
