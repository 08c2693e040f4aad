/* The source lines of saved stacks, as exports carry them on. */
#include "formats/pprof/pprof.h"
#include "formats/pprof/protobuf.h"
#include "tests/support/reading.h"

/* Returns the stacks of a speedscope export as folded ones, with frames like "run@a.c:12". */
static const char *stacks_in(struct run export)
{
    yajl_val root = json_of(export), profile = json_at(root, "profiles/0");
    struct buffer text = { 0 };

    for (size_t i = 0; i < json_length(profile, "samples"); i++) {
        for (size_t k = 0; k < json_length(profile, test_format("samples/%zu", i)); k++) {
            double index = json_number(profile, test_format("samples/%zu/%zu", i, k));
            yajl_val frame = json_at(root, test_format("shared/frames/%.0f", index));
            buffer_format(&text, "%s%s", k ? ";" : "", json_text(frame, "name"));
            if (json_find(frame, "line"))
                buffer_format(&text, "@%s:%.0f", json_text(frame, "file"),
                              json_number(frame, "line"));
        }
        buffer_format(&text, " %.6f\n", json_number(profile, test_format("weights/%zu", i)));
    }
    return folded_normalised(test_keep(&text), false);
}

#define STACKS(...) stacks_in(STACKDIVE("export", __VA_ARGS__, "--to", "speedscope"))

/* The lines survive both kinds of export, and change no name or weight. */
static void assert_lines(const char *path, const char *stacks)
{
    static const char *const exports[] = { "t.pb.gz", "t.speedscope.json" };
    const char *folded = STACKDIVE("export", path, "--to", "folded").out;

    ck_assert_str_eq(STACKS(path), stacks);
    ck_assert_str_eq(STACKS(path, "--no-symbols"), folded_normalised(folded, false));
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        const char *saved = scratch_path(exports[i]);
        ck_assert_int_eq(STACKDIVE("export", path, "-o", saved).status, 0);
        ck_assert_str_eq(STACKS(saved), stacks);
        ck_assert_str_eq(STACKDIVE("export", saved, "--to", "folded").out, folded);
    }
}

static const char *speedscope_file(void)
{
    return scratch_text(
        "in.json",
        with_double_quotes(
            "{'shared':{'frames':[{'name':'run','file':'a.py','line':3},"
            "{'line':4,'file':'a.py','name':'run'},{'name':'run','file':'b.py','line':3},"
            "{'name':'odd','file':'a.py','line':-1},{'name':'bare','line':9}]},"
            "'profiles':[{'type':'sampled','unit':'none','samples':[[0,1],[0,2],[1,3],[4]],"
            "'weights':[1,2,3,4]}]}"));
}

START_TEST(speedscope_frames_have_their_lines)
{
    assert_lines(speedscope_file(), "bare 4\n"
                                    "run (a.py)@a.py:3;run (a.py)@a.py:4 1\n"
                                    "run (a.py)@a.py:3;run (b.py)@b.py:3 2\n"
                                    "run (a.py)@a.py:4;odd 3\n");
}
END_TEST

START_TEST(recursion_collapses_whole_functions)
{
    assert_contains(STACKS(speedscope_file(), "--recursion", "collapse"), "\nrun (a.py) 1\n");
}
END_TEST

static const char *cpuprofile_file(const char *rest)
{
    return scratch_text(
        "in.cpuprofile",
        with_double_quotes(test_format(
            "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2]},"
            "{'id':2,'hitCount':8,'children':[3],'positionTicks':[{'line':7,'ticks':6},"
            "{'ticks':2,'line':9},{'line':8,'ticks':0},{'line':'x','ticks':1}],'callFrame':"
            "{'functionName':'run','url':'file:///my%%20app/a.js','lineNumber':5}},"
            "{'id':3,'hitCount':1,'callFrame':{'functionName':'wait'}}]%s}",
            rest)));
}

START_TEST(ticks_share_out_a_nodes_own_weight)
{
    assert_lines(cpuprofile_file(""), "run;wait 1\nrun@/my app/a.js:7 6\nrun@/my app/a.js:9 2\n");
    assert_lines(cpuprofile_file(",'startTime':0,'endTime':13000,'samples':[2,3,2],"
                                 "'timeDeltas':[0,10000,1000]"),
                 "run;wait 1\nrun@/my app/a.js:7 9\nrun@/my app/a.js:9 3\n");
}
END_TEST

START_TEST(ticks_are_spread_evenly_over_time)
{
    struct buffer samples = { 0 }, deltas = { 0 };
    buffer_repeat(&samples, ",2", 159);
    buffer_repeat(&deltas, ",1000", 159);
    const char *path = cpuprofile_file(
        test_format(",'startTime':0,'endTime':160000,'samples':[2%s],'timeDeltas':[0%s]",
                    test_keep(&samples), test_keep(&deltas)));

    assert_contains(STACKS(path, "--start", "80"), "a.js:7 60\nrun@/my app/a.js:9 20");
}
END_TEST

START_TEST(a_source_line_of_perf_belongs_to_the_frame_above_it)
{
    static const char text[] = "app 1/1 1.0: 1 cycles:\n"
                               "\t116f mix+0x1f\n  /src/mix.h:3 (inlined)\n"
                               "\t116f work+0x1f (/bin/app)\n  C:/src/a.c:6 (discriminator 2)\n"
                               "\t1048 main+0x8 (/bin/app)\n  app[1048]\n"
                               "\t1080 _start+0x20 (/bin/app)\n  ??:0\n\n"
                               "app 1/1 2.0: 2 cycles: 1177 work+0x27 (/bin/app)\n  a.c:7\n";
    const char *path = scratch_text("perf.txt", text), *stacks = STACKS(path);

    assert_contains(stacks, ";app!_start;app!main;app!work@C:/src/a.c:6;app!mix@/src/mix.h:3 1\n");
    assert_contains(stacks, ";app!work@a.c:7 2\n");
    assert_lines(path, stacks);
}
END_TEST

static void add_numbers(struct buffer *out, unsigned field, const uint64_t *pairs, size_t count)
{
    struct buffer message = { 0 };
    for (size_t i = 0; i < count; i += 2)
        protobuf_add_number(&message, (unsigned)pairs[i], pairs[i + 1]);
    protobuf_add_message(out, field, &message);
    buffer_free(&message);
}

#define ADD(out, field, ...) \
    add_numbers(out, field, (const uint64_t[]){ __VA_ARGS__ }, \
                COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })))

/* A compiled function is listed again for each file that its instructions come from. */
START_TEST(each_line_of_a_pprof_location_has_its_own_file)
{
    static const char *const strings[] = { "", "samples", "count", "work", "a.c", "mix", "mix.h" };
    struct buffer file = { 0 }, part = { 0 };

    ADD(&file, PROFILE_SAMPLE_TYPE, TYPE_NAME, 1, TYPE_UNIT, 2);
    for (uint64_t id = 1; id <= 2; id++) {
        ADD(&file, PROFILE_SAMPLE, SAMPLE_LOCATION, id, SAMPLE_VALUE, id);
        protobuf_add_number(&part, LOCATION_ID, id);
        protobuf_add_number(&part, LOCATION_ADDRESS, 0x1000 + id);
        if (id == 1)
            ADD(&part, LOCATION_LINE, LINE_FUNCTION, 3, LINE_NUMBER, 30);
        ADD(&part, LOCATION_LINE, LINE_FUNCTION, id, LINE_NUMBER, 10 * id);
        protobuf_add_message(&file, PROFILE_LOCATION, &part);
        ADD(&file, PROFILE_FUNCTION, FUNCTION_ID, id, FUNCTION_NAME, 3, FUNCTION_FILE, 2 + 2 * id);
    }
    ADD(&file, PROFILE_FUNCTION, FUNCTION_ID, 3, FUNCTION_NAME, 5, FUNCTION_FILE, 6);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        buffer_add_text(&part, strings[i]);
        protobuf_add_message(&file, PROFILE_STRING, &part);
    }
    assert_lines(scratch_file("in.pb", buffer_bytes(&file)),
                 "work@a.c:10;mix@mix.h:30 1\nwork@mix.h:20 2\n");
    buffer_free(&file);
    buffer_free(&part);
}
END_TEST

Suite *saved_lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("saved_lines", &tests);

    tcase_add_test(tests, speedscope_frames_have_their_lines);
    tcase_add_test(tests, recursion_collapses_whole_functions);
    tcase_add_test(tests, ticks_share_out_a_nodes_own_weight);
    tcase_add_test(tests, ticks_are_spread_evenly_over_time);
    tcase_add_test(tests, a_source_line_of_perf_belongs_to_the_frame_above_it);
    tcase_add_test(tests, each_line_of_a_pprof_location_has_its_own_file);
    return suite;
}
