#include "analysis/sources/wait_causes.h"

#include "events/fields.h"

#include <inttypes.h>

#define SHORTEST_READY_MS 0.5
#define PACKET_LIFE_MS 5.0

struct thread_causes {
    bool has_disk, has_waker;
    uint32_t disk_label;
    double disk_ms;
    struct note waker;
    size_t last_wait; /* 1 + its sample, while a hard fault may still claim it; or 0 */
};

struct packet {
    bool is_unused;
    double time_ms;
    uint32_t label;
};

struct wait_causes {
    struct job *job;
    uint32_t blocked, disk, network, hard_fault, readied; /* frames */
    struct map requests; /* the thread that began each open disk request */
    ARRAY(struct thread_causes) threads;
    ARRAY(struct packet) packets; /* by process: the last one received */
    ARRAY(uint32_t) waker_frames; /* by frame: 1 + its twin that is marked READIED_BY, or 0 */
};

struct wait_causes *wait_causes_new(struct job *job)
{
    struct wait_causes *causes = allocate(1, sizeof *causes);
    struct frames *frames = &job->trace->frames;

    causes->job = job;
    causes->blocked = frames_add_marker(frames, MARKER_BLOCKED_TIME);
    causes->disk = frames_add_marker(frames, MARKER_DISK_TIME);
    causes->network = frames_add_marker(frames, MARKER_NETWORK_TIME);
    causes->hard_fault = frames_add_marker(frames, MARKER_HARD_FAULT);
    causes->readied = frames_add_marker(frames, MARKER_READIED_TIME);
    return causes;
}

static const char *file_of(struct job *job, const struct event *event)
{
    buffer_truncate(&job->text, 0);
    event_field_text(event, "FileName", SPELL_PLAIN, &job->text);
    return buffer_text(&job->text);
}

static void take_disk_done(struct wait_causes *causes, const struct record *record)
{
    struct job *job = causes->job;
    const struct event *event = record->event;
    uint64_t request = record->disk.request;
    uint32_t thread = map_get(&causes->requests, request);
    uint32_t label = job_label(job, NONE, MARKER_DISK_FILE, "%s", file_of(job, event));
    struct note *note = job_note(job, record);

    note->number = (double)record->disk.ticks / job->recording->events->ticks_per_ms;
    note->detail = label;
    if (thread != NONE)
        note->thread = thread;
    map_remove(&causes->requests, request);
}

static void take_packet(struct job *job, const struct record *record)
{
    uint32_t process = process_table_process(&job->recording->process_table, record->subject.pid,
                                             record->event->time_ms);

    if (!record->is_whole || process == NONE)
        return;
    const uint8_t *to = record->packet.to.data, *from = record->packet.from.data;
    uint32_t label = job_label(job, NONE, MARKER_NETWORK, "From: %d.%d.%d.%d To: %d.%d.%d.%d",
                               from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3]);
    struct note *note = job_note(job, record);
    note->detail = label;
    note->id = process;
}

void wait_causes_take(struct wait_causes *causes, const struct record *record)
{
    struct job *job = causes->job;
    const struct event *event = record->event;

    if (record->kind == KIND_DISK_INIT && record->thread != NONE) {
        map_put(&causes->requests, record->disk.request, record->thread);
    } else if (record->kind == KIND_DISK_DONE) {
        take_disk_done(causes, record);
    } else if (record->kind == KIND_TCP_RECEIVE) {
        take_packet(job, record);
    } else if (record->kind == KIND_HARD_FAULT) {
        const char *file = file_of(job, event);
        uint32_t label = file[0] ? job_label(job, NONE, MARKER_DISK_FILE, "%s", file) : NONE;
        job_note(job, record)->detail = label;
    } else if (record->kind == KIND_READY) {
        struct subject woken = { NO_ID, record->woken_tid };
        uint32_t thread =
            process_table_thread(&job->recording->process_table, woken, event->time_ms);
        job_note(job, record)->detail = thread;
    }
}

static struct thread_causes *causes_of(struct wait_causes *causes, uint32_t thread)
{
    ARRAY_EXTEND(causes->threads, (size_t)thread + 1);
    return &causes->threads.items[thread];
}

/* The kernel logs a hard fault when it is over, so it renames the wait that has just ended. */
static void replay_hard_fault(struct wait_causes *causes, const struct note *note)
{
    struct thread_causes *thread = causes_of(causes, note->thread);
    struct source *source = causes->job->source;

    if (!thread->last_wait)
        return;
    struct sample *sample = &source->samples.items[thread->last_wait - 1];
    struct stack leaf = stacks_get(&source->stacks, sample->stack);
    uint32_t stack = leaf.frame == causes->network ? sample->stack : leaf.caller;
    if (leaf.frame != causes->disk) /* else it already has its file */
        stack = job_add_label(causes->job, stack, note->detail);
    sample->stack = stacks_push(&source->stacks, stack, causes->hard_fault);
    thread->last_wait = 0;
}

void wait_causes_replay(struct wait_causes *causes, const struct note *note)
{
    if (note->kind == KIND_TCP_RECEIVE) {
        ARRAY_EXTEND(causes->packets, note->id + 1);
        causes->packets.items[note->id] = (struct packet){ true, note->time_ms, note->detail };
    } else if (note->kind == KIND_READY && note->detail != NONE) {
        struct thread_causes *woken = causes_of(causes, note->detail);
        woken->waker = *note;
        woken->has_waker =
            raw_stacks_settle(causes->job->resolver.raw_stacks, note->raw_stack) != NONE;
    } else if (note->kind == KIND_DISK_DONE && note->thread != NONE) {
        struct thread_causes *thread = causes_of(causes, note->thread);
        thread->has_disk = true;
        thread->disk_label = note->detail;
        thread->disk_ms = note->number;
    } else if (note->kind == KIND_HARD_FAULT && note->thread != NONE) {
        replay_hard_fault(causes, note);
    }
}

/* The mark keeps it apart from the waiting thread's own code in every table. */
static uint32_t waker_frame(struct wait_causes *causes, uint32_t id)
{
    struct frames *frames = &causes->job->trace->frames;

    ARRAY_EXTEND(causes->waker_frames, (size_t)id + 1);
    if (!causes->waker_frames.items[id])
        causes->waker_frames.items[id] = 1 + frames_add_waker(frames, frames_get(frames, id));
    return causes->waker_frames.items[id] - 1;
}

static uint32_t add_waker(struct wait_causes *causes, struct blocked_span span,
                          const struct note *waker)
{
    struct job *job = causes->job;
    const struct trace *trace = job->trace;
    uint32_t process = process_of_thread(trace, waker->thread);
    double ready_ms = span.end_ms - waker->time_ms;
    const char *delay = ready_ms < 1    ? "< 1ms"
                        : ready_ms < 5  ? "< 5ms"
                        : ready_ms < 10 ? "< 10ms"
                                        : "> 10ms";

    const char *name = process == NONE ? "" : trace->processes.items[process].name;
    struct frame marker = marker_frame(MARKER_WAKER);

    /* The buffer holds the stem, a NUL and the name. */
    buffer_truncate(&job->text, 0);
    buffer_format(&job->text, "%s%s", marker.name, name);
    buffer_add_char(&job->text, '\0');
    size_t name_start = job->text.size;
    marker.id = waker->thread == NONE ? NO_ID : trace->threads.items[waker->thread].tid;
    buffer_format(&job->text, "%sTID(%" PRId64 ") %s (%" PRId64 ") CPU Wait %s IdleCPUs %" PRIu32,
                  marker.name, marker.id, name, pid_of_thread(trace, waker->thread), delay,
                  span.idle_cpus);
    marker.stem = buffer_text(&job->text);
    marker.name = marker.stem + name_start;
    uint32_t stack =
        stacks_push(&job->source->stacks, span.stack, frames_add(&job->trace->frames, &marker));

    struct resolved_path path = resolver_path(&job->resolver, waker);
    for (size_t i = 0; i < path.count; i++)
        stack = stacks_push(&job->source->stacks, stack, waker_frame(causes, path.steps[i].frame));
    return stack;
}

static void add_ready_time(struct wait_causes *causes, struct blocked_span span, double ready_ms)
{
    struct job *job = causes->job;
    uint32_t label =
        job_label(job, NONE, MARKER_BLOCKED_ON_CPU, "%d UNBLOCKED on CPU %d IDLE CPUS = %" PRIu32,
                  span.blocked_cpu, span.woken_cpu, span.idle_cpus);
    uint32_t stack =
        stacks_push(&job->source->stacks, job_add_label(job, span.stack, label), causes->readied);

    ARRAY_PUSH(job->source->samples,
               (struct sample){ span.end_ms - ready_ms, ready_ms, stack, span.thread });
}

static uint32_t add_cause(struct wait_causes *causes, struct blocked_span span, double wait_ms)
{
    struct job *job = causes->job;
    const struct thread_causes *thread = causes_of(causes, span.thread);
    uint32_t process = process_of_thread(job->trace, span.thread);
    struct packet *packet =
        process < causes->packets.count ? &causes->packets.items[process] : NULL;
    uint32_t label = NONE, leaf = causes->blocked;

    if (thread->has_disk && wait_ms > 0.8 * thread->disk_ms - 0.1 &&
        wait_ms < 1.2 * thread->disk_ms + 0.1) {
        label = thread->disk_label;
        leaf = causes->disk;
    } else if (packet && packet->is_unused && packet->time_ms < span.end_ms &&
               span.end_ms - packet->time_ms < PACKET_LIFE_MS) {
        packet->is_unused = false;
        label = packet->label;
        leaf = causes->network;
    }
    return stacks_push(&job->source->stacks, job_add_label(job, span.stack, label), leaf);
}

void wait_causes_explain(struct wait_causes *causes, struct blocked_span span)
{
    struct source *source = causes->job->source;
    struct thread_causes *thread = causes_of(causes, span.thread);
    double wait_ms = span.end_ms - span.start_ms, ready_ms = span.end_ms - thread->waker.time_ms;

    if (thread->has_waker && ready_ms > SHORTEST_READY_MS && ready_ms < wait_ms) {
        add_ready_time(causes, span, ready_ms);
        wait_ms -= ready_ms;
    }
    if (thread->has_waker)
        span.stack = add_waker(causes, span, &thread->waker);

    uint32_t stack = add_cause(causes, span, wait_ms);
    ARRAY_PUSH(source->samples, (struct sample){ span.start_ms, wait_ms, stack, span.thread });
    thread->last_wait = source->samples.count;
}

void wait_causes_switch_in(struct wait_causes *causes, uint32_t thread)
{
    struct thread_causes *state = causes_of(causes, thread);

    state->has_disk = state->has_waker = false;
}

void wait_causes_switch_out(struct wait_causes *causes, uint32_t thread)
{
    causes_of(causes, thread)->last_wait = 0;
}

void wait_causes_free(struct wait_causes *causes)
{
    if (!causes)
        return;
    map_free(&causes->requests);
    ARRAY_FREE(causes->threads);
    ARRAY_FREE(causes->packets);
    ARRAY_FREE(causes->waker_frames);
    free(causes);
}
