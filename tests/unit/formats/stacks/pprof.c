#include "formats/pprof/pprof.h"
#include "formats/pprof/protobuf.h"
#include "os/clock.h"
#include "symbols/itanium.h"
#include "tests/support/reading.h"

/* Adds a message whose fields 1, 2, 3 and so on are these numbers. */
#define ADD_NUMBERS(out, field, ...) \
    add_numbers(out, field, (const uint64_t[]){ __VA_ARGS__ }, \
                COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })))

static void add_numbers(struct buffer *out, unsigned field, const uint64_t *numbers, size_t count)
{
    struct buffer message = { 0 };
    for (unsigned i = 0; i < count; i++)
        protobuf_add_number(&message, i + 1, numbers[i]);
    protobuf_add_message(out, field, &message);
    buffer_free(&message);
}

static void add_string(struct buffer *out, const char *text)
{
    struct buffer message = { 0 };
    buffer_add_text(&message, text);
    protobuf_add_message(out, PROFILE_STRING, &message);
    buffer_free(&message);
}

/* Each location is a digit, leaf first. The locations are packed and the values are not. */
static void add_sample(struct buffer *out, const char *locations, int64_t count, int64_t time)
{
    struct buffer message = { 0 }, packed = { 0 };
    for (; *locations; locations++)
        protobuf_add_varint(&packed, (uint64_t)(*locations - '0'));
    protobuf_add_message(&message, SAMPLE_LOCATION, &packed);
    protobuf_add_number(&message, SAMPLE_VALUE, (uint64_t)count);
    protobuf_add_number(&message, SAMPLE_VALUE, (uint64_t)time);
    protobuf_add_message(out, PROFILE_SAMPLE, &message);
    buffer_free(&message);
    buffer_free(&packed);
}

static void add_location(struct buffer *out, uint64_t id, const char *functions)
{
    struct buffer message = { 0 };
    protobuf_add_number(&message, LOCATION_ID, id);
    protobuf_add_number(&message, LOCATION_MAPPING, 1);
    for (; *functions; functions++)
        ADD_NUMBERS(&message, LOCATION_LINE, (uint64_t)(*functions - '0'));
    protobuf_add_message(out, PROFILE_LOCATION, &message);
    buffer_free(&message);
}

/* Location 1 is main, 2 is `inlined` within `work`, and 3 has no function. */
static struct buffer profile_without_samples(void)
{
    static const char *const strings[] = { "",     "samples", "count",   "cpu",     "nanoseconds",
                                           "main", "work",    "inlined", "/bin/app" };
    struct buffer file = { 0 };
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 2);
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 3, 4);
    ADD_NUMBERS(&file, PROFILE_MAPPING, 1, 0, 0, 0, 8);
    add_location(&file, 1, "1");
    add_location(&file, 2, "32");
    add_location(&file, 3, "");
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 1, 5);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 2, 0, 6);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 3, 7);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        add_string(&file, strings[i]);
    return file;
}

static struct reading read_and_free(struct buffer *file)
{
    struct reading reading = read_saved(buffer_bytes(file), (struct reading_options){ 0 });
    buffer_free(file);
    return reading;
}

START_TEST(the_last_type_is_the_default_and_time_is_in_ms)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "21", 3, 1500000);
    add_sample(&file, "1", -1, -2000000);
    protobuf_add_number(&file, PROFILE_DURATION, 7000000);
    struct reading reading = read_and_free(&file);
    assert_whole(reading, "main -2\nmain;work;inlined 1.5\n");
    ck_assert_str_eq(reading.sources, "cpu:ms samples:samples");
    ck_assert_double_eq(reading.duration_ms, 7);
}
END_TEST

START_TEST(a_profile_can_name_its_default)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "31", 3, 1500000);
    protobuf_add_number(&file, PROFILE_DEFAULT_TYPE, 1);
    struct reading reading = read_and_free(&file);
    ck_assert_str_eq(reading.stacks, "main;app!? 3\n");
    assert_contains(reading.warnings, "no function name");
}
END_TEST

START_TEST(bad_samples_are_left_out)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "1", 1, 1000000);
    add_sample(&file, "19", 1, 1000000);
    add_sample(&file, "1", 1, 0);
    assert_damaged(read_and_free(&file), "main 1\n", "sample 2 refers to what the profile lacks");
}
END_TEST

static const struct {
    const char *tail, *cause;
} bad_ends[] = {
    { "\x12\x05\x0A", "byte 144: the profile is truncated" },
    { "\x10\x05", "byte 144: a record is malformed" },
    { "\x12\x01\x0F", "byte 144: a record is malformed" },
    { "\x12\xFF\xFF\xFF\xFF\x7F", "limit of 64 MiB" },
};

START_TEST(damage_is_named_by_its_offset)
{
    struct buffer file = profile_without_samples();
    add_sample(&file, "1", 1, 1000000);
    buffer_add_text(&file, bad_ends[_i].tail);
    assert_damaged(read_and_free(&file), "main 1\n", bad_ends[_i].cause);
}
END_TEST

START_TEST(input_past_a_limit_is_refused)
{
    struct buffer file = profile_without_samples(), many = { 0 };
    buffer_repeat(&many, "1", 2000);
    add_location(&file, 1, many.data);
    add_sample(&file, many.data, 1, 1);
    assert_contains(read_and_free(&file).error, "inline more than the limit");
    buffer_free(&many);

    for (int i = 0; i <= PPROF_MOST_TYPES; i++)
        ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 2);
    assert_contains(read_and_free(&file).error, "limit of 64 sample types");
}
END_TEST

START_TEST(a_long_name_costs_its_length_once)
{
    enum { LONG_STRING = 9 };
    struct buffer file = profile_without_samples(), text = { 0 };
    buffer_repeat(&text, "x", 4 << 20);
    protobuf_add_message(&file, PROFILE_STRING, &text);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 3, LONG_STRING);
    ADD_NUMBERS(&file, PROFILE_MAPPING, 1, 0, 0, 0, LONG_STRING);
    buffer_repeat(&text, "23", 50000);
    add_sample(&file, text.data, 1, 0);
    add_sample(&file, "1", 1, 1000000);
    buffer_free(&text);

    double start = steady_clock_ms();
    ck_assert_str_eq(read_and_free(&file).stacks, "main 1\n");
    ck_assert_double_lt(steady_clock_ms() - start, 20000);
}
END_TEST

START_TEST(a_divisor_beyond_64_bits_is_part_of_the_unit)
{
    struct buffer file = { 0 };
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 1);
    ADD_NUMBERS(&file, PROFILE_SAMPLE, 0, 5);
    add_string(&file, "");
    add_string(&file, "x/100000000000000000000");
    assert_whole(read_and_free(&file), " 5\n");
}
END_TEST

enum { FIRST_FREE_STRING = 9 };

/* Location 4 is a function with parameters. Stacks are written leaf first. */
static const struct {
    const char *drop, *keep, *locations, *stacks;
} prunings[] = {
    { "work", "", "121", "main 1\n" },
    { "inlined", "", "121", "main;work 1\n" },
    { "work|inlined", "w.*", "121", "main;work 1\n" },
    { "wor|ork", "", "21", "main;work;inlined 1\n" },
    /* Dropped functions at the root stay, or else the whole stack would go. */
    { "main", "", "1211", "main;main;work;inlined 1\n" },
    { "inlined", "", "212", "work;main;work 1\n" },
    { "work.run", "", "141", "main 1\n" },
};

START_TEST(frames_are_dropped_as_pprof_drops_them)
{
    struct buffer file = profile_without_samples();
    add_string(&file, prunings[_i].drop);
    add_string(&file, prunings[_i].keep);
    add_string(&file, ".work.run(int)");
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 4, FIRST_FREE_STRING + 2);
    add_location(&file, 4, "4");
    protobuf_add_number(&file, PROFILE_DROP_FRAMES, FIRST_FREE_STRING);
    protobuf_add_number(&file, PROFILE_KEEP_FRAMES, FIRST_FREE_STRING + 1);
    add_sample(&file, prunings[_i].locations, 1, 1000000);
    assert_whole(read_and_free(&file), prunings[_i].stacks);
}
END_TEST

START_TEST(a_pattern_that_cannot_be_run_drops_nothing)
{
    struct buffer file = profile_without_samples();
    add_string(&file, _i ? "(work" : "work|(.?){40}(.?){40}\\d");
    protobuf_add_number(&file, PROFILE_DROP_FRAMES, FIRST_FREE_STRING);
    add_sample(&file, "21", 1, 1000000);
    struct reading reading = read_and_free(&file);
    ck_assert_str_eq(reading.stacks, "main;work;inlined 1\n");
    assert_contains(reading.warnings, "asks to drop were kept");
}
END_TEST

static const char *const units[][3] = {
    { "ns", "t:ms", " 0.002\n" },          { "\u03BCs", "t:ms", " 2\n" },
    { "Microseconds", "t:ms", " 2\n" },    { "ms", "t:ms", " 2000\n" },
    { "secs", "t:ms", " 2000000\n" },      { "B", "t:bytes", " 2000\n" },
    { "kB", "t:bytes", " 2048000\n" },     { "bs", "t:bs", " 2000\n" },
    { "objects", "t:objects", " 2000\n" }, { "kb/100", "t:kb", " 20\n" },
};

START_TEST(a_unit_has_many_spellings)
{
    struct buffer file = { 0 };
    ADD_NUMBERS(&file, PROFILE_SAMPLE_TYPE, 1, 2);
    ADD_NUMBERS(&file, PROFILE_SAMPLE, 0, 2000);
    add_string(&file, "");
    add_string(&file, "t");
    add_string(&file, units[_i][0]);
    struct reading reading = read_and_free(&file);
    ck_assert_str_eq(reading.sources, units[_i][1]);
    assert_whole(reading, units[_i][2]);
}
END_TEST

/* Our own exports give no system name, so that their names come back as they were written. */
START_TEST(only_a_system_name_is_demangled)
{
    struct buffer file = profile_without_samples();
    add_string(&file, "_ZN3foo3barEi");
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 1, FIRST_FREE_STRING);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 2, FIRST_FREE_STRING, FIRST_FREE_STRING);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 3, 7, FIRST_FREE_STRING);
    add_sample(&file, "21", 1, 1000000);
    struct reading reading = read_and_free(&file);
    if (itanium_is_available())
        assert_whole(reading, "_ZN3foo3barEi;foo::bar;inlined 1\n");
    else
        assert_contains(reading.warnings, "cannot demangle");
}
END_TEST

static const struct {
    uint64_t address, second_start_line;
    const char *stacks;
} namesakes[] = {
    { 0, 10, "main (a.c) 1\nmain (b.h) 1\n" },
    { 0x400, 20, "main (a.c) 1\nmain (b.h) 1\n" },
    { 0x400, 10, "main 2\n" },
};

START_TEST(files_tell_functions_apart_but_not_the_lines_of_one_compiled_function)
{
    struct buffer file = profile_without_samples(), location = { 0 };
    add_string(&file, "a.c");
    add_string(&file, "b.h");
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 4, 5, 0, FIRST_FREE_STRING, 10);
    ADD_NUMBERS(&file, PROFILE_FUNCTION, 5, 5, 0, FIRST_FREE_STRING + 1,
                namesakes[_i].second_start_line);
    for (uint64_t id = 4; id <= 5; id++) {
        protobuf_add_number(&location, LOCATION_ID, id);
        protobuf_add_number(&location, LOCATION_ADDRESS, namesakes[_i].address);
        ADD_NUMBERS(&location, LOCATION_LINE, id);
        protobuf_add_message(&file, PROFILE_LOCATION, &location);
        add_sample(&file, id == 4 ? "4" : "5", 1, 1000000);
    }
    buffer_free(&location);
    assert_whole(read_and_free(&file), namesakes[_i].stacks);
}
END_TEST

Suite *pprof_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("pprof", &tests);
    tcase_add_test(tests, the_last_type_is_the_default_and_time_is_in_ms);
    tcase_add_test(tests, a_profile_can_name_its_default);
    tcase_add_test(tests, bad_samples_are_left_out);
    tcase_add_loop_test(tests, damage_is_named_by_its_offset, 0, (int)COUNT_OF(bad_ends));
    tcase_add_test(tests, input_past_a_limit_is_refused);
    tcase_add_test(tests, a_long_name_costs_its_length_once);
    tcase_add_test(tests, a_divisor_beyond_64_bits_is_part_of_the_unit);
    tcase_add_loop_test(tests, frames_are_dropped_as_pprof_drops_them, 0, (int)COUNT_OF(prunings));
    tcase_add_loop_test(tests, a_pattern_that_cannot_be_run_drops_nothing, 0, 2);
    tcase_add_loop_test(tests, a_unit_has_many_spellings, 0, (int)COUNT_OF(units));
    tcase_add_test(tests, only_a_system_name_is_demangled);
    tcase_add_loop_test(tests,
                        files_tell_functions_apart_but_not_the_lines_of_one_compiled_function, 0,
                        (int)COUNT_OF(namesakes));
    return suite;
}
