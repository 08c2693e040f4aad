#include "analysis/images.h"

#include <math.h>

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

static uint32_t add_mapping(struct images *images, uint32_t process, struct image image,
                            double from_ms, double now_ms)
{
    struct code_range range = { process, false, image.base, image.size, from_ms, INFINITY };

    ARRAY_PUSH(images->mappings, (struct mapping){ image, 0, INFINITY, NONE, NONE });
    return code_map_add(&images->map, range, now_ms);
}

void images_add(struct images *images, uint32_t process, struct image image, double time_ms)
{
    add_mapping(images, process, image, time_ms, time_ms);
}

/* Whether an event that is no load tells of the mapping that we have at this base. */
static bool is_reported_again(const struct images *images, uint32_t index,
                              const struct image *image, enum lifetime_change change)
{
    return index != NONE && images->mappings.items[index].image.size == image->size &&
           (change != CHANGE_START || (isinf(images->map.ranges.items[index].until_ms) &&
                                       images->mappings.items[index].image.path == image->path));
}

void images_learn(struct images *images, const struct record *record, uint32_t process,
                  const char *path)
{
    const struct event *event = record->event;
    enum lifetime_change change = record->type->change;
    int64_t pid = record->subject.pid;
    struct image image = { .path = path,
                           .base = record->image.base,
                           .size = record->image.size,
                           .link_time = record->image.link_time };

    process_table_learn_image(images->process_table, process, image.base, image.path);

    uint32_t index = code_map_latest(&images->map, process, image.base);
    if (!is_reported_again(images, index, &image, change))
        index = add_mapping(images, process, image,
                            change == CHANGE_START ? event->time_ms : -INFINITY, event->time_ms);
    struct mapping *mapping = &images->mappings.items[index];
    if (change == CHANGE_END)
        images->map.ranges.items[index].until_ms = event->time_ms;
    if (change == CHANGE_END || change == CHANGE_CLOSING_RUNDOWN)
        mapping->closed_ms = MIN(mapping->closed_ms, event->time_ms);

    mapping->reported_ticks = event->ticks;
    uint32_t identity = map_get(&images->identity_index, identity_key(pid, image.base));
    if (identity != NONE && images->identities.items[identity].ticks == event->ticks)
        identify(&mapping->image, &images->identities.items[identity].image);
}

/* An identity record has the time of its image's event, and may come before it or after it. */
void images_learn_identity(struct images *images, const struct record *record, const char *pdb_name)
{
    const struct event *event = record->event;
    int64_t pid = record->subject.pid;
    struct image image = { .base = record->image.base,
                           .link_time = record->image.link_time,
                           .pdb_name = record->image.has_pdb ? pdb_name : NULL,
                           .pdb_guid = record->image.pdb_guid,
                           .pdb_age = record->image.pdb_age };

    if (!record->is_whole)
        return;
    uint32_t index = map_get_or_put(&images->identity_index, identity_key(pid, image.base),
                                    (uint32_t)images->identities.count);
    ARRAY_EXTEND(images->identities, index + 1);
    struct identity *identity = &images->identities.items[index];
    if (identity->ticks != event->ticks)
        *identity = (struct identity){ .ticks = event->ticks };
    identify(&identity->image, &image);

    struct owner owner =
        process_table_find(images->process_table, (struct subject){ pid, NO_ID }, event->time_ms);
    index = code_map_latest(&images->map, owner.process, image.base);
    if (index != NONE && images->mappings.items[index].reported_ticks == event->ticks)
        identify(&images->mappings.items[index].image, &image);
}

void images_publish(struct images *images)
{
    struct trace *trace = images->process_table->trace;
    struct buffer key = { 0 };

    for (size_t i = 0; i < images->mappings.count; i++) {
        struct mapping *mapping = &images->mappings.items[i];
        const struct image *image = &mapping->image;
        if (mapping->published != NONE)
            continue;
        buffer_truncate(&key, 0);
        buffer_add(&key, &image->base, sizeof image->base);
        buffer_add(&key, &image->size, sizeof image->size);
        buffer_add(&key, &image->pdb_guid, sizeof image->pdb_guid);
        buffer_add_text(&key, image->path);
        mapping->published = intern_add(&images->published, buffer_bytes(&key));
        if (mapping->published == trace->images.count)
            ARRAY_PUSH(trace->images, *image);
    }
    buffer_free(&key);
}

struct mapping *images_find(struct images *images, uint32_t process, uint64_t address,
                            double time_ms, double *valid_until_ms)
{
    uint32_t index = code_map_find(&images->map, process, address, time_ms, valid_until_ms);

    return index == NONE ? NULL : &images->mappings.items[index];
}

uint32_t add_frame_in_module(struct trace *trace, struct frame frame, const char *rest,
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

uint32_t images_frame(struct images *images, struct mapping *mapping)
{
    struct frame frame = { .kind = FRAME_NATIVE,
                           .path = mapping->image.path,
                           .image = mapping->published + 1 };

    if (mapping->frame == NONE)
        mapping->frame = add_frame_in_module(images->process_table->trace, frame, "?",
                                             images->format->is_of_windows);
    return mapping->frame;
}

void images_free(struct images *images)
{
    code_map_free(&images->map);
    ARRAY_FREE(images->mappings);
    map_free(&images->identity_index);
    ARRAY_FREE(images->identities);
    intern_free(&images->published);
}
