/*
 * Every option, as a plain value: its text lives in an arena and never changes, so assignment
 * copies a query and undo is a stack of them. The manual says what each option means.
 */
#ifndef STACKDIVE_QUERY_QUERY_H
#define STACKDIVE_QUERY_QUERY_H

#include "document/document.h"
#include "model/names.h"

enum uniqueness { UNIQUE_OFF, UNIQUE_FIRST, UNIQUE_SUBTREE, UNIQUE_SIBLING, UNIQUE_ADOPT };
enum recursion { RECURSION_DEFAULT, RECURSION_COLLAPSE, RECURSION_KEEP };
enum output_format { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_CSV, OUTPUT_MARKDOWN };
enum color_use { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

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

/* A zeroed query is the default one. */
struct query {
    /* Which stacks. */
    struct source_choice source;
    struct texts processes, threads, regions;
    struct optional start_ms, end_ms;

    /* Filters. */
    struct texts include, exclude, called_from, through, drop;
    struct method_patterns method, parent; /* --module-name and --type-name fill `method` too */
    bool unmanaged, void_value, all_values, descendants, roots, last_trace;
    struct texts values[VALUE_FILTER_COUNT];
    struct texts sequences;
    struct texts types, messages; /* of exceptions */

    /* PerfView's patterns; each text is a list split at ";". */
    struct texts group, fold, inc_pats, exc_pats;
    struct optional fold_percent;

    /* The shape of the tree. */
    struct texts focus; /* each re-roots what the one before it left */
    struct texts fold_frames; /* wildcard patterns of frames to fold into their callers */
    bool invert, merge_threads, by_tags;
    enum recursion recursion;
    enum uniqueness unique;

    /* Tidying. */
    bool verbatim, tidy, idle, no_waits, my_code;
    struct texts mine, presets;

    /* Names. */
    struct texts symbol_paths;
    bool no_symbols, arguments, addresses, exclude_namespace, include_sequence, include_module;
    enum name_style names;

    /* WPA's files. */
    struct texts region_files, tag_files;
    const char *profile, *wprp;
    struct texts applied_profiles; /* `profile` moves here once its options are in the query */

    /* Reports. */
    enum output_format format;
    struct optional limit, depth, min_percent;
    bool unlimited, count, as_tree, normalize, follow, raw, strict, force, allow_incomplete;
    struct texts rows, fail_if;
    const char *by, *to, *output, *baseline;

    /* The terminal, and the program itself. */
    enum color_use color;
    bool ascii, disable_progress, no_mouse, help, version;
    const char *view, *config, *completions;
    const char *frame; /* the one that the cursor starts on */
    struct texts providers; /* for `record` */

    /* A bit for each choice that was set to its default by name, so that it overrides a preset. */
    unsigned stated_defaults;
};

#endif
