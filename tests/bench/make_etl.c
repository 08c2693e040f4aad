/*
 * Writes the benchmark's ETL file, and prints the answers that `top` must give:
 *
 *     make_etl FILE MEGABYTES SEED plain|xpress|huffman|lznt1
 *
 * The size is that of the plain file, so both forms hold the same events: samples of one .NET
 * process on 8 CPUs, over 100,000 stacks that are 20 to 120 deep and share their prefixes.
 */
#include "base/array.h"
#include "base/map.h"
#include "base/number.h"
#include "tests/support/etl_builder.h"

#include <inttypes.h>

enum { STACK_COUNT = 100000, LEAST_DEPTH = 20, MOST_DEPTH = 120, MOST_NEW_FRAMES = 19 };
enum { METHOD_COUNT = 20000, METHOD_SIZE = 256, METHODS_PER_TYPE = 20, MODULE_ID = 1 };
enum { CPU_COUNT = 8, THREAD_COUNT = 32, PID = 4000, FIRST_TID = 5000, IMAGE_SIZE = 0x200000 };
enum { HOT_STACK = 1, HOT_ONE_IN = 50 };
enum { KERNEL_ONE_IN = 200, SAMPLE_SIZE = 32, STACK_HEADER_SIZE = 32 };

static const uint64_t KERNEL_BASE = UINT64_C(0xFFFFF80000000000);
static const uint64_t NTDLL_BASE = UINT64_C(0x7FFE00000000), CODE_BASE = UINT64_C(0x7FF800000000);

struct stack {
    size_t start, depth; /* in `frames`, leaf first */
    uint32_t thread;
};

struct workload {
    uint64_t seed;
    ARRAY(uint64_t) frames;
    struct stack stacks[STACK_COUNT];
    size_t stacks_used;
    uint64_t self_samples[METHOD_COUNT], kernel_samples, samples;
};

static size_t below(struct workload *work, size_t bound)
{
    return (size_t)(hash_number(++work->seed) % bound);
}

/* Small numbers are far more likely, as a few stacks are in a real profile. */
static size_t skewed_below(struct workload *work, size_t bound)
{
    return below(work, 1 + below(work, 1 + below(work, bound)));
}

static void add_new_frames(struct workload *work, size_t count)
{
    while (count-- > 0) {
        uint64_t method = skewed_below(work, METHOD_COUNT);
        uint64_t address = CODE_BASE + method * METHOD_SIZE + 16 * (1 + below(work, 8));
        ARRAY_PUSH(work->frames, address);
    }
}

/* Each stack is a few new frames below the outer part of an earlier one. */
static void make_stacks(struct workload *work)
{
    add_new_frames(work, MOST_DEPTH - 1);
    ARRAY_PUSH(work->frames, NTDLL_BASE + 0x1000);
    work->stacks[0] = (struct stack){ 0, MOST_DEPTH, 0 };
    for (size_t index = 1; index < STACK_COUNT; index++) {
        /* Deep stacks are rarer, so that a gigabyte is about two million samples. */
        size_t range = below(work, 3) ? 55 : MOST_DEPTH - LEAST_DEPTH + 1;
        size_t depth = LEAST_DEPTH + below(work, range);
        size_t fresh = 1 + below(work, MOST_NEW_FRAMES), shared = depth - fresh;
        struct stack parent = work->stacks[below(work, index)];
        while (parent.depth < shared)
            parent = work->stacks[below(work, index)];

        /* It stays on its parent's thread, as threads would otherwise multiply the tree. */
        uint32_t thread = index < THREAD_COUNT ? (uint32_t)index : parent.thread;
        work->stacks[index] = (struct stack){ work->frames.count, depth, thread };
        add_new_frames(work, fresh);
        for (size_t frame = parent.depth - shared; frame < parent.depth; frame++) {
            uint64_t address = work->frames.items[parent.start + frame];
            ARRAY_PUSH(work->frames, address);
        }
    }
}

static void write_machine(struct etl_builder *etl, enum etl_change change)
{
    etl_process(etl, change, PID, "bench.exe", "bench.exe");
    for (uint32_t thread = 0; thread < THREAD_COUNT; thread++)
        etl_thread(etl, change, PID, FIRST_TID + 4 * thread);
    etl_image(etl, change, 0, KERNEL_BASE, IMAGE_SIZE, "\\SystemRoot\\system32\\ntoskrnl.exe");
    etl_image(etl, change, PID, NTDLL_BASE, IMAGE_SIZE, "C:\\Windows\\System32\\ntdll.dll");
}

/* Returns about how many bytes it wrote. */
static size_t write_sample(struct workload *work, struct etl_builder *etl, double ms)
{
    size_t index = HOT_STACK;
    if (below(work, HOT_ONE_IN))
        index =
            work->stacks_used < STACK_COUNT ? work->stacks_used++ : skewed_below(work, STACK_COUNT);
    const struct stack *stack = &work->stacks[index];
    struct addresses user = { &work->frames.items[stack->start], stack->depth };
    uint32_t tid = FIRST_TID + 4 * stack->thread;
    etl_as(etl, PID, tid);
    work->samples++;

    etl_at(etl, ms);
    if (below(work, KERNEL_ONE_IN) == 0) {
        etl_sample_with_stack(etl, STACK(KERNEL_BASE + 0x4000, KERNEL_BASE + 0x3000,
                                         KERNEL_BASE + 0x2000, KERNEL_BASE + 0x1000));
        work->kernel_samples++;
    } else {
        etl_sample(etl, tid, user.items[0]);
        work->self_samples[(user.items[0] - CODE_BASE) / METHOD_SIZE]++;
    }
    etl_at(etl, ms + 0.01);
    etl_stack(etl, ms, user);
    return SAMPLE_SIZE + STACK_HEADER_SIZE + sizeof(uint64_t) * stack->depth;
}

static void write_methods(struct etl_builder *etl)
{
    for (unsigned method = 0; method < METHOD_COUNT; method++) {
        char type[32], name[32];
        snprintf(type, sizeof type, "Bench.Type%u", method / METHODS_PER_TYPE);
        snprintf(name, sizeof name, "Method%u", method);
        etl_clr_rundown(etl, 144, 1,
                        CLR_METHOD(method + 1, MODULE_ID,
                                   CODE_BASE + (uint64_t)method * METHOD_SIZE, METHOD_SIZE, type,
                                   name, "void  ()"));
    }
    etl_clr_rundown(etl, 154, 1, CLR_MODULE(MODULE_ID, "C:\\bench\\bench.dll"));
}

static void write_trace(struct workload *work, FILE *out, uint64_t size, enum xca_kind compressed)
{
    struct etl_builder *etl = etl_begin(
        (struct etl_options){ .cpu_count = CPU_COUNT, .compressed = compressed, .out = out });
    write_machine(etl, ETL_RUNDOWN_START);
    etl_sample_interval(etl, 1);
    double ms = 1;
    for (uint64_t written = 0; written < size;) {
        ms = 1 + (double)work->samples / CPU_COUNT;
        etl_on_cpu(etl, (unsigned)(work->samples % CPU_COUNT));
        written += write_sample(work, etl, ms);
    }
    etl_at(etl, ms + 1);
    write_methods(etl);
    write_machine(etl, ETL_RUNDOWN_END);
    etl_finish(etl);
}

static void print_answers(const struct workload *work)
{
    unsigned hottest = 0;
    for (unsigned method = 1; method < METHOD_COUNT; method++)
        if (work->self_samples[method] > work->self_samples[hottest])
            hottest = method;
    printf("total %" PRIu64 "\n", work->samples);
    printf("hottest bench!Bench.Type%u.Method%u()\n", hottest / METHODS_PER_TYPE, hottest);
    printf("hottest_self %" PRIu64 "\n", work->self_samples[hottest]);
    printf("kernel_self %" PRIu64 "\n", work->kernel_samples);
}

static bool parse_compression(const char *name, enum xca_kind *kind)
{
    static const char *const names[XCA_KIND_COUNT] = { "plain", "xpress", "huffman", "lznt1" };
    for (*kind = XCA_NONE; *kind < XCA_KIND_COUNT; (*kind)++)
        if (strcmp(name, names[*kind]) == 0)
            return true;
    return false;
}

int main(int count, char **arguments)
{
    uint64_t megabytes, seed;
    enum xca_kind compressed;
    if (count != 5 || !parse_unsigned(arguments[2], &megabytes) ||
        !parse_unsigned(arguments[3], &seed) || !parse_compression(arguments[4], &compressed)) {
        fputs("usage: make_etl FILE MEGABYTES SEED plain|xpress\n", stderr);
        return 2;
    }
    FILE *out = fopen(arguments[1], "wb");
    if (!out) {
        perror(arguments[1]);
        return 1;
    }

    struct workload *work = allocate(1, sizeof *work);
    work->seed = hash_number(seed);
    make_stacks(work);
    write_trace(work, out, megabytes * 1000000, compressed);
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    if (failed)
        perror(arguments[1]);
    else
        print_answers(work);
    ARRAY_FREE(work->frames);
    free(work);
    return failed;
}
