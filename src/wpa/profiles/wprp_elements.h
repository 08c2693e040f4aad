/* How the elements of a .wprp file point at each other by Id, and inherit through Base. */
#ifndef STACKDIVE_WPA_PROFILES_WPRP_ELEMENTS_H
#define STACKDIVE_WPA_PROFILES_WPRP_ELEMENTS_H

#include "base/intern.h"
#include "wpa/xml_tree.h"

/* Set the first three members, then call wprp_elements_index(). */
struct wprp_elements {
    struct arena *arena;
    struct warnings *warnings;
    struct error *error;
    struct intern ids; /* "Kind Id" */
    ARRAY(const struct xml_node *) nodes; /* by id */
};

void wprp_elements_index(struct wprp_elements *elements, const struct xml_node *top);
void wprp_elements_free(struct wprp_elements *elements);
/* NULL, with a warning about `user`, for what only WPR itself defines. */
const struct xml_node *wprp_element_named(struct wprp_elements *elements,
                                          const struct xml_node *user, const char *kind,
                                          const char *id);

enum { LIST_SET, LIST_ADD, LIST_REMOVE };

/* What a list does to the one that it inherits. */
bool wprp_operation(struct wprp_elements *elements, const struct xml_node *list, int *operation);

enum { INHERITANCE_LIMIT = 64 };

/* An element and those that it inherits from, nearest first. */
struct ancestry {
    const struct xml_node *nodes[INHERITANCE_LIMIT];
    size_t count;
};

bool ancestry_trace(struct wprp_elements *elements, const struct xml_node *node,
                    struct ancestry *ancestry);
/* The nearest element that has the attribute, or else the first. */
const struct xml_node *ancestry_holder(const struct ancestry *ancestry, const char *attribute);

/* Lists are searched in a line, so these bound the work. Real profiles have a few dozen of each. */
enum { WPRP_VALUE_LIMIT = 256, WPRP_PROVIDER_LIMIT = 4096 };

struct wprp_values {
    ARRAY(const struct xml_node *) items;
    size_t listed; /* with those that were repeated or removed */
};

/* What the lists of that name come to, applied from the farthest base on. */
bool ancestry_values(struct wprp_elements *elements, const struct ancestry *ancestry,
                     const char *name, struct wprp_values *values);
const char *wprp_value(const struct xml_node *item);

#endif
