#include "tui/commands/look_up.h"

#include "query/naming/naming.h"

struct look_up {
    const char *module;
    struct buffer outcome;
};

static bool find_symbols(void *data, const struct work *work)
{
    struct look_up *look_up = data;
    return naming_look_up_module(work->document, &work->options->query, look_up->module,
                                 &look_up->outcome, work->progress, work->error);
}

static void show_new_names(void *data, struct app *app)
{
    const struct look_up *look_up = data;
    app_say(app, STYLE_PLAIN, "%s", buffer_text(&look_up->outcome));
    app->scene_key = NULL;
    app->cursor.goal = (struct goal){ .kind = GOAL_RENAMED, .name = look_up->module };
}

static void release_look_up(void *data)
{
    buffer_free(&((struct look_up *)data)->outcome);
}

static const struct job_type look_up_job = { "looking for symbols", find_symbols, show_new_names,
                                             release_look_up };

void look_up_symbols(struct app *app)
{
    struct frame frame = scene_frame(app->scene, app->cursor.node);
    if (!*frame.module) {
        app_say(app, STYLE_HOT, "This frame is in no module, so there are no symbols to look for.");
        return;
    }
    struct look_up *look_up = allocate(1, sizeof *look_up);
    look_up->module = arena_text(&app->arena, frame.module);
    app_run_key_job(app, &look_up_job, look_up);
}
