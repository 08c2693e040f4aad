#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

static const char *saved(const char *name, struct buffer file)
{
    const char *path = scratch_file(name, buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

static void named_event(struct etl_builder *etl, const char *name, const char *text)
{
    etl_event(etl, &(struct etl_event){ .provider = GUID(1, 2, 3, 4, 5),
                                        .provider_name = "Shop",
                                        .schema = PAYLOAD(ASTR(name), ASTR("Text"), U8(1)),
                                        .payload = PAYLOAD(WSTR(text)) });
}

static const char *windows_trace(void)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_process(etl, ETL_RUNDOWN_START, 10, "shop.exe", "shop");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_as(etl, 10, 11);
    etl_at(etl, 1);
    etl_sample(etl, 11, 0x1000);
    etl_at(etl, 2);
    etl_clr(etl, 1, 1, CLR_GC_START(1, 2, 1), NO_STACK);
    etl_clr(etl, 1, 2, CLR_GC_START(2, 0, 0), NO_STACK);
    etl_at(etl, 3);
    etl_disk_read(etl, 7, 4096, 0.5);
    etl_as(etl, 20, 21);
    named_event(etl, "Open", "a\x1B[31m\n");
    named_event(etl, "Open", "b");
    named_event(etl, "Close", "b");
    etl_clr(etl, 9999, 0, PAYLOAD(U16(0xCDAB)), NO_STACK);
    etl_file_name(etl, 7, "C:\\data.bin");
    return saved("shop.etl", etl_finish(etl));
}

START_TEST(a_row_has_the_contracts_fields)
{
    yajl_val json =
        STACKDIVE_JSON("events", windows_trace(), "GC/Start", "--where", "Reason=Induced");
    ck_assert_uint_eq(json_length(json, "rows"), 1);
    ck_assert_double_eq(json_number(json, "rows/0/time_ms"), 2);
    ck_assert_double_eq(json_number(json, "rows/0/process"), 10);
    ck_assert_double_eq(json_number(json, "rows/0/thread"), 11);
    ck_assert_str_eq(json_text(json, "rows/0/provider"), "Microsoft-Windows-DotNETRuntime");
    ck_assert_str_eq(json_text(json, "rows/0/provider_guid"),
                     "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4");
    ck_assert_double_eq(json_number(json, "rows/0/id"), 1);
    ck_assert_str_eq(json_text(json, "rows/0/name"), "GC/Start");
    ck_assert_double_eq(json_number(json, "rows/0/fields/Depth"), 2);
}
END_TEST

START_TEST(kernel_events_belong_to_the_thread_in_their_payload)
{
    yajl_val json = STACKDIVE_JSON("events", windows_trace(), "--process", "shop", "--start", "1",
                                   "--end", "1");
    ck_assert_uint_eq(json_length(json, "rows"), 1);
    ck_assert_str_eq(json_text(json, "rows/0/name"), "PerfInfo/Sample");
    ck_assert_ptr_null(json_text(json, "rows/0/id"));
    ck_assert_double_eq(json_number(json, "rows/0/opcode"), 46);
}
END_TEST

START_TEST(text_has_late_file_names_and_hex_and_no_escape_codes)
{
    struct run run = STACKDIVE("events", windows_trace());
    assert_contains(run.out, "FileName=C:\\data.bin");
    assert_contains(run.out, "shop (10)");
    assert_contains(run.out, "Shop/Open");
    assert_contains(run.out, "Undecoded=ABCD");
    assert_contains(run.out, "1 event could not be decoded");
    assert_lacks(run.out, "\x1B");
    assert_contains(STACKDIVE("events", windows_trace(), "--limit", "2").out, "10 more rows");
}
END_TEST

START_TEST(counts_sum_versions_and_can_tell_names_apart)
{
    yajl_val json = STACKDIVE_JSON("events", windows_trace(), "--count");
    ck_assert_double_eq(json_number(json, "total"), 12);
    ck_assert_str_eq(json_text(json, "rows/0/name"), "Open, Close");
    ck_assert_double_eq(json_number(json, "rows/0/count"), 3);
    ck_assert_str_eq(json_text(json, "rows/1/name"), "GC/Start");
    ck_assert_double_eq(json_number(json, "rows/1/count"), 2);

    json = STACKDIVE_JSON("events", windows_trace(), "Shop", "--count", "--by", "name");
    ck_assert_uint_eq(json_length(json, "rows"), 2);
    ck_assert_str_eq(json_text(json, "rows/1/name"), "Close");
    ck_assert_int_eq(STACKDIVE("events", windows_trace(), "--by", "name").status, 2);
}
END_TEST

START_TEST(unique_keeps_the_first_of_a_name_or_of_a_payload)
{
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("events", windows_trace(), "Shop", "--unique"), "rows"), 2);
    ck_assert_uint_eq(
        json_length(STACKDIVE_JSON("events", windows_trace(), "Shop", "--unique=subtree"), "rows"),
        3);
}
END_TEST

START_TEST(a_gate_sees_every_event_and_needs_a_file_that_has_some)
{
    const char *trace = windows_trace();
    ck_assert_int_eq(STACKDIVE("events", trace, "--limit", "1", "--fail-if", "time_ms > 2").status,
                     1);
    ck_assert_int_eq(STACKDIVE("events", trace, "Absent", "--fail-if", "rows > 0").status, 0);
    struct run run =
        STACKDIVE("events", scratch_text("folded", "main 1\n"), "--fail-if", "rows > 0");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "holds no events");
}
END_TEST

static void save_requests(bool is_killed)
{
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .killed = is_killed });
    nettrace_process_info(trace, "/bin/shop");
    for (unsigned index = 1; index <= 3; index++) {
        nettrace_at(trace, index);
        nettrace_event(trace, (struct nettrace_kind){ "Shop", 1, "Request", .fields = "N:u32" },
                       PAYLOAD(U32(index)), NO_STACK);
        nettrace_flush(trace);
    }
    saved("live", nettrace_finish(trace));
}

START_TEST(follow_reads_a_pipe_with_every_filter)
{
    save_requests(false);
    struct run run =
        run_shell("dd bs=7 if=live 2>/dev/null | \"$STACKDIVE\" events - Request --follow "
                  "--process shop --start 2 --unique");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "N=2");
    assert_lacks(run.out, "N=1");
    assert_lacks(run.out, "N=3");

    save_requests(true);
    run = run_shell("mkfifo pipe; cat live >pipe & \"$STACKDIVE\" events pipe --follow");
    assert_contains(run.out, "N=3");
    assert_contains(run.err, "truncated at byte");
    ck_assert_int_eq(run_shell("\"$STACKDIVE\" events live --follow --count").status, 2);
}
END_TEST

/* A few wanted events are set aside while the file is read, and many are read a second time. */
START_TEST(follow_gives_the_rows_of_the_whole_file_with_names_that_come_last)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    for (unsigned index = 0; index < 6000; index++) {
        nettrace_at(trace, index);
        nettrace_event(trace, (struct nettrace_kind){ "Shop", 1, "Request", .fields = "N:u32" },
                       PAYLOAD(U32(index)), NO_STACK);
        if (index % 1000 == 0)
            nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Late", "", 0), NO_STACK);
    }
    nettrace_process_info(trace, "/bin/shop");
    const char *path = saved("whole", nettrace_finish(trace)), *name = _i ? "Request" : "Exception";

    const char *rows = STACKDIVE("events", path, name, "--format", "csv", "--unlimited").out;
    assert_contains(rows, ",shop,");
    ck_assert(strcmp(STACKDIVE("events", path, name, "--format", "csv", "--follow").out, rows) ==
              0);
}
END_TEST

START_TEST(follow_prints_rows_before_the_recording_ends)
{
    save_requests(true);
    struct run run =
        run_shell(": >rows; \"$STACKDIVE\" events live --follow >>rows & "
                  "until grep -q N=3 rows; do sleep 0.02; done; printf '\\001' >>live; wait $!");
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.err, "");
}
END_TEST

/* The process gets its name only in a second block, which is written once a row is printed. */
START_TEST(follow_tells_when_a_process_was_named_too_late)
{
    FILE *out = fopen(scratch_path("whole"), "wb");
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 6, .out = out });
    nettrace_as(trace, 7, 70);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Seen", "", 0), NO_STACK);
    nettrace_as(trace, 100, 1);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Missed", "", 0), NO_STACK);
    nettrace_flush(trace);
    long first = ftell(out);
    nettrace_process_info(trace, "/opt/shop");
    nettrace_finish(trace);
    fclose(out);

    struct run run = run_shell(
        "head -c %ld whole >live; $STACKDIVE events live --follow --process shop --process 7 >out & "
        "until grep -qs Seen out; do sleep 0.02; done; tail -c +%ld whole >>live; wait $!",
        first, first + 1);
    assert_contains(run.err, "named only after");
}
END_TEST

Suite *events_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("events", &tests);

    tcase_add_test(tests, a_row_has_the_contracts_fields);
    tcase_add_test(tests, kernel_events_belong_to_the_thread_in_their_payload);
    tcase_add_test(tests, text_has_late_file_names_and_hex_and_no_escape_codes);
    tcase_add_test(tests, counts_sum_versions_and_can_tell_names_apart);
    tcase_add_test(tests, unique_keeps_the_first_of_a_name_or_of_a_payload);
    tcase_add_test(tests, a_gate_sees_every_event_and_needs_a_file_that_has_some);
    tcase_add_test(tests, follow_reads_a_pipe_with_every_filter);
    tcase_add_loop_test(tests, follow_gives_the_rows_of_the_whole_file_with_names_that_come_last, 0,
                        2);
    tcase_add_test(tests, follow_prints_rows_before_the_recording_ends);
    tcase_add_test(tests, follow_tells_when_a_process_was_named_too_late);
    return suite;
}
