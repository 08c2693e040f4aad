#include "analysis/sources/lineage.h"

#include "base/text.h"

/* A loop that awaits in two places adds frames on every turn, without end. */
enum { DEEPEST_ORIGIN = 500, DEEPEST_PARKED = 30 };
/* The runtime keeps this many frames of a stack, and cuts off the outer ones. */
enum { DEEPEST_RECORDED = 100 };

enum role {
    ROLE_UNKNOWN, /* not looked at yet */
    ROLE_UNNAMED,
    ROLE_PLAIN,
    ROLE_WRAPS_EVENT, /* it may be the method of an EventSource that logs one of its events */
    /* The rest are in the core library. */
    ROLE_CORE,
    ROLE_DISPATCHES,
    /* Tidy lineages leave the rest out. */
    ROLE_DRIVES_METHOD,
    ROLE_WRITES_EVENT,
    ROLE_RUNS_TASK,
    ROLE_INVOKES_TASK,
    ROLE_LOGS_TASK,
    ROLE_SCHEDULES_TASK,
};

struct known_work {
    bool is_made;
    struct work_item item;
};

struct lineages {
    struct job *job;
    struct stacks stacks; /* whose frames are indexes in `steps` */
    ARRAY(uint32_t) depths; /* by stack */
    ARRAY(uint32_t) first_origins; /* by stack: its part before the first task, or NONE */
    ARRAY(struct resolved_frame) steps; /* a frame that is not code has the address NONE */
    struct map step_index;
    struct resolved_frame starting_task;
    struct memo memos[2]; /* by is_creation */
    struct map grafts;
    ARRAY(uint32_t) climbed;
    ARRAY(uint32_t) threads; /* 1 + the lineage of the bare thread, or 0 */
    ARRAY(uint8_t) roles; /* by frame */
    bool were_cut;

    bool is_tidy;
    uint32_t root; /* NONE unless they are tidy */
    ARRAY(struct resolved_frame) tidied;
    ARRAY(struct known_work) work_items; /* by raw stack */
};

static struct resolved_frame marker_step(struct job *job, enum marker marker)
{
    return (struct resolved_frame){ NONE, frames_add_marker(&job->trace->frames, marker) };
}

static uint32_t push(struct lineages *lineages, uint32_t caller, struct resolved_frame step)
{
    uint32_t index = map_get_or_put(&lineages->step_index, key_of_pair(step.address, step.frame),
                                    (uint32_t)lineages->steps.count);
    uint32_t stack = stacks_push(&lineages->stacks, caller, index);

    if (index == lineages->steps.count)
        ARRAY_PUSH(lineages->steps, step);
    if (stack == lineages->depths.count) {
        uint32_t depth = caller == NONE ? 1 : lineages->depths.items[caller] + 1;
        uint32_t first_origin = caller == NONE ? NONE : lineages->first_origins.items[caller];
        if (first_origin == NONE && caller != NONE && step.frame == lineages->starting_task.frame)
            first_origin = caller;
        ARRAY_PUSH(lineages->depths, depth);
        ARRAY_PUSH(lineages->first_origins, first_origin);
        lineages->job->draft_paths++;
    }
    return stack;
}

struct lineages *lineages_new(struct job *job, bool is_tidy)
{
    struct lineages *lineages = allocate(1, sizeof *lineages);

    lineages->job = job;
    lineages->starting_task = marker_step(job, MARKER_STARTING_TASK);
    lineages->is_tidy = is_tidy;
    lineages->root = is_tidy ? push(lineages, NONE, lineages->starting_task) : NONE;
    return lineages;
}

uint32_t lineage_root(const struct lineages *lineages)
{
    return lineages->root;
}

static struct resolved_frame last_step(const struct lineages *lineages, uint32_t stack)
{
    return lineages->steps.items[stacks_get(&lineages->stacks, stack).frame];
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(text, *prefixes))
            return true;
    return false;
}

static enum role role_in_core(const char *name)
{
    static const char *const writers[] = { "System.Diagnostics.Tracing.EventSource.Write",
                                           "System.Diagnostics.Tracing.ActivityTracker",
                                           "System.Diagnostics.Tracing.NativeRuntimeEventSource",
                                           "System.Threading.Tasks.Task.FireTaskScheduledIfNeeded",
                                           "System.Threading.Tasks.TplEventSource.T",
                                           "System.Threading.Tasks.TplEventSource.Await",
                                           NULL };

    if (starts_with_any(name, writers))
        return ROLE_WRITES_EVENT;
    if (text_starts_with(name, "System.Runtime.CompilerServices.Async") ||
        strstr(name, "<OutputWaitEtwEvents>"))
        return ROLE_DRIVES_METHOD;
    return text_starts_with(name, "System.Threading.ThreadPoolWorkQueue.Dispatch") ? ROLE_DISPATCHES
                                                                                   : ROLE_CORE;
}

static enum role role_of_frame(const struct frame *frame)
{
    static const char *const runners[] = { "System.Threading.ExecutionContext.Run",
                                           "System.Threading.Tasks.AwaitTaskContinuation.Run",
                                           "System.Threading.Tasks.Task.Execute", NULL };
    static const char *const loggers[] = { "System.Threading.Tasks.TplEtwProvider.TaskScheduled",
                                           "System.Threading.Tasks.TplEtwProvider.TaskWaitBegin(",
                                           "System.Threading.Tasks.TplEtwProvider.TaskWaitEnd",
                                           NULL };

    if (frame->kind != FRAME_CODE)
        return ROLE_UNNAMED;
    if (compare_any_case_n(frame->module, "mscorlib", strlen("mscorlib")) != 0 &&
        compare_any_case_n(frame->module, "System.Private.CoreLib",
                           strlen("System.Private.CoreLib")) != 0)
        return text_ends_with(frame->type, "EventSource") ||
                       text_ends_with(frame->type, "Telemetry")
                   ? ROLE_WRAPS_EVENT
                   : ROLE_PLAIN;

    const char *name = frame->name + strlen(frame->module) + 1;
    if (starts_with_any(name, runners))
        return ROLE_RUNS_TASK;
    if (strstr(name, "System.Threading.Tasks.Task") && strstr(name, ".InnerInvoke"))
        return ROLE_INVOKES_TASK;
    if (starts_with_any(name, loggers))
        return ROLE_LOGS_TASK;
    if (text_starts_with(name, "System.Threading.Tasks.Task.ScheduleAndStart") ||
        (text_starts_with(name, "System.Runtime.CompilerServices.") &&
         (strstr(frame->method, "OnCompleted") || strstr(frame->method, "OutputWaitEtwEvents"))))
        return ROLE_SCHEDULES_TASK;
    return role_in_core(name);
}

static enum role role_of(struct lineages *lineages, struct resolved_frame step)
{
    ARRAY_EXTEND(lineages->roles, (size_t)step.frame + 1);
    if (lineages->roles.items[step.frame] == ROLE_UNKNOWN) {
        struct frame frame = frames_get(&lineages->job->trace->frames, step.frame);
        lineages->roles.items[step.frame] = (uint8_t)role_of_frame(&frame);
    }
    return (enum role)lineages->roles.items[step.frame];
}

static size_t count_without_logging(struct lineages *lineages, struct resolved_path path)
{
    size_t count = path.count;

    while (count > 0 && role_of(lineages, path.steps[count - 1]) != ROLE_LOGS_TASK)
        count--;
    if (count == 0)
        return path.count;
    for (size_t i = --count; i-- > 0;) {
        enum role role = role_of(lineages, path.steps[i]);
        if (role == ROLE_SCHEDULES_TASK)
            count = i;
        else if (role != ROLE_UNNAMED)
            break;
    }
    return count;
}

/* How many frames belong to the pool or scheduler that runs the task; 0 if none does. */
static size_t count_up_to_task(struct lineages *lineages, struct resolved_path path)
{
    size_t invoker = 0;

    for (size_t count = path.count; count > 0; count--) {
        enum role role = role_of(lineages, path.steps[count - 1]);
        if (role == ROLE_RUNS_TASK)
            return invoker ? invoker : count;
        if (role == ROLE_INVOKES_TASK || role == ROLE_UNNAMED)
            invoker = role == ROLE_UNNAMED ? 0 : count;
    }
    return 0;
}

static bool ends_in_same_task(const struct lineages *lineages, uint32_t origin,
                              struct resolved_path path, size_t first)
{
    for (size_t i = path.count; i > first; i--) {
        if (last_step(lineages, origin).address != path.steps[i - 1].address)
            return false;
        origin = stacks_get(&lineages->stacks, origin).caller;
    }
    return last_step(lineages, origin).frame == lineages->starting_task.frame;
}

static uint32_t push_path(struct lineages *lineages, uint32_t stack, struct resolved_path path,
                          size_t first)
{
    for (size_t i = first; i < path.count; i++)
        stack = push(lineages, stack, path.steps[i]);
    return stack;
}

/* Returns the frames from `first` on that a tidy lineage keeps. The time of logging is its
 * caller's. */
static struct resolved_path tidied(struct lineages *lineages, struct resolved_path path,
                                   size_t first)
{
    lineages->tidied.count = 0;
    for (size_t i = first; i < path.count; i++) {
        enum role role = role_of(lineages, path.steps[i]);
        if (role < ROLE_DRIVES_METHOD)
            ARRAY_PUSH(lineages->tidied, (struct resolved_frame){ 0, path.steps[i].frame });
        if (role != ROLE_WRITES_EVENT && role != ROLE_LOGS_TASK)
            continue;
        while (lineages->tidied.count > 0 &&
               role_of(lineages, ARRAY_LAST(lineages->tidied)) == ROLE_WRAPS_EVENT)
            lineages->tidied.count--;
        break;
    }
    return (struct resolved_path){ lineages->tidied.items, lineages->tidied.count, 0 };
}

static uint32_t resumed(struct lineages *lineages, uint32_t origin, struct resolved_path path)
{
    if (path.count == 0 || origin == lineages->root)
        return push_path(lineages, origin, path, 0);
    struct frames *frames = &lineages->job->trace->frames;
    uint32_t method = frames_without_il(frames, path.steps[0].frame);
    for (uint32_t at = origin; at != NONE; at = stacks_get(&lineages->stacks, at).caller) {
        uint32_t frame = last_step(lineages, at).frame;
        if (frame == path.steps[0].frame)
            return push_path(lineages, at, path, 1);
        /* The method goes on at another of its lines. */
        if (frames_without_il(frames, frame) == method)
            return push_path(lineages, stacks_get(&lineages->stacks, at).caller, path, 0);
    }
    return push_path(lineages, push(lineages, origin, lineages->starting_task), path, 0);
}

/* NONE when the stack shows that the thread has left the task. */
static uint32_t continued(struct lineages *lineages, uint32_t origin, struct resolved_path path)
{
    size_t first = count_up_to_task(lineages, path);

    for (size_t i = 0; first == 0 && origin == lineages->root && i < path.count; i++)
        first = role_of(lineages, path.steps[i]) == ROLE_DISPATCHES ? i + 1 : 0;
    if (path.count > 0 && first == 0)
        return NONE;
    if (lineages->is_tidy)
        return resumed(lineages, origin, tidied(lineages, path, first));
    if (path.count > 0 && ends_in_same_task(lineages, origin, path, first))
        return origin;
    return push_path(lineages, push(lineages, origin, lineages->starting_task), path, first);
}

static uint32_t bare_thread(struct lineages *lineages, uint32_t thread)
{
    ARRAY_EXTEND(lineages->threads, (size_t)thread + 1);
    if (!lineages->threads.items[thread]) {
        uint32_t frame =
            process_table_thread_frame(&lineages->job->recording->process_table, thread);
        lineages->threads.items[thread] =
            1 + push(lineages, NONE, (struct resolved_frame){ NONE, frame });
    }
    return lineages->threads.items[thread] - 1;
}

static uint32_t build(struct lineages *lineages, const struct note *note, uint32_t origin,
                      bool is_creation)
{
    struct resolver *resolver = &lineages->job->resolver;
    /* A stackless creation makes a bare thread an origin, so the two need keys of their own. */
    uint32_t base = origin != NONE ? 2 * origin : 2 * note->thread + 1;
    struct memo_entry *entry = memo_entry(&lineages->memos[is_creation], base,
                                          raw_stacks_settle(resolver->raw_stacks, note->raw_stack));

    if (entry->valid_until_ms >= note->time_ms)
        return entry->stack;
    struct resolved_path path = resolver_path(resolver, note);
    if (is_creation && !lineages->is_tidy)
        path.count = count_without_logging(lineages, path);
    entry->valid_until_ms = path.valid_until_ms;
    if (origin != NONE) {
        entry->stack = continued(lineages, origin, path);
        return entry->stack;
    }

    uint32_t stack = lineages->is_tidy ? lineages->root : bare_thread(lineages, note->thread);
    if (resolver_is_broken(resolver, note->thread, path, true))
        stack = push(lineages, stack, marker_step(lineages->job, MARKER_BROKEN));
    entry->stack =
        push_path(lineages, stack, lineages->is_tidy ? tidied(lineages, path, 0) : path, 0);
    return entry->stack;
}

uint32_t lineage_of(struct lineages *lineages, const struct note *note, uint32_t origin,
                    bool is_creation)
{
    if (is_creation && origin != NONE && lineages->depths.items[origin] > DEEPEST_ORIGIN) {
        lineages->were_cut = true;
        /* Only the middle of the chain goes, so the code that began it keeps its whole weight. */
        uint32_t first_origin = lineages->first_origins.items[origin];
        origin = first_origin == NONE ? origin : first_origin;
    }
    uint32_t lineage = origin == NONE ? NONE : build(lineages, note, origin, is_creation);
    return lineage != NONE ? lineage : build(lineages, note, NONE, is_creation);
}

uint32_t lineage_graft(struct lineages *lineages, uint32_t lineage, uint32_t base)
{
    uint32_t stack = NONE;

    for (uint32_t at = lineage; at != lineages->root && stack == NONE;) {
        if (at == lineage || last_step(lineages, at).address == NONE)
            stack = map_get(&lineages->grafts, key_of_pair(base, at));
        if (stack == NONE)
            ARRAY_PUSH(lineages->climbed, at);
        at = stacks_get(&lineages->stacks, at).caller;
    }
    if (stack == NONE)
        stack = base;
    while (lineages->climbed.count > 0) {
        uint32_t at = lineages->climbed.items[--lineages->climbed.count];
        struct resolved_frame step = last_step(lineages, at);
        stack = stacks_push(&lineages->job->source->stacks, stack, step.frame);
        if (at == lineage || step.address == NONE)
            map_put(&lineages->grafts, key_of_pair(base, at), stack);
    }
    return stack;
}

uint32_t lineage_before_network(const struct lineages *lineages, uint32_t lineage)
{
    const struct frames *frames = &lineages->job->trace->frames;
    uint32_t entry = lineage;

    for (uint32_t at = lineage; at != NONE; at = stacks_get(&lineages->stacks, at).caller) {
        uint32_t frame = last_step(lineages, at).frame;
        if (text_starts_with(frames_get(frames, frame).module, "System.Net."))
            entry = at;
        else if (frame != lineages->starting_task.frame)
            break;
    }
    return entry;
}

static bool is_pool_code(const char *path)
{
    return text_ends_with(path, "clr.dll") || text_ends_with(path, "mscorwks.dll") ||
           text_ends_with(path, "w3tp.dll");
}

bool lineage_is_parked(struct lineages *lineages, const struct note *note)
{
    const struct frames *frames = &lineages->job->trace->frames;
    struct resolved_path path = resolver_path(&lineages->job->resolver, note);
    bool has_pool_code = false, caller_is_pool = false;

    if (path.count == 0 || path.count > DEEPEST_PARKED ||
        strcmp(frames_get(frames, path.steps[0].frame).module, "ntdll") != 0)
        return false;
    for (size_t i = 0; i < path.count; i++) {
        struct frame frame = frames_get(frames, path.steps[i].frame);
        bool is_pool = is_pool_code(frame.path);
        bool is_system =
            strstr(frame.path, "\\windows\\sys") || strstr(frame.path, "\\systemroot\\");
        /* The kernel right under the CLR is an interruption, not a wait. */
        if (!(is_pool || is_system) || (caller_is_pool && strcmp(frame.module, "ntoskrnl") == 0))
            return false;
        has_pool_code |= is_pool;
        caller_is_pool = is_pool;
    }
    return has_pool_code;
}

static struct work_item find_work_item(struct lineages *lineages, const struct note *note)
{
    struct resolver *resolver = &lineages->job->resolver;
    struct resolved_path path = resolver_path(resolver, note);
    bool is_cut =
        lineages->job->recording->format->has_runtime_sampler && path.count >= DEEPEST_RECORDED;
    struct work_item item = { .frame = NONE };

    item.is_known =
        path.count > 0 && !is_cut && !resolver_is_broken(resolver, note->thread, path, true);
    for (size_t i = 0; i < path.count && item.frame == NONE; i++) {
        enum role role = role_of(lineages, path.steps[i]);
        item.is_pooled |= role == ROLE_DISPATCHES;
        if (role == ROLE_PLAIN)
            item.frame = frames_without_il(&lineages->job->trace->frames, path.steps[i].frame);
    }
    return item;
}

struct work_item lineage_work_item(struct lineages *lineages, const struct note *note)
{
    uint32_t raw_stack = raw_stacks_settle(lineages->job->resolver.raw_stacks, note->raw_stack);

    if (raw_stack == NONE)
        return (struct work_item){ .frame = NONE };
    ARRAY_EXTEND(lineages->work_items, (size_t)raw_stack + 1);
    if (!lineages->work_items.items[raw_stack].is_made)
        lineages->work_items.items[raw_stack] =
            (struct known_work){ true, find_work_item(lineages, note) };
    return lineages->work_items.items[raw_stack].item;
}

bool lineages_were_cut(const struct lineages *lineages)
{
    return lineages->were_cut;
}

void lineages_free(struct lineages *lineages)
{
    if (!lineages)
        return;
    stacks_free(&lineages->stacks);
    ARRAY_FREE(lineages->depths);
    ARRAY_FREE(lineages->first_origins);
    ARRAY_FREE(lineages->steps);
    map_free(&lineages->step_index);
    memo_free(&lineages->memos[0]);
    memo_free(&lineages->memos[1]);
    map_free(&lineages->grafts);
    ARRAY_FREE(lineages->climbed);
    ARRAY_FREE(lineages->threads);
    ARRAY_FREE(lineages->roles);
    ARRAY_FREE(lineages->tidied);
    ARRAY_FREE(lineages->work_items);
    free(lineages);
}
