/* Any bytes as a file: every reader, every source, and the reports on top of them. */
#include "options/config.h"
#include "report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_report(const char *name, const struct report_request *request)
{
    struct report_outcome outcome = { 0 };
    struct error error = { 0 };
    struct report report = report_named(name);
    report_write(&report, request, NULL, &outcome, &error);
    report_outcome_free(&outcome);
}

/* Doing everything to every input would be ten times slower, so `choice` picks. */
static void look_at(struct document *document, const struct config *config, uint64_t choice,
                    FILE *out)
{
    static const char *const reports[] = { "summary", "info",   "exceptions", "events",
                                           "methods", "frames", "tree",       "top",
                                           "regions", "tags",   "lines",      "operations",
                                           "threads", "waits",  "gcs",        "counters",
                                           "timeline" };
    struct options options = {
        .query.selection.source.declared = { config->sources.items, config->sources.count },
        .display.limit = { true, 200 },
    };
    struct arena arena = { 0 };
    struct source_listing *sources;
    size_t count =
        document_list_sources(document, options.query.selection.source.declared, &arena, &sources);
    if (count > 0)
        options.query.selection.source.name = sources[(choice >> 32) % count].name;

    struct report_request request = { .document = document, .options = &options, .out = out };
    write_report(reports[choice % COUNT_OF(reports)], &request);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = { 0 };
    struct input *input = input_of_bytes("fuzz", bytes_of(data, size), &error);
    struct document *document = input ? document_of_input(input, NULL, NULL, &error) : NULL;
    if (!document)
        return 0;

    struct config config;
    FILE *out = fopen("/dev/null", "w");
    if (config_load(&config, NULL, &error))
        look_at(document, &config, bytes_hash(bytes_of(data, size)), out);
    config_free(&config);
    fclose(out);
    document_close(document);
    return 0;
}
