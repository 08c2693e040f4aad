#include "tests/support/http_server.h"
#include "tests/support/pack.h"
#include "tests/support/symbol_files.h"

#if defined(HAVE_LIBCURL) && HAVE_LIBCURL

#include <pthread.h>
#include <unistd.h>

#define FOLDER "app.pdb/" APP_KEY "/"
#define CACHED "stackdive/" FOLDER "app.pdb"

struct session {
    struct input *input;
    struct search *search;
};

static struct session session_open(const char *symbol_path)
{
    struct error error = { 0 };
    struct input *input = input_of_bytes("trace", bytes_of_text("trace"), &error);
    return (struct session){ input, search_new(input, symbol_path) };
}

static void session_close(struct session session)
{
    search_free(session.search);
    input_close(session.input);
}

static struct bytes good_pdb(void)
{
    return app_pdb(APP_AGE, "work");
}

static void assert_refused(struct http_route route, const char *trouble)
{
    route.part = "/";
    struct http_server server = HTTP_SERVER(route);
    struct search_report report = search_for_app(NULL, server.url);
    http_server_stop(server);
    ck_assert_str_eq(report.name, "?");
    assert_contains(report.server_trouble, server.url);
    assert_contains(report.server_trouble, trouble);
    ck_assert_str_eq(scratch_listing(".cache"), "");
}

START_TEST(a_download_is_cached_and_not_repeated)
{
    struct http_server server = HTTP_SERVER({ "app.pdb", .body = good_pdb() });
    const char *path = test_format("srv*%s/symbols/", server.url);
    ck_assert_str_eq(search_for_app(NULL, path).name, "work");
    ck_assert_str_eq(search_for_app(NULL, path).origin, scratch_path(".cache/" CACHED));
    ck_assert_str_eq(http_server_stop(server), "/symbols/" FOLDER "app.pdb\n");
    ck_assert_str_eq(scratch_listing(".cache"), CACHED "\n");
}
END_TEST

START_TEST(a_damaged_file_in_the_cache_is_replaced)
{
    const char *cached = scratch_file(".cache/" CACHED, bytes_of(good_pdb().data, 700));
    struct http_server server = HTTP_SERVER({ "app.pdb", .body = good_pdb() });
    ck_assert_str_eq(search_for_app(NULL, server.url).name, "work");
    http_server_stop(server);
    ck_assert(bytes_equal(read_whole_file(cached), good_pdb()));
}
END_TEST

START_TEST(a_cabinet_behind_a_redirect_is_unpacked)
{
    struct http_server blobs =
        HTTP_SERVER({ "/blob", .body = built(cabinet_build("app.pdb", good_pdb())) });
    struct http_server server = HTTP_SERVER(
        { "app.pd_", bytes_of_text(test_format("%s/blob", blobs.url)), .manner = SERVE_REDIRECT });
    ck_assert_str_eq(search_for_app(NULL, server.url).name, "work");
    ck_assert_str_eq(http_server_stop(server), "/" FOLDER "app.pdb\n/" FOLDER "app.pd_\n");
    ck_assert_str_eq(http_server_stop(blobs), "/blob\n");
    ck_assert(bytes_equal(read_whole_file(scratch_path(".cache/" CACHED)), good_pdb()));
}
END_TEST

START_TEST(the_cabinet_is_asked_for_after_a_403)
{
    struct http_server server = HTTP_SERVER(
        { "app.pd_", .body = built(cabinet_build("app.pdb", good_pdb())) }, { "/", .status = 403 });
    struct search_report report = search_for_app(NULL, server.url);
    ck_assert_str_eq(http_server_stop(server), "/" FOLDER "app.pdb\n/" FOLDER "app.pd_\n");
    ck_assert_str_eq(report.name, "work");
    ck_assert_str_eq(report.server_trouble, "");
}
END_TEST

START_TEST(a_403_is_still_told_when_the_cabinet_is_absent)
{
    struct http_server server = HTTP_SERVER({ APP_KEY "/app.pdb", .status = 403 });
    assert_contains(search_for_app(NULL, server.url).server_trouble, "HTTP status 403");
    assert_contains(http_server_stop(server), "app.pd_\n");
}
END_TEST

static struct bytes gzipped(struct bytes content)
{
    return built(pack_files(PACK_GZ, &(struct packed_file){ "a", content }, 1));
}

START_TEST(a_compressed_answer_is_unpacked_and_cached_so)
{
    struct http_server server = HTTP_SERVER({ "app.pdb", gzipped(good_pdb()), .encoding = "gzip" });
    ck_assert_str_eq(search_for_app(NULL, server.url).name, "work");
    http_server_stop(server);
    ck_assert(bytes_equal(read_whole_file(scratch_path(".cache/" CACHED)), good_pdb()));
    ck_assert_str_eq(run_shell("head -c 4 .cache/" CACHED).out, "Micr");
}
END_TEST

START_TEST(a_compressed_answer_is_refused_when_too_large_once_unpacked_or_cut)
{
    struct bytes packed = gzipped(good_pdb());
    assert_refused((struct http_route){ .body = bytes_of(packed.data, 80), .encoding = "gzip" },
                   "its answer is ");
    ck_assert_uint_lt(packed.size, 2097);
    setenv("STACKDIVE_SYMBOL_LIMIT", "0.002", 1);
    assert_refused((struct http_route){ .body = packed, .encoding = "gzip" },
                   "limit of 2,097 bytes");
}
END_TEST

START_TEST(a_server_that_answers_429_is_left_alone_until_it_is_forgiven)
{
    struct http_server server = HTTP_SERVER({ "/", .status = 429 });
    struct session session = session_open(server.url);
    assert_contains(search_for(session.search, "a.pdb").server_trouble, "HTTP status 429");
    assert_contains(search_for(session.search, "b.pdb").server_trouble, "HTTP status 429");
    search_forgive_servers(session.search);
    search_for(session.search, "c.pdb");
    session_close(session);
    ck_assert_str_eq(http_server_stop(server),
                     "/a.pdb/" APP_KEY "/a.pdb\n/c.pdb/" APP_KEY "/c.pdb\n");
}
END_TEST

START_TEST(an_absent_pdb_is_no_trouble_and_the_next_server_is_asked)
{
    struct http_server empty = HTTP_SERVER({ "nothing", .status = 500 });
    struct http_server full = HTTP_SERVER({ "app.pdb", .body = good_pdb() });
    struct search_report report = search_for_app(NULL, test_format("%s;%s", empty.url, full.url));
    ck_assert_str_eq(report.origin, full.url);
    ck_assert_str_eq(report.server_trouble, "");
    assert_contains(http_server_stop(empty), FOLDER "file.ptr\n");
    http_server_stop(full);
}
END_TEST

START_TEST(a_pointer_is_quoted_but_never_followed)
{
    const char *local = scratch_file("app.pdb", good_pdb());
    const char *pointer = _i ? test_format("PATH:%s\r\n", local) : "MSG: withdrawn\r\n";
    struct http_server server = HTTP_SERVER({ "file.ptr", .body = bytes_of_text(pointer) });
    struct search_report report = search_for_app(NULL, server.url);
    http_server_stop(server);
    ck_assert_str_eq(report.name, "?");
    assert_contains(report.server_trouble,
                    _i ? test_format("points to %s;", local) : "withdrawn\"");
}
END_TEST

START_TEST(a_wrong_answer_never_reaches_the_cache)
{
    struct bytes page = bytes_of_text("\n<!DOCTYPE html><title>Sign in</title>");
    assert_refused((struct http_route){ .body = page }, "an HTML page");
    assert_refused((struct http_route){ .body = page, .manner = SERVE_ENDLESSLY }, "an HTML page");
    assert_refused((struct http_route){ .body = page, .status = 403 }, "HTTP status 403");
    assert_refused((struct http_route){ .body = page, .manner = SERVE_ENDLESSLY, .status = 500 },
                   "HTTP status 500");
    assert_refused((struct http_route){ .body = bytes_of_text("") }, "empty");
    assert_refused((struct http_route){ .body = bytes_of_text("BSJB....") }, "portable");
    assert_refused((struct http_route){ .body = bytes_of_text("MSCF....") }, "cabinet");
    assert_refused((struct http_route){ .body = app_pdb(1, "stale") }, "another build");
    assert_refused((struct http_route){ .body = bytes_of(good_pdb().data, 700) }, "truncated");
    assert_refused((struct http_route){ .body = good_pdb(), .manner = SERVE_HALF }, "bytes");
}
END_TEST

START_TEST(a_redirect_cannot_loop_or_lead_to_a_local_file)
{
    const char *local = test_format("file://%s", scratch_file("app.pdb", good_pdb()));
    assert_refused((struct http_route){ .body = bytes_of_text("/again"), .manner = SERVE_REDIRECT },
                   "redirected more than 10 times");
    assert_refused((struct http_route){ .body = bytes_of_text(local), .manner = SERVE_REDIRECT },
                   "protocol that is not allowed");
}
END_TEST

START_TEST(a_download_stops_at_the_size_limit)
{
    setenv("STACKDIVE_SYMBOL_LIMIT", "0.002", 1);
    assert_refused((struct http_route){ .body = good_pdb() }, "limit of 2,097 bytes");
    assert_refused((struct http_route){ .body = good_pdb(), .manner = SERVE_ENDLESSLY },
                   "limit of 2,097 bytes");
}
END_TEST

START_TEST(a_silent_or_dripping_server_times_out)
{
    setenv("STACKDIVE_SYMBOL_TIMEOUT", "0.2", 1);
    assert_refused((struct http_route){ .manner = SERVE_SILENCE }, "timed out after 0.2 s");
    assert_refused((struct http_route){ .body = good_pdb(), .manner = SERVE_DRIPS }, "timed out");
}
END_TEST

START_TEST(a_server_that_keeps_stalling_is_left_alone_until_it_is_forgiven)
{
    setenv("STACKDIVE_SYMBOL_TIMEOUT", "0.1", 1);
    struct http_server server = HTTP_SERVER({ "/", .manner = SERVE_SILENCE });
    struct session session = session_open(server.url);
    search_for(session.search, "a.pdb");
    search_for(session.search, "b.pdb");
    assert_contains(search_for(session.search, "skipped.pdb").server_trouble, "timed out");
    search_forgive_servers(session.search);
    search_for(session.search, "retried.pdb");
    while (!bytes_contain(read_whole_file(server.log_path), "retried.pdb"))
        usleep(1000);
    assert_lacks((const char *)read_whole_file(server.log_path).data, "skipped.pdb");
    session_close(session);
    http_server_stop(server);
}
END_TEST

START_TEST(a_refused_connection_is_reported_without_the_password)
{
    const char *host = http_url_that_refuses() + strlen("http://");
    const char *trouble =
        search_for_app(NULL, test_format("http://me:secret@%s/s?token=secret", host))
            .server_trouble;
    assert_contains(trouble, test_format("http://%s/s: ", host));
    assert_contains(trouble, "onnect");
    assert_lacks(trouble, "secret");
}
END_TEST

START_TEST(the_proxy_of_the_environment_is_used)
{
    struct http_server proxy = HTTP_SERVER({ "app.pdb", .body = good_pdb() });
    const char *url = http_url_that_refuses();
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    setenv("http_proxy", proxy.url, 1);
    ck_assert_str_eq(search_for_app(NULL, url).name, "work");
    ck_assert_str_eq(http_server_stop(proxy), test_format("%s/" FOLDER "app.pdb\n", url));
}
END_TEST

START_TEST(a_name_from_a_trace_stays_one_segment_of_the_url)
{
    struct http_server server = HTTP_SERVER({ "/", .body = good_pdb() });
    struct session session = session_open(test_format("%s?sig=1", server.url));
    ck_assert_str_eq(search_for(session.search, "@a:1?b#%2e \xC3\xA9").name, "work");
    session_close(session);
    const char *escaped = "%40a%3A1%3Fb%23%252e%20%C3%A9";
    ck_assert_str_eq(http_server_stop(server),
                     test_format("/%s/" APP_KEY "/%s?sig=1\n", escaped, escaped));
}
END_TEST

static void *cancel_download(void *state)
{
    struct progress *progress = state;
    while (!progress->stage || strcmp(progress->stage, "downloading symbols") != 0)
        usleep(1000);
    progress->cancelled = true;
    return NULL;
}

START_TEST(a_stalled_download_can_be_cancelled)
{
    setenv("STACKDIVE_SYMBOL_TIMEOUT", "100000", 1);
    struct http_server server = HTTP_SERVER({ "/", .manner = SERVE_SILENCE });
    struct session session = session_open(server.url);
    struct wanted_symbols wanted = { .pdb_name = "app.pdb" };
    struct found_symbols finding = { 0 };
    struct progress progress = { 0 };
    struct error error = { 0 };
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_download, &progress), 0);
    ck_assert(!search_run(session.search, &wanted, &finding, &progress, &error));
    pthread_join(thread, NULL);
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    ck_assert_ptr_null(finding.server_trouble);
    session_close(session);
    http_server_stop(server);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_download_is_cached_and_not_repeated);
    tcase_add_test(tests, a_damaged_file_in_the_cache_is_replaced);
    tcase_add_test(tests, a_cabinet_behind_a_redirect_is_unpacked);
    tcase_add_test(tests, the_cabinet_is_asked_for_after_a_403);
    tcase_add_test(tests, a_403_is_still_told_when_the_cabinet_is_absent);
    tcase_add_test(tests, a_compressed_answer_is_unpacked_and_cached_so);
    tcase_add_test(tests, a_compressed_answer_is_refused_when_too_large_once_unpacked_or_cut);
    tcase_add_test(tests, a_server_that_answers_429_is_left_alone_until_it_is_forgiven);
    tcase_add_test(tests, an_absent_pdb_is_no_trouble_and_the_next_server_is_asked);
    tcase_add_loop_test(tests, a_pointer_is_quoted_but_never_followed, 0, 2);
    tcase_add_test(tests, a_wrong_answer_never_reaches_the_cache);
    tcase_add_test(tests, a_redirect_cannot_loop_or_lead_to_a_local_file);
    tcase_add_test(tests, a_download_stops_at_the_size_limit);
    tcase_add_test(tests, a_silent_or_dripping_server_times_out);
    tcase_add_test(tests, a_server_that_keeps_stalling_is_left_alone_until_it_is_forgiven);
    tcase_add_test(tests, a_refused_connection_is_reported_without_the_password);
    tcase_add_test(tests, the_proxy_of_the_environment_is_used);
    tcase_add_test(tests, a_name_from_a_trace_stays_one_segment_of_the_url);
    tcase_add_test(tests, a_stalled_download_can_be_cancelled);
}

#else

START_TEST(a_build_without_libcurl_says_why_no_server_is_asked)
{
    assert_contains(search_for_app(NULL, http_url_that_refuses()).server_trouble,
                    "built without libcurl");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_build_without_libcurl_says_why_no_server_is_asked);
}

#endif

Suite *symbol_server_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("symbol_server", &tests);
    add_tests(tests);
    return suite;
}
