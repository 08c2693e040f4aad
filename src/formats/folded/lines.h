/* The lines of folded stacks: "root;callee;leaf weight", or "root;callee;leaf before after". */
#ifndef STACKDIVE_FORMATS_FOLDED_LINES_H
#define STACKDIVE_FORMATS_FOLDED_LINES_H

#include "formats/format.h"

enum folded_kind {
    FOLDED_STACK,
    FOLDED_IGNORED, /* blank, or a comment */
    FOLDED_COMMA, /* the weight reads 1,234: a thousand and more, or one and a bit */
    FOLDED_STRAY,
};

struct folded_line {
    enum folded_kind kind;
    struct bytes frames;
    double weight;
};

/* Takes the last word for the weight. */
struct folded_line folded_split(struct bytes text);
/* Takes a second count off the end of the line's frames; false if there is none. */
bool folded_take_count(struct folded_line *line, double *count);
/* A frame's name without the blanks that some tools put around it. */
struct bytes folded_unpadded(struct bytes name);

int folded_probe(const struct member *member);
/* Whether the member has two counts on each line, rather than names that end in a number. */
bool folded_is_differential(const struct read_request *request);

#endif
