/*
 * Memory of where the user has been and what they folded, which outlasts any one tree.
 *
 * A place is a path of frame names, or in a call trace one call. Only places that were visited or
 * folded are kept, each with the time of its last folds; so giving a new tree its folds costs as
 * much as the user has done, not as much as the tree is large.
 */
#ifndef STACKDIVE_TUI_APP_PLACES_H
#define STACKDIVE_TUI_APP_PLACES_H

#include "tui/app/scene.h"

/* A zeroed struct is empty. Place 0 is the root. */
struct places {
    ARRAY(struct place) list;
    struct map by_key;
    uint32_t clock;
    uint32_t open_since; /* closings up to this time no longer count */

    struct scene *scene;
    struct map of_node; /* only of those that were needed */
};

struct made_fold {
    uint32_t node, time;
    enum fold fold;
};

struct made_folds {
    ARRAY(struct made_fold) list;
};

/* Gives the scene's foldout the remembered folds, and remembers those that follow. */
void places_attach(struct places *places, struct scene *scene);
/* Lets the matches of a new filter show, even where the user had closed something. */
void places_forget_closings(struct places *places);
/* The next places_attach() leaves a scene with its first folds. */
void places_forget_folds(struct places *places);
/* Returns the folds that count in the attached scene, the oldest first. Free their list. */
struct made_folds places_list_folds(const struct places *places);
/* Whether folds are remembered; they are after places_attach(). */
void places_listen(struct places *places, bool listen);
void places_free(struct places *places);

uint32_t places_of_node(struct places *places, uint32_t node);
/* The place's node in the attached scene, or 0. */
uint32_t places_node(const struct places *places, uint32_t place);
/* The node of the place's nearest ancestor that has one, or 0. */
uint32_t places_nearest_node(const struct places *places, uint32_t place);
/* Says that a node is a known place under a new path, as after a zoom. Attach again afterwards. */
void places_graft(struct places *places, uint32_t node, uint32_t place);

#endif
