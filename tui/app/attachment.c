#include "tui/app/attachment.h"

#include "os/clock.h"
#include "tui/app/app.h"

#include <inttypes.h>
#include <math.h>

#define SHORTEST_WINDOW_MS 500.0

struct attachment *attachment_open(struct arena *arena, const struct options *options,
                                   struct error *error)
{
    const struct settings *given = &options->settings;
    struct attachment *attachment = allocate(1, sizeof *attachment);
    struct monitor_settings *settings = &attachment->settings;
    settings->window_ms = given->window_ms.is_set ? given->window_ms.value : DEFAULT_WINDOW_MS;
    settings->duty_percent = given->duty.is_set ? given->duty.value : DEFAULT_DUTY_PERCENT;

    if (settings->window_ms < SHORTEST_WINDOW_MS)
        error_set(error, ERROR_USAGE, "--window must be at least %g ms; for seconds, write %gs",
                  SHORTEST_WINDOW_MS, fmax(settings->window_ms, 1));
    else if (settings->duty_percent > 100)
        error_set(error, ERROR_USAGE, "--duty is a percentage, so it is at most 100");
    else if (target_find(arena, (int64_t)given->pid.value, &attachment->target, error))
        attachment->monitor = monitor_start(&attachment->target, *settings, error);
    if (!attachment->monitor) {
        free(attachment);
        return NULL;
    }
    attachment->title =
        arena_format(arena, "%" PRId64 " %s", attachment->target.pid, attachment->target.name);
    return attachment;
}

void attachment_close(struct attachment *attachment)
{
    if (!attachment)
        return;
    monitor_stop(attachment->monitor);
    file_close(attachment->trace);
    for (size_t i = 0; i < attachment->earlier.count; i++)
        document_close(attachment->earlier.items[i]);
    ARRAY_FREE(attachment->earlier);
    free(attachment);
}

struct advance {
    struct attachment *attachment;
    struct monitor_settings settings;
    struct map in_use; /* the generations that the scene, the banner and the views borrow from */
    struct monitor_state state;
    struct error failure;
};

static void close_unused_documents(struct attachment *attachment, const struct map *in_use)
{
    size_t kept = 0;
    for (size_t i = 0; i < attachment->earlier.count; i++) {
        struct document *document = attachment->earlier.items[i];
        if (map_get(in_use, document->generation) != NONE)
            attachment->earlier.items[kept++] = document;
        else
            document_close(document);
    }
    attachment->earlier.count = kept;
}

static bool read_next(struct advance *advance, const struct work *work, struct progress *progress,
                      struct error *error)
{
    struct attachment *attachment = advance->attachment;
    close_unused_documents(attachment, &advance->in_use);
    progress_begin(progress, "waiting for the process", 0);
    struct file *trace =
        monitor_take(attachment->monitor, advance->settings, &advance->state, progress, error);
    struct input *input =
        trace ? input_of_unnamed_file(file_share(trace), attachment->target.label, error) : NULL;
    struct document *document =
        input ? document_of_input(input, &work->options->query.selection.source, progress, error)
              : NULL;
    if (!document) {
        file_close(trace);
        return false;
    }
    if (work->document) {
        document->generation += work->document->generation;
        ARRAY_PUSH(attachment->earlier, work->document);
    }
    work->session->files.items[0].document = document;
    file_close(attachment->trace);
    attachment->trace = trace;
    return true;
}

static bool read_first(void *data, const struct work *work)
{
    return read_next(data, work, work->progress, work->error);
}

/* The monitor's answer must be taken, so this cannot be given up. */
static bool read_later(void *data, const struct work *work)
{
    struct advance *advance = data;
    *work->is_final = true;
    if (read_next(advance, work, NULL, &advance->failure))
        advance->failure = (struct error){ 0 };
    return true;
}

static void tell_of_duty(struct app *app, enum style style)
{
    double duty = app->attachment->settings.duty_percent;
    if (duty >= 100)
        app_say(app, style, "Sampling all the time, which slows the process by 10 to 40%%.");
    else if (duty > 0)
        app_say(app, style, "Sampling %g%% of the time; stacks count only that. D changes it.",
                duty);
}

static void note_next(void *data, struct app *app)
{
    struct advance *advance = data;
    struct attachment *attachment = advance->attachment;
    struct monitor_state *state = &advance->state;
    const struct error *told = &attachment->shown.trouble;

    if (advance->failure.kind != ERROR_NONE)
        *state = (struct monitor_state){ attachment->shown.extent, advance->failure, true };
    if (state->trouble.kind != ERROR_NONE && strcmp(state->trouble.message, told->message) != 0)
        app_say(app, STYLE_BAD, "%s.", state->trouble.message);
    else if (state->trouble.kind == ERROR_NONE && told->kind != ERROR_NONE)
        app_say(app, STYLE_PLAIN, "%s answers again.", attachment->target.label);
    else if (state->extent.is_shortened && !attachment->shown.extent.is_shortened &&
             !advance->settings.shows_all)
        app_say(app, STYLE_HOT,
                "Events come so fast that less time is shown. A shows more, slowly.");
    else if (!app->is_open)
        tell_of_duty(app, STYLE_FAINT);

    attachment->shown = *state;
    attachment->shows_all = advance->settings.shows_all;
    app->is_open = true;
    app->live.generation = worker_document(app->worker)->generation;
    if (state->has_ended)
        app->live.state = LIVE_ENDED;
}

static void release_advance(void *data)
{
    map_free(&((struct advance *)data)->in_use);
}

static const struct job_type first_job = { "attaching", read_first, note_next, release_advance };
static const struct job_type later_job = { "reading", read_later, note_next, release_advance };

struct worker_job attachment_order_advance(struct app *app)
{
    struct advance *advance = allocate(1, sizeof *advance);
    advance->attachment = app->attachment;
    advance->settings = app->attachment->settings;
    app->attachment->ordered_ms = app->is_open ? steady_clock_ms() : INFINITY;
    map_put(&advance->in_use, app->banner.generation, 1);
    if (app->scene)
        map_put(&advance->in_use, app->scene->generation, 1);
    for (size_t view = 0; view < app->view_count; view++)
        map_put(&advance->in_use, app->views[view].generation, 1);
    return (struct worker_job){ app->is_open ? &later_job : &first_job, advance };
}

/* The viewer shares its machine with the process, so it rests for longer than it does on a file. */
double attachment_pause_ms(const struct attachment *attachment)
{
    enum { SHORTEST_MS = 500, PATIENT_MS = 2000, USUAL_FACTOR = 20, LEAST_FACTOR = 3 };
    double work_ms = steady_clock_ms() - attachment->ordered_ms;
    return fmax(fmax(SHORTEST_MS, LEAST_FACTOR * work_ms),
                fmin(USUAL_FACTOR * work_ms, PATIENT_MS));
}

bool attachment_is_outdated(const struct attachment *attachment)
{
    return attachment && attachment->settings.shows_all != attachment->shows_all;
}

static void add_length(struct buffer *out, double ms)
{
    double seconds = fmax(round(ms / 1000), 1);
    if (seconds < 120)
        buffer_format(out, "%.0f s", seconds);
    else
        buffer_format(out, "%.0f min", seconds / 60);
}

void attachment_describe(const struct attachment *attachment, struct buffer *out)
{
    const struct monitor_settings *settings = &attachment->settings;
    struct splice_extent extent = attachment->shown.extent;
    buffer_add_text(out, attachment->shows_all && extent.is_all ? "all " : "last ");
    add_length(out, attachment->shows_all ? extent.ms : fmin(extent.ms, settings->window_ms));
    if (extent.is_shortened && !attachment->shows_all) {
        buffer_add_text(out, " of ");
        add_length(out, settings->window_ms);
    }
    buffer_format(out, ", duty %g%%", settings->duty_percent);
}

static bool is_attached(struct app *app)
{
    if (!app->attachment)
        app_say(app, STYLE_HOT, "That key is for a running process, which --pid opens.");
    return app->attachment != NULL;
}

void attachment_toggle_window(struct app *app)
{
    if (!is_attached(app))
        return;
    struct monitor_settings *settings = &app->attachment->settings;
    struct buffer length = { 0 };
    settings->shows_all = !settings->shows_all;
    add_length(&length, settings->window_ms);
    if (settings->shows_all)
        app_say(app, STYLE_PLAIN, "Showing all that is kept, up to %d MB. A goes back to %s.",
                MOST_KEPT_BYTES >> 20, buffer_text(&length));
    buffer_free(&length);
}

void attachment_next_duty(struct app *app)
{
    static const double duties[] = { 1, DEFAULT_DUTY_PERCENT, 25, 100 };
    if (!is_attached(app))
        return;
    if (app->live.state == LIVE_ENDED) {
        app_say(app, STYLE_HOT, "There is nothing to sample, since the recording has ended.");
        return;
    }
    double *duty = &app->attachment->settings.duty_percent;
    size_t next = 0;
    while (next < COUNT_OF(duties) && duties[next] <= *duty)
        next++;
    *duty = duties[next % COUNT_OF(duties)];
    monitor_tune(app->attachment->monitor, app->attachment->settings);
    tell_of_duty(app, STYLE_PLAIN);
}
