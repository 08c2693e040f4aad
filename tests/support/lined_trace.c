#include "tests/support/lined_trace.h"

#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/portable_pdb_builder.h"
#include "tests/support/support.h"

const char lined_source[] = "class Cart\n"
                            "{\n"
                            "    void Main()\n"
                            "    {\n"
                            "        Total();\n"
                            "        Save();\n"
                            "    }\n"
                            "    void Total()\n"
                            "    {\n"
                            "\t\tsum += price;\n"
                            "        tax += r\xC3\xA4te;\n"
                            "    }\n"
                            "    void Save()\n"
                            "    {\n"
                            "        text += item; // \x1B]0;owned\a\n"
                            "        throw new FullException();\n"
                            "    }\n"
                            "}\n";

static const struct guid pdb_guid = GUID(0x01020304, 0x0506, 0x0708, 0x090a, 0x0b0c0d0e0f10);

enum { SHOP = 1, CORE = 2, JITTED = 8 };
enum {
    MAIN = 0x1000,
    TOTAL = 0x2000,
    TOTAL_AGAIN = 0x3000,
    SAVE = 0x4000,
    CONCAT = 0x9000,
    RAISE = 0xA000
};

#define METHOD(row, module, address, flags, type, name) \
    PAYLOAD(U64((module) << 8 | (row)), U64(module), U64(address), U32(0x100), \
            U32(0x06000000 | (row)), U32(flags), WSTR(type), WSTR(name), WSTR("void  ()"), U16(0))
#define MAP(row, count, ...) \
    PAYLOAD(U64(SHOP << 8 | (row)), U64(0), U8(0), U16(count), __VA_ARGS__, U16(0))
#define SHOP_MODULE(path, pdb) \
    PAYLOAD(U64(SHOP), U64(SHOP), U32(0), U32(0), WSTR(path), WSTR(""), U16(0), \
            RAW(&pdb_guid, sizeof pdb_guid), U32(1), WSTR(pdb), ZEROS(20), WSTR(""))

static void write_pdb(struct lined_plan plan)
{
    struct portable_plan pdb = {
        .guid = pdb_guid,
        .documents = { { plan.source_path ? plan.source_path : "/build/shop/Cart.cs",
                         plan.lacks_checksum ? NULL : lined_source,
                         plan.embeds_source ? EMBEDDED_PACKED : NOT_EMBEDDED } },
        .points = { { 1, 0, 5, 0 },
                    { 1, 6, 6, 0 },
                    { 2, 0, 10, 0 },
                    { 2, 8, 11, 0 },
                    { 3, 0, 15, 0 },
                    { 3, 9, 16, 0 } },
    };
    pdb.guid.bytes[0] ^= plan.has_other_pdb;
    struct buffer file = portable_pdb_build(&pdb);
    scratch_file("Shop.pdb", buffer_bytes(&file));
    buffer_free(&file);
}

static void add_samples(struct nettrace_builder *trace, int *ms, int count, struct addresses stack)
{
    while (count-- > 0) {
        nettrace_at(trace, ++*ms);
        nettrace_sample(trace, true, stack);
    }
}

/* A return address is the first byte of the next statement, and entries come in any order. */
static void add_run(struct nettrace_builder *trace, bool has_maps, int throws)
{
    int ms = 0;

    nettrace_clr(trace, 143, 1, METHOD(2, SHOP, TOTAL, JITTED, "Shop.Cart", "Total"), NO_STACK);
    if (has_maps)
        nettrace_clr(trace, 190, 0,
                     MAP(2, 6, U32(8), U32(-1), U32(-2), U32(-3), U32(0), U32(-1), U32(0x20),
                         U32(0x20), U32(0), U32(0x30), U32(0x10), U32(0x40)),
                     NO_STACK);
    add_samples(trace, &ms, 1, STACK(TOTAL, MAIN + 0x10));
    add_samples(trace, &ms, 1, STACK(TOTAL + 0x20, MAIN + 0x10));
    add_samples(trace, &ms, 1, STACK(TOTAL + 0x21, MAIN + 0x10));
    add_samples(trace, &ms, 1, STACK(TOTAL + 0x38, MAIN + 0x10));
    add_samples(trace, &ms, 1, STACK(TOTAL + 0x48, MAIN + 0x10));
    add_samples(trace, &ms, 4, STACK(TOTAL_AGAIN + 0x28, MAIN + 0x10));
    add_samples(trace, &ms, 1, STACK(TOTAL_AGAIN + 0x18, MAIN + 0x10));
    add_samples(trace, &ms, 2, STACK(CONCAT + 4, SAVE + 8, MAIN + 0x20));
    for (int i = 0; i < throws; i++) {
        nettrace_at(trace, ++ms);
        nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Shop.FullException", "full", 0),
                     STACK(RAISE + 4, SAVE + 0x18, MAIN + 0x20));
    }
}

static void add_rundown(struct nettrace_builder *trace, bool has_maps)
{
    if (has_maps)
        nettrace_rundown(trace, 150, 0, MAP(1, 2, U32(0), U32(6), U32(0), U32(0x10)));
    nettrace_rundown(trace, 144, 1, METHOD(1, SHOP, MAIN, JITTED, "Shop.Cart", "Main"));
    if (has_maps)
        nettrace_rundown(trace, 150, 0, MAP(2, 2, U32(8), U32(0), U32(0), U32(0x20)));
    nettrace_rundown(trace, 144, 1, METHOD(2, SHOP, TOTAL_AGAIN, JITTED, "Shop.Cart", "Total"));
    if (has_maps)
        nettrace_rundown(trace, 150, 0, MAP(3, 2, U32(0), U32(9), U32(0), U32(0x10)));
    nettrace_rundown(trace, 144, 1, METHOD(3, SHOP, SAVE, JITTED, "Shop.Cart", "Save"));
    nettrace_rundown(trace, 144, 1, METHOD(1, CORE, CONCAT, 0, "System.String", "Concat"));
    nettrace_rundown(trace, 144, 1, METHOD(2, CORE, RAISE, 0, "System.Runtime.EH", "DispatchEx"));
    nettrace_rundown(trace, 154, 2, SHOP_MODULE("/app/Shop.dll", "/build/obj/Shop.pdb"));
    nettrace_rundown(trace, 154, 1, CLR_MODULE(CORE, "/dotnet/System.Private.CoreLib.dll"));
}

const char *lined_trace(struct lined_plan plan)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 101);
    add_run(trace, !plan.lacks_maps, 2 + plan.more_throws);
    add_rundown(trace, !plan.lacks_maps);
    if (!plan.lacks_pdb)
        write_pdb(plan);

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("cart.nettrace", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

const char *lined_etl(void)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_process(etl, ETL_RUNDOWN_START, 100, "Shop.exe", "Shop.exe");
    etl_thread(etl, ETL_RUNDOWN_START, 100, 101);
    etl_as(etl, 100, 101);
    etl_at(etl, 1);
    etl_clr(etl, 152, 2, SHOP_MODULE("C:\\App\\Shop.dll", "D:\\obj\\Shop.pdb"), NO_STACK);
    etl_clr(etl, 143, 1, METHOD(2, SHOP, TOTAL, JITTED, "Shop.Cart", "Total"), NO_STACK);
    etl_clr(etl, 190, 0, MAP(2, 2, U32(0), U32(8), U32(0), U32(0x20)), NO_STACK);
    etl_at(etl, 2);
    etl_sample_with_stack(etl, STACK(TOTAL + 0x28, MAIN + 0x10));
    etl_at(etl, 3);
    etl_clr(etl, 80, 1, CLR_EXCEPTION("Shop.FullException", "full", 0),
            STACK(TOTAL + 8, MAIN + 0x10));
    etl_clr_rundown(etl, 150, 0, MAP(1, 2, U32(0), U32(6), U32(0), U32(0x10)));
    etl_clr_rundown(etl, 144, 1, METHOD(1, SHOP, MAIN, JITTED, "Shop.Cart", "Main"));
    write_pdb((struct lined_plan){ 0 });

    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("cart.etl", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}
