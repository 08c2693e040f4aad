/* Other profilers' files, exported as folded stacks and compared with what their own tools say. */
#include "tests/support/reading.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

typedef void frame_rewriter(struct buffer *out, const char *frame, size_t depth);

static const char *file_text(const char *relative)
{
    return (const char *)read_whole_file(corpus_path(relative)).data;
}

static const char *output_of(struct run run)
{
    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.out;
}

/* The other tools write the arguments of processes, which are left out by default. */
static const char *exported(const char *relative)
{
    return output_of(STACKDIVE("export", corpus_path(relative), "--to", "folded", "--arguments"));
}

/* A frame for which `rewrite` adds nothing is left out. */
static const char *rewritten(const char *folded, frame_rewriter *rewrite, double scale)
{
    struct buffer out = { 0 };
    char *lines, *frames;
    for (char *line = strtok_r(arena_text(test_arena(), folded), "\n", &lines); line;
         line = strtok_r(NULL, "\n", &lines)) {
        char *weight = strrchr(line, ' ');
        size_t depth = 0, start = out.size;
        *weight++ = '\0';
        for (char *frame = strtok_r(line, ";", &frames); frame;
             frame = strtok_r(NULL, ";", &frames)) {
            size_t before = out.size;
            buffer_add_text(&out, before > start ? ";" : "");
            size_t name_start = out.size;
            rewrite(&out, frame, depth++);
            if (out.size == name_start)
                buffer_truncate(&out, before);
        }
        buffer_format(&out, " %.17g\n", strtod(weight, NULL) * scale);
    }
    const char *result = folded_normalised(buffer_text(&out), false);
    buffer_free(&out);
    return result;
}

static void keep(struct buffer *out, const char *frame, size_t depth)
{
    (void)depth;
    buffer_add_text(out, frame);
}

/* To what stackcollapse-perf.pl writes: the command, then bare symbols. */
static void as_collapsed(struct buffer *out, const char *frame, size_t depth)
{
    const char *symbol = strchr(frame, '!');
    if (depth == 0) {
        frame += strlen("Process ");
        buffer_add(out, frame, (size_t)(strrchr(frame, ' ') - frame));
    } else if (depth > 1 && strcmp(symbol, "!unknown") != 0) {
        buffer_add_text(out, symbol + 1);
    } else if (depth > 1) {
        const char *format = strcmp(frame, "kernel.kallsyms!unknown") == 0 ? "[[%.*s]]" : "[%.*s]";
        buffer_format(out, format, (int)(symbol - frame), frame);
    }
}

/* Compares line by line, so that a failure shows the line. */
static void assert_same_stacks(const char *file, const char *got, const char *wanted,
                               double tolerance)
{
    while (*got || *wanted) {
        const char *got_line = test_format("%.*s", (int)strcspn(got, "\n"), got);
        const char *wanted_line = test_format("%.*s", (int)strcspn(wanted, "\n"), wanted);
        ck_assert_msg(*got && *wanted, "%s: unmatched %.900s%.900s", file, got_line, wanted_line);
        const char *got_weight = strrchr(got_line, ' '), *wanted_weight = strrchr(wanted_line, ' ');
        bool is_same = bytes_equal(bytes_of(got_line, (size_t)(got_weight - got_line)),
                                   bytes_of(wanted_line, (size_t)(wanted_weight - wanted_line))) &&
                       fabs(strtod(got_weight, NULL) - strtod(wanted_weight, NULL)) <= tolerance;
        ck_assert_msg(is_same, "%s: got\n%.900s\nwanted\n%.900s", file, got_line, wanted_line);
        got += strlen(got_line) + 1;
        wanted += strlen(wanted_line) + 1;
    }
}

static void check_field_case(yajl_val field_case)
{
    const char *file = test_format("field/%s", json_text(field_case, "file"));
    if (json_find(field_case, "refuse")) {
        struct run run = STACKDIVE("export", corpus_path(file), "--to", "folded");
        ck_assert_int_eq(run.status, 3);
        assert_contains(run.err + strlen(corpus_path(file)), json_text(field_case, "refuse"));
        return;
    }
    yajl_val stacks = json_at(field_case, "folded");
    const char *wanted = "";
    for (size_t i = 0; i < stacks->u.object.len; i++)
        wanted = test_format("%s%s %.17g\n", wanted, stacks->u.object.keys[i],
                             YAJL_GET_DOUBLE(stacks->u.object.values[i]));
    const char *got = rewritten(exported(file), strstr(file, ".perf.") ? as_collapsed : keep, 1);
    assert_same_stacks(file, got, folded_normalised(wanted, false), 0);
}

START_TEST(field_cases_give_their_stacks_or_refusal)
{
    char *cases = arena_text(test_arena(), file_text("field/cases.jsonl")), *state;
    int count = 0;
    for (char *line = strtok_r(cases, "\n", &state); line;
         line = strtok_r(NULL, "\n", &state), count++)
        check_field_case(json_parse(line));
    ck_assert_int_ge(count, 20);
}
END_TEST

START_TEST(perf_script_events_add_up_over_sources)
{
    glob_t found;
    ck_assert_int_eq(glob(corpus_path("perf-script/*.dump"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *name = strrchr(path, '/') + 1, *got = "";
        struct bytes file = read_whole_file(path);
        struct reading reading = read_saved(file, (struct reading_options){ 0 });
        ck_assert_msg(!reading.is_damaged && !*reading.error, "%s: %s%s", name, reading.error,
                      reading.warnings);
        char *state, *sources = arena_text(test_arena(), reading.sources);
        for (char *source = strtok_r(sources, " ", &state); source;
             source = strtok_r(NULL, " ", &state)) {
            *strrchr(source, ':') = '\0';
            /* TraceEvent counts perf's samples, where we weigh them by their periods. */
            got = test_format("%s%s", got,
                              output_of(STACKDIVE("export", path, "--to", "folded", "--source",
                                                  source, "--weight", "samples")));
        }
        const char *wanted = file_text(
            test_format("perf-script/stacks/%.*s.events.folded.gz", (int)strcspn(name, "."), name));
        assert_same_stacks(name, folded_normalised(got, false), folded_normalised(wanted, false),
                           0);
    }
    globfree(&found);
}
END_TEST

static const struct {
    const char *file, *stacks;
} perfview_files[] = {
    { "dotnet-info.strace.perfview.xml", "dotnet-info.strace" },
    { "ls.strace.perfview.xml", "ls.strace" },
    { "perf.strace.perfview.xml", "perf.strace" },
    { "net452-x64-cpu.perfView.xml.zip", "net452-x64-cpu" },
    { "shop-async-cpu.perfView.json", "shop-async-cpu" },
    { "shop-async-literal.perfView.xml", "shop-async-literal" },
};

START_TEST(perfview_files_match_traceevent)
{
    const char *file = test_format("perfview-xml/%s", perfview_files[_i].file);
    const char *wanted = file_text(
        test_format("perfview-xml/stacks/%s.stacks.folded.gz", perfview_files[_i].stacks));
    assert_same_stacks(file, exported(file), wanted, 0.001);
}
END_TEST

static const struct {
    const char *name, *extension;
    double per_unit; /* of the expected file's units in one of ours */
} other_files[] = {
    { "vertx", "txt", 1 },           { "evented", "json", 1 },      { "two-sampled", "json", 1e-3 },
    { "node10", "cpuprofile", 1e3 }, { "go-simple", "pprof", 1e6 }, { "go-inline", "pprof", 1e6 },
};

START_TEST(other_files_match_their_own_tools)
{
    const char *file = test_format("other/%s.%s", other_files[_i].name, other_files[_i].extension);
    const char *wanted = file_text(test_format("other/%s.folded", other_files[_i].name));
    assert_same_stacks(file, rewritten(exported(file), keep, other_files[_i].per_unit),
                       folded_normalised(wanted, false), 0);
}
END_TEST

static const char *const perf_files[] = { "perf-header", "perf-rust", "perf-system" };

START_TEST(perf_periods_match_stackcollapse)
{
    const char *path = corpus_path(test_format("other/%s.txt", perf_files[_i]));
    const char *got = output_of(STACKDIVE("export", path, "--to", "folded", "--weight", "period"));
    const char *wanted = file_text(test_format("other/%s.folded", perf_files[_i]));
    assert_same_stacks(path, rewritten(got, as_collapsed, 1), folded_normalised(wanted, false), 0);
}
END_TEST

/* speedscope's folded stacks do not tell the functions of one name apart. */
static void without_file(struct buffer *out, const char *frame, size_t depth)
{
    const char *file = strstr(frame, " (");
    (void)depth;
    buffer_add(out, frame, file ? (size_t)(file - frame) : strlen(frame));
}

static const char *without_v8_states(const char *folded, double scale)
{
    struct buffer kept = { 0 };
    char *state;
    for (char *line = strtok_r(arena_text(test_arena(), folded), "\n", &state); line;
         line = strtok_r(NULL, "\n", &state)) {
        if (!strstr(line, "(program)") && !strstr(line, "(garbage collector)") &&
            !strstr(line, "(idle)"))
            buffer_format(&kept, "%s\n", line);
    }
    const char *result = rewritten(kept.data, without_file, scale);
    buffer_free(&kept);
    return result;
}

/* speedscope moves V8's own states under the previous stack. */
START_TEST(a_real_v8_profile_matches_speedscope)
{
    assert_same_stacks("sucrase", without_v8_states(exported("other/sucrase.cpuprofile"), 1e3),
                       without_v8_states(file_text("other/sucrase.folded"), 1), 0);
}
END_TEST

START_TEST(a_large_pprof_has_the_total_and_stacks_of_go_pprof)
{
    size_t stacks = 0;
    for (const char *at = exported("other/go-large.pprof"); (at = strchr(at, '\n')); at++)
        stacks++;
    ck_assert_uint_eq(stacks, 20362);
    ck_assert_double_eq(
        json_number(STACKDIVE_JSON("top", corpus_path("other/go-large.pprof")), "total"), 240290);
}
END_TEST

static const char *const round_trip_files[] = {
    "perfview-xml/shop-async.speedscope.json",
    "perfview-xml/perf.strace.perfview.xml",
    "perfview-xml/net452-x64-cpu.perfView.xml.zip",
    "other/perf-rust.txt",
    "field/negative-values.pb.gz",
};

START_TEST(real_files_survive_every_round_trip)
{
    static const char *const formats[] = { "folded", "perfview", "speedscope", "pprof" };
    const char *file = round_trip_files[_i], *wanted = exported(file);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *copy = scratch_path(formats[i]);
        output_of(
            STACKDIVE("export", corpus_path(file), "--to", formats[i], "-o", copy, "--arguments"));
        assert_same_stacks(formats[i],
                           output_of(STACKDIVE("export", copy, "--to", "folded", "--arguments")),
                           wanted, 0);
    }
}
END_TEST

Suite *saved_stacks_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("saved_stacks", &tests);
    tcase_add_test(tests, field_cases_give_their_stacks_or_refusal);
    tcase_add_test(tests, perf_script_events_add_up_over_sources);
    tcase_add_loop_test(tests, perfview_files_match_traceevent, 0, (int)COUNT_OF(perfview_files));
    tcase_add_loop_test(tests, other_files_match_their_own_tools, 0, (int)COUNT_OF(other_files));
    tcase_add_loop_test(tests, perf_periods_match_stackcollapse, 0, (int)COUNT_OF(perf_files));
    tcase_add_test(tests, a_real_v8_profile_matches_speedscope);
    tcase_add_test(tests, a_large_pprof_has_the_total_and_stacks_of_go_pprof);
    tcase_add_loop_test(tests, real_files_survive_every_round_trip, 0,
                        (int)COUNT_OF(round_trip_files));
    return suite;
}
