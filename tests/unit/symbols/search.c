#include "symbols/store.h"
#include "tests/support/symbol_files.h"

#define STORED "app.pdb/" APP_KEY "/app.pdb"

static struct bytes good_pdb(void)
{
    return app_pdb(APP_AGE, "work");
}

static struct bytes app_dll(uint32_t link_time)
{
    return built(pe_build(&(struct pe_plan){ link_time, .exports = { { 0x1000, "exported" } } }));
}

START_TEST(a_pdb_is_found_in_every_layout_and_letter_case)
{
    static const char *const layouts[] = {
        "app.pdb",
        "APP.PDB",
        "app.pd_",
        STORED,
        "App.pdb/12dc0a4fbd7d4f2aa9be263bacaeb4671a/App.Pdb",
        "app.pdb/" APP_KEY "/app.pd_",
        "Ap/" STORED,
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        bool is_packed = strchr(layouts[i], '_');
        const char *path =
            scratch_file(test_format("%zu/%s", i, layouts[i]),
                         is_packed ? built(cabinet_build("app.pdb", good_pdb())) : good_pdb());
        struct search_report report = search_for_app(NULL, scratch_path(test_format("%zu", i)));
        ck_assert_str_eq(report.origin, path);
        ck_assert_str_eq(report.name, "work");
    }
    ck_assert_str_eq(search_for_app(NULL, scratch_path("0/app.pdb")).name, "work");
}
END_TEST

static struct search_report search_through_pointer(const char *text)
{
    scratch_text("store/app.pdb/" APP_KEY "/File.ptr", text);
    return search_for_app(NULL, scratch_path("store"));
}

START_TEST(a_pointer_in_a_store_is_followed)
{
    const char *path = scratch_file("build 7/app.pdb", good_pdb());
    scratch_file("store/packed/app.pd_", built(cabinet_build("app.pdb", good_pdb())));
    ck_assert_str_eq(search_through_pointer(test_format("PATH:%s\r\n", path)).origin, path);
    ck_assert_str_eq(search_through_pointer(test_format("\xEF\xBB\xBF%s ", path)).name, "work");
    ck_assert_str_eq(search_through_pointer("PATH:..\\..\\packed\\app.pd_").name, "work");
}
END_TEST

START_TEST(a_pointer_that_leads_nowhere_says_why)
{
    static const char *const pointers[][2] = {
        { "PATH:\\\\builds\\7\\app.pdb\r\n", "to the Windows path \\\\builds\\7\\app.pdb; copy" },
        { "PATH:D:\\app.pdb", "to the Windows path D:\\app.pdb" },
        { "PATH:gone.pdb", "points to gone.pdb, where there is no file" },
        { "PATH:..", "where there is no file" },
        { "PATH:File.ptr", "File.ptr is not a" },
        { "MSG:withdrawn\r\n", "File.ptr says \"withdrawn\"" },
        { "", "names no file" },
    };
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        assert_contains(search_through_pointer(pointers[i][0]).file_trouble, pointers[i][1]);
}
END_TEST

START_TEST(pdbs_that_came_with_the_trace_need_no_path)
{
    const char *zip = SCRATCH_ZIP(
        "a.etl.zip", { "a.etl", bytes_of_text("trace") },
        { "symbols\\app.pdb\\00000000000000000000000000000000F\\app.pdb", bytes_of_text("other") },
        { "symbols\\App.pdb\\12dc0a4fbd7d4f2aa9be263bacaeb4671a\\App.pdb", good_pdb() });
    ck_assert_str_eq(search_for_app(zip, "").name, "work");

    scratch_file("b.etl.NGenPdb/" STORED, good_pdb());
    ck_assert_str_eq(search_for_app(scratch_text("b.etl", "trace"), "").name, "work");
    ck_assert_str_eq(search_for_app(scratch_text("b.etl.gz", "trace"), "").name, "work");
    ck_assert_str_eq(search_for_app(scratch_text("c.etl", "trace"), "").name, "?");
}
END_TEST

START_TEST(another_build_in_a_store_is_no_trouble_but_another_age_is)
{
    const char *other = "app.pdb/00000000000000000000000000000000F/app.pdb";
    scratch_text(test_format("store/%s", other), "other");
    const char *zip = SCRATCH_ZIP("a.zip", { other, bytes_of_text("other") });
    ck_assert_str_eq(search_for_app(zip, scratch_path("store")).file_trouble, "");

    scratch_file("store/app.pdb/12DC0A4FBD7D4F2AA9BE263BACAEB4675/app.pdb", app_pdb(5, "stale"));
    struct search_report report = search_for_app(zip, scratch_path("store"));
    ck_assert_str_eq(report.name, "?");
    assert_contains(report.file_trouble, "4675/app.pdb is for another build");
}
END_TEST

START_TEST(the_search_goes_on_past_a_file_that_does_not_serve)
{
    scratch_file("stale/app.pdb", app_pdb(1, "stale"));
    scratch_file("first/app.pdb", app_pdb(APP_AGE, "first"));
    scratch_file("second/app.pdb", app_pdb(APP_AGE, "second"));
    struct search_report report =
        search_for_app(NULL, test_format("%s;%s;%s", scratch_path("stale"), scratch_path("first"),
                                         scratch_path("second")));
    ck_assert_str_eq(report.name, "first");
    ck_assert_str_eq(report.file_trouble, "");
}
END_TEST

START_TEST(a_pdb_without_native_code_says_so)
{
    struct pdb_plan plan = { .identity = { APP_GUID, APP_AGE } };
    const char *path = scratch_file("app.pdb", built(pdb_build(&plan)));
    assert_contains(search_for_app(NULL, path).file_trouble, "without names of native functions");
}
END_TEST

START_TEST(a_cut_or_oversized_cabinet_is_refused)
{
    struct bytes cabinet = built(cabinet_build("app.pdb", good_pdb()));
    for (size_t size = 4; size < cabinet.size; size += 23) {
        const char *path = scratch_file("app.pd_", bytes_of(cabinet.data, size));
        assert_contains(search_for_app(NULL, path).file_trouble, "cabinet that cannot be unpacked");
    }
    setenv("STACKDIVE_SYMBOL_LIMIT", "0.001", 1);
    assert_contains(search_for_app(NULL, scratch_file("app.pd_", cabinet)).file_trouble,
                    "more than the limit of 1,048 bytes");
}
END_TEST

START_TEST(exports_serve_only_when_no_pdb_does)
{
    const char *folder = scratch_path("f");
    scratch_file("f/app.dll", app_dll(APP_LINK_TIME + 1));
    assert_contains(search_for_app(NULL, folder).file_trouble, "app.dll is for another build");

    scratch_file("f/App.dll/4FFCE29F3000/app.dll", app_dll(APP_LINK_TIME));
    struct search_report report = search_for_app(NULL, folder);
    ck_assert_int_eq(report.kind, FOUND_EXPORTS);
    ck_assert_str_eq(report.name, "exported");

    scratch_file("f/app.pdb", good_pdb());
    ck_assert_str_eq(search_for_app(NULL, folder).name, "work");
}
END_TEST

START_TEST(a_find_is_copied_to_the_caches_on_its_left)
{
    scratch_file("t/far/app.pd_", built(cabinet_build("app.pdb", good_pdb())));
    scratch_text("t/plain/readme", "");
    scratch_text("t/near/index2.txt", "");
    const char *t = scratch_path("t");
    search_for_app(NULL, test_format("cache*%s/all;%s/plain;srv*%s/near*%s/far", t, t, t, t));
    ck_assert_str_eq(scratch_listing("t"), "all/" STORED "\n"
                                           "far/app.pd_\n"
                                           "near/ap/" STORED "\n"
                                           "near/index2.txt\n"
                                           "plain/readme\n");
    ck_assert(bytes_equal(read_whole_file(scratch_path("t/all/" STORED)), good_pdb()));
}
END_TEST

START_TEST(a_cache_that_cannot_be_written_does_not_cost_the_names)
{
    const char *not_a_folder = scratch_text("file", "");
    struct search_report report = search_for_app(
        NULL, test_format("cache*%s;%s", not_a_folder, scratch_file("app.pdb", good_pdb())));
    ck_assert_str_eq(report.name, "work");
    assert_contains(report.cache_trouble, not_a_folder);
}
END_TEST

START_TEST(a_name_from_a_trace_is_only_ever_one_component)
{
    ck_assert_str_eq(store_safe_name("D:\\build\\app.pdb"), "app.pdb");
    ck_assert_str_eq(store_safe_name("../../app.pdb"), "app.pdb");
    const char *const refused[] = {
        "", "a/", ".", "a\\..", "..a.pdb", "a\r\nb.pdb", test_format("%0256d", 0)
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_ptr_null(store_safe_name(refused[i]));
}
END_TEST

Suite *symbol_search_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbol_search", &tests);
    tcase_add_test(tests, a_pdb_is_found_in_every_layout_and_letter_case);
    tcase_add_test(tests, a_pointer_in_a_store_is_followed);
    tcase_add_test(tests, a_pointer_that_leads_nowhere_says_why);
    tcase_add_test(tests, pdbs_that_came_with_the_trace_need_no_path);
    tcase_add_test(tests, another_build_in_a_store_is_no_trouble_but_another_age_is);
    tcase_add_test(tests, the_search_goes_on_past_a_file_that_does_not_serve);
    tcase_add_test(tests, a_pdb_without_native_code_says_so);
    tcase_add_test(tests, a_cut_or_oversized_cabinet_is_refused);
    tcase_add_test(tests, exports_serve_only_when_no_pdb_does);
    tcase_add_test(tests, a_find_is_copied_to_the_caches_on_its_left);
    tcase_add_test(tests, a_cache_that_cannot_be_written_does_not_cost_the_names);
    tcase_add_test(tests, a_name_from_a_trace_is_only_ever_one_component);
    return suite;
}
