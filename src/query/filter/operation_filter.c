#include "query/filter/operation_filter.h"

#include "base/number.h"
#include "pattern/patterns.h"

#include <inttypes.h>

#define INSTANCE_MARK "@instance="

enum { NAMES_LISTED = 8 };

static void warn_of_no_operation(const struct operations *operations, const char *selector,
                                 struct warnings *warnings)
{
    struct buffer names = { 0 };
    uint32_t count = intern_count(&operations->names);

    for (uint32_t i = 0; i < MIN(count, NAMES_LISTED); i++)
        buffer_format(&names, "%s%s", i ? ", " : "there are: ", intern_text(&operations->names, i));
    if (count > NAMES_LISTED)
        buffer_format(&names, " and %" PRIu32 " more", count - NAMES_LISTED);
    warn(warnings, WARNING_INCOMPLETE, "--operation '%s' matches no operation; %s", selector,
         count ? buffer_text(&names) : "the trace has none");
    buffer_free(&names);
}

/* Returns whether it chose any. */
static bool choose_matches(const struct operations *operations, struct patterns *pattern,
                           int64_t number, uint8_t *choices)
{
    bool *matches = allocate(operations->groups.count, sizeof *matches), has_match = false;

    for (size_t i = 0; i < operations->groups.count; i++)
        matches[i] = patterns_match(pattern, operations->groups.items[i].name);
    for (size_t i = 0; i < operations->list.count; i++) {
        const struct operation *operation = &operations->list.items[i];
        if (matches[operation->group] && (number == 0 || operation->number == number)) {
            choices[i] = OPERATION_CHOSEN;
            has_match = true;
        }
    }
    free(matches);
    return has_match;
}

static bool apply_selector(const struct operations *operations, const char *selector,
                           uint8_t *choices, struct warnings *warnings, struct error *error)
{
    char *text = copy_text(selector), *mark = strrchr(text, '@');
    struct patterns pattern = { 0 };
    int64_t number = 0;
    bool ok = true;

    if (mark && bytes_start_with(bytes_of_text(mark), INSTANCE_MARK) &&
        (mark == text || mark[-1] != '`')) {
        ok = (parse_signed(mark + strlen(INSTANCE_MARK), &number) && number > 0) ||
             FAIL(error, ERROR_USAGE, "--operation: %s needs a number from 1 up, not '%s'",
                  INSTANCE_MARK, mark + strlen(INSTANCE_MARK));
        *mark = '\0';
    }
    ok = ok && patterns_add(&pattern, text, error);
    if (ok && !choose_matches(operations, &pattern, number, choices))
        warn_of_no_operation(operations, selector, warnings);
    ok = ok && patterns_ok(&pattern, error);
    patterns_free(&pattern);
    free(text);
    return ok;
}

uint8_t *choose_operations(const struct operations *operations, struct texts selectors,
                           struct warnings *warnings, struct error *error)
{
    uint8_t *choices = allocate(operations->list.count + 1, sizeof *choices);

    if (selectors.count == 0)
        return memset(choices, OPERATION_CHOSEN, operations->list.count);
    for (size_t i = 0; i < selectors.count; i++) {
        if (!apply_selector(operations, selectors.items[i], choices, warnings, error)) {
            free(choices);
            return NULL;
        }
    }
    for (size_t i = 0; i < operations->list.count; i++) {
        uint32_t parent = operations->list.items[i].parent;
        if (!choices[i] && parent != NONE && choices[parent])
            choices[i] = OPERATION_INSIDE_CHOSEN;
    }
    return choices;
}

uint8_t *choose_timed_operations(struct document *document, const struct query *query,
                                 const struct operation_time **time, struct warnings *warnings,
                                 struct progress *progress, struct error *error)
{
    const struct collected *collected;

    if (!document_collect(document, &operation_time_collector, &collected, progress, error))
        return NULL;
    if (!collected) {
        error_set(error, ERROR_USAGE,
                  "--operation needs the events of an ETL or a nettrace, and this file is %s",
                  document->trace.format);
        return NULL;
    }
    *time = operation_time_of(collected);
    return choose_operations(&(*time)->operations, query->selection.operations, warnings, error);
}

const char *operation_selector(struct arena *arena, const char *name, uint32_t number)
{
    const char *pattern = pattern_exactly(arena, name), *at = strrchr(pattern, '@');

    if (number > 0)
        return arena_format(arena, "%s" INSTANCE_MARK "%" PRIu32, pattern, number);
    return at ? arena_format(arena, "%.*s`%s", (int)(at - pattern), pattern, at) : pattern;
}

/* Only that source knows whose each await is, so --operation needs it even under --verbatim. */
bool query_wants_operation_time(const struct document *document, const struct query *query)
{
    const struct source_choice *choice = &query->selection.source;
    const char *name = operation_time_collector.analysis.name;

    for (size_t i = 0; i < choice->declared.count; i++)
        if (strcmp(choice->declared.items[i].name, name) == 0)
            return false;
    return document->recording && choice->name && strcmp(choice->name, name) == 0 &&
           (!query->shape.verbatim || query->selection.operations.count > 0);
}
