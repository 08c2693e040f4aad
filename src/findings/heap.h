/* What the findings about the managed heap share: its collections by process, and who fills it. */
#ifndef STACKDIVE_FINDINGS_HEAP_H
#define STACKDIVE_FINDINGS_HEAP_H

#include "findings/finding.h"
#include "query/collections.h"
#include "wpa/regions/regions.h"

/* The collections of one process, in order of starting. There is at least one. */
struct heap_case {
    struct inquiry *inquiry;
    const struct gc_row *rows;
    size_t count;
    bool is_one_of_several; /* the inquiry is about other processes too */
};

/* Calls `judge` for each process that the inquiry has collections of. */
bool heap_judge_each(struct inquiry *inquiry,
                     bool (*judge)(const struct heap_case *heap, struct error *error),
                     struct error *error);

/* A method that allocates, or that asks for collections. Its texts are the inquiry's. */
struct heap_culprit {
    const char *frame; /* its whole name; NULL if there is no such method */
    const char *name; /* for a sentence */
    bool is_described; /* its name is words, such as "the handler of GET /", and not the code's */
    const char *type; /* that it allocates most of, or NULL */
    bool has_other_types; /* they make up more than a tenth */
    double share; /* of the bytes; or of the triggers, if allocations were not recorded */
    double bytes; /* NAN if they were not */
};

enum { HEAP_CULPRITS = 4 };

/*
 * Finds who did most to bring about collections with this cause, the greatest first. Allocations
 * count only within `time`.
 */
bool heap_find_culprits(const struct heap_case *heap, enum gc_cause cause, struct span time,
                        struct heap_culprit culprits[HEAP_CULPRITS], struct error *error);

/* Adds a finding whose evidence is the table of the process's collections. */
struct finding *heap_add_finding(const struct heap_case *heap, double cost_ms, const char *frame,
                                 const char *text);

#endif
