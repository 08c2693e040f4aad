/* The options that choose an exception by the stack that threw it. */
#ifndef STACKDIVE_QUERY_EXCEPTIONS_STACKS_H
#define STACKDIVE_QUERY_EXCEPTIONS_STACKS_H

#include "query/query.h"

struct stack_rules;

/* The query's --include, --exclude, --through and --drop. NULL after an error. */
struct stack_rules *stack_rules_new(struct document *document, const struct query *query,
                                    struct warnings *warnings, struct progress *progress,
                                    struct error *error);
/* Stacks that share callers share the work. */
bool stack_rules_pass(struct stack_rules *rules, const struct exception *exception);
/* Fails if a pattern hit a limit. Warns of each that matched no frame of the stacks asked about. */
bool stack_rules_finish(const struct stack_rules *rules, struct warnings *warnings,
                        struct error *error);
void stack_rules_free(struct stack_rules *rules);

#endif
