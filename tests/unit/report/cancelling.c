/*
 * Cancels reports at seeded moments. The inputs are just large enough for relays and side tasks to
 * start their threads. Where a moment falls varies from run to run, and any place must do.
 */
#include "os/clock.h"
#include "os/thread.h"
#include "report/report.h"
#include "tests/support/call_builder.h"
#include "tests/support/source_text.h"
#include "tests/support/stack_query.h"

#include <time.h>

enum { MOMENTS = 6 };

static struct buffer many_calls(uint64_t *seed)
{
    struct buffer calls = { 0 }, xml = { 0 };
    for (int thread = 1; thread <= 3; thread++) {
        buffer_format(&calls, "@%d{", thread);
        for (int chain = 0; chain < 3000; chain++) {
            for (int depth = 0; depth < 5; depth++)
                buffer_format(&calls, "m%u{", random_below(seed, 8));
            buffer_format(&calls, "leaf%u}}}}} ", random_below(seed, 50));
        }
        buffer_add_text(&calls, "} ");
    }
    calls_xml(&xml, buffer_text(&calls));
    buffer_free(&calls);
    return xml;
}

static struct buffer many_events(uint64_t *seed)
{
    static const uint64_t places[] = { IN_MAIN, IN_LOAD, IN_PARSE, IN_RUNNER };
    struct nettrace_builder *trace = nettrace_of_app();
    for (int event = 0; event < 25000; event++) {
        uint64_t stack[6];
        for (size_t i = 0; i < COUNT_OF(stack); i++)
            stack[i] = places[random_below(seed, COUNT_OF(places))];
        nettrace_at(trace, 2 + event);
        nettrace_as(trace, 100, 1 + random_below(seed, 4));
        if (event % 50 == 0)
            nettrace_clr(trace, 80, 1, CLR_EXCEPTION("A", "why", 0), STACK(stack[0], IN_MAIN));
        else
            nettrace_sample(trace, true, (struct addresses){ stack, COUNT_OF(stack) });
    }
    return nettrace_finish(trace);
}

static const struct scenario {
    struct buffer (*make_file)(uint64_t *seed);
    const char *report, *arguments;
} scenarios[] = {
    { many_calls, "tree", "--unique sibling --depth 4" },
    { many_calls, "tree", "--unique subtree --include leaf7" },
    { many_calls, "top", "--invert --unique adopt" },
    { many_calls, "export", "--to debugtools --raw" },
    { many_calls, "export", "--to folded" },
    { many_calls, "export", "--to svg" },
    { many_events, "export", "--to perfview --unique first" },
    { many_events, "export", "--to pprof --source activities" },
    { many_events, "export", "--to speedscope --source any" },
    { many_events, "events", "--format csv --unlimited --thread 2" },
    { many_events, "summary", "" },
};

struct trial {
    const struct scenario *scenario;
    struct buffer file;
    struct document *document; /* NULL until it has opened */
};

static bool open_unless_open(struct trial *trial, struct progress *progress, struct error *error)
{
    if (!trial->document)
        trial->document = document_of_input(input_of_bytes("in", buffer_bytes(&trial->file), error),
                                            NULL, progress, error);
    return trial->document;
}

/* The output and then the warnings; NULL when it was cancelled. */
static const char *answer_of(struct trial *trial, struct progress *progress)
{
    struct options options = options_of_line(trial->scenario->arguments);
    struct report_request request = { .options = &options,
                                      .progress = progress,
                                      .out = fopen(scratch_path("out"), "w") };
    struct report report = report_named(trial->scenario->report);
    struct report_outcome outcome = { 0 };
    struct error error = { 0 };
    bool done = open_unless_open(trial, progress, &error);

    request.document = trial->document;
    done = done && report_write(&report, &request, NULL, &outcome, &error);
    ck_assert_msg(done || error.kind == ERROR_CANCELLED, "%s", error.message);
    fclose(request.out);

    const char *answer = NULL;
    if (done) {
        struct bytes output = read_whole_file(scratch_path("out"));
        answer = test_format("%zu bytes with the hash %ju, and %zu warnings", output.size,
                             (uintmax_t)bytes_hash(output), outcome.warnings.list.count);
    }
    report_outcome_free(&outcome);
    return answer;
}

struct canceller {
    struct progress progress;
    double delay_ms;
};

static void cancel_later(void *context)
{
    struct canceller *canceller = context;
    long long nanoseconds = (long long)(canceller->delay_ms * 1e6), second = 1000000000;
    nanosleep(&(struct timespec){ nanoseconds / second, nanoseconds % second }, NULL);
    canceller->progress.cancelled = true;
}

static void assert_survives_cancel(struct trial *trial, double delay_ms, const char *wanted)
{
    struct canceller canceller = { .delay_ms = delay_ms };
    struct thread *thread = thread_start(cancel_later, &canceller);
    ck_assert(thread);
    const char *answer = answer_of(trial, &canceller.progress);
    thread_join(thread);

    if (answer)
        ck_assert_str_eq(answer, wanted);
    ck_assert_pstr_eq(answer_of(trial, NULL), wanted);
}

static void close_document(struct trial *trial)
{
    document_close(trial->document);
    trial->document = NULL;
}

START_TEST(a_cancelled_report_is_whole_or_fails_and_a_repeat_is_right)
{
    uint64_t seed = 1 + (uint64_t)_i;
    struct trial trial = { &scenarios[_i], .file = scenarios[_i].make_file(&seed) };
    struct error error;

    double start_ms = steady_clock_ms();
    ck_assert(open_unless_open(&trial, NULL, &error));
    double opening_ms = steady_clock_ms() - start_ms;
    const char *wanted = answer_of(&trial, NULL);
    double report_ms = steady_clock_ms() - start_ms - opening_ms;
    ck_assert_ptr_null(answer_of(&trial, &(struct progress){ .cancelled = true }));

    close_document(&trial);
    assert_survives_cancel(&trial, opening_ms * random_below(&seed, 100) / 100, wanted);
    for (int moment = 0; moment < MOMENTS; moment++) {
        /* The first report on a recording leaves sources behind in it; on calls it leaves nothing.
         */
        if (trial.document->events)
            close_document(&trial);
        ck_assert(open_unless_open(&trial, NULL, &error));
        double share = (moment + random_below(&seed, 100) / 100.0) / MOMENTS;
        assert_survives_cancel(&trial, share * report_ms, wanted);
    }
    close_document(&trial);
    buffer_free(&trial.file);
}
END_TEST

Suite *cancelling_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("cancelling", &tests);
    tcase_add_loop_test(tests, a_cancelled_report_is_whole_or_fails_and_a_repeat_is_right, 0,
                        COUNT_OF(scenarios));
    return suite;
}
