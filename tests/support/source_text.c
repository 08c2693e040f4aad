#include "tests/support/source_text.h"

#include "tests/support/reading.h"
#include "tests/support/stack_query.h"

#include <inttypes.h>

struct etl_builder *etl_of_app(void)
{
    enum { PAGE = 0x1000, IMAGE_SIZE = 0x10000 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_as(etl, 10, 11);
    etl_process(etl, ETL_RUNDOWN_START, 0, "Idle", "");
    etl_process(etl, ETL_RUNDOWN_START, 10, "app.exe", "app.exe -x");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_thread(etl, ETL_RUNDOWN_START, 10, 12);
    etl_image(etl, ETL_RUNDOWN_START, 0, IN_KERNEL - PAGE, IMAGE_SIZE,
              "\\SystemRoot\\system32\\ntoskrnl.exe");
    etl_image(etl, ETL_RUNDOWN_START, 10, IN_NTDLL - PAGE, IMAGE_SIZE,
              "C:\\Windows\\System32\\ntdll.dll");
    etl_image(etl, ETL_RUNDOWN_START, 10, IN_APP - PAGE, IMAGE_SIZE, "C:\\App\\App.exe");
    etl_at(etl, 1);
    return etl;
}

struct nettrace_builder *nettrace_of_app(void)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 99);
    nettrace_process_info(trace, "/srv/shop --fast");
    nettrace_as(trace, 100, 1);
    nettrace_rundown(trace, 143, 1, CLR_METHOD(1, 7, 0x1000, 0x100, "Shop", "Main", "void  ()"));
    nettrace_rundown(trace, 143, 1, CLR_METHOD(2, 7, 0x2000, 0x100, "Shop", "Load", "void  ()"));
    nettrace_rundown(trace, 143, 1,
                     CLR_METHOD(3, 7, 0x3000, 0x100, "Shop", "Parse", "int32  (bool)"));
    nettrace_rundown(
        trace, 143, 1,
        CLR_METHOD(4, 8, 0x4000, 0x100, "System.Threading.ExecutionContext", "Run", "void  ()"));
    nettrace_rundown(trace, 153, 1, CLR_MODULE(7, "/srv/App.dll"));
    nettrace_rundown(trace, 153, 1, CLR_MODULE(8, "/srv/System.Private.CoreLib.dll"));
    nettrace_at(trace, 1);
    return trace;
}

static struct document *document_of_file(struct buffer file)
{
    struct error error = { 0 };
    const char *path = scratch_file("built", buffer_bytes(&file));
    struct document *document = document_open(path, NULL, NULL, &error);

    buffer_free(&file);
    ck_assert_msg(document, "%s", error.message);
    return document;
}

struct document *document_of_etl(struct etl_builder *etl)
{
    return document_of_file(etl_finish(etl));
}

struct document *document_of_nettrace(struct nettrace_builder *trace)
{
    return document_of_file(nettrace_finish(trace));
}

const struct source *source_for(struct document *document, const char *options)
{
    struct error error = { 0 };
    struct query query = query_of_line(options);
    const struct source *source = document_source(document, &query.selection.source, NULL, &error);

    ck_assert_msg(source, "%s", error.message);
    return source;
}

static const char *brief_name(struct frame frame)
{
    if (frame.kind == FRAME_PROCESS)
        return frame.method;
    if (frame.kind == FRAME_THREAD)
        return test_format("%" PRId64, frame.id);
    if (frame.kind == FRAME_CODE && frame.type[0])
        return test_format("%s.%s", frame.type, frame.method);
    return frame.name;
}

const char *stacks_for(struct document *document, const char *options)
{
    const struct source *source = source_for(document, options);
    const char **texts = arena_allocate(test_arena(), stacks_count(&source->stacks), sizeof *texts);
    struct buffer lines = { 0 };

    for (uint32_t id = 0; id < stacks_count(&source->stacks); id++) {
        struct stack stack = stacks_get(&source->stacks, id);
        const char *name = brief_name(frames_get(&document->trace.frames, stack.frame));
        texts[id] = stack.caller == NONE ? name : test_format("%s;%s", texts[stack.caller], name);
    }
    for (size_t i = 0; i < source->samples.count; i++)
        buffer_format(&lines, "%s %.4f\n", texts[source->samples.items[i].stack],
                      source->samples.items[i].weight);
    const char *folded = folded_normalised(buffer_text(&lines), false);
    buffer_free(&lines);
    return folded;
}

const char *warnings_for(struct document *document, const char *options)
{
    const struct warnings *warnings = &source_for(document, options)->warnings;
    const char *text = "";

    for (size_t i = 0; i < warnings->list.count; i++)
        text = test_format("%s%s\n", text, warnings->list.items[i].message);
    return text;
}

const char *usage_error_for(struct document *document, const char *options)
{
    struct error error = { 0 };
    struct query query = query_of_line(options);

    ck_assert_ptr_null(document_source(document, &query.selection.source, NULL, &error));
    ck_assert_int_eq(error.kind, ERROR_USAGE);
    return test_format("%s", error.message);
}
