#include "record/watch.h"

#include "os/process.h"
#include "record/providers.h"

enum { CANCEL_CHECK_MS = 20, REPORT_MS = 5000, GLANCE_MS = 300 };

bool watch_into(const struct watch *watch, struct provider_list providers, struct file *file,
                enum session_end *end, struct error *why)
{
    const struct target *target = &watch->target;
    bool is_brief = watch->duration_ms > 0 && watch->duration_ms <= GLANCE_MS;
    struct session_request request = { providers, .wants_rundown = true, .reads_threads = true,
                                       .survives_death = !is_brief,
                                       .duration_ms = watch->duration_ms };
    struct progress progress = { 0 };
    struct session *session = session_begin(target, &request, file, why);
    struct interruption *interruption = interruption_watch(&progress);
    session = session_await_start(session, &progress, why);
    if (session && watch->on_start && !is_brief)
        watch->on_start(watch);
    while (session && !session_wait(session, CANCEL_CHECK_MS) && !progress_cancelled(&progress))
        continue;
    *end = session ? session_finish(session, why) : SESSION_FAILED;
    interruption_unwatch(interruption);
    if (file_refresh(file) == 0 && *end != SESSION_FAILED)
        error_set(why, ERROR_INPUT, "%s ended before it sent any event", target->label);
    return file_size(file) > 0;
}

struct input *watch_for_report(struct watch watch, const char *report, struct warnings *warnings,
                               struct error *error)
{
    /*
     * `threads` asks where each thread is now. It goes without the EventSources, which must first
     * be compiled in the target.
     */
    bool is_glance = strcmp(report, "threads") == 0;
    if (watch.duration_ms == 0)
        watch.duration_ms = is_glance ? GLANCE_MS : REPORT_MS;
    struct provider_list providers = is_glance ? native_providers() : default_providers(true);
    enum session_end end;
    struct file *file = file_temporary(error);
    if (!file || !watch_into(&watch, providers, file, &end, error)) {
        file_close(file);
        return NULL;
    }
    /* A trace that broke off says why by itself, unless it could not be written. */
    if (end != SESSION_STOPPED && end != SESSION_DIED)
        warn(warnings, end == SESSION_EXITED ? WARNING_NOTE : WARNING_INCOMPLETE, "%s",
             error->message);
    *error = (struct error){ 0 };
    return input_of_unnamed_file(file, watch.target.label, error);
}
