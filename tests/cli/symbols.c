#include "tests/support/etl_builder.h"
#include "tests/support/http_server.h"
#include "tests/support/symbol_files.h"

enum { APP = 0x10000000, LIB = 0x20000000, UNUSED = 0x30000000 };

static void load(struct etl_builder *etl, uint32_t pid, uint64_t base, const char *name,
                 bool is_merged)
{
    if (is_merged)
        etl_image_pdb(etl, pid, base, (struct guid)APP_GUID, APP_AGE,
                      test_format("D:\\build\\%s.pdb", name));
    etl_image(etl, ETL_RUNDOWN_START, pid, base, 0x100000, test_format("C:\\bin\\%s.dll", name));
}

/* Process 10 has one sample in app and process 20 has three in lib. */
static struct bytes make_trace(bool is_merged)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    for (uint32_t pid = 10; pid <= 20; pid += 10) {
        etl_process(etl, ETL_RUNDOWN_START, pid, "host.exe", "host");
        etl_thread(etl, ETL_RUNDOWN_START, pid, pid + 1);
        load(etl, pid, APP, "app", is_merged);
        load(etl, pid, LIB, "lib", is_merged);
        load(etl, pid, UNUSED, "unused", is_merged);
    }
    for (uint32_t i = 0; i < 4; i++) {
        etl_at(etl, 1 + i);
        etl_as(etl, i ? 20 : 10, i ? 21 : 11);
        etl_sample_with_stack(etl, STACK((i ? LIB : APP) + 0x1000 + i));
    }
    return built(etl_finish(etl));
}

static const char *trace_file(void)
{
    return scratch_file("t.etl", make_trace(true));
}

static const char *pdb_folder(void)
{
    scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "shop::Cart::add"));
    scratch_file("pdbs/lib.pdb", app_pdb(APP_AGE, "strlen"));
    return scratch_path("pdbs");
}

START_TEST(addresses_in_one_function_are_one_row)
{
    yajl_val top = STACKDIVE_JSON("top", trace_file(), "--symbols", pdb_folder());
    ck_assert_str_eq(json_text(top, "rows/0/name"), "lib!strlen");
    ck_assert_double_eq(json_number(top, "rows/0/self"), 3);
    ck_assert_str_eq(json_text(top, "rows/1/name"), "app!shop::Cart::add");
    ck_assert_uint_eq(json_length(top, "warnings"), 0);
}
END_TEST

START_TEST(filters_groups_and_tags_see_the_names)
{
    const char *trace = trace_file();
    setenv("_NT_SYMBOL_PATH", pdb_folder(), 1);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", trace, "--method-name", "add"), "total"),
                        1);
    yajl_val grouped = STACKDIVE_JSON("top", trace, "--group", "!strlen->strings");
    ck_assert_str_eq(json_text(grouped, "rows/0/name"), "strings");
    const char *tags =
        scratch_text("t.stacktags", "<Tag Name=\"\"><Tag Name=\"Shopping\">"
                                    "<Entrypoint Module=\"app.dll\" Method=\"shop::Cart::*\"/>"
                                    "</Tag></Tag>");
    yajl_val tagged = STACKDIVE_JSON("tags", trace, "--tags", tags);
    ck_assert_str_eq(json_text(tagged, "rows/0/path"), "Shopping");
    ck_assert_double_eq(json_number(tagged, "rows/0/total"), 1);
}
END_TEST

START_TEST(the_archive_is_searched_unless_symbols_are_off)
{
    const char *zip = SCRATCH_ZIP(
        "t.etl.zip", { "symbols\\lib.pdb\\" APP_KEY "\\lib.pdb", app_pdb(APP_AGE, "strlen") },
        { "t.etl", make_trace(true) });
    ck_assert_str_eq(json_text(STACKDIVE_JSON("top", zip), "rows/0/name"), "lib!strlen");
    assert_contains(run_shell("cat t.etl.zip | $STACKDIVE top -").out, "strlen");
    ck_assert_str_eq(json_text(STACKDIVE_JSON("top", zip, "--no-symbols"), "rows/0/name"), "lib!?");
    assert_contains(STACKDIVE("top", zip, "--addresses").out, "app!0x10001000");
}
END_TEST

START_TEST(a_mismatched_pdb_is_one_warning_and_fails_only_a_strict_run)
{
    const char *trace = trace_file(), *folder = pdb_folder();
    scratch_file("pdbs/lib.pdb", app_pdb(1, "stale"));
    yajl_val top = STACKDIVE_JSON("top", trace, "--symbols", folder);
    ck_assert_str_eq(json_text(top, "rows/0/name"), "lib!?");
    ck_assert_uint_eq(json_length(top, "warnings"), 1);
    assert_contains(json_text(top, "warnings/0"), "lib.pdb is for another build");
    ck_assert_int_eq(STACKDIVE("top", trace, "--symbols", folder, "--strict").status, 3);
    ck_assert_int_eq(STACKDIVE("top", trace, "--strict").status, 0);
}
END_TEST

START_TEST(info_lists_the_wanted_pdbs_heaviest_first)
{
    const char *info = STACKDIVE("info", trace_file()).out;
    assert_contains(strstr(info, "lib.pdb"), "app.pdb");
    assert_contains(info, APP_KEY);
    assert_lacks(info, "unused.pdb");
    assert_lacks(STACKDIVE("info", trace_file(), "--symbols", pdb_folder()).out, APP_KEY);
    assert_contains(STACKDIVE("info", scratch_file("raw.etl", make_trace(false))).out, "unmerged");
}
END_TEST

#if defined(HAVE_LIBCURL) && HAVE_LIBCURL
START_TEST(only_modules_in_view_are_fetched_and_the_heaviest_first)
{
    struct http_server server = HTTP_SERVER({ "/", .body = app_pdb(APP_AGE, "work") });
    const char *trace = trace_file(), *path = test_format("SRV*C:\\symbols*%s", server.url);
    STACKDIVE("top", trace, "--symbols", path, "--no-symbols");
    assert_contains(STACKDIVE("top", trace, "--symbols", path, "--process", "10").out, "work");
    ck_assert_str_eq(scratch_listing(".cache/stackdive"), "app.pdb/" APP_KEY "/app.pdb\n");
    STACKDIVE("top", trace, "--symbols", test_format("srv*%s*%s", scratch_path("new"), server.url));
    ck_assert_str_eq(http_server_stop(server), "/app.pdb/" APP_KEY "/app.pdb\n"
                                               "/lib.pdb/" APP_KEY "/lib.pdb\n"
                                               "/app.pdb/" APP_KEY "/app.pdb\n");
}
END_TEST

START_TEST(a_failing_server_is_one_warning_for_all_modules)
{
    struct http_server server = HTTP_SERVER({ "/", .body = bytes_of_text("<html>Sign in") });
    yajl_val top = STACKDIVE_JSON("top", trace_file(), "--symbols", server.url);
    http_server_stop(server);
    ck_assert_uint_eq(json_length(top, "warnings"), 1);
    assert_contains(json_text(top, "warnings/0"), "could not download lib.pdb, app.pdb: http://");
}
END_TEST

START_TEST(no_report_shows_a_login_and_the_default_cache_is_private)
{
    static const char *const commands[] = { "summary", "summary --format json", "info", "top" };
    struct http_server server = HTTP_SERVER({ "/app.pdb", .body = app_pdb(APP_AGE, "work") },
                                            { "/lib.pdb", .status = 500 });
    trace_file();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run run = run_shell(
            "umask 022; $STACKDIVE %s t.etl --symbols 'http://me:se/cr;et@%s?sig=secret' 2>&1",
            commands[i], server.url + strlen("http://"));
        assert_contains(run.out, server.url);
        assert_lacks(run.out, "me:");
        assert_lacks(run.out, "et@");
        assert_lacks(run.out, "secret");
    }
    struct run proxied = run_shell(
        "no_proxy= NO_PROXY= http_proxy=odd://me:secret@%s $STACKDIVE top t.etl --symbols %s",
        server.url + strlen("http://"), server.url);
    assert_contains(proxied.err, "proxy");
    assert_lacks(proxied.err, "secret");
    http_server_stop(server);
    ck_assert_str_eq(scratch_listing(".cache/stackdive"), "app.pdb/" APP_KEY "/app.pdb\n");
    assert_contains(run_shell("ls -ld .cache/stackdive").out, "drwx------");
}
END_TEST
#endif

Suite *symbols_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbols", &tests);
    tcase_add_test(tests, addresses_in_one_function_are_one_row);
    tcase_add_test(tests, filters_groups_and_tags_see_the_names);
    tcase_add_test(tests, the_archive_is_searched_unless_symbols_are_off);
    tcase_add_test(tests, a_mismatched_pdb_is_one_warning_and_fails_only_a_strict_run);
    tcase_add_test(tests, info_lists_the_wanted_pdbs_heaviest_first);
#if defined(HAVE_LIBCURL) && HAVE_LIBCURL
    tcase_add_test(tests, only_modules_in_view_are_fetched_and_the_heaviest_first);
    tcase_add_test(tests, a_failing_server_is_one_warning_for_all_modules);
    tcase_add_test(tests, no_report_shows_a_login_and_the_default_cache_is_private);
#endif
    return suite;
}
