#include "tui/app/banner.h"

#include "base/text.h"
#include "os/clock.h"
#include "tui/app/app.h"

enum { MOST_TEXT_ROWS = 3, FEWEST_SCREEN_ROWS = 15, WIDEST = 120 };

/* A growing file is searched this seldom, so that the text can be read and costs little. */
enum { SHORTEST_REST_MS = 2000, REST_PER_WORK = 10 };

struct inquest {
    struct findings findings;
    uint64_t generation;
    double took_ms;
};

static bool seek_findings(void *data, const struct work *work)
{
    struct inquest *inquest = data;
    double began_ms = steady_clock_ms();
    bool ok = findings_find(work->document, &work->options->query, &inquest->findings,
                            work->progress, work->error);

    inquest->generation = work->document->generation;
    inquest->took_ms = steady_clock_ms() - began_ms;
    return ok;
}

static void go_to_evidence(struct app *app)
{
    struct banner *banner = &app->banner;

    if (banner->findings.list.count == 0) {
        app_say(app, STYLE_PLAIN, "There are no findings in this selection.");
        return;
    }
    banner->index = banner->is_at_evidence ? (banner->index + 1) % banner->findings.list.count : 0;
    struct evidence evidence = banner->findings.list.items[banner->index].evidence;
    app_follow(app, &banner->options,
               &(struct digest_target){ evidence.view, evidence.arguments, .is_of_finding = true });
    banner->is_at_evidence = true;
    banner->key = app->key;
    banner->view = app->view;
}

static void adopt_findings(void *data, struct app *app)
{
    struct inquest *inquest = data;
    struct banner *banner = &app->banner;
    struct findings old = banner->findings;

    banner->findings = inquest->findings;
    inquest->findings = old;
    banner->generation = inquest->generation;
    banner->due_ms = steady_clock_ms() + MAX(SHORTEST_REST_MS, REST_PER_WORK * inquest->took_ms);
    if (banner->goes_to_evidence && banner->key == app->key)
        go_to_evidence(app);
    banner->goes_to_evidence = false;
}

static void release_inquest(void *data)
{
    findings_free(&((struct inquest *)data)->findings);
}

static const struct job_type findings_job = { "looking for causes", seek_findings, adopt_findings,
                                              release_inquest };

void banner_place(struct app *app)
{
    findings_free(&app->banner.findings);
    app->banner = (struct banner){ .key = app->key, .view = app->view, .options = app->options };
}

static bool is_in_place(const struct app *app)
{
    return app->banner.key == app->key && app->banner.view == app->view;
}

struct worker_job banner_need(const struct app *app)
{
    const struct banner *banner = &app->banner;
    bool is_stale = banner->generation != app->live.generation && !banner->is_at_evidence &&
                    (app->live.state != LIVE_FOLLOWING || steady_clock_ms() >= banner->due_ms);

    if (!is_in_place(app) || !is_stale || scene_is_partial(app->scene) ||
        (app->view == VIEW_INFO && !banner->goes_to_evidence))
        return (struct worker_job){ 0 };
    return (struct worker_job){ &findings_job, allocate(1, sizeof(struct inquest)) };
}

void banner_show_evidence(struct app *app)
{
    if (!is_in_place(app))
        banner_place(app);
    if (app->banner.generation > 0)
        go_to_evidence(app);
    else
        app->banner.goes_to_evidence = true;
}

static void draw_title(const struct app *app, struct line *line, const struct finding *finding)
{
    const struct banner *banner = &app->banner;
    const struct findings *findings = &banner->findings;
    const char *rule = app->look.glyphs->level;

    line_fill(line, STYLE_FAINT, rule, 2);
    if (findings_are_calm(findings) && !banner->is_at_evidence)
        line_put(line, STYLE_GOOD, finding ? " No alarm;" : " No alarm");
    if (finding)
        line_format(line, finding->kind->is_alarm ? STYLE_BAD : STYLE_STRONG, " %s",
                    finding->kind->name);
    if (findings->list.count > 1)
        line_format(line, STYLE_FAINT, " (%zu of %zu)", banner->index + 1, findings->list.count);
    line_put(line, STYLE_PLAIN, " ");
    if (finding && (!banner->is_at_evidence || findings->list.count > 1)) {
        line_fill(line, STYLE_FAINT, rule, line->column + 2);
        line_put(line, STYLE_STRONG, " X ");
        line_put(line, STYLE_PLAIN,
                 banner->is_at_evidence ? "next finding " : "shows the evidence ");
    }
    line_fill(line, STYLE_FAINT, rule, line->end);
}

static void add_text(struct buffer *out, const struct findings *findings,
                     const struct finding *finding)
{
    if (findings->scope.iterations)
        buffer_add_text(out, "In the measured iterations: ");
    else if (findings->scope.process)
        buffer_format(out, "In %s: ", findings->scope.process);
    buffer_add_text(out, finding ? finding->text : NO_FAULT);
    if (finding && finding->remedy)
        buffer_format(out, " Record again with: %s", finding->remedy);
}

void banner_draw(const struct app *app, struct area *area)
{
    const struct banner *banner = &app->banner;
    const struct findings *findings = &banner->findings;
    const struct finding *finding =
        findings->list.count ? &findings->list.items[banner->index] : NULL;
    struct buffer text = { 0 }, printable = { 0 };
    struct bytes rows[MOST_TEXT_ROWS];
    int count = 0;

    if (!is_in_place(app) || LINES < FEWEST_SCREEN_ROWS ||
        !(finding || findings_are_calm(findings)))
        return;
    add_text(&text, findings, finding);
    text_add_printable(&printable, buffer_text(&text), app->look.ascii);
    for (const char *rest = buffer_text(&printable); *rest; rest += rows[count++].size)
        rows[count] =
            bytes_of(rest, count + 1 < MOST_TEXT_ROWS ? wrap_length(rest, MIN(COLS - 2, WIDEST))
                                                      : strlen(rest));

    area->height -= count + 1;
    struct line line = line_at(&app->look, area->top + area->height);
    draw_title(app, &line, finding);
    for (int i = 0; i < count; i++) {
        line = line_at(&app->look, line.row + 1);
        line_put(&line, STYLE_PLAIN, " ");
        line_put_part(&line, STYLE_PLAIN, rows[i]);
    }
    buffer_free(&text);
    buffer_free(&printable);
}
