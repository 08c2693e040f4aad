#include "options/profile.h"

#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

#include <sys/stat.h>

#define CPU_TABLE "b855361e-7be0-4bc8-a754-3e8507715ca5"
#define EVENTS_TABLE "04f69f98-176e-4d1c-b44e-97f734996ab8"
#define KEY(name) "<Column Name='" name "' IsVisible='true'/>"

/* Returns the notes, a line each. */
static const char *apply(const char *xml, const char *command, struct options *options)
{
    struct warnings notes = { 0 };
    struct error error = { 0 };
    const char *text = "";
    options->settings.profile = scratch_text("layout.wpaProfile", xml);
    ck_assert_msg(profile_apply(test_arena(), options, command, &notes, &error), "%s",
                  error.message);
    for (size_t i = 0; i < notes.list.count; i++)
        text = test_format("%s%s\n", text, notes.list.items[i].message);
    warnings_free(&notes);
    return text;
}

static const char *one_table(const char *guid, const char *attributes, const char *columns)
{
    return test_format("<WpaProfileContainer><Content><Views><View><Graphs><Graph Guid='%s'>"
                       "<Preset KeyColumnCount='9' %s><Columns>%s</Columns></Preset>"
                       "</Graph></Graphs></View></Views></Content></WpaProfileContainer>",
                       guid, attributes, columns);
}

START_TEST(files_are_found_as_windows_would_find_them)
{
    struct options options = { .query.shape.tag_files =
                                   texts_with(test_arena(), (struct texts){ 0 }, "mine") };
    mkdir(scratch_path("defs"), 0700);
    const char *regions = scratch_text("defs/steps.xml", ""),
               *tags = scratch_text("app.stacktags", "");
    const char *notes = apply(wpa_sample(SAMPLE_WPA_PROFILE), NULL, &options);

    ck_assert_uint_eq(options.query.selection.region_files.count, 1);
    ck_assert_str_eq(options.query.selection.region_files.items[0], regions);
    ck_assert_uint_eq(options.query.shape.tag_files.count, 2);
    ck_assert_str_eq(options.query.shape.tag_files.items[0], tags);
    ck_assert_str_eq(options.query.shape.tag_files.items[1], "mine");
    ck_assert_ptr_null(options.settings.profile);
    assert_contains(notes, "ignored default.stacktags, which comes with WPA");
}
END_TEST

START_TEST(the_first_known_table_opens_and_the_rest_is_listed)
{
    struct options options = { 0 };
    const char *notes = apply(wpa_sample(SAMPLE_WPA_PROFILE), NULL, &options);
    ck_assert_str_eq(options.display.view, "regions");
    ck_assert_str_eq(options.display.by, "name");
    ck_assert_str_eq(options.query.selection.processes.items[0], "100");
    assert_contains(notes, "the table \"Battery\"; grouping by Opcode; the table \"By Stack\"");
    assert_contains(notes, "line 2: <FileReference> names Defs\\Steps.XML, which is not there");
    assert_lacks(notes, "Duration");
}
END_TEST

START_TEST(a_report_and_the_users_choices_keep_their_shape)
{
    struct options report = { 0 },
                   chosen = { .display.view = "flame", .query.selection.source.name = "alloc" };
    apply(wpa_sample(SAMPLE_WPA_PROFILE), "regions", &report);
    ck_assert_ptr_null(report.display.by);
    apply(one_table(CPU_TABLE, "", KEY("Stack")), NULL, &chosen);
    ck_assert_str_eq(chosen.display.view, "flame");
    ck_assert_str_eq(chosen.query.selection.source.name, "alloc");
}
END_TEST

START_TEST(key_columns_shape_the_tree)
{
    struct options merged = { 0 }, tagged = { 0 }, flat = { 0 };
    apply(one_table(CPU_TABLE, "", KEY("Process") "<Column Name='Thread ID'/>" KEY("Stack")), NULL,
          &merged);
    ck_assert_str_eq(merged.query.selection.source.name, "cpu");
    ck_assert(merged.query.shape.merge_threads && !merged.query.shape.by_tags);

    apply(
        one_table(
            CPU_TABLE, "",
            "<Column Name='Stack' IsVisible='true'><StackOptionsParameter Mode='StackTag'/></Column>" KEY(
                "Thread ID") KEY("Stack")),
        NULL, &tagged);
    ck_assert(!tagged.query.shape.merge_threads && tagged.query.shape.by_tags);

    apply(one_table(CPU_TABLE, "", KEY("Module") KEY("Function")), NULL, &flat);
    ck_assert_str_eq(flat.display.view, "top");
}
END_TEST

START_TEST(the_older_format_is_understood)
{
    struct options options = { 0 };
    apply(
        "<WpaProfile><WpaProfile.Views><AnalysisView><CpuSchedulingWithReadyThreadGraphTreeItem>"
        "<HdvViewModelPreset KeyColumnCount='1'>"
        "<HdvColumnViewModelPreset Name='NewThreadStack' IsVisible='True'/></HdvViewModelPreset>"
        "</CpuSchedulingWithReadyThreadGraphTreeItem></AnalysisView></WpaProfile.Views></WpaProfile>",
        NULL, &options);
    ck_assert_str_eq(options.display.view, "tree");
    ck_assert_str_eq(options.query.selection.source.name, "thread-time");
    ck_assert(options.query.shape.merge_threads);
}
END_TEST

START_TEST(a_filter_on_one_column_becomes_an_option)
{
    struct options options = { 0 };
    const char *filter = "InitialFilterShouldKeep='true' InitialFilterQuery='([Provider Name]:~&lt;"
                         "\"Contoso\" OR [Provider Name]:=\"Fabrikam\")'";
    ck_assert_str_eq(apply(one_table(EVENTS_TABLE, filter, ""), NULL, &options), "");
    ck_assert_uint_eq(options.query.selection.source.custom.events.count, 2);
    ck_assert_str_eq(options.query.selection.source.custom.events.items[0], "Contoso*");
    ck_assert_str_eq(options.query.selection.source.custom.events.items[1], "Fabrikam");
}
END_TEST

static const char *const other_filters[] = {
    "InitialFilterQuery='[Process]:=\"app.exe\"'",
    "InitialFilterShouldKeep='true' InitialFilterQuery='[Process]:=\"app.exe\" AND [CPU]:=1'",
    "InitialFilterShouldKeep='true' InitialFilterQuery='[Process]:=\"app.exe\" OR [Thread ID]:=1'",
    "InitialFilterShouldKeep='true' InitialFilterQuery='[Process]:&lt;>\"app.exe\"'",
};

START_TEST(any_other_filter_is_ignored_whole_and_said_to_be)
{
    struct options options = { 0 };
    assert_contains(apply(one_table(CPU_TABLE, other_filters[_i], ""), NULL, &options),
                    "ignored the row filter [Process]");
    ck_assert_uint_eq(
        options.query.selection.processes.count + options.query.selection.threads.count, 0);
}
END_TEST

Suite *wpa_profile_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("wpa_profile", &tests);
    tcase_add_test(tests, files_are_found_as_windows_would_find_them);
    tcase_add_test(tests, the_first_known_table_opens_and_the_rest_is_listed);
    tcase_add_test(tests, a_report_and_the_users_choices_keep_their_shape);
    tcase_add_test(tests, key_columns_shape_the_tree);
    tcase_add_test(tests, the_older_format_is_understood);
    tcase_add_test(tests, a_filter_on_one_column_becomes_an_option);
    tcase_add_loop_test(tests, any_other_filter_is_ignored_whole_and_said_to_be, 0,
                        COUNT_OF(other_filters));
    return suite;
}
