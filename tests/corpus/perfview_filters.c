/* PerfView's own answers to its patterns, through the binary. */
#include "base/array.h"
#include "tests/support/support.h"

#include <math.h>
#include <strings.h>

enum { CASES = 46, MAX_ARGUMENTS = 32 };

struct command {
    const char *arguments[MAX_ARGUMENTS];
    size_t count;
};

/* Splits off the next piece of `*text`; NULL at the end. */
static const char *next_piece(const char **text, const char *separators)
{
    size_t size = strcspn(*text, separators);

    if (!**text)
        return NULL;
    const char *piece = arena_copy(test_arena(), bytes_of(*text, size));
    *text += size + ((*text)[size] != '\0');
    return piece;
}

static const char *text_of(const char *relative)
{
    return (const char *)read_whole_file(corpus_path(test_format("perfview-filters/%s", relative)))
        .data;
}

static void add(struct command *command, const char *first, const char *second)
{
    command->arguments[command->count++] = first;
    command->arguments[command->count++] = second;
}

static struct command command_of(yajl_val example, const char *report)
{
    static const char *const options[][2] = {
        { "view", "--source" },      { "group", "--group" },
        { "fold", "--fold" },        { "include", "--inc-pats" },
        { "exclude", "--exc-pats" }, { "fold_percent", "--fold-percent" },
        { "from_ms", "--start" },    { "to_ms", "--end" },
    };
    struct command command = { 0 };

    add(&command, stackdive_path(), report);
    add(&command, corpus_path(json_text(example, "input")), "--verbatim");
    /* PerfView writes the arguments of processes, which are left out by default. */
    add(&command, "--recursion=collapse", "--arguments");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        yajl_val value = json_at(example, options[i][0]);

        if (YAJL_IS_STRING(value) && *value->u.string)
            add(&command, options[i][1], value->u.string);
        else if (YAJL_IS_NUMBER(value))
            add(&command, options[i][1], value->u.number.r);
    }
    return command;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorted_lines(const char *text)
{
    ARRAY(const char *) lines = { 0 };
    const char *sorted = "";

    for (const char *line; (line = next_piece(&text, "\n"));)
        ARRAY_PUSH(lines, line);
    ARRAY_SORT(lines, by_text);
    for (size_t i = 0; i < lines.count; i++)
        sorted = test_format("%s%s\n", sorted, lines.items[i]);
    ARRAY_FREE(lines);
    return sorted;
}

static void check_folded(yajl_val example, const char *expected)
{
    struct command command = command_of(example, "export");

    add(&command, "--to", "folded");
    struct run run = run_program(command.arguments);
    ck_assert_msg(run.status == 0, "%s", run.err);
    ck_assert_msg(strcmp(sorted_lines(run.out), sorted_lines(expected)) == 0, "%s differs",
                  json_text(example, "id"));
}

/* PerfView adds in 32-bit floats. */
static void assert_near(double found, const char *expected, const char *name)
{
    double wanted = strtod(expected, NULL);

    ck_assert_msg(fabs(found - wanted) <= 0.001 + 1e-5 * wanted, "%s: %f, not %s", name, found,
                  expected);
}

/* The case of a module carries no meaning. */
static yajl_val find_row(yajl_val json, const char *name, const char *relation)
{
    for (size_t i = 0; i < json_length(json, "rows"); i++) {
        yajl_val row = json_at(json, test_format("rows/%zu", i));

        if (strcasecmp(json_text(row, "name"), name) == 0 &&
            (!relation || strcmp(json_text(row, "relation"), relation) == 0))
            return row;
    }
    ck_abort_msg("no row for %s", name);
    return NULL;
}

static void check_by_name(yajl_val example, const char *expected)
{
    struct command command = command_of(example, "top");
    size_t rank = 0;

    add(&command, "--format=json", "--unlimited");
    yajl_val json = json_of(run_program(command.arguments));
    next_piece(&expected, "\n");
    for (const char *line; (line = next_piece(&expected, "\n"));) {
        const char *name = next_piece(&line, "\t"), *self = next_piece(&line, "\t");
        const char *total = next_piece(&line, "\t");

        if (strcmp(name, "ROOT") == 0 && strtod(self, NULL) == 0) {
            assert_near(json_number(json, "total"), total, name);
            continue;
        }
        assert_near(json_number(find_row(json, name, NULL), "self"), self, name);
        assert_near(json_number(find_row(json, name, NULL), "total"), total, name);
        assert_near(json_number(json, test_format("rows/%zu/self", rank++)), self, "by rank");
    }
    ck_assert_uint_gt(rank, 0);
    if (rank < 29)
        ck_assert_uint_eq(json_length(json, "rows"), rank);
}

static void check_callers(yajl_val example, const char *expected)
{
    struct command command = command_of(example, "callers");
    size_t rows = 0;

    add(&command, "--format=json", json_text(example, "focus"));
    yajl_val json = json_of(run_program(command.arguments));
    next_piece(&expected, "\n");
    for (const char *line; (line = next_piece(&expected, "\n")); rows++) {
        const char *role = next_piece(&line, "\t"), *name = next_piece(&line, "\t");
        yajl_val row = find_row(json, name, strcmp(role, "focus") == 0 ? "self" : role);

        assert_near(json_number(row, "total"), line, name);
    }
    ck_assert_uint_eq(json_length(json, "rows"), rows);
}

START_TEST(a_case_gives_the_answer_of_perfview)
{
    const char *cases = text_of("cases.jsonl"), *line = NULL;

    for (int i = 0; i <= _i; i++)
        line = next_piece(&cases, "\n");
    ck_assert(line && (_i + 1 < CASES || !*cases));

    yajl_val example = json_parse(line);
    const char *report = json_text(example, "report");
    const char *expected = text_of(json_text(example, "expected"));
    if (strcmp(report, "folded") == 0)
        check_folded(example, expected);
    else if (strcmp(report, "by-name") == 0)
        check_by_name(example, expected);
    else
        check_callers(example, expected);
}
END_TEST

Suite *perfview_filters_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("perfview_filters", &tests);

    tcase_add_loop_test(tests, a_case_gives_the_answer_of_perfview, 0, CASES);
    return suite;
}
