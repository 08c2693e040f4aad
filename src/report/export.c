/* `export`: the filtered stacks, in another tool's format. */
#include "report/export.h"
#include "base/text.h"
#include "os/path.h"
#include "os/process.h"
#include "os/text_support.h"
#include "report/report.h"

static const struct format *guess_from_name(const char *path)
{
    const struct format *format, *best = NULL;
    for (size_t i = 0; path && (format = format_at(i)); i++) {
        if (format->write && text_ends_with_any_case(path, format->extension) &&
            (!best || strlen(format->extension) > strlen(best->extension)))
            best = format;
    }
    return best;
}

const struct format *export_format(const struct options *options, struct error *error)
{
    const struct format *format = options->settings.to ? format_named(options->settings.to)
                                                       : guess_from_name(options->settings.output);
    if (format && format->write)
        return format;

    struct buffer known = { 0 };
    for (size_t i = 0; (format = format_at(i)); i++) {
        if (format->write)
            buffer_format(&known, "%s%s", known.size ? ", " : "", format->name);
    }
    if (options->settings.to)
        error_set(error, ERROR_USAGE, "--to: '%s' is not one of %s", options->settings.to,
                  buffer_text(&known));
    else
        error_set(error, ERROR_USAGE, "export needs --to with one of %s", buffer_text(&known));
    buffer_free(&known);
    return NULL;
}

/* Three ways of shaping compare frames, and would take two lines of a function for two functions.
 */
bool export_has_lines(const struct options *options, const struct format *format)
{
    const struct query_shape *shape = &options->query.shape;
    return format->writes_lines && !shape->no_symbols && shape->recursion != RECURSION_COLLAPSE &&
           !shape->fold_percent.is_set && shape->unique == UNIQUE_OFF;
}

const char *export_path_in(struct arena *arena, const char *folder, const char *input,
                           const struct format *format, bool raw)
{
    const char *name = strcmp(input, "-") == 0 ? "trace" : path_base_name(input);
    int stem = (int)strcspn(name + (name[0] == '.'), ".") + (name[0] == '.');
    const char *extension = format->extension;
    if (raw && text_ends_with(extension, ".gz"))
        extension = strcmp(extension, ".gz") == 0
                        ? ".xml"
                        : arena_copy(arena, bytes_of(extension, strlen(extension) - strlen(".gz")));

    const char *start =
        arena_format(arena, "%s%s%.*s", folder, *path_last_part(folder) ? "/" : "", stem, name);
    const char *path = arena_format(arena, "%s%s", start, extension);
    for (unsigned number = 2; path_is_taken(path); number++)
        path = arena_format(arena, "%s-%u%s", start, number, extension);
    return path;
}

static bool refuse_binary(const struct format *format, struct error *error)
{
    return FAIL(error, ERROR_USAGE,
                "%s is binary, and would garble the terminal; name a file with -o", format->name);
}

/* Keeps the lines and tabs, and spells out any other control character. `text` is cut up. */
static void put_printable(char *text, FILE *out)
{
    struct buffer line = { 0 };
    while (*text) {
        size_t size = strcspn(text, "\n\t");
        char end = text[size];
        text[size] = '\0';
        buffer_truncate(&line, 0);
        text_add_printable(&line, text, false);
        buffer_add(&line, &end, end != '\0');
        fputs(buffer_text(&line), out);
        text += size + (end != '\0');
    }
    buffer_free(&line);
}

/* A file gets every name as it is, but a terminal would obey what a name may hold. */
static bool write_to_terminal(const struct format *format, struct write_request request,
                              struct error *error)
{
    FILE *terminal = request.out;
    struct capture capture = { 0 };
    if (!capture_open(&capture, error))
        return false;
    request.out = capture.stream;
    bool written = format->write(&request, error);
    written = capture_close(&capture, error) && written;
    if (written && strlen(capture.text) < capture.size)
        written = refuse_binary(format, error);
    if (written)
        put_printable(capture.text, terminal);
    free(capture.text);
    return written;
}

static bool run_export(struct report_run *run, struct error *error)
{
    const struct format *format = export_format(run->options, error);
    if (!format)
        return false;
    bool is_terminal = goes_to_terminal(run->request->out);
    if (is_terminal && format->writes_binary && !run->options->settings.raw)
        return refuse_binary(format, error);

    struct options options = *run->options;
    options.query.shape.verbatim |= !options.query.shape.tidy;
    options.query.shape.no_inlined = true;
    options.query.selection.source.with_lines = export_has_lines(&options, format);
    if (options.query.shape.recursion == RECURSION_DEFAULT)
        options.query.shape.recursion = RECURSION_KEEP;
    struct result *result = report_query(
        run, &options, &(struct result_extras){ .times = format->writes_times }, error);
    if (!result)
        return false;

    struct write_request request = {
        .tree = &result->tree,
        .trace = &run->document->trace,
        .title = path_base_name(input_name(run->document->input)),
        .source = result->source,
        .unit = result->unit,
        .raw = options.settings.raw,
        .out = report_out(run->request),
        .progress = run->progress,
    };
    bool written =
        is_terminal ? write_to_terminal(format, request, error) : format->write(&request, error);
    result_free(result);
    return written && progress_update(run->progress, 0, error);
}

const struct report export_report = {
    .name = "export",
    .summary = "the filtered stacks, for another tool",
    .examples = "stackdive export app.nettrace --to svg -o flame.svg\n"
                "stackdive export trace.etl.zip --process pwsh --to speedscope -o pwsh.json\n"
                "stackdive export calls.gz --string-value '1+1' --to debugtools -o .\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_EXPORT,
    .run = run_export,
};
