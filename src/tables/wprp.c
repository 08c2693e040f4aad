/* `wprp`: each thing that a recording profile asks for, and whether the trace has it. */
#include "tables/wprp_check.h"

#include "base/text.h"
#include "events/kernel_keywords.h"
#include "events/providers.h"
#include "tables/table.h"
#include "wpa/profiles/inventory.h"
#include "wpa/profiles/recording_profile.h"

#include <inttypes.h>

#define CLR_STACK_KEYWORD UINT64_C(0x40000000)

static const char no_events_cost[] = "only those events are missing";

/* Of the runtime's keywords, those that mark events; the others only change how it logs. */
static const struct clr_keyword {
    uint64_t bit;
    const char *name, *cost;
} clr_keywords[] = {
    { 0x1, "GC", "no GC pauses, and no alloc source; or else nothing was collected" },
    { 0x2, "GCHandle", no_events_cost },
    { 0x4, "Binder", "assembly loading is not timed" },
    { 0x8, "Loader", "managed frames may have no module" },
    { 0x10, "JIT", "no JIT regions, and compiled code may have no names" },
    { 0x20, "NGen", "precompiled code may have no names" },
    { 0x400, "Security", no_events_cost },
    { 0x800, "AppDomainResourceManagement", no_events_cost },
    { 0x1000, "JitTracing", no_events_cost },
    { 0x2000, "Interop", no_events_cost },
    { 0x4000, "Contention", "the source contention is empty; or else no lock was contended" },
    { 0x8000, "Exception", "no exceptions can be listed; or else none was thrown" },
    { 0x10000, "Threading", "the thread pool's work is not seen" },
    { 0x20000, "JittedMethodILToNativeMap", no_events_cost },
    { 0x80000, "Type", "sampled allocations have no type names" },
    { 0x100000, "GCHeapDump", no_events_cost },
    { 0x200000, "GCSampledObjectAllocationHigh", "allocations are sampled only every 100 KB" },
    { 0x400000, "GCHeapSurvivalAndMovement", no_events_cost },
    { 0x2000000, "GCSampledObjectAllocationLow", "allocations are sampled only every 100 KB" },
    { 0x80000000, "ThreadTransfer", "work is not followed from thread to thread" },
    { 0x400000000, "Codesymbols", no_events_cost },
};

struct check {
    struct arena *arena;
    const struct recording *recording; /* NULL when the file has no events */
    struct inventory inventory;
    ARRAY(struct wprp_finding) findings;
};

struct tally {
    uint64_t events, with_stack;
};

static void count_in(struct tally *tally, const struct inventory_entry *entry)
{
    tally->events += entry->events;
    tally->with_stack += entry->with_stack;
}

static struct tally tally_kernel(const struct check *check, const struct kernel_request *request)
{
    struct tally tally = { 0 };
    for (size_t i = 0; i < check->inventory.entries.count; i++) {
        const struct inventory_entry *entry = &check->inventory.entries.items[i];
        if (entry->type && entry->type->provider == PROVIDER_KERNEL &&
            kernel_request_covers(request, entry->type->id))
            count_in(&tally, entry);
    }
    return tally;
}

/* With `keyword` 0, all of the provider's events. */
static struct tally tally_provider(const struct check *check,
                                   const struct wanted_provider *provider, uint64_t keyword)
{
    enum { MANIFEST_EVENT = 65534 };
    struct tally tally = { 0 };
    for (size_t i = 0; i < check->inventory.entries.count; i++) {
        const struct event_type *type = check->inventory.entries.items[i].type;
        if (!type || (keyword && (!(type->keywords & keyword) || type->id == MANIFEST_EVENT)))
            continue;
        if (guid_equal(&type->provider_guid, &provider->guid) ||
            compare_any_case(type->provider_name, provider->name) == 0)
            count_in(&tally, &check->inventory.entries.items[i]);
    }
    return tally;
}

static void add_finding(struct check *check, const char *kind, const char *name, uint64_t events,
                        const char *status_if_none, const char *cost)
{
    ARRAY_PUSH(check->findings, (struct wprp_finding){ kind, name, events ? "seen" : status_if_none,
                                                       events ? NULL : cost, events });
}

static bool is_of_windows(const struct check *check)
{
    return check->recording && check->recording->format->is_of_windows;
}

/* Outside Windows only the samples have a counterpart: the runtime's own sampler. */
static void check_without_kernel(struct check *check, const char *kind, const char *name,
                                 const struct kernel_request *request)
{
    if (check->recording && compare_any_case(name, "SampledProfile") == 0) {
        struct wanted_provider sampler = { .name = "Microsoft-DotNETCore-SampleProfiler" };
        sampler.guid = provider_guid_of_name(sampler.name);
        struct tally tally = tally_provider(check, &sampler, 0);
        add_finding(check, kind, name, strcmp(kind, "stack") ? tally.events : tally.with_stack,
                    "not seen", "the sources cpu and thread-time are empty");
    } else if (check->recording && request && kernel_request_covers(request, 0x0524)) {
        add_finding(check, kind, name, 0, "impossible", "waits are sampled, not timed exactly");
    } else if (check->recording && compare_any_case(name, "ProcessThread") == 0) {
        add_finding(check, kind, name, 0, "impossible", "other processes are not seen");
    } else {
        add_finding(check, kind, name, 0, "impossible",
                    request && request->cost ? request->cost : no_events_cost);
    }
}

static void check_kernel(struct check *check, bool is_stack, const char *name)
{
    const char *kind = is_stack ? "stack" : "keyword";
    const struct kernel_request *request =
        is_stack ? kernel_stack_named(name) : kernel_keyword_named(name);
    if (!is_of_windows(check)) {
        check_without_kernel(check, kind, name, request);
        return;
    }
    if (!request) {
        add_finding(check, kind, name, 0, "unknown", "stackdive neither uses nor recognises it");
        return;
    }

    struct tally tally = tally_kernel(check, request);
    const char *cost = request->cost;
    if (!cost)
        cost = is_stack ? "those events have no callers" : no_events_cost;
    if (check->recording->stats.kernel_flags & request->flags)
        cost = "nothing: it was on, and had nothing to record";
    add_finding(check, kind, name, is_stack ? tally.with_stack : tally.events, "not seen", cost);
}

static void check_clr_keywords(struct check *check, const struct wanted_provider *provider)
{
    for (size_t i = 0; i < COUNT_OF(clr_keywords); i++) {
        const struct clr_keyword *keyword = &clr_keywords[i];
        if (provider->keywords & keyword->bit)
            add_finding(
                check, "keyword",
                arena_format(check->arena, "CLR %s (0x%" PRIX64 ")", keyword->name, keyword->bit),
                tally_provider(check, provider, keyword->bit).events, "not seen", keyword->cost);
    }
}

/* Other providers' keywords have no names here, so they are judged as one mask. */
static void check_mask(struct check *check, const struct wanted_provider *provider)
{
    add_finding(check, "keyword",
                arena_format(check->arena, "%s 0x%" PRIX64, provider->name, provider->keywords),
                tally_provider(check, provider, provider->keywords).events, "not seen",
                no_events_cost);
}

static void check_provider(struct check *check, const struct wanted_provider *provider)
{
    struct tally tally = tally_provider(check, provider, 0);
    enum provider known = provider_of_guid(&provider->guid);
    bool is_clr = known == PROVIDER_CLR;
    const char *status = "not seen";
    const char *cost = is_clr ? "managed frames have no names; no JIT, GC or exceptions"
                              : "regions that use its events are empty";
    if (!check->recording ||
        (!is_of_windows(check) && !provider->is_event_source && known == PROVIDER_OTHER)) {
        status = "impossible";
    } else if (!provider->has_guid) {
        status = "unknown";
        cost = "only the recording machine knows which GUID has this name";
    }
    add_finding(check, "provider", provider->name, tally.events, status, cost);
    if (tally.events == 0 || provider->only_captures_state)
        return;

    if (is_clr)
        check_clr_keywords(check, provider);
    else if (provider->keywords)
        check_mask(check, provider);
    if (provider->wants_stacks || (is_clr && provider->keywords & CLR_STACK_KEYWORD))
        add_finding(check, "stack", provider->name, tally.with_stack, "not seen",
                    is_clr ? "exceptions and allocations have no callers"
                           : "its events have no callers");
}

bool wprp_check(struct document *document, const char *path, struct arena *arena,
                struct wprp_findings *findings, struct warnings *warnings,
                struct progress *progress, struct error *error)
{
    struct recording_profile profile;
    struct check check = { .arena = arena, .recording = document->recording };
    bool ok = recording_profile_read(arena, path, &profile, warnings, error) &&
              inventory_take(document->recording, &check.inventory, progress, error);
    if (ok) {
        for (size_t i = 0; i < profile.kernel_keywords.count; i++)
            check_kernel(&check, false, profile.kernel_keywords.items[i]);
        for (size_t i = 0; i < profile.kernel_stacks.count; i++)
            check_kernel(&check, true, profile.kernel_stacks.items[i]);
        for (size_t i = 0; i < profile.provider_count; i++)
            check_provider(&check, &profile.providers[i]);

        struct wprp_finding *items = arena_allocate(arena, check.findings.count, sizeof *items);
        for (size_t i = 0; i < check.findings.count; i++)
            items[i] = check.findings.items[i];
        *findings = (struct wprp_findings){ profile.id, items, check.findings.count };
    }
    ARRAY_FREE(check.inventory.entries);
    ARRAY_FREE(check.findings);
    return ok;
}

/* The table has a row for each finding. */

enum { STATUS, KIND, EVENTS, NAME, COST };

static const struct column columns[] = {
    { "status", "Status", COLUMN_TEXT, STATUS, 0 },
    { "kind", "Kind", COLUMN_TEXT, KIND, NEEDS_ROOM },
    { "events", "Events", COLUMN_COUNT, EVENTS, 0 },
    { "name", "Name", COLUMN_TEXT, NAME, IS_NAME },
    { "cost", "Cost", COLUMN_TEXT, COST, DESCRIBES },
};

static const char *const statuses[] = { "seen", "not seen", "impossible", "unknown" };

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct wprp_findings *findings = table->state;
    if (!table->request.wprp)
        return FAIL(error, ERROR_USAGE, "wprp needs a profile: stackdive wprp FILE --wprp PROFILE");
    if (!wprp_check(table->request.document, table->request.wprp, &table->arena, findings,
                    &table->warnings, progress, error))
        return false;
    table->row_count = findings->count;
    table->has_no_data = findings->count == 0;
    table->layout.total = table->layout.gate_total = (double)findings->count;
    table->layout.heading =
        arena_format(&table->arena, "requested by the profile %s", findings->profile);
    table->layout.choice_key = "status";
    table->layout.choices = (struct texts){ statuses, COUNT_OF(statuses) };
    return true;
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    (void)arena;
    const struct wprp_finding *finding = &((const struct wprp_findings *)table->state)->items[row];
    switch (field) {
    case STATUS:
        return cell_in(cell_text(finding->status), finding->events ? TONE_PLAIN : TONE_WARNING);
    case KIND:
        return cell_text(finding->kind);
    case EVENTS:
        return cell_integer((int64_t)finding->events);
    case NAME:
        /* Providers' names differ at their ends. */
        return (struct cell){ CELL_TEXT, .text = finding->name, .keeps_end = true };
    default:
        return cell_in(cell_or(cell_text(finding->cost), NULL_NONE), TONE_FAINT);
    }
}

static const char *missing_reason(const struct table_request *request)
{
    return request->wprp ? NULL : "No recording profile was given: press f and type --wprp FILE.";
}

const struct table_type wprp_table = {
    .name = "wprp",
    .summary = "what a WPR recording profile asks for, and whether the trace has it",
    .examples = "stackdive wprp start.etl --wprp PowerShell.wprp\n"
                "stackdive wprp start.etl --wprp PowerShell.wprp --fail-if 'status != seen'\n",
    .words = WORDS_ROWS,
    .options = OPTIONS_WPRP,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct wprp_findings),
    .build = build,
    .cell = cell,
    .first_source = "exceptions",
    .missing_reason = missing_reason,
    .view.things = "requests",
    .view.hints = "Enter details  f filter  / search",
};
