#include "tests/screen/traces.h"

#include "tests/support/call_builder.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

static void write_buffer(const char *name, struct buffer content)
{
    scratch_file(name, buffer_bytes(&content));
    buffer_free(&content);
}

#define MAIN "shop!Shop.Program.Main()"

void write_shop_stacks(void)
{
    scratch_text("shop.folded",
                 MAIN ";shop!Shop.Cart.Total();shop!Shop.Cart.Price(int32) 500\n" MAIN
                      ";shop!Shop.Cart.Total();lib!Lib.Math.Round() 90\n" MAIN
                      ";shop!Shop.Cart.Total() 10\n" MAIN
                      ";shop!Shop.Store.Load();lib!Lib.File.Read() 240\n" MAIN
                      ";shop!Shop.Store.Load();lib!Lib.File.Open();lib!Lib.Path.Check() 50\n" MAIN
                      ";shop!Shop.Report.Print();shop!Shop.Cart.Price(int32) 100\n" MAIN
                      ";shop!Shop.Log.Open() 5\n" MAIN ";shop!Shop.Log.Write() 3\n" MAIN
                      ";shop!Shop.Log.Close() 2\n");
}

void write_deep_stacks(int depth, int forked)
{
    struct buffer text = { 0 }, path = { 0 };
    for (int level = 1; level <= depth; level++) {
        if (forked)
            buffer_format(&text, "%sapp!Side.Step%d() 1\n", buffer_text(&path), level);
        buffer_format(&path, "app!Deep.Level%d();", level);
    }
    buffer_format(&text, "%sapp!Deep.Bottom() 1000\n", buffer_text(&path));
    buffer_free(&path);
    write_buffer("deep.folded", text);
}

void write_calls(void)
{
    struct buffer xml = { 0 };
    calls_xml(&xml, "@7=Worker{Main{Load{Parse{Token} Parse{Token}} "
                    "Run{Evaluate=02000000"
                    "0E0400000031002B0031000000"
                    "1D08020000000805000000084D000000"
                    "/0802000000{Add}} Load}}");
    write_buffer("calls.xml", xml);
}

enum {
    THROW = 80,
    METHOD_RUNDOWN = 144,
    MODULE_RUNDOWN = 154,
    CATCH = 250,
    CATCH_END = 251,
    MODULE = 1
};
enum { IN_MAIN = 0x1010, IN_LOAD = 0x2010, IN_PRICE = 0x3010, METHOD_SIZE = 0x100 };

static void add_method(struct nettrace_builder *trace, uint64_t inside, const char *type,
                       const char *name)
{
    nettrace_rundown(
        trace, METHOD_RUNDOWN, 1,
        CLR_METHOD(inside, MODULE, inside - 0x10, METHOD_SIZE, type, name, "void  ()"));
}

static void add_throw(struct nettrace_builder *trace, const char *type, const char *message,
                      uint64_t thrower)
{
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION(type, message, 16), STACK(thrower, IN_MAIN));
    nettrace_clr(trace, CATCH, 0, CLR_CATCH(IN_MAIN, IN_MAIN, "Shop.Program::Main"), NO_STACK);
    nettrace_clr(trace, CATCH_END, 0, PAYLOAD(U16(0)), NO_STACK);
}

void write_shop_events(int orders)
{
    static const struct nettrace_kind order = { "Shop", 1, "Order", .fields = "Id:i32" };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_as(trace, 100, 1);
    nettrace_process_info(trace, "/opt/shop");
    for (int ms = 0; ms <= 400; ms++) {
        if (ms == 0 || ms == 100)
            nettrace_step(trace, STEP(ms, 1, ms ? 2 : 1, "catalog"));
        nettrace_at(trace, ms);
        nettrace_sample(trace, true, STACK(ms < 100 ? IN_LOAD : IN_PRICE, IN_MAIN));
        if (ms == 50)
            add_throw(trace, "Shop.MissingFile", "no catalog", IN_LOAD);
        if (ms > 100 && ms % 100 == 50)
            add_throw(trace, "Shop.BadPrice", test_format("price %d", ms), IN_PRICE);
    }
    for (int id = 1; id <= orders; id++)
        nettrace_event(trace, order, PAYLOAD(U32((uint32_t)id)), STACK(IN_PRICE, IN_MAIN));
    add_method(trace, IN_MAIN, "Shop.Program", "Main");
    add_method(trace, IN_LOAD, "Shop.Store", "Load");
    add_method(trace, IN_PRICE, "Shop.Cart", "Price");
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(MODULE, "/opt/shop.dll"));
    write_buffer("shop.nettrace", nettrace_finish(trace));
    scratch_text("regions.xml", REGIONS_FILE(REGION(1, "Loading", STEP_ENDS(1, 2) NAMED_BY_TEXT)));
}
