/* A definition file as a tree of elements that know their place, for messages. */
#ifndef STACKDIVE_WPA_XML_TREE_H
#define STACKDIVE_WPA_XML_TREE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/guid.h"

/* Deeper files are refused, so code may recurse over a tree. */
enum { XML_TREE_DEPTH_LIMIT = 200 };

struct xml_node {
    const char *name, *text; /* `text` is NULL when there is only white space */
    const char *file;
    long line;
    const char **attributes; /* name, value, name, value, ..., NULL */
    struct xml_node *parent, *first_child, *last_child, *next;
};

#define FOR_EACH_CHILD(child, node) \
    for (const struct xml_node *child = (node)->first_child; child; child = child->next)

/* An element that may appear. Each field is a list split at spaces, where "*" stands for any. */
struct xml_word {
    const char *parents; /* "" for the root */
    const char *names;
    const char *attributes;
    bool is_opaque; /* whatever it holds is accepted unchecked */
};

struct xml_dialect {
    const char *description; /* "regions file" */
    const struct xml_word *words;
    size_t word_count;
    const char *builtin; /* the compiled-in file that the path BUILTIN_PATH means, or NULL */
};

#define BUILTIN_PATH "builtin"

/*
 * The root, in `arena`. What the dialect does not know is warned of, and an unknown element is left
 * out with all that it holds. A root of another kind is an error.
 */
const struct xml_node *xml_tree_read(struct arena *arena, const char *path,
                                     const struct xml_dialect *dialect, struct warnings *warnings,
                                     struct error *error);

bool xml_node_is(const struct xml_node *node, const char *name);
/* The first child of that name, or NULL. `node` may be NULL. */
const struct xml_node *xml_node_child(const struct xml_node *node, const char *name);
/* The next element in file order that lies inside `top`, or NULL. */
const struct xml_node *xml_node_following(const struct xml_node *node, const struct xml_node *top);
/* NULL when absent. */
const char *xml_node_attribute(const struct xml_node *node, const char *name);

/* Sets the error "FILE: line N: <Element> ..." and is false. */
PRINTF_LIKE(3, 4)
bool xml_node_fail(const struct xml_node *node, struct error *error, const char *format, ...);
PRINTF_LIKE(3, 4)
void xml_node_warn(const struct xml_node *node, struct warnings *warnings, const char *format, ...);

/* These two fail when the attribute is absent. */
bool xml_node_text(const struct xml_node *node, const char *name, const char **value,
                   struct error *error);
bool xml_node_guid(const struct xml_node *node, const char *name, struct guid *value,
                   struct error *error);
/* These leave `value` alone when the attribute is absent, and fail when it is malformed. */
bool xml_node_integer(const struct xml_node *node, const char *name, int64_t least, int64_t most,
                      int64_t *value, struct error *error);
bool xml_node_flag(const struct xml_node *node, const char *name, bool *value, struct error *error);
/* `value` becomes an index in `choices`, which is split at spaces. Letter case is ignored. */
bool xml_node_choice(const struct xml_node *node, const char *name, const char *choices, int *value,
                     struct error *error);

#endif
