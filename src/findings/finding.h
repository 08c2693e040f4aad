/*
 * A finding says in a sentence or two what a trace shows to be wrong, or where its time goes. A
 * kind of finding is a file with one `struct finding_kind`, a row in kinds.c, and a section of
 * data/builtin/findings.ini. It computes nothing that a table does not show, and calls the same
 * function as that table.
 */
#ifndef STACKDIVE_FINDINGS_FINDING_H
#define STACKDIVE_FINDINGS_FINDING_H

#include "analysis/recording.h"
#include "query/query.h"

/* What shows a finding. Both its command and the viewer's key follow from this. */
struct evidence {
    const char *view; /* a table, or "tree" */
    struct texts arguments; /* options and their values; the inquiry's selection is added to them */
};

struct finding {
    const struct finding_kind *kind;
    const char *text; /* whole sentences, of about 130 characters in all; the culprit comes early */
    const char *frame; /* the whole name of the frame that it blames, or NULL */
    /*
     * The time that it accounts for: what threads or requests lost to it, added up. Alarms come
     * before descriptions, and within each the costlier comes first. A crash costs INFINITY.
     */
    double cost_ms;
    struct evidence evidence;

    /* Most kinds leave these two NULL. */
    const char *subject; /* the type of exception that it is about */
    const char *remedy; /* a command to show in place of the evidence's */
    bool
        is_of_allocations; /* it can name types, and all who allocate, only if those are recorded */

    bool fills_pool; /* so other work queues, and any await takes long */

    /* findings_add_places() fills these two in, where they are known. */
    const char *file;
    uint32_t line;
};

/* What a kind is asked. */
struct inquiry {
    struct document *document;
    /*
     * It has the user's selection but no source, and what names frames and tells the user's code.
     * In a trace of a whole machine, a process is selected even if the user chose none.
     */
    struct query query;
    struct progress *progress;
    struct arena *arena; /* for the texts of findings, which may borrow nothing else */
    double span_ms; /* how long the selection lasts, without shutdown; 0 in a file without times */

    const struct finding_kind *kind; /* the one that is being asked */
    ARRAY(struct finding) found; /* so far, by the kinds that are listed earlier */
    struct blocking *blocking; /* NULL until a kind asks; see blocking.h */
};

struct finding_kind {
    const char *name;
    bool is_alarm; /* or else it describes */
    struct needs needs; /* one pass gathers those of all kinds, before any is asked */
    /* It is asked of every file, also one without events. Finding nothing is no failure. */
    bool (*find)(struct inquiry *inquiry, struct error *error);
};

/* Returns the number under that key in the kind's section of findings.ini, which must have it. */
double finding_threshold(const struct inquiry *inquiry, const char *key);

/* Adds one, for the caller to complete. It moves when the next is added. */
PRINTF_LIKE(4, 5)
struct finding *finding_add(struct inquiry *inquiry, double cost_ms, const char *frame,
                            const char *format, ...);
/* Sets its evidence. The arguments are copied, and end with NULL. */
void finding_show(struct inquiry *inquiry, struct finding *finding, const char *view, ...);

/* Spells a time for a finding's text: "0.4 ms", "407 ms", "8.3 s". */
const char *finding_time(struct inquiry *inquiry, double ms);

#endif
