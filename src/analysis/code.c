#include "analysis/code.h"

#include "base/text.h"
#include "model/symbol_names.h"

#include <math.h>

#define UNKNOWN_MODULE "ManagedModule"
#define JITTED_MAPPING "/memfd:doublemapper"

/* One image in one process. */
struct mapping {
    struct image image;
    int64_t reported_ticks; /* of its latest event, which its identity records share */
    double closed_ms; /* of its first unload or closing rundown; infinite without one */
    uint32_t published; /* its index in the trace's images, or NONE */
    uint32_t frame; /* "module!?", or NONE until it is needed */
};

struct identity {
    int64_t ticks;
    struct image image; /* only the link time and the PDB */
};

/* One stretch of compiled code. A method has one for each time it was compiled. */
struct body {
    uint64_t method_id;
    const char *type, *name, *parameters; /* a symbol of a Linux recording has only `name` */
    double closed_ms; /* of its first unload or closing rundown; infinite without one */
    uint32_t module;
    uint32_t frame; /* NONE until it is needed */
};

/* What only lines need of a managed body. */
struct method_body {
    uint32_t token;
    bool is_jitted;
};

struct module {
    const char *path; /* NULL until its event arrives */
    const char *name;
    uint32_t assembly; /* 1 + its index in the trace's assemblies, or 0 */
};

static struct trace *trace_of(const struct code *code)
{
    return code->process_table->trace;
}

/* A rundown holds hundreds of thousands of names, so they all pass through one buffer. */
static const char *text_of(struct code *code, const struct record *record, struct raw_text text)
{
    return record_text(record, text, trace_of(code), &code->text);
}

static uint64_t identity_key(int64_t pid, uint64_t base)
{
    return base ^ hash_number((uint64_t)pid);
}

static void identify(struct image *image, const struct image *identity)
{
    if (identity->link_time)
        image->link_time = identity->link_time;
    if (identity->pdb_name) {
        image->pdb_name = identity->pdb_name;
        image->pdb_guid = identity->pdb_guid;
        image->pdb_age = identity->pdb_age;
    }
}

static uint32_t add_mapping(struct code *code, uint32_t process, struct image image, double from_ms,
                            double now_ms)
{
    struct code_range range = { process, false, image.base, image.size, from_ms, INFINITY };

    ARRAY_PUSH(code->mappings, (struct mapping){ image, 0, INFINITY, NONE, NONE });
    return code_map_add(&code->image_map, range, now_ms);
}

/* Whether an event that is no load tells of the mapping that we have at this base. */
static bool is_reported_again(const struct code *code, uint32_t index, const struct image *image,
                              enum lifetime_change change)
{
    return index != NONE && code->mappings.items[index].image.size == image->size &&
           (change != CHANGE_START || (isinf(code->image_map.ranges.items[index].until_ms) &&
                                       code->mappings.items[index].image.path == image->path));
}

static void learn_image(struct code *code, const struct record *record, uint32_t process)
{
    const struct event *event = record->event;
    enum lifetime_change change = record->type->change;
    int64_t pid = record->subject.pid;
    struct image image = { .path = text_of(code, record, record->image.path),
                           .base = record->image.base,
                           .size = record->image.size,
                           .link_time = record->image.link_time };

    process_table_learn_image(code->process_table, process, image.base, image.path);

    uint32_t index = code_map_latest(&code->image_map, process, image.base);
    if (!is_reported_again(code, index, &image, change))
        index = add_mapping(code, process, image,
                            change == CHANGE_START ? event->time_ms : -INFINITY, event->time_ms);
    struct mapping *mapping = &code->mappings.items[index];
    if (change == CHANGE_END)
        code->image_map.ranges.items[index].until_ms = event->time_ms;
    if (change == CHANGE_END || change == CHANGE_CLOSING_RUNDOWN)
        mapping->closed_ms = MIN(mapping->closed_ms, event->time_ms);

    mapping->reported_ticks = event->ticks;
    uint32_t identity = map_get(&code->identity_index, identity_key(pid, image.base));
    if (identity != NONE && code->identities.items[identity].ticks == event->ticks)
        identify(&mapping->image, &code->identities.items[identity].image);
}

/* An identity record has the time of its image's event, and may come before it or after it. */
static void learn_identity(struct code *code, const struct record *record)
{
    const char *pdb_name = text_of(code, record, record->image.pdb_name);
    const struct event *event = record->event;
    int64_t pid = record->subject.pid;
    struct image image = { .base = record->image.base,
                           .link_time = record->image.link_time,
                           .pdb_name = record->image.has_pdb ? pdb_name : NULL,
                           .pdb_guid = record->image.pdb_guid,
                           .pdb_age = record->image.pdb_age };

    if (!record->is_whole)
        return;
    uint32_t index = map_get_or_put(&code->identity_index, identity_key(pid, image.base),
                                    (uint32_t)code->identities.count);
    ARRAY_EXTEND(code->identities, index + 1);
    struct identity *identity = &code->identities.items[index];
    if (identity->ticks != event->ticks)
        *identity = (struct identity){ .ticks = event->ticks };
    identify(&identity->image, &image);

    struct owner owner =
        process_table_find(code->process_table, (struct subject){ pid, NO_ID }, event->time_ms);
    index = code_map_latest(&code->image_map, owner.process, image.base);
    if (index != NONE && code->mappings.items[index].reported_ticks == event->ticks)
        identify(&code->mappings.items[index].image, &image);
}

/* Adds what has been learnt to the trace's images, each file and base once. */
static void publish_images(struct code *code)
{
    struct trace *trace = trace_of(code);
    struct buffer key = { 0 };

    for (size_t i = 0; i < code->mappings.count; i++) {
        struct mapping *mapping = &code->mappings.items[i];
        const struct image *image = &mapping->image;
        if (mapping->published != NONE)
            continue;
        buffer_truncate(&key, 0);
        buffer_add(&key, &image->base, sizeof image->base);
        buffer_add(&key, &image->size, sizeof image->size);
        buffer_add(&key, &image->pdb_guid, sizeof image->pdb_guid);
        buffer_add_text(&key, image->path);
        mapping->published = intern_add(&code->published, buffer_bytes(&key));
        if (mapping->published == trace->images.count)
            ARRAY_PUSH(trace->images, *image);
    }
    buffer_free(&key);
}

/* See code_map_find(). NULL when no image holds the address. */
static struct mapping *find_image(struct code *code, uint32_t process, uint64_t address,
                                  double time_ms, double *valid_until_ms)
{
    uint32_t index = code_map_find(&code->image_map, process, address, time_ms, valid_until_ms);

    return index == NONE ? NULL : &code->mappings.items[index];
}

/* Adds a frame named "module!`rest`" after `frame.path`, which Windows does not tell by case. */
static uint32_t add_frame_in_module(struct trace *trace, struct frame frame, const char *rest,
                                    bool ignores_case)
{
    struct buffer path = { 0 }, name = { 0 };

    buffer_add_text(&path, frame.path);
    for (size_t i = 0; ignores_case && i < path.size; i++)
        if (path.data[i] >= 'A' && path.data[i] <= 'Z')
            path.data[i] += 'a' - 'A';
    frame.path = buffer_text(&path);
    frame.module = trace_text(trace, program_name(frame.path));
    buffer_format(&name, "%s!%s", frame.module, rest);
    frame.name = buffer_text(&name);

    uint32_t id = frames_add(&trace->frames, &frame);
    buffer_free(&path);
    buffer_free(&name);
    return id;
}

/* The published mapping's "module!?", without an address. */
static uint32_t image_frame(struct code *code, struct mapping *mapping)
{
    struct frame frame = { .kind = FRAME_NATIVE,
                           .path = mapping->image.path,
                           .image = mapping->published + 1 };

    if (mapping->frame == NONE)
        mapping->frame =
            add_frame_in_module(trace_of(code), frame, "?", code->format->is_of_windows);
    return mapping->frame;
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

static struct module *name_module(struct code *code, uint32_t process, uint64_t id,
                                  const char *path)
{
    uint32_t module = module_of(code, process, id);

    if (code->modules.items[module].path && code->modules.items[module].path != path) {
        map_remove(&code->module_index, module_key(process, id));
        module = module_of(code, process, id);
    }
    code->modules.items[module].path = path;
    code->modules.items[module].name = trace_text(trace_of(code), program_name(path));
    return &code->modules.items[module];
}

static void learn_assembly(struct code *code, const struct record *record, struct module *module)
{
    struct trace *trace = trace_of(code);

    if (!module->assembly) {
        ARRAY_PUSH(trace->assemblies, (struct image){ .path = module->path });
        module->assembly = (uint32_t)trace->assemblies.count;
    }
    if (record->image.has_pdb)
        identify(&trace->assemblies.items[module->assembly - 1],
                 &(struct image){ .pdb_name = text_of(code, record, record->image.pdb_name),
                                  .pdb_guid = record->image.pdb_guid,
                                  .pdb_age = record->image.pdb_age });
}

static void learn_module(struct code *code, const struct record *record, uint32_t process)
{
    const char *path = text_of(code, record, record->image.path);

    if (record->image.is_precompiled && text_ends_with_any_case(path, ".ni.dll")) {
        buffer_truncate(&code->text, code->text.size - strlen(".ni.dll"));
        buffer_add_text(&code->text, ".dll");
        path = trace_text(trace_of(code), buffer_bytes(&code->text));
    }
    if (*path)
        learn_assembly(code, record, name_module(code, process, record->image.module_id, path));
}

static void name_body(struct code *code, const struct record *record, struct body *body)
{
    body->type = text_of(code, record, record->code.type);
    body->name = text_of(code, record, record->code.name);
    buffer_truncate(&code->text, 0);
    record_add_text(record, record->code.signature, &code->text);
    const char *parameters = strchr(buffer_text(&code->text), '(');
    body->parameters = intern_copy(&trace_of(code)->strings, parameters ? parameters : "");
}

static void learn_method(struct code *code, const struct record *record, uint32_t process)
{
    const struct event *event = record->event;
    enum lifetime_change change = record->type->change;
    struct body body = { .method_id = record->code.id, .closed_ms = INFINITY, .frame = NONE };
    struct code_range range = { process,
                                false,
                                record->code.start,
                                record->code.size,
                                change == CHANGE_START ? event->time_ms : -INFINITY,
                                INFINITY };

    /* As in PerfView, a stub of the runtime is named only if it is reported as it ends. */
    if (record->code.is_stub && (change == CHANGE_START || change == CHANGE_OPENING_RUNDOWN))
        return;

    uint32_t index = code_map_latest(&code->map, process, range.start);
    if (index == NONE || code->bodies.items[index].method_id != body.method_id ||
        (change == CHANGE_START && !isinf(code->map.ranges.items[index].until_ms))) {
        if (!record->is_whole)
            return;
        name_body(code, record, &body);
        body.module = module_of(code, process, record->code.module_id);
        ARRAY_PUSH(code->bodies, body);
        index = code_map_add(&code->map, range, event->time_ms);
    }

    if (trace_of(code)->keeps_lines) {
        ARRAY_EXTEND(code->method_bodies, (size_t)index + 1);
        code->method_bodies.items[index] =
            (struct method_body){ record->code.token, record->code.is_jitted };
        il_maps_learn_body(&code->il_maps, record, index);
    }
    double *closed_ms = &code->bodies.items[index].closed_ms;
    if (change == CHANGE_END)
        code->map.ranges.items[index].until_ms = event->time_ms;
    if (change == CHANGE_END || change == CHANGE_CLOSING_RUNDOWN)
        *closed_ms = MIN(*closed_ms, event->time_ms);
    else /* At exit the runtime reports every method as unloaded while threads still run it. */
        code->map.ranges.items[index].lingers = record->code.is_jitted;
}

static void learn_mapping(struct code *code, const struct record *record, uint32_t process)
{
    struct image image = { .path = text_of(code, record, record->image.path),
                           .base = record->image.base,
                           .size = record->image.size };

    if (!image.path[0])
        return;
    name_module(code, process, record->image.module_id, image.path);
    if (is_c_library(path_base_name(image.path)))
        code->process_table->processes.items[process].has_c_library = true;
    if (!text_starts_with(image.path, JITTED_MAPPING))
        add_mapping(code, process, image, record->event->time_ms, record->event->time_ms);
}

static void learn_symbol(struct code *code, const struct record *record, uint32_t process)
{
    struct code_range range = { process,           false,     record->code.start,
                                record->code.size, -INFINITY, INFINITY };
    struct body body = { .method_id = record->code.id,
                         .name = text_of(code, record, record->code.name),
                         .module = module_of(code, process, record->code.module_id),
                         .frame = NONE };

    ARRAY_PUSH(code->bodies, body);
    code_map_add(&code->map, range, record->event->time_ms);
}

void code_learn(struct code *code, const struct record *record)
{
    if (record->kind == KIND_IMAGE_ID) {
        learn_identity(code, record);
        return;
    }
    if (record->kind == KIND_IL_MAP) {
        if (trace_of(code)->keeps_lines)
            il_maps_learn_map(&code->il_maps, record);
        return;
    }
    uint32_t process =
        process_table_process(code->process_table, record->subject.pid, record->event->time_ms);
    if (process == NONE)
        return;
    if (record->kind == KIND_METHOD)
        learn_method(code, record, process);
    else if (record->kind == KIND_MODULE)
        learn_module(code, record, process);
    else if (record->kind == KIND_IMAGE && record->is_whole)
        learn_image(code, record, process);
    else if (record->kind == KIND_MAPPING && record->is_whole)
        learn_mapping(code, record, process);
    else if (record->kind == KIND_SYMBOL && record->is_whole)
        learn_symbol(code, record, process);
}

void code_publish(struct code *code)
{
    struct trace *trace = trace_of(code);
    struct map listed = { 0 };

    publish_images(code);
    trace->methods.count = 0;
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
                               code->format->is_of_windows && path);
}

/*
 * Returns the body's frame at the IL offset of an address. The byte before the address counts,
 * since a caller returns to the end of its call, and the runtime stops a thread after an
 * instruction.
 */
static uint32_t frame_at_il(struct code *code, uint32_t index, uint64_t address)
{
    const struct body *body = &code->bodies.items[index];
    struct method_body method = code->method_bodies.items[index];
    uint32_t assembly = code->modules.items[body->module].assembly;
    uint64_t offset = address - code->map.ranges.items[index].start;
    uint32_t il_offset = il_maps_find(&code->il_maps, index, offset ? offset - 1 : 0);

    if (!assembly || !method.token)
        return body->frame;
    if (il_offset == IL_UNMAPPED && !method.is_jitted)
        il_offset = IL_PRECOMPILED;
    return frames_add_il(&trace_of(code)->frames, body->frame, assembly - 1,
                         il_position(method.token, il_offset));
}

/* Windows lists the kernel under process 0. On Linux each process lists the parts that it ran. */
static uint32_t address_space(struct code *code, struct place place, double *valid_until_ms)
{
    struct process_table *process_table = code->process_table;

    if (!is_kernel_address(place.address, process_table->is_64_bit ? 8 : 4))
        return place.process;
    if (!code->format->has_idle_process &&
        find_image(code, place.process, place.address, place.time_ms, valid_until_ms))
        return place.process;
    uint32_t kernel =
        process_table_find(process_table, (struct subject){ 0, NO_ID }, place.time_ms).process;
    return kernel == NONE ? place.process : kernel;
}

uint32_t code_frame(struct code *code, struct place place, double *valid_until_ms)
{
    struct frames *frames = &trace_of(code)->frames;
    uint32_t space = address_space(code, place, valid_until_ms);
    struct mapping *image = find_image(code, space, place.address, place.time_ms, valid_until_ms);
    uint32_t index = code_map_find(&code->map, space, place.address, place.time_ms, valid_until_ms);

    if (index != NONE) {
        struct body *body = &code->bodies.items[index];
        if (body->frame == NONE)
            body->frame = body->type ? method_frame(code, body, image) : symbol_frame(code, body);
        return index < code->method_bodies.count ? frame_at_il(code, index, place.address)
                                                 : body->frame;
    }
    uint32_t like =
        image ? image_frame(code, image) : frames_add_name(frames, bytes_of_text("?!?"), false);
    return frames_add_address(frames, like, place.address, place.is_return_address);
}

void code_free(struct code *code)
{
    code_map_free(&code->image_map);
    ARRAY_FREE(code->mappings);
    map_free(&code->identity_index);
    ARRAY_FREE(code->identities);
    intern_free(&code->published);
    code_map_free(&code->map);
    ARRAY_FREE(code->bodies);
    map_free(&code->module_index);
    ARRAY_FREE(code->modules);
    buffer_free(&code->text);
    il_maps_free(&code->il_maps);
    ARRAY_FREE(code->method_bodies);
}
