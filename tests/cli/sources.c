/* Choosing and declaring sources on the command line, on the demo and on built files. */
#include "tests/support/source_text.h"

static const char *demo(void)
{
    return project_path("data/demo.nettrace");
}

static const char *heaviest(const char *source, const char *pattern)
{
    return json_text(
        STACKDIVE_JSON("top", demo(), "--source", source, "--rows", pattern, "--by", "total"),
        "rows/0/name");
}

START_TEST(the_demo_shows_what_its_readme_says)
{
    assert_contains(json_text(STACKDIVE_JSON("top", demo()), "rows/0/name"), "Search.EditDistance");
    assert_contains(heaviest("contention", "Bookshop.Stock.*"), "Stock.Reserve");
    assert_contains(heaviest("alloc", "Bookshop.Catalog.*"), "Catalog.RenderListing");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("top", demo(), "--source", "activities",
                                                 "--verbatim", "--rows", "Activity Order*"),
                                  "rows"),
                      8);
    ck_assert_str_eq(heaviest("activities", "Order"), "Order");

    yajl_val timeouts = STACKDIVE_JSON("exceptions", demo(), "Timeout");
    ck_assert_str_eq(json_text(timeouts, "rows/0/status"), "Superseded");
    ck_assert_str_eq(json_text(timeouts, "rows/0/thrown_frame"), "Bookshop.Payments.AskBank");
}
END_TEST

START_TEST(the_demo_holds_only_neutral_paths)
{
    const char *stacks =
        STACKDIVE("events", demo(), "--event", "*Module*", "--unlimited", "--format", "csv").out;

    assert_contains(stacks, "/srv/demo/shop/Bookshop.dll");
    assert_lacks(stacks, "/tmp/");
    assert_lacks(stacks, "/usr/");
}
END_TEST

START_TEST(a_declared_source_is_listed_and_can_be_narrowed)
{
    const char *config = scratch_text("config", "[source refusals]\n"
                                                "description = orders that failed\n"
                                                "event = Order/Stop\n"
                                                "leaf = Status {status}\n");
    const char *info = STACKDIVE("info", demo(), "--config", config).out;
    yajl_val all = STACKDIVE_JSON("top", demo(), "--config", config, "--source", "refusals");
    yajl_val failed = STACKDIVE_JSON("top", demo(), "--config", config, "--source", "refusals",
                                     "--where", "status=409");

    assert_contains(info, "orders that failed");
    ck_assert_double_eq(json_number(all, "total"), 8);
    ck_assert_double_eq(json_number(failed, "total"), 3);
    ck_assert_str_eq(json_text(failed, "rows/0/name"), "Status 409");
}
END_TEST

START_TEST(the_manuals_line_gives_disk_reads_by_file_though_names_come_last)
{
    struct etl_builder *etl = etl_of_app();

    etl_disk_read(etl, 1, 4096, 1);
    etl_disk_read(etl, 2, 100, 1);
    etl_disk_read(etl, 1, 512, 1);
    etl_file_name(etl, 1, "C:\\big.bin");
    etl_file_name(etl, 2, "C:\\small.bin");

    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("boot.etl", buffer_bytes(&file));
    yajl_val reads = STACKDIVE_JSON("top", path, "--event", "DiskIO/Read", "--leaf", "{FileName}",
                                    "--weight", "TransferSize");
    ck_assert_str_eq(json_text(reads, "unit"), "bytes");
    ck_assert_str_eq(json_text(reads, "rows/0/name"), "C:\\big.bin");
    ck_assert_double_eq(json_number(reads, "rows/0/self"), 4608);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path, "--source", "disk-reads"), "total"),
                        4708);
    buffer_free(&file);
}
END_TEST

START_TEST(an_empty_source_says_how_to_get_an_answer_and_an_unknown_one_is_bad_usage)
{
    struct run empty = STACKDIVE("top", demo(), "--source", "gc-start");
    struct run unknown = STACKDIVE("top", demo(), "--source", "cup");

    ck_assert_int_eq(empty.status, 0);
    assert_contains(empty.err, "--source gc-triggered");
    assert_contains(STACKDIVE("top", demo(), "--source", "gc-triggered").out, "Reason Induced");
    ck_assert_int_eq(unknown.status, 2);
    assert_contains(unknown.err, "gc-triggered");
}
END_TEST

Suite *sources_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("sources", &tests);

    tcase_add_test(tests, the_demo_shows_what_its_readme_says);
    tcase_add_test(tests, the_demo_holds_only_neutral_paths);
    tcase_add_test(tests, a_declared_source_is_listed_and_can_be_narrowed);
    tcase_add_test(tests, the_manuals_line_gives_disk_reads_by_file_though_names_come_last);
    tcase_add_test(tests,
                   an_empty_source_says_how_to_get_an_answer_and_an_unknown_one_is_bad_usage);
    return suite;
}
