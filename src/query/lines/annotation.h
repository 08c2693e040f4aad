/* The source file of one function, with the weight of each of its lines. */
#ifndef STACKDIVE_QUERY_LINES_ANNOTATION_H
#define STACKDIVE_QUERY_LINES_ANNOTATION_H

#include "query/lines/lines.h"
#include "symbols/source_code.h"

/* A function, and perhaps one of its lines. */
struct code_place {
    const char *name; /* of its frame, or "Namespace.Type.Method" */
    const char *file; /* NULL for that of its heaviest line */
    uint32_t line;
};

struct annotated_line {
    const char *file;
    uint32_t line;
    const char *text; /* NULL if there is none to show */
    double self, total; /* of all functions on the line */
    double own_total; /* of the function that was asked for */
    const struct frame *callee; /* the heaviest function that it calls, or NULL */
    const struct frame *function; /* the heaviest on it; NULL if no stack holds the line */
};

/* It owns all of its text but `precision`, which is constant. */
struct annotation {
    struct frame function; /* its name is "" if no stack holds it */
    const char *file; /* as recorded; NULL if the function has no lines */
    struct source_code code;
    /*
     * All lines of the text, if there is any. Then those with a weight that it lacks: the file's,
     * and the function's in other files.
     */
    ARRAY(struct annotated_line) lines;
    size_t start; /* the index of the line that was asked for, or else of the heaviest */
    double whole; /* the weight of all stacks */
    double unplaced; /* the function's weight that has no line */
    const char *reason; /* why that is; or NULL */
    const char *precision;
    struct frames frames;
    struct arena arena;
};

/* Fills a zeroed annotation. The document must not have advanced since `list` was made. */
void annotate(struct document *document, const struct query *query, const struct line_list *list,
              struct code_place place, struct texts folders, struct annotation *annotation);
void annotation_free(struct annotation *annotation);

/*
 * Returns the index of the next heavy line after `from`, or with a negative step before it. The
 * function's own come first, heaviest first, and then the others of its file.
 */
size_t annotation_step(const struct annotation *annotation, size_t from, int step);

/* Finds the text of a file that a frame with lines names. Its checksum is the PDB's, if any. */
struct source_code source_code_of(struct document *document, const char *file,
                                  struct texts folders);

#endif
