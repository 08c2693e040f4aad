/* Functions that a Windows PDB says were inlined, as frames. */
#include "tests/support/etl_builder.h"
#include "tests/support/symbol_files.h"

enum { APP = 0x10000000 };

/* main calls total from inlined code. In total, add is inlined, and min into add. */
static struct bytes make_pdb(const char *annotations_of_min)
{
    return built(pdb_build(&(struct pdb_plan){
        .identity = { APP_GUID, APP_AGE },
        PDB_SYMBOLS(
            { PDB_PROCEDURE, 0x1000, 0x40, "total", .lines = { { 0, 10 }, { 0x10, 11 } } },
            { PDB_SITE, .name = "add", .class_name = "Cart", .annotations = "\x0C\x20\x10",
              .lines = { { 0, 20 } } },
            { PDB_SITE, .name = "min", .annotations = annotations_of_min, .lines = { { 0, 30 } } },
            { .kind = PDB_SITE_END }, { .kind = PDB_SITE_END },
            { PDB_PROCEDURE, 0x1040, 0x40, "main", .lines = { { 0, 40 }, { 8, 41 } } },
            { PDB_SITE, .name = "run", .annotations = "\x0C\x04\x04", .lines = { { 0, 50 } } },
            { .kind = PDB_SITE_END },
            { PDB_PROCEDURE, 0x1080, 0x10, "Cart::add", .lines = { { 0, 20, true } } }),
    }));
}

/* total itself has 1 sample, add has 2 inlined and 1 as a real call, and min has 3. */
static const char *trace_file(void)
{
    static const uint32_t leaves[] = { 0x1000, 0x1010, 0x102F, 0x1080, 0x1020, 0x1020, 0x1021 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_process(etl, ETL_RUNDOWN_START, 10, "host.exe", "host");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_image_pdb(etl, 10, APP, (struct guid)APP_GUID, APP_AGE, "app.pdb");
    etl_image(etl, ETL_RUNDOWN_START, 10, APP, 0x100000, "C:\\bin\\app.dll");
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        etl_at(etl, 1 + (double)i);
        etl_as(etl, 10, 11);
        etl_sample_with_stack(etl, STACK(APP + leaves[i], APP + 0x1048));
    }
    setenv("_NT_SYMBOL_PATH", scratch_file("pdbs/app.pdb", make_pdb("\x0C\x04\x20")), 1);
    return scratch_file("t.etl", built(etl_finish(etl)));
}

/* Returns -1 for a name without a row. */
static double figure(yajl_val top, const char *name, const char *field)
{
    for (size_t i = 0; i < json_length(top, "rows"); i++)
        if (strcmp(json_text(top, test_format("rows/%zu/name", i)), name) == 0)
            return json_number(top, test_format("rows/%zu/%s", i, field));
    return -1;
}

START_TEST(inlined_functions_are_marked_frames)
{
    yajl_val top = STACKDIVE_JSON("top", trace_file(), "--by", "total");

    ck_assert_double_eq(json_number(top, "total"), 7);
    ck_assert_double_eq(figure(top, "app!min (inlined)", "self"), 3);
    ck_assert_double_eq(figure(top, "app!Cart::add (inlined)", "self"), 2);
    ck_assert_double_eq(figure(top, "app!Cart::add (inlined)", "total"), 5);
    ck_assert_double_eq(figure(top, "app!Cart::add", "total"), 1);
    ck_assert_double_eq(figure(top, "app!total", "self"), 1);
    ck_assert_double_eq(figure(top, "app!total", "total"), 6);
    ck_assert_double_eq(figure(top, "app!run (inlined)", "total"), 7);
    ck_assert_uint_eq(json_length(top, "warnings"), 0);
    const char *tree = STACKDIVE("tree", trace_file()).out;
    assert_contains(strstr(tree, "run (inlined)"), "Cart::add (inlined)");
    assert_lacks(tree, "(inlined) (inlined)");
}
END_TEST

START_TEST(a_pattern_takes_a_function_whether_it_was_inlined_or_not)
{
    const char *trace = trace_file();

    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", trace, "--focus", "Cart::add"), "total"),
                        6);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", trace, "--focus", "app!min"), "total"),
                        3);
    yajl_val folded = STACKDIVE_JSON("top", trace, "--fold-frame", "*(inlined)");
    ck_assert_double_eq(figure(folded, "app!total", "self"), 6);
}
END_TEST

START_TEST(tags_go_by_real_calls)
{
    const char *tags = scratch_text(
        "t.stacktags",
        "<Tag Name=\"\"><HintTag Name=\"Main\" OnlyShowModule=\"false\"><Entrypoint Module=\"app.dll\" "
        "Method=\"main\"/></HintTag></Tag>");
    yajl_val top =
        STACKDIVE_JSON("top", trace_file(), "--tags", tags, "--by-tags", "--by", "total");

    ck_assert_double_eq(figure(top, "[total]", "total"), 6);
    ck_assert_double_eq(figure(top, "app!min (inlined)", "self"), 3);
}
END_TEST

START_TEST(verbatim_exports_and_diffs_hold_only_real_calls)
{
    const char *trace = trace_file(), *saved = scratch_path("t.pb.gz");

    ck_assert_double_eq(figure(STACKDIVE_JSON("top", trace, "--verbatim"), "app!total", "self"), 6);
    assert_contains(STACKDIVE("export", trace, "--to", "folded").out, "app!main;app!total 6\n");
    assert_contains(STACKDIVE("export", trace, "--to", "folded", "--tidy").out,
                    "app!main;app!total 6\n");
    ck_assert_int_eq(STACKDIVE("export", trace, "-o", saved).status, 0);
    struct run diff = STACKDIVE("diff", saved, trace, "--format", "json");
    ck_assert_int_eq(diff.status, 0);
    assert_lacks(diff.out, "inlined");
}
END_TEST

START_TEST(an_export_has_the_line_of_the_inlined_call)
{
    const char *text = STACKDIVE("export", trace_file(), "--to", "speedscope").out;

    assert_contains(text,
                    "{\"name\":\"app!total\",\"file\":\"C:\\\\src\\\\cart.cpp\",\"line\":11}");
    assert_contains(text, "{\"name\":\"app!main\",\"file\":\"C:\\\\src\\\\cart.cpp\",\"line\":40}");
    assert_lacks(text, "inlined");
}
END_TEST

START_TEST(damaged_sites_are_one_warning_and_leave_the_names)
{
    const char *trace = trace_file();

    scratch_file("pdbs/app.pdb", make_pdb("\x0C\xFF"));
    yajl_val top = STACKDIVE_JSON("top", trace);
    ck_assert_double_eq(figure(top, "app!total", "self"), 6);
    ck_assert_uint_eq(json_length(top, "warnings"), 1);
    assert_contains(json_text(top, "warnings/0"), "app.pdb is damaged at byte");
}
END_TEST

Suite *inlined_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("inlined", &tests);

    tcase_add_test(tests, inlined_functions_are_marked_frames);
    tcase_add_test(tests, a_pattern_takes_a_function_whether_it_was_inlined_or_not);
    tcase_add_test(tests, tags_go_by_real_calls);
    tcase_add_test(tests, verbatim_exports_and_diffs_hold_only_real_calls);
    tcase_add_test(tests, an_export_has_the_line_of_the_inlined_call);
    tcase_add_test(tests, damaged_sites_are_one_warning_and_leave_the_names);
    return suite;
}
