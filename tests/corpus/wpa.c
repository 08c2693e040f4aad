/* The files of corpus/wpa, unchanged, against figures that were worked out independently. */
#include "tests/support/support.h"

#include <glob.h>

#define PWSH "recorded/pwsh-startup.nettrace.gz"
#define TRUTH "recorded/truth.nettrace.gz"
#define FRAMEWORK "etl/net.4.5.2.x64.etl.zip"

static const char *wpa_path(const char *name)
{
    return corpus_path(test_format("wpa/%s", name));
}

static yajl_val read_json(const char *path)
{
    return json_parse((const char *)read_whole_file(path).data);
}

static yajl_val item_at(yajl_val parent, const char *list, size_t index)
{
    return json_at(parent, test_format("%s/%zu", list, index));
}

/* `path` and `name` may each be NULL for any. */
static yajl_val find_row(yajl_val report, const char *path, const char *name)
{
    for (size_t i = 0; i < json_length(report, "rows"); i++) {
        yajl_val row = item_at(report, "rows", i);
        if ((!path || strcmp(json_text(row, "path"), path) == 0) &&
            (!name || strcmp(json_text(row, "name"), name) == 0))
            return row;
    }
    ck_abort_msg("no row %s %s", path ? path : "", name ? name : "");
    return NULL;
}

/* Compares the figures that `expected` has, and returns how many those were. */
static int assert_figures(yajl_val actual, yajl_val expected, const char *label)
{
    static const char *const keys[] = { "count",        "sum_ms",         "wall_ms",
                                        "unmatched",    "max_ms",         "first_start_ms",
                                        "last_stop_ms", "without_parent", "self",
                                        "total" };
    int compared = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_find(expected, keys[i]))
            continue;
        double got = json_number(actual, keys[i]), wanted = json_number(expected, keys[i]);
        ck_assert_msg(got > wanted - 0.002 && got < wanted + 0.002, "%s: %s is %f, not %f", label,
                      keys[i], got, wanted);
        compared++;
    }
    return compared;
}

static const struct {
    const char *trace, *file, *expected;
} region_cases[] = {
    { FRAMEWORK, "GC.Regions.xml", "net.4.5.2.x64.gc" },
    { FRAMEWORK, "JIT.Regions.xml", "net.4.5.2.x64.jit" },
    { PWSH, "GC.Regions.xml", "pwsh-startup.gc" },
    { PWSH, "JIT.Regions.xml", "pwsh-startup.jit" },
    { PWSH, "PowerShell.Regions.xml", "pwsh-startup.powershell" },
    { TRUTH, "Demo.Regions.xml", "truth.demo" },
    { TRUTH, "GC.Regions.xml", "truth.gc" },
    { TRUTH, "JIT.Regions.xml", "truth.jit" },
};

static void assert_parts(yajl_val report, yajl_val row, const char *list)
{
    const char *path = json_text(row, "path");
    for (size_t i = 0; json_find(row, list) && i < json_length(row, list); i++) {
        yajl_val part = item_at(row, list, i);
        const char *name = json_find(part, "name")
                               ? json_text(part, "name")
                               : test_format("Thread %.0f", json_number(part, "thread"));
        ck_assert_int_eq(assert_figures(find_row(report, path, name), part, name), 2);
    }
}

/* `part` is NULL for all of the region, or else has a name or a thread. */
static void assert_stopped_instances(yajl_val instances, const char *path, yajl_val part,
                                     yajl_val wanted)
{
    double count = 0, sum_ms = 0;
    for (size_t i = 0; i < json_length(instances, "rows"); i++) {
        yajl_val row = item_at(instances, "rows", i);
        bool is_in_part =
            !part ||
            (json_find(part, "name") ? strcmp(json_text(row, "name"), json_text(part, "name")) == 0
                                     : json_number(row, "thread") == json_number(part, "thread"));
        if (is_in_part && strcmp(json_text(row, "path"), path) == 0 &&
            json_number(row, "unmatched") == 0) {
            count++;
            sum_ms += json_number(row, "sum_ms");
        }
    }
    ck_assert_double_eq(count, json_number(wanted, "count"));
    ck_assert_double_eq_tol(sum_ms, json_number(wanted, "sum_ms"), 0.002);
}

/*
 * The one allowed difference: the expected files give an unmatched start no instance and no time,
 * where here it is an instance that lasts until it is known to be over, or else to the end of the
 * trace. So the expected figures are those of the other instances.
 */
static void assert_figures_without_unmatched(yajl_val row, yajl_val wanted, yajl_val instances)
{
    static const char *const lists[] = { "top_names", "threads" };
    const char *path = json_text(row, "path");
    double unmatched = json_number(row, "unmatched");
    ck_assert_double_eq(json_number(row, "count") - unmatched, json_number(wanted, "count"));
    ck_assert_double_gt(json_number(row, "sum_ms"), json_number(wanted, "sum_ms"));
    if (YAJL_IS_TRUE(json_at(wanted, "container")))
        return;

    ck_assert_double_eq(unmatched, json_number(wanted, "unmatched"));
    assert_stopped_instances(instances, path, NULL, wanted);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; json_find(wanted, lists[list]) && i < json_length(wanted, lists[list]);
             i++)
            assert_stopped_instances(instances, path, item_at(wanted, lists[list], i),
                                     item_at(wanted, lists[list], i));
}

START_TEST(regions_equal_the_expected_figures)
{
    const char *trace = corpus_path(region_cases[_i].trace),
               *file = wpa_path(region_cases[_i].file);
    yajl_val expected =
        read_json(wpa_path(test_format("expected/%s.json", region_cases[_i].expected)));
    yajl_val whole = STACKDIVE_JSON("regions", trace, "--regions", file);
    yajl_val names = STACKDIVE_JSON("regions", trace, "--regions", file, "--by", "name");
    yajl_val threads = STACKDIVE_JSON("regions", trace, "--regions", file, "--by", "thread");
    yajl_val instances = STACKDIVE_JSON("regions", trace, "--regions", file, "--by", "instance");

    ck_assert_uint_eq(json_length(whole, "rows"), json_length(expected, "rows"));
    for (size_t i = 0; i < json_length(expected, "rows"); i++) {
        yajl_val wanted = item_at(expected, "rows", i), row = item_at(whole, "rows", i);
        ck_assert_str_eq(json_text(row, "path"), json_text(wanted, "path"));
        if (json_number(row, "unmatched") > 0) {
            assert_figures_without_unmatched(row, wanted, instances);
            continue;
        }
        ck_assert_int_ge(assert_figures(row, wanted, json_text(row, "path")), 3);
        assert_parts(names, wanted, "top_names");
        assert_parts(threads, wanted, "threads");
    }
}
END_TEST

START_TEST(regions_equal_the_truth_of_a_made_etl)
{
    yajl_val files = json_at(read_json(corpus_path("etl/made/startup.truth.json")), "regions");
    ck_assert_uint_ge(files->u.object.len, 2);
    for (size_t i = 0; i < files->u.object.len; i++) {
        yajl_val wanted = files->u.object.values[i];
        yajl_val report = STACKDIVE_JSON("regions", corpus_path("etl/made/startup.etl"),
                                         "--regions", wpa_path(files->u.object.keys[i]));
        for (size_t k = 0; k < wanted->u.object.len; k++) {
            const char *label = wanted->u.object.keys[k];
            ck_assert_int_eq(
                assert_figures(find_row(report, NULL, label), wanted->u.object.values[k], label),
                3);
        }
    }
}
END_TEST

START_TEST(built_in_regions_avoid_both_traps)
{
    yajl_val truth = STACKDIVE_JSON("regions", corpus_path(TRUTH));
    ck_assert_double_eq(json_number(find_row(truth, NULL, "JIT"), "count"), 399);
    ck_assert_double_eq(json_number(find_row(truth, NULL, "JIT"), "unmatched"), 0);
    ck_assert_double_eq(json_number(find_row(truth, NULL, "GC pauses"), "count"), 14);

    yajl_val pwsh = STACKDIVE_JSON("regions", corpus_path(PWSH));
    ck_assert_double_eq(json_number(find_row(pwsh, NULL, "GC pauses"), "count"), 0);
    ck_assert_double_gt(json_number(find_row(pwsh, NULL, "Assembly loading"), "count"), 50);
}
END_TEST

static const struct {
    const char *trace, *file, *expected;
    double last_samples_ms; /* of threads that end early, which TraceEvent's thread time drops */
} tag_cases[] = { { PWSH, "PowerShell.stacktags", "pwsh-startup", 2.3 },
                  { TRUTH, "Demo.stacktags", "truth", 17.4 } };

static double surplus_of(double got, double wanted)
{
    ck_assert_double_gt(got, wanted - 0.01);
    return got - wanted < 0.002 ? 0 : got - wanted;
}

START_TEST(tags_equal_the_expected_figures)
{
    double last_samples = _i % 2 ? 0 : tag_cases[_i / 2].last_samples_ms;
    const char *source = _i % 2 ? "cpu" : "thread-time";
    yajl_val expected = json_at(
        read_json(wpa_path(test_format("expected/%s.tags.json", tag_cases[_i / 2].expected))),
        test_format("views/%s", source));
    yajl_val report =
        STACKDIVE_JSON("tags", corpus_path(tag_cases[_i / 2].trace), "--verbatim", "--source",
                       source, "--tags", wpa_path(tag_cases[_i / 2].file));

    ck_assert_uint_eq(json_length(report, "rows"), json_length(expected, "rows") + 1);
    double surplus = surplus_of(json_number(find_row(report, "(untagged)", NULL), "total"),
                                json_number(expected, "untagged"));
    for (size_t i = 0; i < json_length(expected, "rows"); i++) {
        yajl_val wanted = item_at(expected, "rows", i);
        yajl_val row = find_row(report, json_text(wanted, "path"), NULL);
        surplus += surplus_of(json_number(row, "self"), json_number(wanted, "self"));
        ck_assert_double_le(surplus_of(json_number(row, "total"), json_number(wanted, "total")),
                            last_samples);
    }
    ck_assert_double_eq_tol(surplus, last_samples, 0.1);
}
END_TEST

START_TEST(the_stacks_of_a_region_last_as_long_as_it_does)
{
    yajl_val report =
        STACKDIVE_JSON("top", corpus_path(PWSH), "--verbatim", "--profile",
                       wpa_path("PowerShell.wpaProfile"), "--region", "Runspace Open");
    ck_assert_double_eq_tol(json_number(report, "total"), 56.913, 0.002);
}
END_TEST

static const struct {
    const char *pattern, *command, *option;
} kinds[] = {
    { "*egions*.xml*", "regions", "--regions" },
    { "*.stacktags", "tags", "--tags" },
    { "*.wpaProfile", "regions", "--profile" },
    { "*.wprp", "info", "--wprp" },
};

START_TEST(every_file_loads_with_nothing_unknown_in_it)
{
    glob_t files;
    ck_assert_int_eq(glob(wpa_path(kinds[_i].pattern), 0, NULL, &files), 0);
    glob(wpa_path(test_format("*/%s", kinds[_i].pattern)), GLOB_APPEND, NULL, &files);
    glob(wpa_path(test_format("*/*/%s", kinds[_i].pattern)), GLOB_APPEND, NULL, &files);
    ck_assert_uint_ge(files.gl_pathc, 5);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct run run = STACKDIVE(kinds[_i].command, corpus_path("etl/made/startup.etl"),
                                   kinds[_i].option, files.gl_pathv[i]);
        ck_assert_msg(run.status == 0, "%s: %s", files.gl_pathv[i], run.err);
        assert_lacks(run.err, "unknown element");
        assert_lacks(run.err, "unknown attribute");
    }
    globfree(&files);
}
END_TEST

Suite *wpa_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("wpa", &tests);
    tcase_add_loop_test(tests, regions_equal_the_expected_figures, 0, COUNT_OF(region_cases));
    tcase_add_test(tests, regions_equal_the_truth_of_a_made_etl);
    tcase_add_test(tests, built_in_regions_avoid_both_traps);
    tcase_add_loop_test(tests, tags_equal_the_expected_figures, 0, 2 * COUNT_OF(tag_cases));
    tcase_add_test(tests, the_stacks_of_a_region_last_as_long_as_it_does);
    tcase_add_loop_test(tests, every_file_loads_with_nothing_unknown_in_it, 0, COUNT_OF(kinds));
    return suite;
}
