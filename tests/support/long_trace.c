#include "tests/support/long_trace.h"

#include "tests/support/support.h"

enum { MAIN = 0x1000, WARM = 0x2000, PRICE = 0x3000, LOAD = 0x4000, READ = 0x5000, RARE = 0x6000 };
enum { PID = 40, FIRST_TID = 44, SECOND_TID = 48, CPUS = 4, MODULE = 8, METHOD_SIZE = 0x100 };
enum { THROW = 80, METHOD_RUNDOWN = 144, MODULE_RUNDOWN = 154, FIRST_KEY = 1, SECOND_KEY = 2 };
enum { WARM_SAMPLES = LONG_TRACE_SAMPLES / 5, RARE_SAMPLE = LONG_TRACE_SAMPLES / 2 };

static void add_sample(struct etl_builder *etl, int number, bool has_keys)
{
    bool is_warm = number < WARM_SAMPLES, reads = !is_warm && number / CPUS % 4 == 3;
    struct addresses stack = is_warm                 ? STACK(WARM + 4, MAIN + 4)
                             : reads                 ? STACK(READ + 4, LOAD + 4, MAIN + 4)
                             : number == RARE_SAMPLE ? STACK(RARE + 4, MAIN + 4)
                                                     : STACK(PRICE + 4, MAIN + 4);
    uint32_t tid = reads ? SECOND_TID : FIRST_TID;

    etl_at(etl, 1 + number);
    etl_on_cpu(etl, (unsigned)number % CPUS);
    etl_as(etl, PID, tid);
    if (has_keys && number == WARM_SAMPLES)
        etl_define_stack_key(etl, FIRST_KEY, STACK(WARM + 4, MAIN + 4));
    etl_sample(etl, tid, stack.items[0]);
    if (has_keys && number != RARE_SAMPLE)
        etl_stack_key(etl, 1 + number, false, reads ? SECOND_KEY : FIRST_KEY);
    else
        etl_stack(etl, 1 + number, stack);
    if (number == RARE_SAMPLE)
        etl_clr(etl, THROW, 1, CLR_EXCEPTION("Shop.SoldOut", "none left", 0), stack);
}

static void add_rundown(struct etl_builder *etl)
{
    static const char *const names[] = { "Main", "Warm", "Price", "Load", "Read", "Rare" };

    etl_process(etl, ETL_RUNDOWN_END, PID, "shop.exe", "shop.exe");
    etl_thread(etl, ETL_RUNDOWN_END, PID, FIRST_TID);
    etl_thread(etl, ETL_RUNDOWN_END, PID, SECOND_TID);
    for (uint64_t i = 0; i < COUNT_OF(names); i++)
        etl_clr_rundown(
            etl, METHOD_RUNDOWN, 1,
            CLR_METHOD(i + 1, MODULE, MAIN * (i + 1), METHOD_SIZE, "Shop", names[i], "void  ()"));
    etl_clr_rundown(etl, MODULE_RUNDOWN, 1, CLR_MODULE(MODULE, "C:\\shop\\shop.dll"));
}

const char *long_trace(const char *name, enum xca_kind compressed, bool has_stack_keys)
{
    struct etl_builder *etl = etl_begin(
        (struct etl_options){ .cpu_count = CPUS, .buffer_size = 1024, .compressed = compressed });

    for (int number = 0; number < LONG_TRACE_SAMPLES; number++)
        add_sample(etl, number, has_stack_keys);
    etl_at(etl, 1 + LONG_TRACE_SAMPLES);
    if (has_stack_keys) {
        etl_define_stack_key(etl, FIRST_KEY, STACK(PRICE + 4, MAIN + 4));
        etl_define_stack_key(etl, SECOND_KEY, STACK(READ + 4, LOAD + 4, MAIN + 4));
    }
    add_rundown(etl);

    struct buffer file = etl_finish(etl);
    const char *path = scratch_file(name, buffer_bytes(&file));
    buffer_free(&file);
    return path;
}
