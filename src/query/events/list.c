#include "query/events/list.h"

#include "base/text.h"
#include "document/lookup.h"
#include "events/fields.h"

/* The first functions count events by kind. */

enum { NAMES_SHOWN = 3 };

void event_tallies_add(struct event_tallies *tallies, const struct event_type *type, uint64_t count,
                       uint64_t undecoded)
{
    ARRAY_EXTEND(tallies->list, (size_t)type->index + 1);
    struct event_tally *tally = &tallies->list.items[type->index];
    tally->type = type;
    tally->count += count;
    tally->undecoded += undecoded;
}

static int compare_tallies(const void *left, const void *right)
{
    const struct event_tally *a = left, *b = right;
    if (a->count != b->count || !a->count)
        return COMPARE(b->count, a->count);
    int order = strcmp(a->type->provider_name, b->type->provider_name);
    order = order ? order : strcmp(a->type->name, b->type->name);
    return order ? order : COMPARE(a->type->index, b->type->index);
}

static uint32_t group_of(struct intern *groups, const struct event_type *type, enum tally_key key)
{
    struct buffer text = { 0 };
    buffer_add(&text, &type->provider_guid, sizeof type->provider_guid);
    if (key == TALLY_BY_NAME)
        buffer_add_text(&text, type->name);
    else
        buffer_format(&text, "%d %u", type->has_id, type->id);
    uint32_t group = intern_add(groups, buffer_bytes(&text));
    buffer_free(&text);
    return group;
}

static void add_name(struct event_tallies *tallies, struct event_tally *sum, const char *name)
{
    if (++sum->name_count == 1)
        sum->name = name;
    else if (sum->name_count <= NAMES_SHOWN + 1)
        sum->name = arena_format(&tallies->names, "%s, %s", sum->name,
                                 sum->name_count <= NAMES_SHOWN ? name : "...");
}

void event_tallies_finish(struct event_tallies *tallies, enum tally_key key)
{
    struct intern groups = { 0 }, names = { 0 };
    struct map named = { 0 };
    struct event_tally *list = tallies->list.items;
    ARRAY_SORT(tallies->list, compare_tallies);

    /* A sum never lies after the tally that is being read, so one array serves for both. */
    for (size_t index = 0; index < tallies->list.count && list[index].count; index++) {
        struct event_tally tally = list[index];
        const struct event_type *type =
            key == TALLY_BY_ID && tally.type->general ? tally.type->general : tally.type;
        uint32_t known = intern_count(&groups), group = group_of(&groups, type, key);
        if (group == known)
            list[group] = (struct event_tally){ .type = type };
        list[group].count += tally.count;
        list[group].undecoded += tally.undecoded;
        uint64_t name = key_of_pair(group, intern_add(&names, bytes_of_text(type->name)));
        if (map_get_or_put(&named, name, (uint32_t)index) == index)
            add_name(tallies, &list[group], type->name);
    }
    tallies->list.count = intern_count(&groups);
    ARRAY_SORT(tallies->list, compare_tallies);
    intern_free(&groups);
    intern_free(&names);
    map_free(&named);
}

void event_tallies_free(struct event_tallies *tallies)
{
    ARRAY_FREE(tallies->list);
    arena_free(&tallies->names);
}

/* The next functions keep the list of chosen events. */

enum { WORD_BITS = 64, FIELDS_LIMIT = 1024 };

/* A fetch takes a row's neighbours too, while they are nearer than a fresh start would be. */
enum { ROWS_BEFORE = 100, ROWS_AFTER = 200, NEAR_EVENTS = 4096, KEPT_ROWS = 8192 };

/* A word covers 64 events. It tells which are chosen, and how many were chosen before them. */
struct chosen_word {
    uint64_t bits, rows_before;
};

struct event_list {
    struct document *document;
    bool is_filtered;
    uint64_t count;
    ARRAY(struct chosen_word) words;
    struct event_tallies kinds;
    struct warnings warnings;

    /* The rows that were decoded lately. */
    struct map slots; /* by row */
    ARRAY(struct event_row) rows;
    struct arena texts;
    struct buffer scratch;
};

static bool is_chosen(const struct event_list *list, uint64_t number)
{
    if (!list->is_filtered)
        return true;
    return number / WORD_BITS < list->words.count &&
           list->words.items[number / WORD_BITS].bits >> number % WORD_BITS & 1;
}

uint64_t event_list_row_of(const struct event_list *list, uint64_t number)
{
    if (!list->is_filtered || number / WORD_BITS >= list->words.count)
        return list->is_filtered ? list->count : MIN(number, list->count);
    const struct chosen_word *word = &list->words.items[number / WORD_BITS];
    uint64_t below = word->bits & ((UINT64_C(1) << number % WORD_BITS) - 1);
    return word->rows_before + (uint64_t)__builtin_popcountll(below);
}

static uint64_t number_of_row(const struct event_list *list, uint64_t row)
{
    if (!list->is_filtered)
        return row;
    size_t low = 0;
    for (size_t high = list->words.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (list->words.items[middle].rows_before <= row)
            low = middle;
        else
            high = middle;
    }
    uint64_t bits = list->words.items[low].bits;
    for (uint64_t skip = row - list->words.items[low].rows_before; skip > 0; skip--)
        bits &= bits - 1;
    return (uint64_t)low * WORD_BITS + (uint64_t)__builtin_ctzll(bits);
}

/* Cuts what has been added since `start`, if that is long. */
static void cut_long_text(struct buffer *text, size_t start)
{
    size_t size = start + FIELDS_LIMIT;
    if (text->size <= size)
        return;
    while (((uint8_t)text->data[size] & 0xC0) == 0x80)
        size--;
    buffer_truncate(text, size);
    buffer_add_text(text, "...");
}

static size_t begin_value(struct buffer *out, const char *name)
{
    buffer_add_text(out, *name ? name : "?");
    buffer_add_char(out, '\0');
    return out->size;
}

static void end_value(struct buffer *out, size_t start)
{
    buffer_truncate(out, start + strlen(out->data + start));
    cut_long_text(out, start);
    buffer_add_char(out, '\0');
}

void event_add_values(const struct event *event, struct buffer *out)
{
    struct field_reader reader = field_reader_of(event);
    for (struct field field; field_next(&reader, &field);) {
        size_t start = begin_value(out, field.name);
        field_add_text(&field, SPELL_PLAIN, out);
        end_value(out, start);
    }
    if (!event_is_decodable(event)) {
        size_t start = begin_value(out, "Undecoded");
        event_add_payload_hex(event, out);
        end_value(out, start);
    }
}

static struct event_row row_of_event(struct event_list *list, const struct event *event,
                                     struct arena *arena)
{
    struct buffer *fields = &list->scratch;
    buffer_truncate(fields, 0);
    event_add_values(event, fields);
    const char *values = arena_copy(arena, buffer_bytes(fields));
    buffer_truncate(fields, 0);
    event_add_fields_text(event, fields);
    cut_long_text(fields, 0);

    struct event_party party = event_party_of(list->document, event);
    return (struct event_row){ .number = event->number,
                               .time_ms = event->time_ms,
                               .pid = party.pid,
                               .tid = party.tid,
                               .process_name = party.process_name,
                               .cpu = event->cpu,
                               .type = event->type,
                               .fields = arena_text(arena, buffer_text(fields)),
                               .values = values };
}

static void keep_row(struct event_list *list, uint64_t row, const struct event *event)
{
    uint32_t slot = (uint32_t)list->rows.count;
    if (map_get_or_put(&list->slots, row, slot) == slot)
        ARRAY_PUSH(list->rows, row_of_event(list, event, &list->texts));
}

static void forget_rows(struct event_list *list)
{
    map_free(&list->slots);
    arena_free(&list->texts);
    ARRAY_FREE(list->rows);
}

struct choosing {
    struct event_list *list;
    struct event_filter *filter;
};

static bool choose(void *context, const struct event *event)
{
    struct choosing *choosing = context;
    struct event_list *list = choosing->list;
    if (event->number % WORD_BITS == 0)
        ARRAY_PUSH(list->words, (struct chosen_word){ 0, list->count });
    if (!event_filter_keeps(choosing->filter, event))
        return true;

    ARRAY_LAST(list->words).bits |= UINT64_C(1) << event->number % WORD_BITS;
    event_tallies_add(&list->kinds, event->type, 1, 0);
    /* Rows that are few and far apart would each need a fetch of their own. */
    if (list->count < KEPT_ROWS / 2)
        keep_row(list, list->count, event);
    list->count++;
    return true;
}

static bool choose_events(struct event_list *list, const struct query *query,
                          struct progress *progress, struct error *error)
{
    struct choosing choosing = { list, event_filter_new(list->document, query, &list->warnings,
                                                        progress, error) };
    bool is_done =
        choosing.filter &&
        document_scan(list->document, (struct event_sink){ choose, &choosing }, progress, error) &&
        event_filter_finish(choosing.filter, &list->warnings, error);
    event_filter_free(choosing.filter);
    return is_done;
}

static void choose_all(struct event_list *list)
{
    const struct event_stream *events = list->document->events;
    const struct event_type *type;
    for (uint32_t index = 0; events && (type = event_type_at(events, index)); index++)
        event_tallies_add(&list->kinds, type, event_type_count(type), 0);
    list->count = events ? events->event_count : 0;
}

struct event_list *event_list_new(struct document *document, const struct query *query,
                                  struct progress *progress, struct error *error)
{
    struct event_list *list = allocate(1, sizeof *list);
    list->document = document;
    list->is_filtered = document->events && event_filter_is_needed(query);
    if (!list->is_filtered) {
        choose_all(list);
    } else if (!choose_events(list, query, progress, error)) {
        event_list_free(list);
        return NULL;
    }
    event_tallies_finish(&list->kinds, TALLY_BY_NAME);
    return list;
}

void event_list_free(struct event_list *list)
{
    if (!list)
        return;
    forget_rows(list);
    ARRAY_FREE(list->words);
    event_tallies_free(&list->kinds);
    warnings_free(&list->warnings);
    buffer_free(&list->scratch);
    free(list);
}

uint64_t event_list_count(const struct event_list *list)
{
    return list->count;
}

const struct warnings *event_list_warnings(const struct event_list *list)
{
    return &list->warnings;
}

size_t event_list_kinds(const struct event_list *list, const struct event_tally **kinds)
{
    *kinds = list->kinds.list.items;
    return list->kinds.list.count;
}

struct fetch {
    struct event_list *list;
    uint64_t next_row, end_row;
};

static bool keep_fetched(void *context, const struct event *event)
{
    struct fetch *fetch = context;
    if (is_chosen(fetch->list, event->number))
        keep_row(fetch->list, fetch->next_row++, event);
    return fetch->next_row < fetch->end_row;
}

static void fetch_around(struct event_list *list, uint64_t row, uint64_t reach)
{
    if (list->rows.count > KEPT_ROWS)
        forget_rows(list);
    uint64_t number = number_of_row(list, row);
    uint64_t near_start = event_list_row_of(list, number - MIN(number, reach));
    uint64_t near_end = event_list_row_of(list, number + reach + 1);
    struct fetch fetch = { list, MAX(near_start, row - MIN(row, ROWS_BEFORE)),
                           MIN(near_end, row + ROWS_AFTER) };
    struct event_stream *events = list->document->events;
    events->ops->scan_from(events, number_of_row(list, fetch.next_row),
                           (struct event_sink){ keep_fetched, &fetch });
}

static const struct event_row *row_within(struct event_list *list, uint64_t row, uint64_t reach)
{
    if (row < list->count && map_get(&list->slots, row) == NONE)
        fetch_around(list, row, reach);
    uint32_t slot = map_get(&list->slots, row);
    return slot == NONE ? NULL : &list->rows.items[slot];
}

const struct event_row *event_list_row(struct event_list *list, uint64_t row)
{
    return row_within(list, row, NEAR_EVENTS);
}

const struct event_row *event_list_row_alone(struct event_list *list, uint64_t row)
{
    return row_within(list, row, 0);
}

struct detailing {
    struct event_list *list;
    struct arena *arena;
    struct event_detail *detail;
    ARRAY(const char *) names, values;
};

static void add_detail(struct detailing *detailing, const char *name, const char *value)
{
    ARRAY_PUSH(detailing->names, arena_text(detailing->arena, name));
    ARRAY_PUSH(detailing->values, arena_text(detailing->arena, value));
}

static bool take_details(void *context, const struct event *event)
{
    struct detailing *detailing = context;
    struct buffer *text = &detailing->list->scratch;
    detailing->detail->row = row_of_event(detailing->list, event, detailing->arena);

    struct field_reader reader = field_reader_of(event);
    for (struct field field; field_next(&reader, &field);) {
        buffer_truncate(text, 0);
        field_add_text(&field, SPELL_PLAIN, text);
        add_detail(detailing, field.name, buffer_text(text));
    }
    if (!event_is_decodable(event)) {
        buffer_truncate(text, 0);
        event_add_payload_hex(event, text);
        add_detail(detailing, "Undecoded", buffer_text(text));
    }

    char guid[GUID_TEXT_SIZE];
    if (!guid_is_zero(&event->activity))
        add_detail(detailing, "ActivityID", guid_format(&event->activity, guid));
    if (!guid_is_zero(&event->related_activity))
        add_detail(detailing, "RelatedActivityID", guid_format(&event->related_activity, guid));
    return false;
}

static struct texts copy_texts(struct arena *arena, const char *const *items, size_t count)
{
    const char **copy = arena_allocate(arena, count, sizeof *copy);
    for (size_t index = 0; index < count; index++)
        copy[index] = items[index];
    return (struct texts){ copy, count };
}

bool event_list_detail(struct event_list *list, uint64_t row, struct arena *arena,
                       struct event_detail *detail, struct progress *progress, struct error *error)
{
    struct detailing detailing = { .list = list, .arena = arena, .detail = detail };
    struct event_stream *events = list->document->events;
    *detail = (struct event_detail){ 0 };
    if (row < list->count)
        events->ops->scan_from(events, number_of_row(list, row),
                               (struct event_sink){ take_details, &detailing });
    detail->names = copy_texts(arena, detailing.names.items, detailing.names.count);
    detail->values = copy_texts(arena, detailing.values.items, detailing.values.count);
    ARRAY_FREE(detailing.names);
    ARRAY_FREE(detailing.values);
    if (!detail->row.type)
        return FAIL(error, ERROR_INPUT, "%s: that event can no longer be read",
                    input_name(list->document->input));

    struct event_frames stack = { 0 };
    bool is_done = lookup_event_stack(list->document, detail->row.number, &stack, progress, error);
    uint32_t *frames = arena_allocate(arena, stack.list.count, sizeof *frames);
    for (size_t index = 0; index < stack.list.count; index++)
        frames[index] = stack.list.items[stack.list.count - 1 - index];
    detail->frames = frames;
    detail->frame_count = stack.list.count;
    ARRAY_FREE(stack.list);
    return is_done;
}

struct relay {
    const struct event_list *list;
    struct event_sink sink;
    uint64_t row;
    struct progress *progress; /* NULL where the scan itself looks at it */
    bool is_done;
};

static bool relay_chosen(void *context, const struct event *event)
{
    struct relay *relay = context;
    struct error cancelled;
    if (relay->progress && event->number % NEAR_EVENTS == 0 &&
        !progress_update(relay->progress, relay->row, &cancelled))
        return false;
    relay->is_done =
        is_chosen(relay->list, event->number) &&
        (!relay->sink.event(relay->sink.context, event) || ++relay->row == relay->list->count);
    return !relay->is_done;
}

bool event_list_scan(struct event_list *list, uint64_t first, struct event_sink sink,
                     struct progress *progress, struct error *error)
{
    struct relay relay = { list, sink, first, first ? progress : NULL, false };
    struct event_stream *events = list->document->events;
    if (first >= list->count)
        return true;
    if (first == 0)
        return document_scan(list->document, (struct event_sink){ relay_chosen, &relay }, progress,
                             error);
    events->ops->scan_from(events, number_of_row(list, first),
                           (struct event_sink){ relay_chosen, &relay });
    return progress_update(progress, relay.row, error) &&
           (relay.is_done || FAIL(error, ERROR_INPUT, "the file no longer has the events it had"));
}
