#include "query/callers.h"

#include "model/names.h"
#include "query/matcher.h"
#include "query/top.h"

/* What is known of one name. It is kept under the first frame of that name. */
struct tally {
    bool is_in_tree, is_chosen, is_above, is_below;
    uint32_t counted_until;
    double total, above, below;
};

struct survey {
    const struct tree *tree;
    uint32_t *first; /* by frame */
    struct tally *tallies; /* by frame */
};

static struct tally *tally_of(const struct survey *survey, uint32_t node)
{
    return &survey->tallies[survey->first[survey->tree->frame[node]]];
}

static bool choose_exact(struct survey *survey, const char *word, enum name_style style)
{
    const struct frames *frames = &survey->tree->frames;
    struct buffer name = { 0 };
    bool found = false;

    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        buffer_truncate(&name, 0);
        name_add(&name, &frame, style);
        if (survey->tallies[id].is_in_tree && strcmp(buffer_text(&name), word) == 0)
            found = survey->tallies[id].is_chosen = true;
    }
    buffer_free(&name);
    return found;
}

static bool choose_matches(struct survey *survey, const char *pattern, bool *found,
                           struct error *error)
{
    const struct frames *frames = &survey->tree->frames;
    struct matcher matcher;
    bool ok = matcher_init(&matcher, (struct texts){ &pattern, 1 }, PART_ANY_NAME, error);

    for (uint32_t id = 0; ok && id < frames_count(frames); id++)
        if (survey->tallies[id].is_in_tree && matcher_matches(&matcher, frames, id))
            *found = survey->tallies[id].is_chosen = true;
    ok = ok && matcher_ok(&matcher, error);
    matcher_free(&matcher);
    return ok;
}

static bool choose(struct survey *survey, const char *word, struct error *error)
{
    struct buffer anywhere = { 0 };
    bool found = choose_exact(survey, word, NAME_FULL) || choose_exact(survey, word, NAME_SHORT);

    if (!found && !choose_matches(survey, word, &found, error))
        return false;
    if (found || !pattern_is_plain(word))
        return true;
    buffer_format(&anywhere, "*%s*", word);
    bool ok = choose_matches(survey, buffer_text(&anywhere), &found, error);
    buffer_free(&anywhere);
    return ok;
}

/* Chosen frames of different names that call one another are one occurrence. */
static bool starts_occurrence(const struct survey *survey, uint32_t node)
{
    const struct tally *own = tally_of(survey, node);
    const struct tally *parent = tally_of(survey, survey->tree->parent[node]);

    return own->is_chosen && (!parent->is_chosen || parent == own);
}

/*
 * For each node, the weight of the stacks through it, each divided by its number of occurrences.
 * It goes by totals, since a filtered call tree does not draw all that a node's total holds.
 */
static double *shares_of(const struct survey *survey)
{
    const struct tree *tree = survey->tree;
    uint32_t *occurrences = allocate(tree->count, sizeof *occurrences);
    double *share = allocate(tree->count, sizeof *share);
    double *given_up = allocate(tree->count, sizeof *given_up);

    for (uint32_t node = 1; node < tree->count; node++)
        occurrences[node] = occurrences[tree->parent[node]] + starts_occurrence(survey, node);
    for (uint32_t node = tree->count; node-- > 1;) {
        uint32_t parent = tree->parent[node];
        if (occurrences[node] == 0)
            continue;
        share[node] = tree->total[node] / occurrences[node] - given_up[node];
        if (occurrences[parent] > 0)
            given_up[parent] += tree->total[node] / occurrences[parent] - share[node];
    }
    free(occurrences);
    free(given_up);
    return share;
}

static void count_chosen(struct survey *survey, uint32_t node, uint32_t *counted_until,
                         struct callers *callers)
{
    const struct tree *tree = survey->tree;
    struct tally *own = tally_of(survey, node);

    callers->self += tree->self[node];
    if (node >= *counted_until) {
        *counted_until = tree->end[node];
        callers->total += tree->total[node];
    }
    if (node >= own->counted_until) {
        own->counted_until = tree->end[node];
        own->total += tree->total[node];
    }
    if (callers->node == NONE || tree->total[node] > tree->total[callers->node])
        callers->node = node;
}

static void count_relatives(struct survey *survey, struct callers *callers)
{
    const struct tree *tree = survey->tree;
    double *share = shares_of(survey);
    uint32_t counted_until = 0;

    for (uint32_t node = 1; node < tree->count; node++) {
        struct tally *own = tally_of(survey, node), *parent = tally_of(survey, tree->parent[node]);
        bool is_start = starts_occurrence(survey, node);

        if (own->is_chosen)
            count_chosen(survey, node, &counted_until, callers);
        if (is_start) {
            parent->is_above = true;
            parent->above += share[node];
        }
        if (parent->is_chosen && (is_start || !own->is_chosen)) {
            own->is_below = true;
            own->below += share[node];
        }
    }
    free(share);
}

static int heaviest_first(const void *first, const void *second)
{
    const struct relative *a = first, *b = second;

    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

static void list_relatives(const struct survey *survey, struct callers *callers)
{
    for (uint32_t id = 0; id < frames_count(&survey->tree->frames); id++) {
        const struct tally *tally = &survey->tallies[id];
        const char *name = frames_name(&survey->tree->frames, id);

        if (tally->is_chosen)
            ARRAY_PUSH(callers->chosen, (struct relative){ id, name, tally->total });
        if (tally->is_above)
            ARRAY_PUSH(callers->above, (struct relative){ id, name, tally->above });
        if (tally->is_below)
            ARRAY_PUSH(callers->below, (struct relative){ id, name, tally->below });
    }
    ARRAY_SORT(callers->chosen, heaviest_first);
    ARRAY_SORT(callers->above, heaviest_first);
    ARRAY_SORT(callers->below, heaviest_first);
}

bool callers_of(const struct tree *tree, struct texts words, struct callers *callers,
                struct error *error)
{
    struct survey survey = {
        .tree = tree,
        .first = first_frames_by_name(&tree->frames),
        .tallies = allocate(frames_count(&tree->frames), sizeof *survey.tallies),
    };
    bool ok = true;

    *callers = (struct callers){ .node = NONE };
    for (uint32_t node = 1; node < tree->count; node++)
        tally_of(&survey, node)->is_in_tree = true;
    for (size_t i = 0; ok && i < words.count; i++)
        ok = choose(&survey, words.items[i], error);
    if (ok) {
        count_relatives(&survey, callers);
        list_relatives(&survey, callers);
    }
    free(survey.first);
    free(survey.tallies);
    return ok;
}

void callers_free(struct callers *callers)
{
    ARRAY_FREE(callers->chosen);
    ARRAY_FREE(callers->above);
    ARRAY_FREE(callers->below);
}
