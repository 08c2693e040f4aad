#include "query/callers.h"

#include "model/names.h"
#include "query/filter/matcher.h"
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
    bool *is_chosen; /* by frame, and small enough to be read for every node */
    struct occurrences *occurrences; /* NULL unless they are wanted */
};

static struct tally *tally_of(const struct survey *survey, uint32_t node)
{
    return &survey->tallies[survey->first[survey->tree->frame[node]]];
}

static void find_names_in_tree(struct survey *survey)
{
    const struct tree *tree = survey->tree;
    const uint32_t *frame = tree->frame;
    bool *is_used = allocate(frames_count(&tree->frames), sizeof *is_used);
    uint32_t unseen = frames_count(&tree->frames) - 1; /* one is ROOT's */

    /* The loop can stop early, since even among millions of calls every frame soon turns up. */
    for (uint32_t node = 1, count = tree->count; node < count && unseen > 0; node++) {
        unseen -= !is_used[frame[node]] && frame[node] != frame[0];
        is_used[frame[node]] = true;
    }
    for (uint32_t id = 0; id < frames_count(&tree->frames); id++)
        survey->tallies[survey->first[id]].is_in_tree |= is_used[id];
    free(is_used);
}

static bool choose_exact(struct survey *survey, const char *word, enum name_style style)
{
    const struct frames *frames = &survey->tree->frames;
    struct buffer name = { 0 };
    bool found = false;

    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (!survey->tallies[id].is_in_tree)
            continue;
        const char *text = frames_name(frames, id);
        if (style != NAME_FULL) {
            struct frame frame = frames_get(frames, id);
            buffer_truncate(&name, 0);
            name_add(&name, &frame, style);
            text = buffer_text(&name);
        }
        if (strcmp(text, word) == 0)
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

static void count_chosen(struct survey *survey, uint32_t node, uint32_t *counted_until,
                         struct callers *callers)
{
    const struct tree *tree = survey->tree;
    struct tally *own = tally_of(survey, node);

    callers->self += tree_self(tree, node);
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

/* A chosen node, or a callee of one, on the way down from the outermost. */
struct visit {
    uint32_t node, occurrences;
    uint32_t share; /* its index among the shares, if those are wanted */
    bool is_start;
    double given_up;
};

struct descent {
    ARRAY(struct visit) open;
    uint32_t counted_until;
};

/*
 * A node's share is the weight of the stacks through it, each divided by its number of occurrences.
 * It goes by totals, since a filtered call tree does not draw all that a node's total holds.
 */
static void leave_node(struct survey *survey, struct descent *descent)
{
    const struct tree *tree = survey->tree;
    struct visit visit = descent->open.items[--descent->open.count];
    struct tally *own = tally_of(survey, visit.node);
    struct tally *parent = tally_of(survey, tree->parent[visit.node]);
    double total = tree->total[visit.node], share = total / visit.occurrences - visit.given_up;

    if (descent->open.count > 0)
        ARRAY_LAST(descent->open).given_up += total / ARRAY_LAST(descent->open).occurrences - share;
    if (visit.is_start) {
        parent->is_above = true;
        parent->above += share;
    }
    bool is_callee = parent->is_chosen && (visit.is_start || !own->is_chosen);
    if (is_callee) {
        own->is_below = true;
        own->below += share;
    }
    if (!survey->occurrences)
        return;
    survey->occurrences->shares.items[visit.share] = share;
    if (visit.is_start)
        ARRAY_PUSH(survey->occurrences->starts, (struct occurrence){ visit.node, visit.share });
    if (is_callee)
        ARRAY_PUSH(survey->occurrences->callees, (struct occurrence){ visit.node, visit.share });
}

/*
 * Returns the next node from `node` on that is chosen, is called by a chosen one, or ends the last
 * visit. Any other would only pass on what is given up below it.
 */
static uint32_t next_of_interest(const struct survey *survey, const struct descent *descent,
                                 uint32_t node)
{
    const uint32_t *frame = survey->tree->frame;
    const bool *is_chosen = survey->is_chosen;
    uint32_t above = descent->open.count > 0 ? ARRAY_LAST(descent->open).node : 0;

    if (above != 0 && (survey->occurrences || is_chosen[frame[above]]))
        return node;
    for (uint32_t end = survey->tree->end[above]; node < end && !is_chosen[frame[node]];)
        node++;
    return node;
}

static void enter_node(struct survey *survey, struct descent *descent, uint32_t node,
                       struct callers *callers)
{
    bool is_chosen = survey->is_chosen[survey->tree->frame[node]];
    bool is_start = is_chosen && starts_occurrence(survey, node);
    uint32_t above = descent->open.count > 0 ? ARRAY_LAST(descent->open).occurrences : 0;

    if (is_chosen)
        count_chosen(survey, node, &descent->counted_until, callers);
    if (above + is_start == 0)
        return;
    uint32_t share = survey->occurrences ? (uint32_t)survey->occurrences->shares.count : 0;
    if (survey->occurrences)
        ARRAY_PUSH(survey->occurrences->shares, 0);
    ARRAY_PUSH(descent->open, (struct visit){ node, above + is_start, share, is_start, 0 });
}

static void count_relatives(struct survey *survey, struct callers *callers)
{
    const struct tree *tree = survey->tree;
    struct descent descent = { 0 };

    for (uint32_t node = 1; node < tree->count || descent.open.count > 0;) {
        node = next_of_interest(survey, &descent, node);
        if (descent.open.count > 0 && tree->end[ARRAY_LAST(descent.open).node] <= node)
            leave_node(survey, &descent);
        else if (node < tree->count)
            enter_node(survey, &descent, node++, callers);
    }
    ARRAY_FREE(descent.open);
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

bool callers_locate(const struct tree *tree, struct texts words, struct callers *callers,
                    struct occurrences *occurrences, struct error *error)
{
    struct survey survey = {
        .tree = tree,
        .first = first_frames_by_name(&tree->frames),
        .tallies = allocate(frames_count(&tree->frames), sizeof *survey.tallies),
        .is_chosen = allocate(frames_count(&tree->frames), sizeof *survey.is_chosen),
        .occurrences = occurrences,
    };
    bool ok = true;

    *callers = (struct callers){ .node = NONE };
    find_names_in_tree(&survey);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = choose(&survey, words.items[i], error);
    for (uint32_t id = 0; id < frames_count(&tree->frames); id++)
        survey.is_chosen[id] = survey.tallies[survey.first[id]].is_chosen;
    if (ok) {
        count_relatives(&survey, callers);
        list_relatives(&survey, callers);
    }
    free(survey.first);
    free(survey.tallies);
    free(survey.is_chosen);
    return ok;
}

bool callers_of(const struct tree *tree, struct texts words, struct callers *callers,
                struct error *error)
{
    return callers_locate(tree, words, callers, NULL, error);
}

void callers_free(struct callers *callers)
{
    ARRAY_FREE(callers->chosen);
    ARRAY_FREE(callers->above);
    ARRAY_FREE(callers->below);
}
