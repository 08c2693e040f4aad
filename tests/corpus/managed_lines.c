/* The lines of real recordings, against those that their maps and System.Reflection.Metadata give.
 */
#include "tests/support/support.h"

#include <stdlib.h>

static const char *const recordings[] = { "ledger", "ledger-optimised" };
static const char *const sources[] = { "cpu", "alloc", "exceptions" };

/* Returns "FILE:LINE", or "" for a row without a line. */
static const char *place_of(yajl_val row)
{
    const char *file = json_text(row, "file");
    return file ? test_format("%s:%.0f", file, json_number(row, "line")) : "";
}

static double self_at(yajl_val rows, yajl_val wanted)
{
    const char *name = test_format("!%s(", json_text(wanted, "method"));
    double self = 0;

    for (size_t i = 0; i < rows->u.array.len; i++) {
        yajl_val row = rows->u.array.values[i];
        if (strstr(json_text(row, "name"), name) && strcmp(place_of(row), place_of(wanted)) == 0)
            self += json_number(row, "self");
    }
    return self;
}

START_TEST(every_line_has_its_expected_weight)
{
    const char *name = recordings[(size_t)_i / COUNT_OF(sources)],
               *source = sources[(size_t)_i % COUNT_OF(sources)];
    yajl_val expected = json_parse(
        (const char *)read_whole_file(corpus_path(test_format("lines/expected/%s.json", name)))
            .data);
    yajl_val rows =
        json_at(STACKDIVE_JSON("lines", corpus_path(test_format("lines/%s.nettrace.gz", name)),
                               "--source", source, "--my-code", "--unlimited"),
                "rows");
    double left = 0;

    ck_assert_uint_gt(rows->u.array.len, 0);
    for (size_t i = 0; i < rows->u.array.len; i++)
        left += json_number(rows->u.array.values[i], "self");
    for (size_t i = 0; i < expected->u.array.len; i++) {
        yajl_val row = expected->u.array.values[i];
        if (strcmp(json_text(row, "source"), source) != 0)
            continue;
        ck_assert_msg(self_at(rows, row) == json_number(row, "self"), "%s of %s: %s at %s has %g",
                      source, name, json_text(row, "method"), place_of(row), self_at(rows, row));
        left -= json_number(row, "self");
    }
    ck_assert_double_eq(left, 0);
}
END_TEST

/* An export to speedscope is read with lines, unless symbols are forbidden. */
static const char *checksum_of_stacks(const char *trace, const char *option)
{
    struct run run =
        run_shell("$STACKDIVE export '%s' --operation '*' --tidy --to speedscope -o - %s | "
                  "$STACKDIVE export - --to folded -o - | sort | cksum",
                  trace, option);

    ck_assert_msg(strtod(strchr(run.out, ' '), NULL) > 1000, "%s", run.err);
    return run.out;
}

/* No PDB is at hand, but the frames are told apart by their IL offsets all the same. */
START_TEST(requests_are_followed_alike_with_lines)
{
    const char *trace = corpus_path("incidents/req.nettrace.gz");

    ck_assert_str_eq(checksum_of_stacks(trace, ""), checksum_of_stacks(trace, "--no-symbols"));
}
END_TEST

Suite *managed_lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("managed_lines", &tests);
    tcase_add_loop_test(tests, every_line_has_its_expected_weight, 0,
                        COUNT_OF(recordings) * COUNT_OF(sources));
    tcase_add_test(tests, requests_are_followed_alike_with_lines);
    return suite;
}
