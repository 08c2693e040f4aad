#include "findings/findings.h"

#include "findings/kinds.h"

#include <assert.h>

static void add_needs(struct needs *all, const struct needs *more)
{
    for (size_t i = 0; i < MOST_NEEDS && more->sources[i]; i++) {
        size_t at = 0;
        while (all->sources[at] && strcmp(all->sources[at], more->sources[i]) != 0)
            at++;
        assert(at + 1 < MOST_NEEDS);
        all->sources[at] = more->sources[i];
    }
    for (size_t i = 0; i < MOST_NEEDS && more->collectors[i]; i++) {
        size_t at = 0;
        while (all->collectors[at] && all->collectors[at] != more->collectors[i])
            at++;
        assert(at + 1 < MOST_NEEDS);
        all->collectors[at] = more->collectors[i];
    }
}

/* Leaves of the query what holds for any source. */
static struct query scope_of(const struct query *query)
{
    struct query scope = { .selection = query->selection,
                           .shape = { .mine = query->shape.mine,
                                      .symbol_paths = query->shape.symbol_paths,
                                      .no_symbols = query->shape.no_symbols } };

    scope.selection.source = (struct source_choice){ .declared = query->selection.source.declared };
    return scope;
}

static bool ranks_before(const struct finding *a, const struct finding *b)
{
    return a->kind->is_alarm != b->kind->is_alarm ? a->kind->is_alarm : a->cost_ms > b->cost_ms;
}

static void insert_by_rank(struct findings *findings, struct finding finding)
{
    size_t at = findings->list.count;

    ARRAY_PUSH(findings->list, finding);
    for (; at > 0 && ranks_before(&finding, &findings->list.items[at - 1]); at--)
        findings->list.items[at] = findings->list.items[at - 1];
    findings->list.items[at] = finding;
}

bool findings_find(struct document *document, const struct query *query, struct findings *findings,
                   struct progress *progress, struct error *error)
{
    struct inquiry inquiry = { document, scope_of(query), progress, .arena = &findings->arena };
    struct needs needs = { 0 };

    for (size_t i = 0; finding_kind_at(i); i++)
        add_needs(&needs, &finding_kind_at(i)->needs);
    bool ok = document_gather(document, &needs, progress, error);
    for (size_t i = 0; ok && (inquiry.kind = finding_kind_at(i)); i++)
        ok = inquiry.kind->find(&inquiry, error);
    for (size_t i = 0; i < inquiry.found.count; i++)
        insert_by_rank(findings, inquiry.found.items[i]);
    ARRAY_FREE(inquiry.found);
    return ok;
}

void findings_free(struct findings *findings)
{
    ARRAY_FREE(findings->list);
    arena_free(&findings->arena);
}
