#include "tests/support/thread_script.h"

#include "base/intern.h"
#include "base/text.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

enum { PID = 100, ROUND_MS = 5, CODE_SIZE = 0x100, DEEPEST = 16, MOST_ACTS = 64 };
enum { APP = 1, CORE, ASP_NET };
enum { CONTENTION_START = 81, CONTENTION_STOP = 91, METHOD_RUNDOWN = 144, MODULE_RUNDOWN = 154 };

static uint64_t address_of(uint32_t method)
{
    return (uint64_t)(method + 1) * CODE_SIZE * CODE_SIZE;
}

static struct addresses stack_of(struct intern *methods, const char *text)
{
    uint64_t *items = arena_allocate(test_arena(), DEEPEST, sizeof *items);
    size_t count = 0;

    for (size_t size; *text; text += size + (text[size] == ' ')) {
        size = strcspn(text, " ");
        ck_assert_uint_lt(count, DEEPEST);
        items[DEEPEST - ++count] = address_of(intern_add(methods, bytes_of(text, size))) + 4;
    }
    return (struct addresses){ items + DEEPEST - count, count };
}

static void name_methods(struct nettrace_builder *trace, const struct intern *methods)
{
    for (uint32_t i = 0; i < intern_count(methods); i++) {
        const char *name = intern_text(methods, i), *dot = strrchr(name, '.');
        uint64_t module = text_starts_with(name, "System.")      ? CORE
                          : text_starts_with(name, "Microsoft.") ? ASP_NET
                                                                 : APP;
        nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                         CLR_METHOD(address_of(i), module, address_of(i), CODE_SIZE,
                                    test_format("%.*s", (int)(dot - name), name), dot + 1,
                                    "void  ()"));
    }
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(APP, "/opt/app.dll"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(CORE, "/opt/System.Private.CoreLib.dll"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1,
                     CLR_MODULE(ASP_NET, "/opt/Microsoft.AspNetCore.dll"));
}

static bool holds(const struct act *act, int ms)
{
    int since_ms = ms - act->start_ms;

    return since_ms >= 0 &&
           (act->end_ms == 0 ||
            (act->period_ms ? since_ms % act->period_ms : since_ms) < act->end_ms - act->start_ms);
}

static void log_contention(struct nettrace_builder *trace, const struct act *act, int ms,
                           struct addresses stack)
{
    if (holds(act, ms) == holds(act, ms - ROUND_MS))
        return;
    if (holds(act, ms))
        nettrace_clr(trace, CONTENTION_START, 2,
                     PAYLOAD(U8(0), U16(0), PTR(1), PTR(2), U64(act->owner_tid)), stack);
    else
        nettrace_clr(trace, CONTENTION_STOP, 1, PAYLOAD(U8(0), U16(0), F64(0)), NO_STACK);
}

const char *scripted_trace(const struct act *acts, int duration_ms, bool is_sampled)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    struct intern methods = { 0 };
    struct addresses stacks[MOST_ACTS];
    size_t count = 0;

    for (; acts[count].tid; count++) {
        ck_assert_uint_lt(count, MOST_ACTS);
        stacks[count] = stack_of(&methods, acts[count].stack);
    }
    nettrace_as(trace, PID, acts[0].tid);
    nettrace_process_info(trace, "/opt/app");
    for (int ms = 0; ms <= duration_ms; ms += ROUND_MS) {
        nettrace_at(trace, ms);
        for (size_t i = 0; i < count; i++) {
            bool is_shown = is_sampled && holds(&acts[i], ms);

            for (size_t k = 0; k < i; k++)
                is_shown &= acts[k].tid != acts[i].tid || !holds(&acts[k], ms);
            nettrace_as(trace, PID, acts[i].tid);
            if (acts[i].owner_tid)
                log_contention(trace, &acts[i], ms, stacks[i]);
            if (is_shown)
                nettrace_sample(trace, acts[i].is_managed, stacks[i]);
        }
    }
    name_methods(trace, &methods);
    intern_free(&methods);

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("app.nettrace", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}
