/* A document of a small part of a large file. */
#include "document/document.h"

#include "analysis/source_plan.h"
#include "analysis/sources/table.h"
#include "os/path.h"

/* A profile sample stands alone. Other sources pair events, and would pair them across the gaps. */
static bool is_served(const char *source)
{
    return strcmp(source, cpu_analysis.name) == 0;
}

bool document_excerpt_serves(const struct document *document, const struct source_choice *choice)
{
    return is_served(document_source_name(document, choice));
}

static bool open_events(struct document *document, const char *path, struct progress *progress)
{
    struct error ignored = { 0 };
    struct file *file =
        strcmp(path, "-") != 0 && path_is_file(path) ? file_open(path, &ignored) : NULL;

    if (!file || !(document->format = format_with_excerpts(file))) {
        file_close(file);
        return false;
    }
    struct read_request request = { .input = input_of_file(file, path, progress, &ignored),
                                    .trace = &document->trace,
                                    .progress = progress };
    document->input = request.input;
    return request.input &&
           (document->events = document->format->open_excerpt(&request, &document->excerpt));
}

struct document *document_open_excerpt(const char *path, const struct source_choice *wanted,
                                       uint64_t bytes, struct progress *progress)
{
    const char *source = source_choice_name(wanted);
    struct document *document = allocate(1, sizeof *document);
    struct error ignored = { 0 };

    *document = (struct document){ .generation = 1, .has_ended = true, .excerpt.bytes = bytes };
    if ((!source || is_served(source)) && open_events(document, path, progress)) {
        document->trace.format = document->format->name;
        document->recording =
            recording_new(&document->trace, document->events, input_name(document->input));
        if (recording_read(document->recording, wanted, progress, &ignored))
            return document;
    }
    document_close(document);
    return NULL;
}
