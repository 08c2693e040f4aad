/* Every ETL and nettrace file gives the counts and names that other readers gave. */
#include "tests/support/support.h"

#include <glob.h>

static bool has_id(yajl_val row)
{
    return YAJL_IS_NUMBER(json_find(row, "id"));
}

static double number_of(yajl_val row)
{
    return json_number(row, has_id(row) ? "id" : "opcode");
}

static yajl_val row_at(yajl_val json, const char *list, size_t index)
{
    return json_at(json, test_format("%s/%zu", list, index));
}

/* An expected file describes one ETL, or has a list of members that do. */
static double expected_etl_count(yajl_val expected, yajl_val row)
{
    bool has_members = json_find(expected, "members");
    double count = 0;
    for (size_t member = 0; member < (has_members ? json_length(expected, "members") : 1);
         member++) {
        yajl_val file = has_members ? row_at(expected, "members", member) : expected;
        for (size_t index = 0; index < json_length(file, "counts"); index++) {
            yajl_val kind = row_at(file, "counts", index);
            if (strcmp(json_text(kind, "provider"), json_text(row, "provider_guid")) != 0 ||
                has_id(kind) != has_id(row) || number_of(kind) != number_of(row))
                continue;
            count += json_number(kind, "count");
            /* MSNT_SystemTrace is Windows' name for kernel events that TraceEvent does not know. */
            if (json_find(kind, "name") && !strstr(json_text(kind, "name"), "MSNT_SystemTrace"))
                ck_assert_str_eq(
                    test_format("%s/%s", json_text(row, "provider"), json_text(row, "name")),
                    json_text(kind, "name"));
        }
    }
    return count;
}

static double expected_nettrace_count(yajl_val expected, yajl_val row)
{
    double count = 0;
    for (size_t index = 0; index < json_length(expected, "events"); index++) {
        yajl_val kind = row_at(expected, "events", index);
        if (strcmp(json_text(kind, "provider"), json_text(row, "provider")) == 0 &&
            number_of(kind) == number_of(row)) {
            ck_assert_str_eq(json_text(row, "name"), json_text(kind, "name"));
            count += json_number(kind, "count");
        }
    }
    return count;
}

static double expected_total(yajl_val expected)
{
    if (!json_find(expected, "members"))
        return json_number(expected, "total_events");
    double total = 0;
    for (size_t member = 0; member < json_length(expected, "members"); member++)
        total += json_number(row_at(expected, "members", member), "total_events");
    return total;
}

static void check_file(const char *folder, yajl_val expected)
{
    bool is_etl = strcmp(folder, "etl") == 0;
    const char *path = corpus_path(test_format("%s/%s", folder, json_text(expected, "file")));
    if (strstr(path, ".netperf")) {
        assert_contains(STACKDIVE("events", path).err, "a .netperf file");
        return;
    }

    yajl_val json = STACKDIVE_JSON("events", path, "--count");
    ck_assert_double_eq(json_number(json, "total"), expected_total(expected));
    for (size_t index = 0; index < json_length(json, "rows"); index++) {
        yajl_val row = row_at(json, "rows", index);
        double count =
            is_etl ? expected_etl_count(expected, row) : expected_nettrace_count(expected, row);
        ck_assert_msg(json_number(row, "count") == count, "%s: %s", path, json_text(row, "name"));
        ck_assert_msg(is_etl || json_number(row, "undecoded") == 0, "%s: %s", path,
                      json_text(row, "name"));
    }
}

START_TEST(counts_and_names_equal_the_expected_ones)
{
    const char *folder = _i ? "nettrace" : "etl";
    glob_t files;
    ck_assert_int_eq(glob(corpus_path(test_format("%s/expected/*.json", folder)), 0, NULL, &files),
                     0);
    for (size_t index = 0; index < files.gl_pathc; index++)
        if (!strstr(files.gl_pathv[index], ".symbols."))
            check_file(folder,
                       json_parse((const char *)read_whole_file(files.gl_pathv[index]).data));
    globfree(&files);
}
END_TEST

START_TEST(lost_events_are_counted)
{
    yajl_val json = STACKDIVE_JSON("info", corpus_path("nettrace/dotnetdiag-webapp.nettrace"));
    ck_assert_double_eq(json_number(json, "events_lost"), 2236);
    json = STACKDIVE_JSON("info", corpus_path("etl/WindowsUpdate.20251008.140245.443.8.etl"));
    ck_assert_double_eq(json_number(json, "events_lost"), 41);
}
END_TEST

Suite *event_counts_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("event_counts", &tests);

    tcase_add_loop_test(tests, counts_and_names_equal_the_expected_ones, 0, 2);
    tcase_add_test(tests, lost_events_are_counted);
    return suite;
}
