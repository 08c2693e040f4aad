/*
 * Every source of every recording against the stacks that TraceEvent computes, and known answers.
 */
#include "base/array.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/text.h"
#include "pattern/regex.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <glob.h>
#include <math.h>

/* Where the expected stacks keep a defect of TraceEvent's. Every entry that fits applies. */
static const struct defect {
    const char *files; /* an expression on FOLDER/stacks/NAME.VIEW */
    const char *free_text; /* an expression for what is taken out of each stack, or NULL */
    const char *left_out; /* an expression for the stacks that are not compared, or NULL */
    double misplaced; /* how much weight may lie on another stack */
} defects[] = {
    /* It says that every process of a Linux recording has 32 bits. */
    { "universal-v6", "^process(32|64)", NULL, 0 },
    /* It takes the time of a wait on Linux for its end, and fills the gaps with CPU time. */
    { "universal-v6.thread-time", NULL, ";cpu_time$", 0 },
    /* It lets one sample last through 90 rounds that held no thread at all. */
    { "dotnetcore3.0-win-x64-objver4.thread-time", NULL, NULL, 145 },
    /* It gives the CPU of the previous switch in. */
    { "thread-time-ready", "unblocked on cpu \\d+", NULL, 0 },
    /* It takes catch blocks that log no end for activities that last to the end of the trace. */
    { "truth.thread-time-activities", ";\\((non-)?activities\\)|;activity exceptionhandling[^;]*",
      NULL, 0 },
    /* It nests requests that run side by side, so that only the first has gaps of its own. */
    { "truth.thread-time-activities", ";activity request[^;]*(?=;activity request)",
      ";unknown_async$", 0 },
    /*
     * It splits the threads that log a rundown, each part with its own CPU time and role, and the
     * kernel halves that wait at that moment lose their user half.
     */
    { "etl/stacks/(net|slow|filtrace)", "(?<=\\d\\))( cpu=\\d+ms)?( \\([^;]*\\))?(?=;)", NULL, 0 },
    { "net.4.5.x86.(cpu|any)", NULL, NULL, 44 },
    { "slow-ppt-trace", NULL, NULL, 112 },
    { "filtrace-diskio", "(?<=;thread \\(57200\\));.*(?=;)", NULL, 0 },
    /* The same in 6 samples; and it leaves code unnamed if its stack key outlives its image. */
    { "net.4.5.2.x64.cpu", NULL, NULL, 62 },
    { "net.4.5.2.x64.any", NULL, NULL, 110 },
    /* It counts gaps in the switches as CPU time, and blames a packet that never came. */
    { "filtrace-diskio.thread-time", NULL, ";cpu_time$", 0.01 },
};

struct balance {
    struct intern stacks;
    ARRAY(double) expected;
    ARRAY(double) found;
    ARRAY(struct regex *) free_texts;
    ARRAY(struct regex *) left_out;
    double misplaced;
    bool has_rounds; /* it is the thread time of a nettrace */
    struct map steady_threads; /* the ids of those that every round of the sampler holds */
    size_t other_threads;
};

static struct regex *compiled(const char *expression)
{
    struct error error;
    struct regex *regex = regex_compile(expression, 0, &error);

    ck_assert_msg(regex, "%s", error.message);
    return regex;
}

static void allow_defects(struct balance *balance, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(defects); i++) {
        struct regex *files = compiled(defects[i].files);
        if (regex_matches(files, path)) {
            if (defects[i].free_text)
                ARRAY_PUSH(balance->free_texts, compiled(defects[i].free_text));
            if (defects[i].left_out)
                ARRAY_PUSH(balance->left_out, compiled(defects[i].left_out));
            balance->misplaced += defects[i].misplaced;
        }
        regex_free(files);
    }
}

static void take_out(struct regex *regex, char *text)
{
    while (*text && regex_matches(regex, text)) {
        struct bytes match = regex_capture(regex, 0);
        text += (const char *)match.data - text;
        memmove(text, text + match.size, strlen(text + match.size) + 1);
        text += match.size == 0;
    }
}

/* The case of a module's name carries no meaning. NONE for a stack that is left out. */
static uint32_t stack_id(struct balance *balance, char *stack)
{
    for (char *c = stack; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (size_t i = 0; i < balance->free_texts.count; i++)
        take_out(balance->free_texts.items[i], stack);
    for (size_t i = 0; i < balance->left_out.count; i++)
        if (regex_matches(balance->left_out.items[i], stack))
            return NONE;
    return intern_add(&balance->stacks, bytes_of_text(stack));
}

static void add_lines(struct balance *balance, const char *folded, bool is_expected)
{
    char *text = copy_text(folded), *rest = NULL;

    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *space = strrchr(line, ' ');
        double weight = strtod(space, NULL);
        *space = '\0';
        uint32_t id = stack_id(balance, line);
        ARRAY_EXTEND(balance->expected, intern_count(&balance->stacks));
        ARRAY_EXTEND(balance->found, intern_count(&balance->stacks));
        if (id != NONE)
            (is_expected ? balance->expected.items : balance->found.items)[id] += weight;
    }
    free(text);
}

/*
 * TraceEvent lets a sample last until its thread is next seen, however many rounds lack it, and
 * drops the last one. So its figures are exact only for threads that are in every round. For the
 * others ours may be any less, and more by that last sample.
 */
#define LONGEST_LAST_SAMPLE_MS 6.0

struct sampled_thread {
    size_t count;
    double last_ms;
};

static void find_steady_threads(struct balance *balance, const char *recording)
{
    const char *rows = STACKDIVE("events", recording, "--event", "*SampleProfiler", "--format",
                                 "csv", "--unlimited")
                           .out;
    struct intern threads = { 0 };
    ARRAY(struct sampled_thread) seen = { 0 };
    struct sampled_thread most = { 0 };

    for (const char *row = strchr(rows, '\n'); row && row[1]; row = strchr(row, '\n')) {
        most.last_ms = strtod(row, NULL);
        for (int column = 0; column < 3; column++)
            row = strchr(row, ',') + 1;
        uint32_t thread = intern_add(&threads, bytes_of(row, strcspn(row, ",")));
        ARRAY_EXTEND(seen, (size_t)thread + 1);
        seen.items[thread] = (struct sampled_thread){ seen.items[thread].count + 1, most.last_ms };
        most.count = MAX(most.count, seen.items[thread].count);
    }
    for (uint32_t i = 0; i < seen.count; i++) {
        if (seen.items[i].count == most.count && seen.items[i].last_ms > most.last_ms - 0.5)
            map_put(&balance->steady_threads, strtoull(intern_text(&threads, i), NULL, 10), 1);
        else
            balance->other_threads++;
    }
    balance->has_rounds = true;
    ARRAY_FREE(seen);
    intern_free(&threads);
}

static bool may_miss_rounds(const struct balance *balance, const char *stack)
{
    const char *thread = strstr(stack, ";thread (");

    return balance->has_rounds && thread && !text_ends_with(stack, ";await_time") &&
           map_get(&balance->steady_threads, strtoull(strchr(thread, '(') + 1, NULL, 10)) == NONE;
}

/* TraceEvent keeps each sample as a 32-bit float. */
static void check_balance(const struct balance *balance, const char *path)
{
    double lacking = 0, surplus = 0, last_samples = 0;
    const char *example = "";

    for (uint32_t id = 0; id < intern_count(&balance->stacks); id++) {
        double expected = balance->expected.items[id], excess = balance->found.items[id] - expected;
        if (fabs(excess) <= 0.001 + 1e-5 * expected)
            continue;
        if (may_miss_rounds(balance, intern_text(&balance->stacks, id))) {
            last_samples += MAX(excess, 0);
            continue;
        }
        *(excess < 0 ? &lacking : &surplus) += fabs(excess);
        example = intern_text(&balance->stacks, id);
    }
    ck_assert_uint_gt(intern_count(&balance->stacks), 0);
    ck_assert_msg(last_samples <= LONGEST_LAST_SAMPLE_MS * (double)balance->other_threads,
                  "%s: %g ms more in threads that miss rounds", path, last_samples);
    ck_assert_msg(MAX(lacking, surplus) <= balance->misplaced,
                  "%s: %g lacking, %g surplus, as in %.300s", path, lacking, surplus, example);
}

static void free_balance(struct balance *balance)
{
    for (size_t i = 0; i < balance->free_texts.count; i++)
        regex_free(balance->free_texts.items[i]);
    for (size_t i = 0; i < balance->left_out.count; i++)
        regex_free(balance->left_out.items[i]);
    ARRAY_FREE(balance->free_texts);
    ARRAY_FREE(balance->left_out);
    ARRAY_FREE(balance->expected);
    ARRAY_FREE(balance->found);
    map_free(&balance->steady_threads);
    intern_free(&balance->stacks);
}

static const char *recording_named(const char *folder, const char *name)
{
    const char *path = NULL;
    glob_t files;

    ck_assert_int_eq(glob(corpus_path(test_format("%s/%s.*", folder, name)), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (!text_ends_with(files.gl_pathv[i], ".json"))
            path = test_format("%s", files.gl_pathv[i]);
    globfree(&files);
    return path;
}

static void check_view(const char *folder, const char *path)
{
    const char *file = path_base_name(path);
    char *name = arena_copy(test_arena(), bytes_of(file, strlen(file) - strlen(".folded.gz")));
    char *dot = strrchr(name, '.');
    const char *view = dot + 1;
    struct balance balance = { 0 };

    *dot = '\0';
    if (strcmp(view, "thread-time-activities") == 0)
        view = "activities";
    else if (strcmp(view, "thread-time-ready") == 0)
        view = "ready-thread";
    /* TraceEvent writes the arguments of processes, which are left out by default. */
    struct run run = STACKDIVE("export", recording_named(folder, name), "--to", "folded",
                               "--source", view, "--no-symbols", "--arguments");
    ck_assert_msg(run.status == 0, "%s: %s", path, run.err);
    allow_defects(&balance, path);
    if (strstr(file, ".thread-time") && !strstr(folder, "etl") && !strstr(file, "universal"))
        find_steady_threads(&balance, recording_named(folder, name));
    add_lines(&balance, (const char *)read_whole_file(path).data, true);
    add_lines(&balance, run.out, false);
    check_balance(&balance, path);
    free_balance(&balance);
}

static const char *const folders[] = { "etl", "etl/made", "nettrace", "recorded" };

START_TEST(every_view_equals_traceevents)
{
    glob_t views;

    ck_assert_int_eq(
        glob(corpus_path(test_format("%s/stacks/*.folded.gz", folders[_i])), 0, NULL, &views), 0);
    for (size_t i = 0; i < views.gl_pathc; i++)
        check_view(folders[_i], views.gl_pathv[i]);
    globfree(&views);
}
END_TEST

static yajl_val json_file(const char *relative)
{
    return json_parse((const char *)read_whole_file(corpus_path(relative)).data);
}

static const char *text_or_none(yajl_val value, const char *path)
{
    return json_text(value, path) ? json_text(value, path) : "none";
}

static const char *const made[] = { "startup", "x86", "cycles" };

START_TEST(exceptions_of_made_traces_are_as_constructed)
{
    static const char *const fields[] = { "type", "message", "status", "thrown_frame",
                                          "handled_frame" };
    yajl_val truth = json_file(test_format("etl/made/%s.truth.json", made[_i]));
    yajl_val found =
        STACKDIVE_JSON("exceptions", recording_named("etl/made", made[_i]), "--unlimited");

    ck_assert_uint_eq(json_length(found, "rows"), json_length(truth, "exceptions"));
    for (size_t row = 0; row < json_length(found, "rows"); row++)
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            ck_assert_str_eq(text_or_none(found, test_format("rows/%zu/%s", row, fields[i])),
                             text_or_none(truth, test_format("exceptions/%zu/%s", row, fields[i])));
}
END_TEST

static const char *const recorded[] = { "truth",      "pwsh-startup", "killed",
                                        "killed-cut", "crash",        "crash-abrupt" };

static double count_like(yajl_val found, yajl_val known)
{
    size_t handlers = json_length(known, "caught_in");
    const char *handler =
        handlers ? json_text(known, test_format("caught_in/%zu", handlers - 1)) : "none";
    double count = 0;

    for (size_t i = 0; i < json_length(found, "rows"); i++) {
        yajl_val row = json_at(found, test_format("rows/%zu", i));
        count += strcmp(json_text(row, "message"), json_text(known, "message")) == 0 &&
                 strcmp(json_text(row, "thrown_frame"), json_text(known, "thrown_in")) == 0 &&
                 strcmp(text_or_none(row, "handled_frame"), handler) == 0 &&
                 (strcmp(json_text(row, "status"), "Incomplete") == 0) == (handlers == 0);
    }
    return count;
}

START_TEST(exceptions_of_recordings_have_their_known_throwers_and_last_handlers)
{
    yajl_val truth = json_at(json_file("recorded/truth.json"), recorded[_i]);
    yajl_val found =
        STACKDIVE_JSON("exceptions", recording_named("recorded", recorded[_i]), "--unlimited");
    double total = 0;

    for (size_t i = 0; i < json_length(truth, "exceptions"); i++) {
        yajl_val known = json_at(truth, test_format("exceptions/%zu", i));
        ck_assert_double_eq(count_like(found, known), json_number(known, "count"));
        total += json_number(known, "count");
    }
    ck_assert_double_eq((double)json_length(found, "rows"), total);
}
END_TEST

static const char *const sampled[] = { "net.4.5.2.x64", "net.4.5.x86", "slow-ppt-trace",
                                       "filtrace-diskio" };

START_TEST(samples_are_counted_by_process)
{
    yajl_val expected =
        json_at(json_file(test_format("etl/expected/%s.json", sampled[_i])), "samples_by_pid");
    yajl_val info = STACKDIVE_JSON("info", recording_named("etl", sampled[_i]));
    size_t sampled_processes = 0;

    for (size_t i = 0; i < json_length(info, "processes"); i++) {
        yajl_val process = json_at(info, test_format("processes/%zu", i));
        if (json_number(process, "samples") == 0)
            continue;
        ck_assert_double_eq(
            json_number(process, "samples"),
            json_number(expected, test_format("%.0f", json_number(process, "pid"))));
        sampled_processes++;
    }
    ck_assert_uint_eq(sampled_processes, expected->u.object.len);
}
END_TEST

Suite *corpus_sources_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("corpus_sources", &tests);

    tcase_add_loop_test(tests, every_view_equals_traceevents, 0, COUNT_OF(folders));
    tcase_add_loop_test(tests, exceptions_of_made_traces_are_as_constructed, 0, COUNT_OF(made));
    tcase_add_loop_test(tests, exceptions_of_recordings_have_their_known_throwers_and_last_handlers,
                        0, COUNT_OF(recorded));
    tcase_add_loop_test(tests, samples_are_counted_by_process, 0, COUNT_OF(sampled));
    return suite;
}
