/* A symbol path in the syntax of _NT_SYMBOL_PATH, as the places to try from left to right. */
#ifndef STACKDIVE_SYMBOLS_SYMBOL_PATH_H
#define STACKDIVE_SYMBOLS_SYMBOL_PATH_H

#include "base/arena.h"
#include "base/error.h"

struct symbol_place {
    const char *location; /* a folder, or a URL that has a host */
    bool is_server;
    bool keeps_everything; /* named by cache* */
    bool is_private; /* the default cache, which is for this user alone */
    size_t chain_start; /* the first place of its srv* element, or itself */
};

struct symbol_path {
    struct arena arena;
    ARRAY(struct symbol_place) places;
    struct warnings warnings; /* on what was skipped or replaced */
};

/* Every server comes after a cache: the default one, if the text names none. */
struct symbol_path symbol_path_parse(const char *text);
void symbol_path_free(struct symbol_path *path);

/* For showing: the text without the user, password and query of any URL. */
const char *symbol_path_without_secrets(struct arena *arena, const char *text);

/* Whether a file found at the place `finder` is to be copied to the earlier place `keeper`. */
bool symbol_path_keeps(const struct symbol_path *path, size_t keeper, size_t finder);

#endif
