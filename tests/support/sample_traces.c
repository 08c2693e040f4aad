#include "tests/support/sample_traces.h"

#include "tests/support/compound_builder.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"

enum { PID = 100, MAIN_THREAD = 101, WORKER = 102, MODULE = 7, METHOD = 8 };
enum { NATIVE = 0x10000, MANAGED = 0x50000, CODE_SIZE = 0x1000, STACK_KEY = 0x77, FILE_KEY = 0x88 };

enum clr_event {
    GC_START = 1,
    ALLOCATION = 10,
    THROW = 80,
    CONTENTION_START = 81,
    CONTENTION_STOP = 91,
    METHOD_RUNDOWN = 144,
    IL_MAP_RUNDOWN = 150,
    MODULE_RUNDOWN = 154,
    CATCH = 250,
};

#define IN_MANAGED_CODE STACK(MANAGED + 4, NATIVE + 8)
#define TOTAL_METHOD \
    CLR_METHOD(METHOD, MODULE, MANAGED, CODE_SIZE, "Shop.Cart", "Total", "void  (int32)")

static void add_kernel_events(struct etl_builder *etl)
{
    etl_process(etl, ETL_RUNDOWN_START, PID, "shop.exe", "shop.exe --open");
    etl_thread(etl, ETL_RUNDOWN_START, PID, MAIN_THREAD);
    etl_thread(etl, ETL_START, PID, WORKER);
    etl_thread_name(etl, PID, WORKER, "worker");
    etl_image(etl, ETL_RUNDOWN_START, PID, NATIVE, CODE_SIZE, "C:\\Windows\\ntdll.dll");
    etl_image_pdb(etl, PID, NATIVE, (struct guid){ { 1 } }, 1, "ntdll.pdb");
    etl_sample_interval(etl, 1);
    etl_file_name(etl, FILE_KEY, "C:\\shop.db");
    etl_at(etl, 1);
    etl_context_switch(etl, 0, MAIN_THREAD);
    etl_at(etl, 2);
    etl_sample_with_stack(etl, IN_MANAGED_CODE);
    etl_at(etl, 3);
    etl_sample(etl, MAIN_THREAD, MANAGED + 4);
    etl_stack_key(etl, 3, false, STACK_KEY);
    etl_at(etl, 4);
    etl_ready_thread(etl, WORKER);
    etl_stack(etl, 4, IN_MANAGED_CODE);
    etl_on_cpu(etl, 1);
    etl_at(etl, 5);
    etl_context_switch(etl, MAIN_THREAD, WORKER);
    etl_disk_read(etl, FILE_KEY, 4096, 1);
    etl_define_stack_key(etl, STACK_KEY, IN_MANAGED_CODE);
}

static struct buffer build_etl(struct etl_options options)
{
    options.cpu_count = 2;
    options.buffer_size = 2048;
    struct etl_builder *etl = etl_begin(options);
    etl_as(etl, PID, MAIN_THREAD);
    add_kernel_events(etl);
    etl_at(etl, 6);
    etl_clr(etl, THROW, 1, CLR_EXCEPTION("Shop.Empty", "no items", 16), IN_MANAGED_CODE);
    etl_clr(etl, CATCH, 0, CLR_CATCH(MANAGED + 4, METHOD, "Shop.Cart::Total"), NO_STACK);
    etl_clr(etl, ALLOCATION, 3, CLR_ALLOCATION(100000, 0, "System.String"), IN_MANAGED_CODE);
    etl_at(etl, 7);
    etl_clr(etl, GC_START, 1, CLR_GC_START(1, 2, 0), NO_STACK);
    etl_clr_stack_walk(etl, IN_MANAGED_CODE);
    etl_event(etl, &(struct etl_event){ .provider = { { 2 } },
                                        .provider_name = "Shop",
                                        .schema = PAYLOAD(U8(0), ASTR("Order"), ASTR("Id"), U8(7)),
                                        .payload = PAYLOAD(U32(42)),
                                        .stack = IN_MANAGED_CODE });
    etl_at(etl, 8);
    etl_clr_rundown(etl, METHOD_RUNDOWN, 1, TOTAL_METHOD);
    etl_clr_rundown(etl, MODULE_RUNDOWN, 1, CLR_MODULE(MODULE, "C:\\shop.dll"));
    etl_image(etl, ETL_RUNDOWN_END, PID, NATIVE, CODE_SIZE, "C:\\Windows\\ntdll.dll");
    return etl_finish(etl);
}

struct buffer sample_etl(void)
{
    return build_etl((struct etl_options){ 0 });
}

struct buffer sample_compressed_etl(void)
{
    return build_etl((struct etl_options){ .pointer_size = 4, .compressed = XCA_XPRESS });
}

struct buffer sample_huffman_etl(void)
{
    return build_etl((struct etl_options){ .compressed = XCA_HUFFMAN });
}

struct buffer sample_lznt1_etl(void)
{
    return build_etl((struct etl_options){ .compressed = XCA_LZNT1 });
}

static struct buffer build_session(struct compound_options options)
{
    struct buffer etl = sample_etl();
    struct buffer file = diagsession_build(options, buffer_bytes(&etl), bytes_of_text("no PDB"));
    buffer_free(&etl);
    return file;
}

struct buffer sample_diagsession_3(void)
{
    return build_session((struct compound_options){ .version = 3, .backwards = true });
}

struct buffer sample_diagsession_4(void)
{
    return build_session((struct compound_options){ .version = 4 });
}

static struct buffer build_nettrace(unsigned version)
{
    static const struct nettrace_kind order = { "Shop", 1, "OrderStart",
                                                .fields = "Id:i32 Name:string" };
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .version = version });
    nettrace_as(trace, PID, MAIN_THREAD);
    nettrace_process_info(trace, "/opt/shop --open");
    for (int ms = 1; ms <= 3; ms++) {
        nettrace_at(trace, ms);
        nettrace_sample(trace, ms != 2, IN_MANAGED_CODE);
    }
    nettrace_activity(trace, (struct guid){ { 1 } }, (struct guid){ 0 });
    nettrace_event(trace, order, PAYLOAD(U32(42), WSTR("tea")), IN_MANAGED_CODE);
    nettrace_sequence_point(trace);
    nettrace_as(trace, PID, WORKER);
    nettrace_at(trace, 4);
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("Shop.Empty", "no items", 16), IN_MANAGED_CODE);
    nettrace_clr(trace, CATCH, 0, CLR_CATCH(MANAGED + 4, METHOD, "Shop.Cart::Total"), NO_STACK);
    nettrace_clr(trace, ALLOCATION, 3, CLR_ALLOCATION(100000, 0, "System.String"), IN_MANAGED_CODE);
    nettrace_clr(trace, GC_START, 1, CLR_GC_START(1, 2, 0), IN_MANAGED_CODE);
    nettrace_clr(trace, CONTENTION_START, 1, PAYLOAD(U8(0), U16(0)), IN_MANAGED_CODE);
    nettrace_at(trace, 5);
    nettrace_clr(trace, CONTENTION_STOP, 1, PAYLOAD(U8(0), U16(0), F64(1e6)), NO_STACK);
    nettrace_rundown(
        trace, IL_MAP_RUNDOWN, 0,
        PAYLOAD(U64(METHOD), U64(0), U8(0), U16(2), U32(-2), U32(6), U32(0), U32(2), U16(0)));
    nettrace_rundown(trace, METHOD_RUNDOWN, 1, TOTAL_METHOD);
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(MODULE, "/opt/shop.dll"));
    return nettrace_finish(trace);
}

struct buffer sample_nettrace(void)
{
    return build_nettrace(5);
}

struct buffer sample_nettrace_6(void)
{
    return build_nettrace(6);
}
