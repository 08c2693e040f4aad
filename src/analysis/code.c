#include "analysis/code.h"

#include "base/cursor.h"
#include "base/text.h"
#include "model/jit_names.h"

#include <math.h>

#define UNKNOWN_MODULE "ManagedModule"
#define JITTED_MAPPING "/memfd:doublemapper"

enum { STUB_FLAG = 0x10 };

static struct trace *trace_of(const struct code *code)
{
    return code->images.process_table->trace;
}

static uint64_t module_key(uint32_t process, uint64_t id)
{
    return id ^ hash_number(process);
}

static uint32_t module_of(struct code *code, uint32_t process, uint64_t id)
{
    uint32_t module =
        map_get_or_put(&code->module_index, module_key(process, id), (uint32_t)code->modules.count);

    ARRAY_EXTEND(code->modules, module + 1);
    return module;
}

static void name_module(struct code *code, uint32_t process, uint64_t id, const char *path)
{
    uint32_t module = module_of(code, process, id);

    if (code->modules.items[module].path && code->modules.items[module].path != path) {
        map_remove(&code->module_index, module_key(process, id));
        module = module_of(code, process, id);
    }
    code->modules.items[module] =
        (struct module){ path, trace_text(trace_of(code), program_name(path)) };
}

/* Rundown holds hundreds of thousands of names, so they share one buffer. */
static const char *converted(struct code *code, struct bytes utf16)
{
    buffer_truncate(&code->text, 0);
    utf8_add_utf16(&code->text, utf16);
    return buffer_text(&code->text);
}

static void learn_module(struct code *code, const struct event *event, uint32_t process)
{
    struct cursor c = cursor_over(event->payload);
    uint64_t id = cursor_u64(&c);

    cursor_skip(&c, 16);
    struct bytes il_path = cursor_text16(&c), native_path = cursor_text16(&c);
    if (il_path.size == 0)
        return;
    const char *path = converted(code, il_path);
    if (bytes_equal(il_path, native_path) && text_ends_with_any_case(path, ".ni.dll")) {
        buffer_truncate(&code->text, code->text.size - strlen(".ni.dll"));
        buffer_add_text(&code->text, ".dll");
    }
    name_module(code, process, id, trace_text(trace_of(code), buffer_bytes(&code->text)));
}

static bool read_names(struct code *code, struct cursor *c, struct body *body)
{
    struct intern *strings = &trace_of(code)->strings;
    struct bytes type = cursor_text16(c), name = cursor_text16(c), signature = cursor_text16(c);

    if (!cursor_ok(c))
        return false;
    body->type = intern_copy(strings, converted(code, type));
    body->name = intern_copy(strings, converted(code, name));
    const char *parameters = strchr(converted(code, signature), '(');
    body->parameters = intern_copy(strings, parameters ? parameters : "");
    return true;
}

static void learn_method(struct code *code, const struct event *event, uint32_t process)
{
    struct cursor c = cursor_over(event->payload);
    enum change change = change_of(event->type);
    struct body body = { .method_id = cursor_u64(&c), .closed_ms = INFINITY, .frame = NONE };
    uint64_t module_id = cursor_u64(&c);
    struct code_range range = { .space = process, .start = cursor_u64(&c), .until_ms = INFINITY };

    range.size = cursor_u32(&c);
    range.from_ms = change == CHANGE_START ? event->time_ms : -INFINITY;
    cursor_skip(&c, 4);
    bool is_stub = cursor_u32(&c) & STUB_FLAG;
    /* As in PerfView, a stub of the runtime is named only if it is reported as it ends. */
    if (is_stub && (change == CHANGE_START || change == CHANGE_OPENING_RUNDOWN))
        return;

    uint32_t index = code_map_latest(&code->map, process, range.start);
    if (index == NONE || code->bodies.items[index].method_id != body.method_id ||
        (change == CHANGE_START && !isinf(code->map.ranges.items[index].until_ms))) {
        if (!read_names(code, &c, &body))
            return;
        body.module = module_of(code, process, module_id);
        ARRAY_PUSH(code->bodies, body);
        index = code_map_add(&code->map, range, event->time_ms);
    }

    double *closed_ms = &code->bodies.items[index].closed_ms;
    if (change == CHANGE_END)
        code->map.ranges.items[index].until_ms = event->time_ms;
    if (change == CHANGE_END || change == CHANGE_CLOSING_RUNDOWN)
        *closed_ms = MIN(*closed_ms, event->time_ms);
    else /* At exit the runtime reports every method as unloaded while threads still run it. */
        code->map.ranges.items[index].lingers = method_is_jitted(event);
}

static const char *counted_text(struct code *code, struct cursor *c)
{
    return trace_text(trace_of(code), cursor_take(c, cursor_u16(c)));
}

static void learn_mapping(struct code *code, const struct event *event, uint32_t process)
{
    struct cursor c = cursor_over(event->payload);
    uint64_t id = cursor_varint(&c), start = cursor_varint(&c), end = cursor_varint(&c);

    (void)cursor_varint(&c);
    struct image image = { .path = counted_text(code, &c), .base = start, .size = end - start };
    if (!cursor_ok(&c) || end < start || !image.path[0])
        return;
    name_module(code, process, id, image.path);
    if (is_c_library(path_base_name(image.path)))
        code->images.process_table->processes.items[process].has_c_library = true;
    if (!text_starts_with(image.path, JITTED_MAPPING))
        images_add(&code->images, process, image, event->time_ms);
}

static void learn_symbol(struct code *code, const struct event *event, uint32_t process)
{
    struct cursor c = cursor_over(event->payload);
    struct body body = { .method_id = cursor_varint(&c), .frame = NONE };
    uint64_t mapping = cursor_varint(&c), start = cursor_varint(&c), last = cursor_varint(&c);
    struct code_range range = { process, false, start, last - start + 1, -INFINITY, INFINITY };

    body.name = counted_text(code, &c);
    if (!cursor_ok(&c) || last < start)
        return;
    body.module = module_of(code, process, mapping);
    ARRAY_PUSH(code->bodies, body);
    code_map_add(&code->map, range, event->time_ms);
}

void code_learn(struct code *code, const struct event *event, enum event_kind kind)
{
    void (*learn)(struct code *, const struct event *, uint32_t);

    switch (kind) {
    case KIND_IMAGE:
        images_learn(&code->images, event);
        return;
    case KIND_IMAGE_ID:
        images_learn_identity(&code->images, event);
        return;
    case KIND_METHOD:
        learn = learn_method;
        break;
    case KIND_MODULE:
        learn = learn_module;
        break;
    case KIND_UNIVERSAL_MAPPING:
        learn = learn_mapping;
        break;
    case KIND_UNIVERSAL_SYMBOL:
        learn = learn_symbol;
        break;
    default:
        return;
    }
    uint32_t process =
        process_table_process(code->images.process_table, event->pid, event->time_ms);
    if (process != NONE)
        learn(code, event, process);
}

void code_publish(struct code *code)
{
    struct trace *trace = trace_of(code);
    struct map listed = { 0 };

    images_publish(&code->images);
    for (uint32_t i = 0; i < code->bodies.count; i++) {
        const struct body *body = &code->bodies.items[i];
        const char *module = code->modules.items[body->module].name;
        /* The id of an unloaded method is used again, so the name is part of the key. */
        uint64_t key =
            module_key(body->module, hash_number(body->method_id) ^ (uintptr_t)body->name);
        if (body->type && map_get_or_put(&listed, key, i) == i)
            ARRAY_PUSH(trace->methods,
                       (struct method){ body->method_id, module ? module : UNKNOWN_MODULE,
                                        body->type, body->name });
    }
    map_free(&listed);
}

static uint32_t symbol_frame(struct code *code, const struct body *body)
{
    const struct module *module = &code->modules.items[body->module];
    bool is_in_file = module->path && !text_starts_with(module->path, JITTED_MAPPING);
    struct buffer *name = &code->text;

    buffer_truncate(name, 0);
    if (!jit_name_add(name, bytes_of_text(body->name))) {
        if (is_in_file)
            buffer_add(name, module->path, (size_t)(path_base_name(module->path) - module->path));
        buffer_format(name, "%s!%s", is_in_file ? module->name : "?", body->name);
    }
    return frames_add_name(&trace_of(code)->frames, buffer_bytes(name), true);
}

static uint32_t method_frame(struct code *code, const struct body *body,
                             const struct mapping *image)
{
    const char *path = code->modules.items[body->module].path;
    struct frame frame = { .kind = FRAME_CODE, .type = body->type, .method = body->name };

    /* PerfView names precompiled code after its image when that is reported first: mscorlib.ni. */
    if (image && (image->closed_ms < body->closed_ms || !path))
        path = image->image.path;
    frame.path = path ? path : UNKNOWN_MODULE;
    buffer_truncate(&code->text, 0);
    buffer_format(&code->text, "%s.%s%s", body->type, body->name, body->parameters);
    return add_frame_in_module(trace_of(code), frame, buffer_text(&code->text),
                               code->images.is_etl && path);
}

/* Windows lists the kernel under process 0. On Linux each process lists the parts that it ran. */
static uint32_t address_space(struct code *code, struct place place, double *valid_until_ms)
{
    struct process_table *process_table = code->images.process_table;

    if (!is_kernel_address(place.address, process_table->is_64_bit ? 8 : 4))
        return place.process;
    if (!code->images.is_etl &&
        images_find(&code->images, place.process, place.address, place.time_ms, valid_until_ms))
        return place.process;
    uint32_t kernel =
        process_table_find(process_table, (struct subject){ 0, NO_ID }, place.time_ms).process;
    return kernel == NONE ? place.process : kernel;
}

uint32_t code_frame(struct code *code, struct place place, double *valid_until_ms)
{
    struct frames *frames = &trace_of(code)->frames;
    uint32_t space = address_space(code, place, valid_until_ms);
    struct mapping *image =
        images_find(&code->images, space, place.address, place.time_ms, valid_until_ms);
    uint32_t index = code_map_find(&code->map, space, place.address, place.time_ms, valid_until_ms);

    if (index != NONE) {
        struct body *body = &code->bodies.items[index];
        if (body->frame == NONE)
            body->frame = body->type ? method_frame(code, body, image) : symbol_frame(code, body);
        return body->frame;
    }
    uint32_t like = image ? images_frame(&code->images, image)
                          : frames_add_name(frames, bytes_of_text("?!?"), false);
    return frames_add_address(frames, like, place.address, place.is_return_address);
}

void code_free(struct code *code)
{
    images_free(&code->images);
    code_map_free(&code->map);
    ARRAY_FREE(code->bodies);
    map_free(&code->module_index);
    ARRAY_FREE(code->modules);
    buffer_free(&code->text);
}
