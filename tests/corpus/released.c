/*
 * What each release offered and stored must keep working. Beside the corpus, released/ has a folder
 * for each, with files that it wrote, a config file that it read, and contract.json.
 */
#include "tests/support/support.h"

#include <glob.h>
#include <stdio.h>

#define CONTRACTS "../released/*/contract.json"

struct release {
    const char *folder;
    yajl_val contract;
};

static struct release release_at(int index)
{
    glob_t found;
    ck_assert_int_eq(glob(corpus_path(CONTRACTS), 0, NULL, &found), 0);
    const char *path = found.gl_pathv[index];
    struct release release = { test_format("%.*s", (int)(strrchr(path, '/') - path), path),
                               json_parse((const char *)read_whole_file(path).data) };
    globfree(&found);
    return release;
}

static yajl_val part_of(yajl_val value, const char *path)
{
    ck_assert_msg(json_length(value, path) > 0, "the contract has no %s", path);
    return json_at(value, path);
}

static bool is_unknown(const char *option)
{
    return strstr(STACKDIVE(option).err, "unknown option") != NULL;
}

START_TEST(every_option_is_still_accepted)
{
    yajl_val options = part_of(release_at(_i).contract, "options");
    ck_assert(is_unknown("--never-offered"));
    for (size_t i = 0; i < options->u.array.len; i++) {
        const char *option = json_text(options->u.array.values[i], "");
        ck_assert_msg(!is_unknown(option), "%s is gone", option);
    }
}
END_TEST

/* In "rows.name", a list stands for any of its elements. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes only as deep as a report's JSON */
static bool has_field(yajl_val value, const char *field)
{
    for (size_t i = 0; YAJL_IS_ARRAY(value) && i < value->u.array.len; i++)
        if (has_field(value->u.array.values[i], field))
            return true;
    int size = (int)strcspn(field, ".");
    yajl_val member =
        YAJL_IS_OBJECT(value) ? json_find(value, test_format("%.*s", size, field)) : NULL;
    return member && (!field[size] || has_field(member, field + size + 1));
}

START_TEST(every_json_field_is_still_given)
{
    yajl_val reports = part_of(release_at(_i).contract, "json");
    for (size_t i = 0; i < reports->u.array.len; i++) {
        yajl_val words = part_of(reports->u.array.values[i], "args");
        yajl_val fields = part_of(reports->u.array.values[i], "fields");
        const char *line = "";
        for (size_t word = 0; word < words->u.array.len; word++)
            line = test_format("%s '%s'", line, json_text(words->u.array.values[word], ""));

        yajl_val report =
            json_of(run_shell("cd '%s' && $STACKDIVE%s --format json", corpus_path(""), line));
        for (size_t field = 0; field < fields->u.array.len; field++) {
            const char *name = json_text(fields->u.array.values[field], "");
            ck_assert_msg(has_field(report, name), "stackdive%s lacks %s", line, name);
        }
    }
}
END_TEST

START_TEST(every_stored_file_opens_whole_with_its_totals)
{
    struct release release = release_at(_i);
    yajl_val stored = part_of(release.contract, "stored");
    for (size_t i = 0; i < stored->u.object.len; i++) {
        const char *path = test_format("%s/%s", release.folder, stored->u.object.keys[i]);
        yajl_val wanted = stored->u.object.values[i];
        double total = json_number(STACKDIVE_JSON("top", path, "--strict"), "total");
        double gap = total - json_number(wanted, "total");
        /* The contract rounds to two decimals. */
        ck_assert_msg(gap >= -0.005 && gap <= 0.005, "%s now totals %f", path, total);
        ck_assert_msg((double)json_length(STACKDIVE_JSON("exceptions", path), "rows") ==
                          json_number(wanted, "exceptions"),
                      "%s has another number of exceptions", path);
    }
}
END_TEST

START_TEST(every_section_of_the_config_file_still_takes_effect)
{
    const char *config = test_format("%s/config", release_at(_i).folder);
    const char *trace = corpus_path("recorded/truth.nettrace.gz");
    const char *plain = STACKDIVE("top", trace).out;
    int sections = 0;
    for (const char *at = test_format("\n%s", (const char *)read_whole_file(config).data);
         (at = strstr(at, "\n[")); at++, sections++) {
        char kind[16], name[100];
        ck_assert_int_eq(sscanf(at, " [%15s %99[^]]", kind, name), 2);
        struct run run =
            STACKDIVE("top", trace, "--config", config, test_format("--%s", kind), name);
        ck_assert_msg(run.status == 0, "[%s %s]: %s", kind, name, run.err);
        ck_assert_msg(strcmp(run.out, plain) != 0, "[%s %s] does nothing", kind, name);
    }
    ck_assert_int_gt(sections, 0);
}
END_TEST

Suite *released_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("released", &tests);
    glob_t found;
    if (glob(corpus_path(CONTRACTS), 0, NULL, &found) != 0) {
        printf("skipped the tests of earlier releases: there is no %s\n", corpus_path(CONTRACTS));
        return suite;
    }
    int count = (int)found.gl_pathc;
    globfree(&found);
    tcase_add_loop_test(tests, every_option_is_still_accepted, 0, count);
    tcase_add_loop_test(tests, every_json_field_is_still_given, 0, count);
    tcase_add_loop_test(tests, every_stored_file_opens_whole_with_its_totals, 0, count);
    tcase_add_loop_test(tests, every_section_of_the_config_file_still_takes_effect, 0, count);
    return suite;
}
