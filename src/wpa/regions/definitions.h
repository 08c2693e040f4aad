/* The content of regions files, with the references between definitions resolved. */
#ifndef STACKDIVE_WPA_REGIONS_DEFINITIONS_H
#define STACKDIVE_WPA_REGIONS_DEFINITIONS_H

#include "base/map.h"
#include "base/texts.h"
#include "events/fields.h"
#include "pattern/patterns.h"
#include "wpa/xml_tree.h"

enum { ANY_NUMBER = -1 };

enum relation { IS_EQUAL, CONTAINS, DOES_NOT_CONTAIN, MATCHES_REGEX };

/* A PayloadIdentifier, which tests the text of an event's field. */
struct payload_condition {
    const char *field, *value;
    /* Windows prints numbers, truths and GUIDs in several ways; this is field_add_canonical()'s. */
    const char *canonical;
    enum relation relation;
    struct regex *regex;
};

struct payload_conditions {
    const struct payload_condition *items;
    size_t count;
};

struct event_choice {
    struct guid provider;
    int64_t id, version, opcode; /* each may be ANY_NUMBER */
    const char *name; /* NULL: any */
};

/* A stop sorts first: an event that is both closes one instance before it opens the next. */
enum role { ROLE_STOP, ROLE_START, ROLE_FILTER };
enum endpoint_kind { ENDPOINT_EVENT, ENDPOINT_DURATION, ENDPOINT_REGION };
enum filter_span { FILTER_ANYWHERE, FILTER_AFTER_LAST, FILTER_BEFORE_FIRST };

struct region_reference {
    const struct xml_node *node; /* NULL when there is no reference */
    struct guid guid;
    uint32_t definition; /* NONE when no file defines it */
};

/* One alternative for a start or a stop, or the trigger of a filter. */
struct endpoint {
    uint32_t definition;
    enum role role;
    enum endpoint_kind kind;
    struct payload_conditions conditions;

    struct event_choice event; /* unless it is a region */
    const char *duration_field;
    double ms_per_unit;
    struct region_reference region;
    enum role borrowed; /* which end of that region */

    bool is_discarded; /* a start that takes its stop, but makes no instance */
    bool filter_keeps;
    enum filter_span filter_span;
};

/* Two events must share this field. Side 0 is the start or child, and 1 the stop or parent. */
struct shared_field {
    const char *name[2];
    struct regex *reducer[2]; /* or NULL */
};

struct match {
    bool is_given, pid, tid, activity, prefers_tid, holds_all_threads;
    ARRAY(struct shared_field) fields;
};

struct name_field {
    const char *name;
    bool from_start, from_stop, is_pid;
};

struct naming_rule {
    ARRAY(struct name_field) fields; /* joined by dots */
    struct region_reference region;
    const char *if_present, *if_absent;
};

struct definition {
    const struct xml_node *node;
    struct guid guid;
    const char *name, *label;
    uint32_t parent, end; /* as in struct region */
    uint32_t first_endpoint, end_endpoint; /* stops, then starts, then filters */
    bool has_start, has_stop;
    bool is_deferred; /* an end is borrowed or a duration, so pairing must wait for the pass */
    struct match pairing, parenting, self_nesting;
    struct naming_rule naming;
};

/* A zeroed set is empty. */
struct definitions {
    bool is_for_benchmark; /* the caller sets it to add BenchmarkDotNet's to the built-in ones */
    ARRAY(struct definition) list; /* in file order */
    ARRAY(struct endpoint) endpoints;
    ARRAY(uint32_t) order; /* each definition comes after those that it depends on */
    struct patterns regexes; /* owns the expressions of all definitions */
    struct arena arena;
};

static inline bool definition_is_container(const struct definition *definition)
{
    return !definition->has_start && !definition->has_stop;
}

/* Without files it loads the built-in definitions. Free `definitions` even if it fails. */
bool definitions_load(struct definitions *definitions, struct texts files,
                      struct warnings *warnings, struct error *error);
void definitions_free(struct definitions *definitions);

/* Tells whether all conditions hold. One on an absent field fails, and names it in `missing`. */
bool payload_conditions_hold(struct payload_conditions conditions, const struct event *event,
                             struct buffer *scratch, const char **missing);

/* Finds a field by its exact name, or else in any letter case. */
bool payload_field_named(const struct event *event, const char *name, struct field *field);
/* Appends one spelling for all fields of equal value: decimal, for whatever is an integer. */
void field_add_canonical(const struct field *field, struct buffer *out);

#endif
