/* Machine-wide recordings on Linux, as `dotnet-trace collect-linux` writes them. */
#include "tests/support/source_text.h"

#define IN_VMLINUX UINT64_C(0xFFFFFFFF81000000)

enum { EXISTING_PROCESS = 0, MAPPING = 3, SYMBOL = 4, SIZE = 0x1000 };
enum { PROGRAM = 0x10000, LIBC = 0x20000, JITTED = 0x30000 };

static void system_event(struct nettrace_builder *trace, uint32_t id, struct payload payload)
{
    nettrace_event(trace, (struct nettrace_kind){ "Universal.System", id, .name = "System" },
                   payload, NO_STACK);
}

static void start_process(struct nettrace_builder *trace, uint32_t pid, const char *name)
{
    nettrace_as(trace, pid, pid);
    system_event(trace, EXISTING_PROCESS, PAYLOAD(VARINT(pid), COUNTED(name), COUNTED("")));
}

static void map(struct nettrace_builder *trace, uint64_t base, const char *path)
{
    system_event(trace, MAPPING,
                 PAYLOAD(VARINT(base), VARINT(base), VARINT(base + SIZE), VARINT(0), COUNTED(path),
                         VARINT(0)));
}

static void name(struct nettrace_builder *trace, uint64_t base, uint64_t offset, const char *symbol)
{
    system_event(trace, SYMBOL,
                 PAYLOAD(VARINT(base + offset), VARINT(base), VARINT(base + offset),
                         VARINT(base + offset), COUNTED(symbol)));
}

static void sample(struct nettrace_builder *trace, struct addresses stack)
{
    nettrace_event(trace, (struct nettrace_kind){ "Universal.Events", 1, .name = "cpu" },
                   PAYLOAD(VARINT(1)), stack);
}

static struct nettrace_builder *begin(const char *process)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .version = 6 });

    start_process(trace, 7, process);
    map(trace, PROGRAM, "/opt/tool");
    name(trace, PROGRAM, 1, "_start");
    name(trace, PROGRAM, 2, "work");
    return trace;
}

static const char *stacks_of(struct nettrace_builder *trace)
{
    struct document *document = document_of_nettrace(trace);
    const char *stacks = stacks_for(document, "");

    document_close(document);
    return stacks;
}

static const char *const process_names[] = { "tool", "Web Content", "kworker/0:1" };

START_TEST(a_stack_is_whole_at_an_entry_point_whatever_the_process_is_called)
{
    struct nettrace_builder *trace = begin(process_names[_i]);

    map(trace, LIBC, "/lib/libc.so.6");
    name(trace, LIBC, 1, "__libc_start_main");
    name(trace, LIBC, 2, "memcpy");
    sample(trace, STACK(PROGRAM + 2, PROGRAM + 1));
    sample(trace, STACK(PROGRAM + 2, LIBC + 1, PROGRAM + 9));
    sample(trace, STACK(PROGRAM + 2, LIBC + 9));
    sample(trace, STACK(PROGRAM + 2));
    sample(trace, STACK(LIBC + 2));
    ck_assert_str_eq(stacks_of(trace),
                     test_format("%1$s;7;BROKEN;libc.so.6!memcpy 1\n"
                                 "%1$s;7;BROKEN;tool!work 1\n"
                                 "%1$s;7;libc.so.6!?;tool!work 1\n"
                                 "%1$s;7;tool!?;libc.so.6!__libc_start_main;tool!work 1\n"
                                 "%1$s;7;tool!_start;tool!work 1\n",
                                 process_names[_i]));
}
END_TEST

START_TEST(kernel_frames_are_named_by_their_own_process)
{
    struct nettrace_builder *trace = begin("tool");

    map(trace, IN_VMLINUX, "vmlinux");
    name(trace, IN_VMLINUX, 1, "vfs_read");
    sample(trace, STACK(IN_VMLINUX + 1, PROGRAM + 2));
    start_process(trace, 0, "swapper");
    map(trace, IN_VMLINUX, "vmlinux");
    ck_assert_str_eq(stacks_of(trace), "tool;7;tool!work;vmlinux!vfs_read 1\n");
}
END_TEST

START_TEST(a_method_is_in_its_own_assembly_and_no_advice_is_about_pdbs)
{
    struct nettrace_builder *trace = begin("tool");

    map(trace, JITTED, "/memfd:doublemapper (deleted)");
    name(trace, JITTED, 1,
         "class [System.Collections]List`1<int32> [app] P::Make(int32)[Optimized]");
    sample(trace, STACK(JITTED + 1, PROGRAM + 9, PROGRAM + 1));

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("a", buffer_bytes(&file));
    struct run run = STACKDIVE("export", path, "--to", "folded");
    buffer_free(&file);
    assert_contains(run.out, ";app!P::Make(int32) 1");
    assert_contains(run.err, "no symbols for tool");
    assert_lacks(run.err, "PDB");
    assert_lacks(STACKDIVE("info", path).out, "PDB");
}
END_TEST

Suite *linux_recordings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("linux_recordings", &tests);

    tcase_add_loop_test(tests, a_stack_is_whole_at_an_entry_point_whatever_the_process_is_called, 0,
                        COUNT_OF(process_names));
    tcase_add_test(tests, kernel_frames_are_named_by_their_own_process);
    tcase_add_test(tests, a_method_is_in_its_own_assembly_and_no_advice_is_about_pdbs);
    return suite;
}
