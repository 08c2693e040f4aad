#include "findings/survey.h"

#include "base/text.h"
#include "query/filter/picker.h"

/* The row has the file's name already. */
static const char *without_name(struct arena *arena, const char *message, const char *path)
{
    const char *start = arena_format(arena, "%s: ", path);

    return arena_text(arena, message + (text_starts_with(message, start) ? strlen(start) : 0));
}

static const char *gravest_warning(const struct warnings *warnings)
{
    const struct warning *worst = NULL;

    for (size_t i = 0; i < warnings->list.count; i++)
        if (!worst || warnings->list.items[i].kind > worst->kind)
            worst = &warnings->list.items[i];
    return worst && worst->kind >= WARNING_INCOMPLETE ? worst->message : NULL;
}

/* Where the findings have chosen no process, it is the busiest of those that are selected. */
static const char *main_process(const struct trace *trace, const struct query *query,
                                const struct finding_scope *scope)
{
    struct texts wanted =
        scope->pid ? (struct texts){ &scope->pid, 1 } : query->selection.processes;
    const struct process *best = NULL;
    struct owner_picker picker = { 0 };
    struct error ignored; /* the findings have used the same patterns */
    bool ok = owner_picker_init(&picker, wanted, (struct texts){ 0 }, &ignored);

    for (size_t i = 0; ok && i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        if (process->pid != 0 && *process->name && (!best || process->samples > best->samples) &&
            (!wanted.count || picker_picks(&picker.processes, process->pid, process->name)))
            best = process;
    }
    owner_picker_free(&picker);
    return best && (best->samples > 0 || wanted.count || trace->processes.count == 1) ? best->name
                                                                                      : NULL;
}

static void note_facts(struct survey *survey, const struct trace *trace, const struct query *query,
                       const char *path)
{
    struct arena *arena = &survey->findings.arena;
    const char *process = main_process(trace, query, &survey->findings.scope);
    const char *damage = gravest_warning(&trace->warnings);

    survey->format = arena_text(arena, trace->format);
    survey->duration_ms = trace->duration_ms;
    survey->process = process ? arena_text(arena, process) : NULL;
    survey->damage = damage ? without_name(arena, damage, path) : NULL;
}

bool survey_trace(const char *path, const struct query *query, struct survey *survey,
                  struct progress *progress, struct error *error)
{
    struct document *document = document_open(path, NULL, progress, error);
    bool ok = document && findings_find(document, query, &survey->findings, progress, error);

    if (ok)
        note_facts(survey, &document->trace, query, path);
    document_close(document);
    if (ok || error->kind == ERROR_CANCELLED || error->kind == ERROR_USAGE)
        return ok;
    survey->findings.list.count = 0;
    survey->findings.could_alarm = false;
    survey->failure = without_name(&survey->findings.arena, error->message, path);
    return true;
}

const struct finding *survey_finding(const struct survey *survey)
{
    return survey->findings.list.count ? &survey->findings.list.items[0] : NULL;
}

const char *survey_verdict(const struct survey *survey)
{
    const struct finding *finding = survey_finding(survey);

    if (survey->failure)
        return "unreadable";
    if (survey->damage && !(finding && finding->kind->is_alarm))
        return "incomplete";
    return finding ? finding->kind->name : NULL;
}

void survey_describe(const struct survey *survey, struct buffer *out)
{
    const struct finding *finding = survey_finding(survey);

    if (survey->failure)
        buffer_add_text(out, survey->failure);
    else if (survey->damage && finding && finding->kind->is_alarm)
        buffer_format(out, "%s Incomplete: %s", finding->text, survey->damage);
    else if (survey->damage)
        buffer_add_text(out, survey->damage);
    else if (finding)
        buffer_add_text(out, finding->text);
    else
        buffer_add_text(out, findings_are_calm(&survey->findings) ? NO_FAULT : "No finding.");
}

void survey_free(struct survey *survey)
{
    findings_free(&survey->findings);
}
