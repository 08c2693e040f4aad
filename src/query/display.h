/* The options that choose how a result is shown: its rows, their order and their names. */
#ifndef STACKDIVE_QUERY_DISPLAY_H
#define STACKDIVE_QUERY_DISPLAY_H

#include "query/query.h"

enum output_format { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_CSV, OUTPUT_MARKDOWN };
enum color_use { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

/* A zeroed display is the default one. */
struct display {
    struct texts rows;
    const char *by;
    struct optional limit, depth, min_percent;
    bool unlimited, count, as_tree, normalize;

    enum name_style names;
    bool exclude_namespace, include_sequence, include_module;
    struct texts source_folders; /* --sources */

    enum output_format format;
    enum color_use color;
    bool ascii;
    const char *view;
    const char *frame; /* the one that the cursor starts on */
};

#endif
