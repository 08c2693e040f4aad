/*
 * The options that decide what is computed, as a plain value. Their text lives in an arena and
 * never changes, so assignment copies a query. The manual says what each option means.
 */
#ifndef STACKDIVE_QUERY_QUERY_H
#define STACKDIVE_QUERY_QUERY_H

#include "document/document.h"
#include "model/names.h"

enum uniqueness { UNIQUE_OFF, UNIQUE_FIRST, UNIQUE_SUBTREE, UNIQUE_SIBLING, UNIQUE_ADOPT };
enum recursion { RECURSION_DEFAULT, RECURSION_COLLAPSE, RECURSION_KEEP };

/* One for each --KIND-value option, and --class-type-name. */
enum value_filter {
    FILTER_BOOL,
    FILTER_CHAR,
    FILTER_SBYTE,
    FILTER_BYTE,
    FILTER_INT16,
    FILTER_UINT16,
    FILTER_INT32,
    FILTER_UINT32,
    FILTER_INT64,
    FILTER_UINT64,
    FILTER_FLOAT,
    FILTER_DOUBLE,
    FILTER_INTPTR,
    FILTER_UINTPTR,
    FILTER_STRING,
    FILTER_CLASS_TYPE_NAME,
    VALUE_FILTER_COUNT,
};

/* Patterns on the three parts of a method's name. */
struct method_patterns {
    struct texts module, type, name;
};

/* A number that the user may have left out. */
struct optional {
    bool is_set;
    double value;
};

/* Which stacks to look at. What this leaves is the total that percentages refer to. */
struct query_selection {
    struct source_choice source;
    struct texts processes, threads, regions, operations;
    struct texts region_files; /* they define the regions */
    struct optional start_ms, end_ms;
};

/* Whether it has --region or --operation, which filter/region_filter.h applies. */
static inline bool query_has_spans(const struct query_selection *selection)
{
    return selection->regions.count > 0 || selection->operations.count > 0;
}

/* Times are shown to a thousandth, so a bound copied from the screen must still hold its row. */
#define TIME_SLACK_MS 0.0006

/* Whether --start and --end leave this moment. They leave one that is not known. */
static inline bool query_holds_time(const struct query_selection *selection, double time_ms)
{
    return !(selection->start_ms.is_set && time_ms < selection->start_ms.value - TIME_SLACK_MS) &&
           !(selection->end_ms.is_set && time_ms > selection->end_ms.value + TIME_SLACK_MS);
}

/* Which of those stacks, calls or exceptions to keep. */
struct query_filters {
    struct texts include, exclude, called_from, through, drop;
    struct method_patterns method, parent; /* --module-name and --type-name fill `method` too */
    struct texts inc_pats, exc_pats; /* PerfView's patterns; each text is a list split at ";" */
    bool idle, no_waits;

    /* These serve call traces. */
    bool unmanaged, void_value, all_values, descendants, roots, last_trace;
    struct texts values[VALUE_FILTER_COUNT];
    struct texts sequences;

    /* These serve exceptions. */
    struct texts types, messages;
};

/* How the stacks that are kept become a tree, and what its frames are called. */
struct query_shape {
    struct texts focus; /* each re-roots what the one before it left */
    struct texts fold_frames; /* wildcard patterns of frames to fold into their callers */
    struct texts group, fold; /* PerfView's patterns */
    struct optional fold_percent;
    bool invert, merge_threads, by_tags;
    struct texts tag_files;
    enum recursion recursion;
    enum uniqueness unique;

    bool verbatim, tidy, my_code;
    bool no_inlined; /* no option sets it: exports and comparisons hold only real calls */
    struct texts mine;

    struct texts symbol_paths;
    bool no_symbols, arguments, addresses;
};

/* A zeroed query is the default one. */
struct query {
    struct query_selection selection;
    struct query_filters filters;
    struct query_shape shape;
};

#endif
