/* Presets and event sources: the built-in ones, then those of the user's config file. */
#ifndef STACKDIVE_OPTIONS_CONFIG_H
#define STACKDIVE_OPTIONS_CONFIG_H

#include "options/options.h"

struct preset {
    const char *name, *description;
    struct texts arguments;
};

struct config {
    struct arena arena;
    const char *path; /* of the user's file; NULL when there is none */
    ARRAY(struct preset) presets;
    ARRAY(struct event_source) sources;
};

/* A NULL path is the default place, where a missing file is no error. Free `config` either way. */
bool config_load(struct config *config, const char *path, struct error *error);
/* Loads only the built-in presets and sources. */
bool config_load_builtin(struct config *config, struct error *error);
void config_free(struct config *config);

/* Returns the query to run: `asked` on top of its presets, with the declared sources filled in. */
bool config_resolve(const struct config *config, struct arena *arena, const struct options *asked,
                    struct options *resolved, struct error *error);

#endif
