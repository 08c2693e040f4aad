#include "findings/findings.h"

#include "findings/blocking.h"
#include "findings/kinds.h"
#include "findings/places.h"
#include "wpa/regions/regions.h"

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

static void narrow_evidence(struct findings *findings, struct evidence *evidence)
{
    struct arena *arena = &findings->arena;
    struct texts words = evidence->arguments;

    if (findings->scope.pid && !texts_contain(words, "--process"))
        words = texts_with(arena, texts_with(arena, words, "--process"), findings->scope.pid);
    if (findings->scope.iterations)
        words = texts_with(arena, texts_with(arena, words, "--region"), BENCHMARK_REGION);
    evidence->arguments = words;
}

bool findings_find(struct document *document, const struct query *query, struct findings *findings,
                   struct progress *progress, struct error *error)
{
    struct inquiry inquiry = { document, query_for_findings(query), progress,
                               .arena = &findings->arena };
    struct needs needs = { 0 };

    for (size_t i = 0; finding_kind_at(i); i++)
        add_needs(&needs, &finding_kind_at(i)->needs);
    bool ok = document_gather(document, &needs, progress, error) &&
              finding_scope_choose(document, &inquiry.query, &findings->scope, &findings->arena,
                                   progress, error);
    inquiry.span_ms = findings->scope.span_ms;
    for (size_t i = 0; ok && (inquiry.kind = finding_kind_at(i)); i++)
        ok = inquiry.kind->find(&inquiry, error);
    ok = ok && findings_add_places(&inquiry, error);
    for (size_t i = 0; i < inquiry.found.count; i++) {
        narrow_evidence(findings, &inquiry.found.items[i].evidence);
        insert_by_rank(findings, inquiry.found.items[i]);
    }
    /* A recording that has lost its end or other events may have lost its fault too. */
    findings->could_alarm = document->recording && document->recording->stats.has_visible_stacks &&
                            !warnings_count(&document->trace.warnings, WARNING_INCOMPLETE) &&
                            findings->scope.span_ms > 0 && !findings->scope.has_miss;
    blocking_free(inquiry.blocking);
    ARRAY_FREE(inquiry.found);
    return ok;
}

bool findings_are_calm(const struct findings *findings)
{
    return findings->could_alarm &&
           (findings->list.count == 0 || !findings->list.items[0].kind->is_alarm);
}

void findings_free(struct findings *findings)
{
    ARRAY_FREE(findings->list);
    arena_free(&findings->arena);
}
