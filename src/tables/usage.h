/* What a command takes after its name. options/option_table.c puts each option in its groups. */
#ifndef STACKDIVE_TABLES_USAGE_H
#define STACKDIVE_TABLES_USAGE_H

/* A command takes the options of every group that it names. */
enum option_group {
    OPTIONS_SELECTION = 1 << 0, /* processes, threads, times and regions */
    OPTIONS_NAMES = 1 << 1, /* the style of names */
    OPTIONS_SOURCE = 1 << 2, /* --source and --weight */
    OPTIONS_STACKS = 1 << 3, /* the source, all filters on frames and values, and tidying */
    OPTIONS_SHAPE = 1 << 4, /* folding, grouping and inverting */
    OPTIONS_TAGS = 1 << 5, /* --by-tags, --inc-pats and --exc-pats */
    OPTIONS_THROW_STACKS = 1 << 6, /* the filters that can judge the stack of one throw */
    OPTIONS_EXCEPTIONS = 1 << 7, /* --type and --message */
    OPTIONS_EVENTS = 1 << 8, /* --event, --where and --unique */
    OPTIONS_ROOTS = 1 << 9,
    OPTIONS_LAST_TRACE = 1 << 10,
    OPTIONS_WPRP = 1 << 11,
    OPTIONS_DEPTH = 1 << 12,
    OPTIONS_MIN_PERCENT = 1 << 13,
    OPTIONS_COUNT = 1 << 14,
    OPTIONS_BY = 1 << 15,
    OPTIONS_FOLLOW = 1 << 16,
    OPTIONS_ROWS = 1 << 17, /* formats, limits and gates; every table takes these unasked */
    OPTIONS_DIGEST = 1 << 18, /* formats and output, for a report that has no rows */
    OPTIONS_DIFF = 1 << 19,
    OPTIONS_EXPORT = 1 << 20,
    OPTIONS_RECORD = 1 << 21,
    OPTIONS_VIEWER = 1 << 22,
    OPTIONS_ATTACH = 1 << 23, /* --pid; every report that reads a trace takes it unasked */
    OPTIONS_DURATION = 1 << 24, /* and so with --duration */
    OPTIONS_PROCESSES = 1 << 25, /* for `ps`, which reads no trace */

    /* These are the usual sets: for rows that have times, and for rows that sum up a tree. */
    TIMED_OPTIONS = OPTIONS_SELECTION | OPTIONS_NAMES,
    TREE_OPTIONS = TIMED_OPTIONS | OPTIONS_STACKS | OPTIONS_SHAPE,
    VIEWER_OPTIONS = TREE_OPTIONS | OPTIONS_EXCEPTIONS | OPTIONS_LAST_TRACE | OPTIONS_WPRP |
                     OPTIONS_DEPTH | OPTIONS_MIN_PERCENT | OPTIONS_COUNT | OPTIONS_BY |
                     OPTIONS_FOLLOW | OPTIONS_VIEWER | OPTIONS_ATTACH,
};

/* What the words after FILE mean. */
enum word_use { WORDS_INCLUDE, WORDS_FRAME, WORDS_TYPE, WORDS_EVENT, WORDS_ROWS, WORDS_NONE };

#endif
