#include "query/samples/invert.h"

#include "base/number.h"

enum {
    NODE_BUDGET = 2000000,
    STEP_BUDGET = 40000000,
    STEPS_PER_UPDATE = 1 << 15,
};

/* One stack on its way from leaf to root. */
struct climber {
    uint32_t leaf, at; /* among the upright paths */
    uint32_t reached; /* among the inverted ones */
};

struct inversion {
    const struct paths *upright;
    struct paths inverted;
    ARRAY(struct climber) climbers;
    uint32_t *reached; /* by upright path */
    uint64_t steps;
};

static void start_climbers(struct inversion *inversion, const struct shape *shape,
                           const struct weighed *weighed)
{
    bool *has_climber = allocate(paths_count(inversion->upright), sizeof *has_climber);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        uint32_t leaf = shape->place[slot];
        if (has_mark(weighed, slot, MARK_SAMPLED) && leaf != 0 && !has_climber[leaf]) {
            has_climber[leaf] = true;
            ARRAY_PUSH(inversion->climbers, (struct climber){ .leaf = leaf, .at = leaf });
        }
    }
    free(has_climber);
}

/* A whole level at a time, so that every weight that is shown is complete wherever it stops. */
static bool climb_one_level(struct inversion *inversion, struct progress *progress,
                            struct error *error)
{
    size_t left = 0;

    for (size_t i = 0; i < inversion->climbers.count; i++) {
        struct climber climber = inversion->climbers.items[i];
        struct path path = inversion->upright->list.items[climber.at];

        if (++inversion->steps % STEPS_PER_UPDATE == 0 &&
            !progress_update(progress, inversion->steps, error))
            return false;
        climber.reached = paths_child(&inversion->inverted, climber.reached, path.frame);
        climber.at = path.parent;
        inversion->reached[climber.leaf] = climber.reached;
        if (climber.at != 0)
            inversion->climbers.items[left++] = climber;
    }
    inversion->climbers.count = left;
    return true;
}

bool shape_invert(struct shape *shape, struct weighed *weighed, struct warnings *warnings,
                  struct progress *progress, struct error *error)
{
    struct inversion inversion = {
        .upright = &shape->paths,
        .inverted = paths_new(shape->paths.list.items[0].frame),
        .reached = allocate(paths_count(&shape->paths), sizeof(uint32_t)),
    };
    size_t node_budget = MAX(NODE_BUDGET, 2 * shape->paths.list.count);
    uint32_t levels = 0;
    bool ok = true;

    start_climbers(&inversion, shape, weighed);
    progress_begin(progress, "inverting", 0);
    for (; ok && inversion.climbers.count > 0 && inversion.steps < STEP_BUDGET &&
           inversion.inverted.list.count < node_budget;
         levels++)
        ok = climb_one_level(&inversion, progress, error);
    if (ok && inversion.climbers.count > 0)
        warn(warnings, WARNING_INCOMPLETE,
             "the inverted tree is too large, so it stops at depth %s; a filter or --focus makes "
             "room for more",
             number_grouped(levels, 0).text);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        shape->place[slot] = inversion.reached[shape->place[slot]];
        clear_mark(weighed, slot, MARK_MATCH);
    }
    paths_free(&shape->paths);
    shape->paths = inversion.inverted;
    ARRAY_FREE(inversion.climbers);
    free(inversion.reached);
    return ok;
}
