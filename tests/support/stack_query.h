/* Runs queries on stacks that a test spells out, and spells out the results. */
#ifndef STACKDIVE_TESTS_SUPPORT_STACK_QUERY_H
#define STACKDIVE_TESTS_SUPPORT_STACK_QUERY_H

#include "options/options.h"
#include "query/result.h"
#include "tests/support/support.h"

/* The options on a line, and the query among them. */
struct options options_of_line(const char *options);
struct query query_of_line(const char *options);
/* From a file's content, such as folded stacks. */
struct document *document_of_text(const char *content);
/* Fails the test if the query does. The result's own tree and warnings outlive the document. */
struct result *result_of_text(const char *content, const char *options,
                              const struct result_extras *extras);

/* A line "a;b 3" for each node with self weight, in the tree's order. */
const char *folded_of_tree(const struct tree *tree);
/* Those lines for a query, its warnings a line each, and its usage error. */
const char *folded_of_query(const char *content, const char *options);
const char *warnings_of_query(const char *content, const char *options);
const char *error_of_query(const char *content, const char *options);

/* Folded stacks under processes and threads, with few enough names to recurse in every way. */
const char *random_folded(uint64_t *seed);

#endif
