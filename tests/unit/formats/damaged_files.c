/* Every sample file, cut and damaged, through every source. Leaks show under AddressSanitizer. */
#include "options/config.h"
#include "query/result.h"
#include "tests/support/pack.h"
#include "tests/support/samples.h"
#include "tests/support/support.h"

enum { CUTS = 150, LAST_CUTS = 12, DAMAGED_COPIES = 150 };

enum outcome { REFUSED, DAMAGED, WHOLE };

struct trial {
    const struct sample_file *sample;
    struct buffer content;
    struct config config;
    const char *format; /* of the last file that opened */
    double weight; /* of all its sources */
};

static struct trial trial_of(int index)
{
    struct trial trial = { .sample = sample_file_at((size_t)index) };
    struct error error = { 0 };
    trial.content = sample_file_content(trial.sample);
    ck_assert_msg(config_load(&trial.config, scratch_text("config", "\n"), &error), "%s",
                  error.message);
    return trial;
}

static void trial_free(struct trial *trial)
{
    buffer_free(&trial->content);
    config_free(&trial->config);
}

static void run_every_source(struct trial *trial, struct document *document)
{
    struct arena arena = { 0 };
    struct source_listing *listing;
    struct query query = { .shape.no_symbols = true };
    struct error error = { 0 };
    query.selection.source.declared =
        (struct event_sources){ trial->config.sources.items, trial->config.sources.count };
    size_t count =
        document_list_sources(document, query.selection.source.declared, &arena, &listing);
    for (size_t i = 0; i < count; i++) {
        query.selection.source.name = listing[i].name;
        struct result *result = query_run(document, &query, NULL, NULL, &error);
        if (result) {
            trial->weight += result->tree.total[0];
            result_free(result);
        }
    }
    /* Readers look at the lines in a file only when it is read for them. */
    if (!document->events) {
        query.selection.source = (struct source_choice){ .with_lines = true };
        result_free(query_run(document, &query, NULL, NULL, &error));
    }
    document_exceptions(document, NULL, &error);
    arena_free(&arena);
}

static enum outcome open_and_run(struct trial *trial, struct bytes file)
{
    struct error error = { 0 };
    struct input *input = input_of_bytes("sample", file, &error);
    struct document *document = input ? document_of_input(input, NULL, NULL, &error) : NULL;
    if (!document) {
        ck_assert_msg((error.kind == ERROR_INPUT || error.kind == ERROR_TRUNCATED) &&
                          strstr(error.message, "sample: ") && !strchr(error.message, '\n'),
                      "%s: a poor refusal: %s", trial->sample->name, error.message);
        return REFUSED;
    }
    trial->format = document->format->name;
    run_every_source(trial, document);
    bool is_damaged = warnings_count(&document->trace.warnings, WARNING_DAMAGE) > 0;
    document_close(document);
    return is_damaged ? DAMAGED : WHOLE;
}

START_TEST(every_input_format_has_a_sample)
{
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++) {
        bool has_sample = false;
        for (size_t k = 0; k < sample_file_count(); k++)
            has_sample |= strcmp(sample_file_at(k)->format, format->name) == 0;
        ck_assert_msg(has_sample || !format->probe, "no sample of %s", format->name);
    }
}
END_TEST

START_TEST(a_sample_is_whole_and_has_stacks)
{
    struct trial trial = trial_of(_i);
    ck_assert_msg(open_and_run(&trial, buffer_bytes(&trial.content)) == WHOLE, "%s",
                  trial.sample->name);
    ck_assert_str_eq(trial.format, trial.sample->format);
    ck_assert_double_gt(trial.weight, 0);
    trial_free(&trial);
}
END_TEST

static void try_cut(struct trial *trial, size_t size)
{
    enum outcome outcome = open_and_run(trial, bytes_of(trial->content.data, size));
    ck_assert_msg(outcome != WHOLE || !trial->sample->shows_cuts,
                  "%s passes as whole when cut to %zu of %zu bytes", trial->sample->name, size,
                  trial->content.size);
}

START_TEST(a_cut_file_never_passes_as_whole)
{
    struct trial trial = trial_of(_i);
    uint64_t seed = 6;
    size_t size = trial.content.size, step = size / CUTS + 1;
    for (size_t start = 0; start + step < size; start += step)
        try_cut(&trial, start + random_below(&seed, (uint32_t)step));
    for (size_t missing = 1; missing <= LAST_CUTS; missing++)
        try_cut(&trial, size - missing);
    /* Where a buffer or block may end. */
    for (size_t cut = 512; cut < size; cut += 512)
        try_cut(&trial, cut);
    trial_free(&trial);
}
END_TEST

static void damage(uint8_t *file, uint32_t size, uint64_t *seed)
{
    static const uint8_t telling[] = { 0, 1, 0x7F, 0x80, 0xFF, '-', '9', 'e', '[', '{', '"', '\n' };
    uint32_t at = random_below(seed, size), from = random_below(seed, size);
    size_t length = 1 + random_below(seed, 8);
    length = MIN(length, size - MAX(at, from));
    switch (random_below(seed, 4)) {
    case 0:
        file[at] ^= (uint8_t)(1 << random_below(seed, 8));
        break;
    case 1:
        file[at] = telling[random_below(seed, sizeof telling)];
        break;
    case 2:
        memset(file + at, from % 2 ? 0xFF : 0, length);
        break;
    default:
        memmove(file + at, file + from, length);
    }
}

static void try_damaged_copies(struct trial *trial)
{
    struct buffer copy = { 0 };
    uint64_t seed = 7;
    size_t noticed = 0;
    for (int round = 0; round < DAMAGED_COPIES; round++) {
        buffer_truncate(&copy, 0);
        buffer_add(&copy, trial->content.data, trial->content.size);
        for (int places = 1 + round % 4; places > 0; places--)
            damage((uint8_t *)copy.data, (uint32_t)copy.size, &seed);
        noticed += open_and_run(trial, buffer_bytes(&copy)) != WHOLE;
    }
    ck_assert_uint_gt(noticed, 0);
    buffer_free(&copy);
}

START_TEST(damaged_bytes_are_read_or_refused)
{
    struct trial trial = trial_of(_i);
    try_damaged_copies(&trial);
    trial_free(&trial);
}
END_TEST

START_TEST(a_cancelled_read_gives_no_document)
{
    struct trial trial = trial_of(_i);
    struct progress progress = { .cancelled = true };
    struct error error = { 0 };
    struct input *input = input_of_bytes("sample", buffer_bytes(&trial.content), &error);
    ck_assert_msg(!document_of_input(input, NULL, &progress, &error), "%s", trial.sample->name);
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    trial_free(&trial);
}
END_TEST

/*
 * Lines hide a cut of their own, so only the packing can tell. ETL is unpacked before it is read.
 */
static const char *const packed_samples[] = { "stacks.folded", "plain.etl" };

static struct trial packed_trial(const char *sample, enum packing packing)
{
    int index = 0;
    while (strcmp(sample_file_at((size_t)index)->name, sample) != 0)
        index++;
    struct trial trial = trial_of(index);
    struct buffer plain = trial.content;
    trial.content = pack_files(packing, &(struct packed_file){ sample, buffer_bytes(&plain) }, 1);
    buffer_free(&plain);
    return trial;
}

/* An archive ends in padding or a directory, which it can do without. */
START_TEST(a_packed_file_that_passes_as_whole_has_lost_nothing)
{
    struct trial trial = packed_trial(packed_samples[_i / PACKING_COUNT], _i % PACKING_COUNT);
    ck_assert_int_eq(open_and_run(&trial, buffer_bytes(&trial.content)), WHOLE);
    double whole_weight = trial.weight;
    uint64_t seed = 8;
    uint32_t step = (uint32_t)trial.content.size / CUTS + 1;
    for (size_t size = 1; size < trial.content.size; size += 1 + random_below(&seed, 2 * step)) {
        trial.weight = 0;
        enum outcome outcome = open_and_run(&trial, bytes_of(trial.content.data, size));
        ck_assert_msg(outcome != WHOLE || trial.weight == whole_weight,
                      "loses weight in silence when cut to %zu of %zu bytes", size,
                      trial.content.size);
    }
    try_damaged_copies(&trial);
    trial_free(&trial);
}
END_TEST

Suite *damaged_files_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("damaged_files", &tests);
    int count = (int)sample_file_count();
    tcase_add_test(tests, every_input_format_has_a_sample);
    tcase_add_loop_test(tests, a_sample_is_whole_and_has_stacks, 0, count);
    tcase_add_loop_test(tests, a_cut_file_never_passes_as_whole, 0, count);
    tcase_add_loop_test(tests, damaged_bytes_are_read_or_refused, 0, count);
    tcase_add_loop_test(tests, a_cancelled_read_gives_no_document, 0, count);
    tcase_add_loop_test(tests, a_packed_file_that_passes_as_whole_has_lost_nothing, 0,
                        (int)COUNT_OF(packed_samples) * PACKING_COUNT);
    return suite;
}
