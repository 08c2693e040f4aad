/*
 * make_calls FILE.gz SEED FRAMES
 *
 * Writes a synthetic DebugTools export, and prints what the filter *childitem* should find:
 *   matches N      rows of `frames`
 *   methods N      rows of `frames --unique`
 *   heaviest NAME N  of the matching methods, the most called; N is its self weight in `top`
 *
 * Each method has a few usual callees, as in a real program, so that subtrees repeat.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    METHOD_COUNT = 20000,
    METHODS_PER_TYPE = 10,
    TYPES_PER_MATCH = 200,
    THREAD_COUNT = 8,
    DEPTH_LIMIT = 40,
    USUAL_CALLEES = 4,
};

struct maker {
    gzFile out;
    uint64_t random, calls_of[METHOD_COUNT];
};

static uint64_t mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31);
}

static unsigned roll(struct maker *maker, unsigned bound)
{
    return (unsigned)(mix(maker->random += 0x9E3779B97F4A7C15U) % bound);
}

static uint64_t id_of(unsigned method)
{
    return 0x7FFCBE200000U + (uint64_t)method * 0x58;
}

static bool is_match(unsigned method)
{
    return method / METHODS_PER_TYPE % TYPES_PER_MATCH == 1;
}

static const char *type_of(unsigned method)
{
    return is_match(method) ? "Shell.Commands.GetChildItem" : "Shell.Engine.Component";
}

static void write_methods(struct maker *maker)
{
    gzputs(maker->out, "  <Methods>\r\n");
    for (unsigned method = 0; method < METHOD_COUNT; method++)
        gzprintf(maker->out,
                 "    <MethodInfo FunctionID=\"%" PRIX64 "\" MethodName=\"Step%u\" "
                 "TypeName=\"%s%u\" ModulePath=\"C:\\shell\\Shell%u.dll\" />\r\n",
                 id_of(method), method % METHODS_PER_TYPE, type_of(method),
                 method / METHODS_PER_TYPE, method % 30);
    gzputs(maker->out, "  </Methods>\r\n");
}

static void write_thread(struct maker *maker, unsigned thread, uint64_t frames)
{
    unsigned stack[DEPTH_LIMIT + 1] = { thread };
    int depth = 0;
    uint64_t sequence = 0;
    gzprintf(maker->out, "    <RootFrame ThreadId=\"%u\">\r\n", 1000 + 4 * thread);
    while (frames > 0 || depth > 0) {
        /* The deeper the stack, the likelier a return: it hovers at about a dozen calls. */
        if (depth > 0 && (frames == 0 || (int)roll(maker, DEPTH_LIMIT) < depth)) {
            gzprintf(maker->out, "%*s</MethodFrame>\r\n", 4 + 2 * depth--, "");
            sequence++;
            continue;
        }
        uint64_t choice = (uint64_t)stack[depth] * USUAL_CALLEES + roll(maker, USUAL_CALLEES);
        unsigned method = (unsigned)(mix(choice + 1) % METHOD_COUNT);
        bool has_callees = --frames > 0 && roll(maker, 100) < 40;
        maker->calls_of[method]++;
        gzprintf(maker->out,
                 "%*s<MethodFrame FunctionID=\"%" PRIX64 "\" Sequence=\"%" PRIu64 "\"%s>\r\n",
                 6 + 2 * depth, "", id_of(method), ++sequence, has_callees ? "" : " /");
        if (has_callees)
            stack[++depth] = method;
        else
            sequence++;
    }
    gzputs(maker->out, "    </RootFrame>\r\n");
}

static void print_answer(const struct maker *maker)
{
    uint64_t matches = 0, methods = 0;
    unsigned heaviest = METHODS_PER_TYPE;
    for (unsigned method = 0; method < METHOD_COUNT; method++) {
        if (!is_match(method))
            continue;
        matches += maker->calls_of[method];
        methods += maker->calls_of[method] > 0;
        heaviest = maker->calls_of[method] > maker->calls_of[heaviest] ? method : heaviest;
    }
    printf("matches %" PRIu64 "\nmethods %" PRIu64 "\nheaviest %s%u.Step%u %" PRIu64 "\n", matches,
           methods, type_of(heaviest), heaviest / METHODS_PER_TYPE, heaviest % METHODS_PER_TYPE,
           maker->calls_of[heaviest]);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: make_calls FILE.gz SEED FRAMES\n");
        return 2;
    }
    struct maker maker = { .out = gzopen(argv[1], "wb"), .random = strtoull(argv[2], NULL, 10) };
    if (!maker.out) {
        perror(argv[1]);
        return 1;
    }
    uint64_t frames = strtoull(argv[3], NULL, 10);
    gzputs(maker.out, "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<Root>\r\n");
    write_methods(&maker);
    gzputs(maker.out, "  <Frames>\r\n");
    for (unsigned thread = 0; thread < THREAD_COUNT; thread++)
        write_thread(&maker, thread, (frames + thread) / THREAD_COUNT);
    gzputs(maker.out, "  </Frames>\r\n</Root>");
    if (gzclose(maker.out) != Z_OK) {
        perror(argv[1]);
        return 1;
    }
    print_answer(&maker);
    return 0;
}
