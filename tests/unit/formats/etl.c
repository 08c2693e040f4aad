#include "tests/support/etl_builder.h"
#include "tests/support/event_log.h"
#include "tests/support/pack.h"
#include "tests/support/support.h"

static const struct guid SOME_PROVIDER = GUID(0x11111111, 0x2222, 0x3333, 0x4444, 0x555555555555);

static void mark(struct etl_builder *etl, double ms, unsigned cpu, const char *text)
{
    etl_at(etl, ms);
    etl_on_cpu(etl, cpu);
    etl_kernel(etl, ETL_PERFINFO, 0x0F22, 2, PAYLOAD(ASTR(text)));
}

START_TEST(cpus_are_merged_by_time_and_equal_times_keep_file_order)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .compressed = _i });
    mark(etl, 2, 3, "b");
    mark(etl, 5, 3, "d");
    etl_flush(etl);
    mark(etl, 1, 0, "a");
    mark(etl, 2, 0, "c");
    mark(etl, 6, 300, "e");
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_TIME | LOG_PLACE | LOG_FIELDS),
                     "1 -1/-1@0 Value=a\n2 -1/-1@3 Value=b\n2 -1/-1@0 Value=c\n"
                     "5 -1/-1@3 Value=d\n6 -1/-1@300 Value=e\n");
}
END_TEST

START_TEST(every_clock_and_pointer_size_gives_milliseconds)
{
    struct etl_builder *etl =
        etl_begin((struct etl_options){ .clock = 1 + _i % 3, .pointer_size = _i < 3 ? 4 : 8 });
    etl_at(etl, 1234.5);
    etl_kernel(etl, ETL_PERFINFO, 0x0F44, 2, PAYLOAD(U64(etl_ticks(etl, 1234.25)), PTR(0xABC)));
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_TIME | LOG_NAME | LOG_FIELDS),
                     "1234.5 PerfInfo/DPC ElapsedTimeMSec=0.25 Routine=0xabc\n");
}
END_TEST

START_TEST(every_kind_of_header_is_read)
{
    const struct guid thread_guid = GUID(0x3d6fa8d1, 0xfe05, 0x11d0, 0x9dda, 0x00c04fd7ba7c);
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    struct payload name = PAYLOAD(U32(1), U32(2), WSTR("x"));
    uint64_t now = (uint64_t)etl_ticks(etl, 3);
    etl_as(etl, 7, 8);
    etl_at(etl, 3);
    etl_kernel(etl, ETL_SYSTEM, 0x0548, 2, name);
    etl_kernel(etl, ETL_COMPACT, 0x0548, 2, name);
    etl_kernel(etl, ETL_PERFINFO, 0x0548, 2, name);
    etl_classic(etl, thread_guid, 0x48, 2, name);
    etl_kernel(etl, ETL_SYSTEM, 0x7701, 2, PAYLOAD(U8(0xAB)));
    const struct payload records[] = {
        /* An instance header; two CPU counters; WPP messages with and without a time. */
        PAYLOAD(U16(73), U8(21), U8(0xC0), U32(9), U32(8), U32(7), U64(now),
                RAW(&SOME_PROVIDER, 16), ZEROS(32), U8(1)),
        PAYLOAD(U16(0x0202), U8(17), U8(0xC0), U16(34), U16(0x0F22), U64(now), ZEROS(16),
                ASTR("m")),
        PAYLOAD(U16(41), U16(0x9000), U16(12), U16(0xAA), RAW(&SOME_PROVIDER, 16), U64(now), U32(8),
                U32(7), U8(2)),
        PAYLOAD(U16(12), U16(0x9000), U16(13), U16(0x41), U32(1)),
    };
    for (size_t index = 0; index < COUNT_OF(records); index++) {
        struct buffer record = { 0 };
        put_payload(&record, records[index], 8);
        etl_raw(etl, buffer_bytes(&record));
        buffer_free(&record);
    }
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_TIME | LOG_PLACE | LOG_NAME | LOG_FIELDS),
                     "3 7/8@0 Thread/SetName ProcessID=1 ThreadID=2 ThreadName=x\n"
                     "3 7/8@0 Thread/SetName ProcessID=1 ThreadID=2 ThreadName=x\n"
                     "3 -1/-1@0 Thread/SetName ProcessID=1 ThreadID=2 ThreadName=x\n"
                     "3 7/8@0 Thread/SetName ProcessID=1 ThreadID=2 ThreadName=x\n"
                     "3 7/8@0 Group(119)/Opcode(1) Undecoded=AB\n"
                     "3 7/8@0 Opcode(9) Undecoded=01\n"
                     "3 -1/-1@0 PerfInfo/Mark Value=m\n"
                     "3 7/8@0 Message(12) Undecoded=02\n"
                     "3 -1/-1@0 Message(13)\n");
}
END_TEST

START_TEST(a_32_bit_process_has_narrow_fields_and_a_wide_stack)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_pointer_size(etl, 4);
    etl_clr(etl, 61, 0, PAYLOAD(PTR(0x1234), U16(9)), STACK(0xFFFFF80000000001, 0x400000));
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_FIELDS | LOG_STACK),
                     "WorkID=0x1234 ClrInstanceID=9<fffff80000000001,400000>\n");
}
END_TEST

START_TEST(a_wrapped_file_starts_with_its_oldest_buffer)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .compressed = _i });
    static const double times[] = { 30, 40, 10, 20 };
    for (size_t index = 0; index < COUNT_OF(times); index++) {
        mark(etl, times[index], 0, "");
        etl_flush(etl);
    }
    ck_assert_str_eq(log_of_file(etl_finish(etl), LOG_TIME), "10\n20\n30\n40\n");
}
END_TEST

static void switch_batch(struct etl_builder *etl, double first_ms, struct payload packets)
{
    struct buffer bytes = { 0 };
    put_payload(&bytes, packets, 8);
    etl_kernel(etl, ETL_PERFINFO, 0x0525, 2,
               PAYLOAD(U64(etl_ticks(etl, first_ms)), U32(100), U32(200), ZEROS(56), U8(8), U8(4),
                       ZEROS(14), RAW(bytes.data, bytes.size)));
    buffer_free(&bytes);
}

START_TEST(compact_switches_take_their_place_in_time)
{
    enum { MS = 10000, USER_REQUEST = 6, READY = 40 + 1 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    mark(etl, 1.5, 0, "between");
    etl_at(etl, 9);
    switch_batch(etl, 1, PAYLOAD(U16(0), U32(2 | 0 << 2 | 1 << 6 | USER_REQUEST << 9 | MS << 15)));
    switch_batch(etl, 3,
                 PAYLOAD(U64(3 | 1ULL << 32 | (uint64_t)READY << 36 | 12ULL << 42 | 5ULL << 47),
                         U32(1 | MS << 2)));
    const char *log = log_of_file(etl_finish(etl), LOG_TIME | LOG_FIELDS);
    assert_contains(log, "1 NewThreadID=100 OldThreadID=0 NewThreadPriority=9 ");
    assert_contains(log,
                    "\n1.5 Value=between\n2 NewThreadID=200 OldThreadID=100 NewThreadPriority=12 "
                    "OldThreadPriority=9 OldThreadWaitReason=UserRequest ");
    assert_contains(log, "\n3 NewThreadID=0 OldThreadID=200 ");
    assert_contains(log,
                    "OldThreadState=Ready OldThreadWaitIdealProcessor=0 NewThreadWaitTime=5\n9 ");
}
END_TEST

static struct buffer busy_file(struct etl_options options, unsigned count, bool has_batches)
{
    struct etl_builder *etl = etl_begin(options);
    uint64_t seed = 5;
    for (unsigned index = 0; index < count; index++) {
        mark(etl, 1 + (index >> 1), random_below(&seed, 4), test_format("m%u", index));
        if (has_batches && index % 8 == 0)
            switch_batch(etl, index >> 1, PAYLOAD(U32(2 | 1 << 2), U32(2 | 100 << 15)));
    }
    return etl_finish(etl);
}

START_TEST(a_pass_resumes_at_any_event)
{
    struct buffer file =
        busy_file((struct etl_options){ .buffer_size = 4096, .compressed = _i }, 15000, _i);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    assert_resumes_anywhere(&opened);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

/* The merge runs some batches ahead, and uses the memory of spent buffers again. */
START_TEST(a_record_keeps_its_bytes_until_it_is_delivered)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .buffer_size = 4096 });
    struct buffer expected = { 0 };
    uint64_t seed = 5;
    for (unsigned index = 0; index < 7000; index++) {
        etl_at(etl, 1 + index);
        etl_on_cpu(etl, index % 1000 ? random_below(&seed, 3) : 3);
        etl_kernel(etl, ETL_PERFINFO, 0x0F22, 2,
                   PAYLOAD(ASTR(test_format("m%u", index)), ZEROS(1200)));
        buffer_format(&expected, "%u Value=m%u\n", 1 + index, index);
    }
    ck_assert(strcmp(log_of_file(etl_finish(etl), LOG_TIME | LOG_FIELDS), buffer_text(&expected)) ==
              0);
    buffer_free(&expected);
}
END_TEST

START_TEST(a_cut_file_never_passes_as_whole_and_keeps_its_start)
{
    struct buffer file =
        busy_file((struct etl_options){ .buffer_size = 1024, .compressed = _i }, 200, false);
    size_t most = 0;
    for (size_t size = 512; size < file.size; size += 8) {
        struct opened_events opened;
        open_event_bytes(&opened, bytes_of(file.data, size));
        size_t count = count_lines(log_of_pass(&opened, LOG_NAME));
        ck_assert_uint_ge(count, most);
        most = count;
        ck_assert(is_damaged(&opened) && opened.stream->is_cut);
        assert_contains(warnings_of(&opened), "truncated at byte");
        close_events(&opened);
    }
    ck_assert_uint_ge(most, 197);
    buffer_free(&file);
}
END_TEST

static const char *log_with_patch(size_t offset, uint64_t value, const char *warning)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .buffer_size = 1024 });
    for (unsigned index = 1; index <= 6; index++) {
        mark(etl, index, 0, "");
        if (index % 2 == 0)
            etl_flush(etl);
    }
    struct buffer file = etl_finish(etl);
    patch_number(&file, offset, value, 4);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    const char *log = log_of_pass(&opened, LOG_TIME);
    ck_assert(is_damaged(&opened));
    assert_contains(warnings_of(&opened), warning);
    close_events(&opened);
    buffer_free(&file);
    return log;
}

START_TEST(damage_costs_only_its_own_buffer)
{
    enum { THIRD = 2048, SECOND_RECORD = THIRD + 72 + 24 };
    ck_assert_str_eq(log_with_patch(THIRD, 0, "damaged at byte 2,048; skipped 1,024 bytes"),
                     "1\n2\n5\n6\n");
    ck_assert_str_eq(log_with_patch(SECOND_RECORD, 0, "damaged at byte 2,144"), "1\n2\n3\n5\n6\n");
    ck_assert_str_eq(log_with_patch(SECOND_RECORD + 12, 1U << 30, "damaged at byte 2,144"),
                     "1\n2\n3\n5\n6\n");
    ck_assert_str_eq(log_with_patch(THIRD, 1500, "byte 2,048 has a wrong size"),
                     "1\n2\n3\n4\n5\n6\n");
    ck_assert_str_eq(log_with_patch(THIRD, 1 << 20, "byte 2,048 has a wrong size"),
                     "1\n2\n3\n4\n5\n6\n");
}
END_TEST

START_TEST(reading_goes_on_after_a_destroyed_compressed_buffer)
{
    struct buffer file =
        busy_file((struct etl_options){ .buffer_size = 1024, .compressed = _i }, 1000, false);
    memset(file.data + file.size / 2, 0x5A, 500);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    const char *log = log_of_pass(&opened, LOG_FIELDS);
    ck_assert(is_damaged(&opened) && !opened.stream->is_cut);
    ck_assert(count_lines(log) > 850 && count_lines(log) < 1000);
    assert_contains(log, "=m999\n");
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

START_TEST(a_payload_that_looks_like_a_buffer_does_not_mislead_the_search)
{
    struct buffer packed = busy_file((struct etl_options){ .compressed = XCA_XPRESS }, 3, false);
    struct etl_builder *etl = etl_begin((struct etl_options){ .buffer_size = 2048 });
    etl_classic(etl, SOME_PROVIDER, 1, 0, PAYLOAD(RAW(packed.data, packed.size)));
    for (unsigned index = 1; index <= 3; index++) {
        mark(etl, index, 0, "");
        etl_flush(etl);
    }
    struct buffer file = etl_finish(etl);
    patch_number(&file, 2 * 2048, 0, 4);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    ck_assert_str_eq(log_of_pass(&opened, LOG_TIME), "0\n1\n3\n");
    close_events(&opened);
    buffer_free(&file);
    buffer_free(&packed);
}
END_TEST

START_TEST(zeros_after_the_last_buffer_are_no_damage)
{
    struct buffer file = busy_file((struct etl_options){ .buffer_size = 1024 }, 10, false);
    put_payload(&file, PAYLOAD(ZEROS(70000)), 0);
    ck_assert_uint_eq(count_lines(log_of_file(file, LOG_NAME)), 10);
}
END_TEST

START_TEST(losses_and_an_unclosed_file_are_reported)
{
    struct buffer file = busy_file(
        (struct etl_options){ .events_lost = 1200, .buffers_lost = 1, .never_closed = true }, 9,
        false);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    log_of_pass(&opened, 0);
    assert_contains(warnings_of(&opened), "lost 1,200 events and 1 buffer ");
    assert_contains(warnings_of(&opened), "without having been closed");
    ck_assert_uint_eq(opened.stream->events_lost, 1200);
    ck_assert_double_eq(opened.stream->duration_ms, 5);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

enum { LIMIT_AT = 0x84, MODE_AT = 0x88, WRITTEN_AT = 0x8C, IN_KIB = 0x2000 };

/* Each file has five buffers of 1 KiB, the header's included. */
static const struct {
    uint32_t mode, limit_kib, written;
    double first_ms;
    const char *warning;
} endings[] = {
    { 2, 9, 5, 1, "" },
    { 2, 5, 5, 1, "" },
    { 2, 5, 5, 99, "oldest events were overwritten" },
    { 2, 5, 9, 1, "oldest events were overwritten" },
    { 2, 9, 7, 1, "truncated at byte 5,120" },
    { 1, 6, 5, 1, "" },
    { 1, 5, 5, 1, "reached its size limit" },
    { 9, 5, 5, 1, "" },
    { 0x10001, 5, 5, 1, "" },
};

static void assert_incomplete_because(struct buffer file, const char *warning)
{
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    log_of_pass(&opened, 0);
    if (*warning)
        assert_contains(warnings_of(&opened), warning);
    else
        ck_assert_str_eq(warnings_of(&opened), "");
    ck_assert_uint_eq(warnings_count(&opened.trace.warnings, WARNING_INCOMPLETE), *warning != 0);
    close_events(&opened);
    buffer_free(&file);
}

START_TEST(a_file_that_wrapped_or_filled_up_is_told_from_a_whole_and_a_cut_one)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .buffer_size = 1024 });
    for (unsigned index = 0; index < 4; index++) {
        mark(etl, index ? 10 * index : endings[_i].first_ms, 0, "");
        etl_flush(etl);
    }
    struct buffer file = etl_finish(etl);
    patch_number(&file, MODE_AT, endings[_i].mode | IN_KIB, 4);
    patch_number(&file, LIMIT_AT, endings[_i].limit_kib, 4);
    patch_number(&file, WRITTEN_AT, endings[_i].written, 4);
    assert_incomplete_because(file, endings[_i].warning);
}
END_TEST

START_TEST(a_loss_that_only_a_buffer_tells_of_is_reported)
{
    struct buffer file = busy_file((struct etl_options){ .buffer_size = 1024 }, 9, false);
    patch_number(&file, 1024 + 0x34, 0x20 | 2, 2);
    assert_incomplete_because(file, "lost events while recording");
}
END_TEST

/* Of 300 events on two CPUs, each `step`th; the one at `odd_one` has another text. */
static struct buffer every_nth(struct etl_options options, unsigned step, unsigned odd_one)
{
    struct etl_builder *etl = etl_begin(options);
    for (unsigned index = step; index <= 300; index += step)
        mark(etl, index >> 2, index % 2, test_format("%c%u", index == odd_one ? 'x' : 'm', index));
    return etl_finish(etl);
}

static const struct {
    unsigned first_step, second_step, odd_one, count;
    const char *note;
} pairs[] = {
    { 1, 3, 0, 300, "b.etl: left out, because " },
    { 3, 1, 0, 300, "a.etl: left out, because " },
    { 1, 1, 0, 300, "b.etl: left out, because " },
    { 1, 3, 297, 400, "2 ETL files are read as one recording" },
    { 2, 3, 0, 250, "2 ETL files are read as one recording" },
};

START_TEST(a_part_beside_the_file_that_it_was_merged_into_is_not_counted_twice)
{
    struct etl_options small = { .buffer_size = 1024, .compressed = XCA_XPRESS };
    struct buffer a = every_nth(small, pairs[_i].first_step, 0);
    struct buffer b = every_nth((struct etl_options){ .buffer_size = 2048 }, pairs[_i].second_step,
                                pairs[_i].odd_one);
    struct packed_file files[] = { { "a.etl", buffer_bytes(&a) }, { "b.etl", buffer_bytes(&b) } };
    struct buffer zip = pack_files(PACK_ZIP, files, COUNT_OF(files));
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&zip));
    ck_assert_uint_eq(count_lines(log_of_pass(&opened, LOG_TIME)), pairs[_i].count);
    assert_contains(warnings_of(&opened), pairs[_i].note);
    close_events(&opened);
    buffer_free(&a);
    buffer_free(&b);
    buffer_free(&zip);
}
END_TEST

START_TEST(an_unusable_header_is_refused_with_its_cause)
{
    static const struct {
        size_t offset, size;
        uint32_t value;
        const char *cause;
    } faults[] = { { 0x168, 1000, 0, "clock" }, { 0, 200, 0, "truncated at byte 200" } };
    struct buffer file = busy_file((struct etl_options){ .compressed = XCA_XPRESS }, 200, false);
    patch_number(&file, faults[_i].offset, faults[_i].value, 4);
    struct opened_events opened;
    open_event_bytes(&opened, bytes_of(file.data, faults[_i].size));
    ck_assert_ptr_null(opened.stream);
    assert_contains(opened.error.message, faults[_i].cause);
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

static const char *session(const char *name, unsigned clock, double ms, uint64_t other_day)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .clock = clock });
    mark(etl, ms, 0, name);
    struct buffer file = etl_finish(etl);
    if (other_day)
        patch_number(&file, 0x170, other_day, 8);
    const char *path = scratch_file(name, buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

START_TEST(the_sessions_beside_a_file_are_merged_with_it)
{
    session("app.kernel.etl", 1, 1, 0);
    session("app.clrRundown.etl", 3, 3, 0);
    session("app.user.etl", 1, 4, UINT64_C(135000000000000000));
    session("application.kernel.etl", 1, 5, 0);
    struct opened_events opened;
    open_event_path(&opened, session("app.etl", 1, 2, 0));
    ck_assert_str_eq(log_of_pass(&opened, LOG_TIME | LOG_FIELDS),
                     "1 Value=app.kernel.etl\n2 Value=app.etl\n3 Value=app.clrRundown.etl\n");
    assert_contains(warnings_of(&opened), "read together with app.kernel.etl");
    assert_contains(warnings_of(&opened), "app.clrRundown.etl: has another clock");
    assert_contains(warnings_of(&opened), "app.user.etl: left out");
    close_events(&opened);
}
END_TEST

START_TEST(the_files_of_an_archive_are_merged)
{
    struct packed_file files[] = {
        { "a.etl", read_whole_file(session("a.etl", 1, 2, 0)) },
        { "c.etl", bytes_of_text("not a trace") },
        { "b.etl", read_whole_file(session("b.etl", 1, 1, 0)) },
    };
    struct buffer archive = pack_files(PACK_ZIP, files, COUNT_OF(files));
    struct opened_events opened;
    open_event_path(&opened, scratch_file("all.zip", buffer_bytes(&archive)));
    buffer_free(&archive);
    ck_assert_str_eq(log_of_pass(&opened, LOG_FIELDS), "Value=b.etl\nValue=a.etl\n");
    assert_contains(warnings_of(&opened), "c.etl: has no ETL header");
    close_events(&opened);
}
END_TEST

START_TEST(random_damage_never_changes_the_count_between_passes)
{
    assert_passes_agree_after_damage(
        busy_file((struct etl_options){ .buffer_size = 1024, .compressed = _i }, 100, true));
}
END_TEST

START_TEST(a_batch_of_switches_at_an_impossible_time_is_damage)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_at(etl, 9);
    switch_batch(etl, 1e13, PAYLOAD(U16(0), U16(4)));
    struct buffer file = etl_finish(etl);
    struct opened_events opened;
    open_event_bytes(&opened, buffer_bytes(&file));
    assert_lacks(log_of_pass(&opened, LOG_NAME), "CSwitch");
    ck_assert(is_damaged(&opened));
    assert_contains(warnings_of(&opened), "skipped a batch of context switches");
    close_events(&opened);
    buffer_free(&file);
}
END_TEST

Suite *etl_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("etl", &tests);

    tcase_add_loop_test(tests, cpus_are_merged_by_time_and_equal_times_keep_file_order, 0,
                        XCA_KIND_COUNT);
    tcase_add_loop_test(tests, every_clock_and_pointer_size_gives_milliseconds, 0, 6);
    tcase_add_test(tests, every_kind_of_header_is_read);
    tcase_add_test(tests, a_32_bit_process_has_narrow_fields_and_a_wide_stack);
    tcase_add_loop_test(tests, a_wrapped_file_starts_with_its_oldest_buffer, 0, 2);
    tcase_add_test(tests, compact_switches_take_their_place_in_time);
    tcase_add_loop_test(tests, a_pass_resumes_at_any_event, 0, XCA_KIND_COUNT);
    tcase_add_loop_test(tests, a_cut_file_never_passes_as_whole_and_keeps_its_start, 0,
                        XCA_KIND_COUNT);
    tcase_add_test(tests, a_record_keeps_its_bytes_until_it_is_delivered);
    tcase_add_test(tests, damage_costs_only_its_own_buffer);
    tcase_add_loop_test(tests, reading_goes_on_after_a_destroyed_compressed_buffer, XCA_XPRESS,
                        XCA_KIND_COUNT);
    tcase_add_test(tests, a_payload_that_looks_like_a_buffer_does_not_mislead_the_search);
    tcase_add_test(tests, zeros_after_the_last_buffer_are_no_damage);
    tcase_add_test(tests, losses_and_an_unclosed_file_are_reported);
    tcase_add_loop_test(tests, a_file_that_wrapped_or_filled_up_is_told_from_a_whole_and_a_cut_one,
                        0, (int)COUNT_OF(endings));
    tcase_add_test(tests, a_loss_that_only_a_buffer_tells_of_is_reported);
    tcase_add_loop_test(tests, a_part_beside_the_file_that_it_was_merged_into_is_not_counted_twice,
                        0, (int)COUNT_OF(pairs));
    tcase_add_loop_test(tests, an_unusable_header_is_refused_with_its_cause, 0, 2);
    tcase_add_test(tests, the_sessions_beside_a_file_are_merged_with_it);
    tcase_add_test(tests, the_files_of_an_archive_are_merged);
    tcase_add_loop_test(tests, random_damage_never_changes_the_count_between_passes, 0,
                        XCA_KIND_COUNT);
    tcase_add_test(tests, a_batch_of_switches_at_an_impossible_time_is_damage);
    return suite;
}
