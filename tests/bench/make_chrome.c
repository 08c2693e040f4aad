/*
 * make_chrome SHAPE SEED MIB FILE
 *
 * Writes about MIB of Chrome's trace events, and prints their total time and the self time of one
 * name, in ms. Threads take turns to run a task, which is a random walk through one call graph.
 *
 *   complete  short X events, each written as it ends and some with a detail, as by a compiler
 *   pairs     B and E events, as by a converter of sampled stacks
 *   browser   X events with arguments and in no order, asynchronous pairs, and JavaScript samples
 */
#include "base/array.h"
#include "base/number.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>

enum { THREADS = 8, NAMES = 2000, TASK_NAMES = 20, CALLEES = 3, DEEPEST = 8, DETAILS = 5 };
enum { SCRIPT_NODES = 5000, CHUNK = 100, WATCHED = 1, CALLS_SCRIPT = 0 };

struct span {
    uint64_t start, end; /* in microseconds */
    unsigned name, depth;
};

struct maker {
    FILE *out;
    uint64_t random, tasks, total, watched_self;
    unsigned thread;
    uint64_t now[THREADS];
    ARRAY(struct span) task; /* callers first */
    struct buffer nodes, deltas; /* of the next ProfileChunk */
    uint64_t samples, sampled_at;
};

static unsigned below(struct maker *maker, unsigned bound)
{
    return random_below(&maker->random, bound);
}

static void run(struct maker *maker, unsigned name, unsigned depth)
{
    uint64_t *now = &maker->now[maker->thread];
    size_t index = maker->task.count;
    ARRAY_PUSH(maker->task, (struct span){ *now, 0, name, depth });
    for (unsigned calls = depth < DEEPEST ? below(maker, 4) : 0;; calls--) {
        unsigned self = 1 + below(maker, 200);
        *now += self;
        maker->total += self;
        maker->watched_self += name == WATCHED ? self : 0;
        if (calls == 0)
            break;
        run(maker, TASK_NAMES + (name * 31 + below(maker, CALLEES)) % (NAMES - TASK_NAMES),
            depth + 1);
    }
    maker->task.items[index].end = *now;
}

/* The caller closes the event. */
static void open_event(struct maker *maker, char phase, unsigned name, uint64_t time)
{
    fprintf(maker->out, ",\n{\"pid\":1,\"tid\":%u,\"ph\":\"%c\",\"ts\":%" PRIu64 ",\"name\":",
            maker->thread + 1, phase, time);
    if (name == CALLS_SCRIPT)
        fputs("\"FunctionCall\"", maker->out);
    else
        fprintf(maker->out, "\"Step%u\"", name);
}

static void open_complete(struct maker *maker, struct span span)
{
    open_event(maker, 'X', span.name, span.start);
    fprintf(maker->out, ",\"dur\":%" PRIu64, span.end - span.start);
}

/* Tells of each span of the task as it starts and as it ends. */
static void replay(struct maker *maker, void (*write)(struct maker *, struct span, bool is_end))
{
    struct span open[DEEPEST + 1];
    unsigned depth = 0;
    for (size_t i = 0; i < maker->task.count; i++) {
        while (depth > maker->task.items[i].depth)
            write(maker, open[--depth], true);
        write(maker, open[depth++] = maker->task.items[i], false);
    }
    while (depth > 0)
        write(maker, open[--depth], true);
}

static void write_at_end(struct maker *maker, struct span span, bool is_end)
{
    if (!is_end)
        return;
    open_complete(maker, span);
    if (span.depth == 0)
        fprintf(maker->out, ",\"args\":{\"detail\":\"file%u.h\"}", below(maker, DETAILS));
    fputc('}', maker->out);
}

static void write_edge(struct maker *maker, struct span span, bool is_end)
{
    open_event(maker, is_end ? 'E' : 'B', span.name, is_end ? span.end : span.start);
    fputc('}', maker->out);
}

static void complete_task(struct maker *maker)
{
    replay(maker, write_at_end);
}

static void pairs_task(struct maker *maker)
{
    replay(maker, write_edge);
}

/* Node 1 is the root and node 2 is idleness. Below the root, the others form a tree. */
static void start_profile(FILE *out)
{
    fputs(",\n{\"pid\":1,\"tid\":1,\"ph\":\"P\",\"ts\":0,\"name\":\"Profile\",\"id\":1},\n"
          "{\"pid\":1,\"tid\":99,\"ph\":\"P\",\"ts\":0,\"name\":\"ProfileChunk\",\"id\":1,\"args\":"
          "{\"data\":{\"cpuProfile\":{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":"
          "\"(root)\"}},{\"id\":2,\"parent\":1,\"callFrame\":{\"functionName\":\"(idle)\"}}",
          out);
    for (unsigned node = 3; node < SCRIPT_NODES; node++)
        fprintf(out,
                ",{\"id\":%u,\"parent\":%u,\"callFrame\":{\"functionName\":\"render%u\","
                "\"url\":\"file:///app.js\",\"lineNumber\":%u}}",
                node, node < 9 ? 1 : node / 3, node, node);
    fputs("]}}}}", out);
}

static void add_sample(struct maker *maker, unsigned node, uint64_t time)
{
    const char *comma = maker->nodes.size > 0 ? "," : "";
    buffer_format(&maker->nodes, "%s%u", comma, node);
    buffer_format(&maker->deltas, "%s%" PRIu64, comma, time - maker->sampled_at);
    maker->sampled_at = time;
    maker->samples++;
}

/* The first thread is sampled every 125 microseconds. A chunk ends between two tasks. */
static void sample_task(struct maker *maker, struct span task)
{
    if (maker->sampled_at == 0)
        start_profile(maker->out);
    for (uint64_t time = task.start; time < task.end && task.name == CALLS_SCRIPT; time += 125)
        add_sample(maker, 3 + below(maker, 1 + below(maker, SCRIPT_NODES - 3)), time);
    add_sample(maker, 2, task.end);
    if (maker->samples < CHUNK)
        return;
    fprintf(maker->out,
            ",\n{\"pid\":1,\"tid\":99,\"ph\":\"P\",\"ts\":%" PRIu64 ",\"name\":\"ProfileChunk\","
            "\"id\":1,\"args\":{\"data\":{\"cpuProfile\":{\"samples\":[%s]},\"timeDeltas\":[%s]}}}",
            task.end, buffer_text(&maker->nodes), buffer_text(&maker->deltas));
    buffer_truncate(&maker->nodes, 0);
    buffer_truncate(&maker->deltas, 0);
    maker->samples = 0;
}

static void browser_task(struct maker *maker)
{
    struct span task = maker->task.items[0];
    if (maker->thread == 0)
        sample_task(maker, task);
    for (unsigned left = (unsigned)maker->task.count; left > 0; left--) {
        struct span *span = &maker->task.items[below(maker, left)];
        open_complete(maker, *span);
        fprintf(maker->out,
                ",\"cat\":\"devtools.timeline\",\"args\":{\"data\":{\"frame\":\"%08X\"}}}",
                below(maker, 1U << 30));
        *span = maker->task.items[left - 1];
    }
    for (int is_end = 0; is_end < 2; is_end++) {
        open_event(maker, is_end ? 'e' : 'b', NAMES + task.name, is_end ? task.end : task.start);
        fprintf(maker->out, ",\"cat\":\"loading\",\"id\":\"0x%" PRIx64 "\"}", maker->tasks);
    }
}

static void write_tasks(struct maker *maker, void (*write)(struct maker *), uint64_t size)
{
    fputs("{\"traceEvents\":[{\"pid\":1,\"ph\":\"M\",\"name\":\"process_name\","
          "\"args\":{\"name\":\"bench\"}}",
          maker->out);
    for (; (uint64_t)ftello(maker->out) < size && !ferror(maker->out); maker->tasks++) {
        maker->thread = below(maker, THREADS);
        maker->now[maker->thread] += 1 + below(maker, 1000);
        maker->task.count = 0;
        run(maker, below(maker, TASK_NAMES), 0);
        write(maker);
    }
    fputs("]}\n", maker->out);
}

static const struct shape {
    const char *name;
    void (*write_task)(struct maker *maker);
} shapes[] = {
    { "complete", complete_task },
    { "pairs", pairs_task },
    { "browser", browser_task },
};

int main(int argc, char **argv)
{
    const struct shape *shape = NULL;
    struct maker maker = { 0 };
    uint64_t mebibytes;
    for (size_t i = 0; argc == 5 && i < COUNT_OF(shapes); i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shape = &shapes[i];
    if (!shape || !parse_unsigned(argv[2], &maker.random) || !parse_unsigned(argv[3], &mebibytes)) {
        fputs("usage: make_chrome complete|pairs|browser SEED MIB FILE\n", stderr);
        return 2;
    }
    maker.out = fopen(argv[4], "w");
    if (maker.out)
        write_tasks(&maker, shape->write_task, mebibytes << 20);
    ARRAY_FREE(maker.task);
    buffer_free(&maker.nodes);
    buffer_free(&maker.deltas);
    if (!maker.out || ferror(maker.out) | fclose(maker.out)) {
        perror(argv[4]);
        return 1;
    }
    printf("total %.3f\nself Step%d %.3f\n", (double)maker.total / 1e3, WATCHED,
           (double)maker.watched_self / 1e3);
    return 0;
}
