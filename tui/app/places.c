#include "tui/app/places.h"

struct timed_fold {
    uint32_t time; /* 0: never */
    enum fold fold;
};

struct place {
    uint32_t parent;
    uint64_t identity;
    struct timed_fold own, subtree;
    /* These hold for the attached scene. */
    uint32_t node;
    uint32_t overruled_until; /* the time of the last fold of a subtree that holds it */
};

static uint64_t key_of(const struct scene *scene, uint32_t parent_place, uint32_t node)
{
    uint64_t identity = scene_identity(scene, node);
    return scene_is_calls(scene) ? identity : hash_number(identity + parent_place);
}

/* Returns 0 for a node that has no place yet. */
static uint32_t known_place(const struct places *places, uint32_t node)
{
    uint32_t place = map_get(&places->of_node, node);
    return place == NONE ? 0 : place;
}

uint32_t places_of_node(struct places *places, uint32_t node)
{
    const struct scene *scene = places->scene;
    ARRAY(uint32_t) unplaced = { 0 };
    for (uint32_t step = node; step != 0 && !known_place(places, step);
         step = scene->tree->parent[step])
        ARRAY_PUSH(unplaced, step);

    while (unplaced.count > 0) {
        uint32_t step = unplaced.items[--unplaced.count];
        uint32_t parent = known_place(places, scene->tree->parent[step]);
        uint32_t place = map_get_or_put(&places->by_key, key_of(scene, parent, step),
                                        (uint32_t)places->list.count);
        if (place == places->list.count)
            ARRAY_PUSH(places->list,
                       (struct place){ .parent = parent, .identity = scene_identity(scene, step) });
        places->list.items[place].node = step;
        map_put(&places->of_node, step, place);
    }
    ARRAY_FREE(unplaced);
    return known_place(places, node);
}

static void remember_fold(void *context, uint32_t node, enum fold fold)
{
    struct places *places = context;
    uint32_t index = places_of_node(places, node);
    struct place *place = &places->list.items[index];
    bool is_subtree = fold == FOLD_OPEN_ALL || fold == FOLD_CLOSE_ALL;
    *(is_subtree ? &place->subtree : &place->own) = (struct timed_fold){ ++places->clock, fold };
}

static bool is_forgotten(const struct places *places, struct timed_fold fold)
{
    bool closes = fold.fold == FOLD_CLOSE || fold.fold == FOLD_CLOSE_ALL;
    return closes && fold.time <= places->open_since;
}

/* Returns the time up to which earlier folds are overruled. */
static uint32_t redo_fold(struct places *places, uint32_t node, struct timed_fold fold,
                          uint32_t overruled_until)
{
    if (fold.time <= overruled_until)
        return overruled_until;
    if (!is_forgotten(places, fold))
        foldout_fold(&places->scene->foldout, node, fold.fold);
    return fold.time;
}

static void redo_folds(struct places *places, uint32_t node, uint32_t index, uint32_t inherited)
{
    struct place *place = &places->list.items[index];
    map_put(&places->of_node, node, index);
    place->node = node;
    place->overruled_until = redo_fold(places, node, place->subtree, inherited);
    redo_fold(places, node, place->own, place->overruled_until);
}

/* A partial scene knew an owner by its id alone. The heaviest with that id takes its place over. */
static uint32_t find_place(struct places *places, uint32_t parent, uint32_t node)
{
    const struct scene *scene = places->scene;
    uint64_t key = key_of(scene, parent, node);
    uint32_t place = map_get(&places->by_key, key);
    if (place != NONE || scene_is_calls(scene) || !tree_is_owner(scene->tree, node))
        return place;
    uint64_t partial_key = hash_number(scene_owner_identity(scene, node) + parent);
    if ((place = map_get(&places->by_key, partial_key)) != NONE) {
        map_remove(&places->by_key, partial_key);
        map_put(&places->by_key, key, place);
        places->list.items[place].identity = scene_identity(scene, node);
    }
    return place;
}

void places_attach(struct places *places, struct scene *scene)
{
    const struct tree *tree = scene->tree;
    ARRAY_EXTEND(places->list, 1);
    for (size_t i = 0; i < places->list.count; i++)
        places->list.items[i].node = 0;
    map_free(&places->of_node);
    places->scene = scene;

    places_listen(places, false);
    foldout_restore(&scene->foldout, scene->first_folds);
    redo_folds(places, 0, 0, 0);
    for (uint32_t node = 1; node < tree->count;) {
        uint32_t parent = known_place(places, tree->parent[node]);
        uint32_t place = find_place(places, parent, node);
        if (place == NONE)
            node = tree->end[node];
        else
            redo_folds(places, node++, place, places->list.items[parent].overruled_until);
    }
    places_listen(places, true);
}

void places_forget_closings(struct places *places)
{
    places->open_since = places->clock;
}

void places_forget_folds(struct places *places)
{
    for (size_t i = 0; i < places->list.count; i++)
        places->list.items[i].own.time = places->list.items[i].subtree.time = 0;
}

static int compare_times(const void *a, const void *b)
{
    uint32_t first = ((const struct made_fold *)a)->time;
    uint32_t second = ((const struct made_fold *)b)->time;
    return (first > second) - (first < second);
}

struct made_folds places_list_folds(const struct places *places)
{
    struct made_folds made = { 0 };
    for (size_t i = 0; i < places->list.count; i++) {
        const struct place *place = &places->list.items[i];
        const struct timed_fold folds[] = { place->own, place->subtree };
        for (size_t j = 0; (place->node || i == 0) && j < COUNT_OF(folds); j++)
            if (folds[j].time && !is_forgotten(places, folds[j]))
                ARRAY_PUSH(made.list,
                           (struct made_fold){ place->node, folds[j].time, folds[j].fold });
    }
    ARRAY_SORT(made.list, compare_times);
    return made;
}

void places_listen(struct places *places, bool listen)
{
    places->scene->foldout.on_fold = listen ? remember_fold : NULL;
    places->scene->foldout.context = places;
}

void places_free(struct places *places)
{
    ARRAY_FREE(places->list);
    map_free(&places->by_key);
    map_free(&places->of_node);
}

uint32_t places_node(const struct places *places, uint32_t place)
{
    return places->list.items[place].node;
}

uint32_t places_nearest_node(const struct places *places, uint32_t place)
{
    while (place != 0 && !places_node(places, place))
        place = places->list.items[place].parent;
    return places_node(places, place);
}

void places_graft(struct places *places, uint32_t node, uint32_t place)
{
    const struct scene *scene = places->scene;
    const uint32_t *parents = scene->tree->parent;
    /* The callers that both paths share come along. */
    for (uint32_t above = places->list.items[place].parent;
         above != 0 && parents[node] != 0 &&
         places->list.items[above].identity == scene_identity(scene, parents[node]);
         above = places->list.items[above].parent) {
        node = parents[node];
        place = above;
    }
    map_put(&places->by_key, key_of(scene, places_of_node(places, parents[node]), node), place);
}
