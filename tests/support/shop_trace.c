#include "tests/support/shop_trace.h"

#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

enum { PID = 100, MAIN_THREAD = 101, WORKER = 102, SHOP = 7, CORE = 8, CODE_SIZE = 0x100 };
enum { MAIN = 0x10000, TOTAL = 0x20000, SAVE = 0x30000, SLEEP = 0x40000 };
enum { THROW = 80, METHOD_RUNDOWN = 144, MODULE_RUNDOWN = 154, CATCH = 250, CATCH_STOP = 251 };
enum { CLS_COMPLIANT = 16 };

static void name_method(struct nettrace_builder *trace, uint64_t address, uint64_t module,
                        const char *type, const char *name)
{
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(address, module, address, CODE_SIZE, type, name, "void  ()"));
}

static void throw_and_catch(struct nettrace_builder *trace, const char *message)
{
    nettrace_as(trace, PID, WORKER);
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("Shop.EmptyException", message, CLS_COMPLIANT),
                 STACK(TOTAL + 4, MAIN + 4));
    nettrace_clr(trace, CATCH, 0, CLR_CATCH(MAIN + 4, MAIN, "Shop.Cart::Main"), NO_STACK);
    nettrace_clr(trace, CATCH_STOP, 0, PAYLOAD(U16(0)), NO_STACK);
    nettrace_as(trace, PID, MAIN_THREAD);
}

const char *shop_trace(const char *name, bool killed)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .killed = killed });
    nettrace_as(trace, PID, MAIN_THREAD);
    nettrace_process_info(trace, "/opt/shop --open");
    name_method(trace, MAIN, SHOP, "Shop.Cart", "Main");
    name_method(trace, TOTAL, SHOP, "Shop.Cart", "Total");
    name_method(trace, SAVE, SHOP, "Shop.Cart", "Save");
    name_method(trace, SLEEP, CORE, "System.Threading.Thread", "Sleep");
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(SHOP, "/opt/shop.dll"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(CORE, "/opt/System.Private.CoreLib.dll"));
    for (int ms = 0; ms <= 50; ms++) {
        nettrace_at(trace, ms);
        if (ms < 30)
            nettrace_sample(trace, true, STACK(TOTAL + 4, MAIN + 4));
        else
            nettrace_sample(trace, false, STACK(SLEEP + 4, SAVE + 4, MAIN + 4));
        if (ms == 10 || ms == 20)
            throw_and_catch(trace, ms == 10 ? "no items" : "no <b>cart</b>");
    }
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("Shop.FatalException", "disk full", CLS_COMPLIANT),
                 STACK(SAVE + 4, MAIN + 4));

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file(name, buffer_bytes(&file));
    buffer_free(&file);
    return path;
}
