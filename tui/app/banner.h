/*
 * The banner shows one finding below a view: at first the most important, on the first screen, and
 * then each in turn beside its evidence. Findings are sought only once the view has what it needs.
 */
#ifndef STACKDIVE_TUI_APP_BANNER_H
#define STACKDIVE_TUI_APP_BANNER_H

#include "findings/findings.h"
#include "tui/app/worker.h"
#include "tui/views/view.h"

struct banner {
    /* It stands on the screen of this query and view alone. The key is NULL once it is put away. */
    const char *key;
    enum view_id view;

    struct findings findings;
    struct options options; /* those that the findings were sought with */
    uint64_t generation; /* of the document that they are from; 0 until there are any */
    double due_ms; /* by the clock: a growing file is not searched again before this */
    size_t index; /* of the finding that it shows */
    bool is_at_evidence, goes_to_evidence;
};

/* Puts the banner on the present screen, where it appears once there are findings. */
void banner_place(struct app *app);
/* Returns the search for findings, if the banner is waiting for one. */
struct worker_job banner_need(const struct app *app);
/* Takes the banner's rows off the bottom of the area, if it is in sight. */
void banner_draw(const struct app *app, struct area *area);
/* Goes to the evidence of the banner's finding, or from there to that of the next. */
void banner_show_evidence(struct app *app);

#endif
