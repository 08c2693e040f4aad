#include "tables/event_columns.h"

#include "events/fields.h"

#include <ctype.h>
#include <math.h>

enum { SAMPLED_ROWS = 300 };

/* Fields stand in this order, since the screen has room for only a few. */
enum interest { DURATION, TEXT, FIGURE, OWNER, ADDRESS, CONSTANT };

/* What the first rows tell of a field. */
struct sampled_field {
    const char *name, *first_value;
    bool varies, has_text, has_address;
};

struct field_sample {
    struct sampled_field fields[MOST_COLUMNS];
    size_t count, room;
};

static const char *after_text(const char *text)
{
    return text + strlen(text) + 1;
}

static bool is_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return !*end && (isdigit((unsigned char)*text) || *text == '-');
}

static void sample_value(struct field_sample *sample, const char *name, const char *value,
                         struct arena *arena)
{
    struct sampled_field *field = sample->fields;
    while (field < sample->fields + sample->count && strcmp(field->name, name) != 0)
        field++;
    if (field == sample->fields + sample->room)
        return;
    if (field == sample->fields + sample->count)
        sample->fields[sample->count++] =
            (struct sampled_field){ .name = arena_text(arena, name),
                                    .first_value = arena_text(arena, value) };
    field->varies |= strcmp(field->first_value, value) != 0;
    field->has_text |= *value && !is_number(value);
    field->has_address |= strncmp(value, "0x", 2) == 0;
}

static bool is_duration(const char *name)
{
    return strstr(name, "MSec") || strstr(name, "Duration") || strstr(name, "Elapsed") ||
           strstr(name, "duration") || strstr(name, "elapsed");
}

static enum interest interest_of(const struct sampled_field *field, uint64_t row_count)
{
    if (field->has_text)
        return field->varies || strpbrk(field->first_value, "/\\") ? TEXT : FIGURE;
    if (is_duration(field->name))
        return DURATION;
    if (!field->varies && row_count > 1)
        return CONSTANT;
    return field->has_address ? ADDRESS : FIGURE;
}

static void set_columns(struct event_columns *own, struct table *table,
                        const struct field_sample *sample)
{
    const char **orders = arena_allocate(&table->arena, MOST_COLUMNS + 1, sizeof *orders);
    const struct table_layout given = table->layout;
    struct column columns[MOST_COLUMNS];
    size_t count = 0, order_count = 0;

    orders[order_count++] = "time";
    for (size_t i = 0; i < given.column_count; i++)
        if (!(given.columns[i].traits & SCROLLS))
            columns[count++] = given.columns[i];
    for (enum interest interest = DURATION; interest <= CONSTANT; interest++) {
        for (size_t i = 0; interest == OWNER && i < given.column_count; i++)
            if (given.columns[i].traits & SCROLLS)
                columns[count++] = given.columns[i];
        for (unsigned i = 0; i < sample->count; i++) {
            const struct sampled_field *field = &sample->fields[i];
            if (interest_of(field, table->row_count) != interest)
                continue;
            own->names[i] = orders[order_count++] = field->name;
            columns[count++] =
                (struct column){ NULL, field->name, field->has_text ? COLUMN_TEXT : COLUMN_ID,
                                 FIRST_EVENT_FIELD + i, SCROLLS };
        }
    }
    table_set_columns(table, columns, count);
    table->view_orders = orders;
}

struct sort_key {
    const char *text; /* NULL for a number */
    double number;
    uint64_t row;
};

struct sorting {
    const struct sampled_field *field;
    ARRAY(struct sort_key) keys;
    struct intern texts;
    struct buffer text;
};

static bool add_key(void *context, const struct event *event)
{
    struct sorting *sorting = context;
    struct sort_key key = { NULL, -INFINITY, sorting->keys.count };

    buffer_truncate(&sorting->text, 0);
    if (!sorting->field->has_text)
        event_field_number(event, sorting->field->name, &key.number);
    else if (event_field_text(event, sorting->field->name, SPELL_PLAIN, &sorting->text) &&
             sorting->text.size > 0)
        key.text = intern_copy(&sorting->texts, buffer_text(&sorting->text));
    ARRAY_PUSH(sorting->keys, key);
    return true;
}

/* Numbers descend and text ascends. What has no value comes last, and ties stay in time order. */
static int compare_keys(const void *first, const void *second)
{
    const struct sort_key *a = first, *b = second;

    if (a->text != b->text)
        return a->text && b->text ? strcmp(a->text, b->text) : a->text ? -1 : 1;
    return a->number != b->number ? COMPARE(b->number, a->number) : COMPARE(a->row, b->row);
}

static bool sort_rows(struct event_columns *columns, struct table *table, struct event_list *list,
                      const struct sampled_field *field, struct progress *progress,
                      struct error *error)
{
    struct sorting sorting = { .field = field };
    bool ok = event_list_scan(list, 0, (struct event_sink){ add_key, &sorting }, progress, error);

    if (ok) {
        ARRAY_SORT(sorting.keys, compare_keys);
        table->row_count = sorting.keys.count;
        columns->sorted = arena_allocate(&table->arena, table->row_count, sizeof(uint64_t));
        for (size_t i = 0; i < sorting.keys.count; i++)
            columns->sorted[i] = sorting.keys.items[i].row;
    }
    ARRAY_FREE(sorting.keys);
    intern_free(&sorting.texts);
    buffer_free(&sorting.text);
    return ok;
}

bool event_columns_add(struct event_columns *columns, struct table *table, struct event_list *list,
                       struct progress *progress, struct error *error)
{
    struct field_sample sample = { .room = MOST_COLUMNS - table->layout.column_count };
    const char *by = table->request.display.by;
    const struct event_row *row;

    for (uint64_t i = 0; i < SAMPLED_ROWS && (row = event_list_row(list, i)); i++)
        for (const char *name = row->values; *name; name = after_text(after_text(name)))
            sample_value(&sample, name, after_text(name), &table->arena);
    set_columns(columns, table, &sample);
    for (unsigned i = 0; by && i < sample.count; i++)
        if (strcmp(sample.fields[i].name, by) == 0 && strcmp(by, table->view_orders[0]) != 0) {
            table->sorted_field = FIRST_EVENT_FIELD + i;
            return sort_rows(columns, table, list, &sample.fields[i], progress, error);
        }
    return true;
}

struct cell event_columns_cell(const struct event_columns *columns, const char *values,
                               unsigned field, struct arena *arena)
{
    for (const char *name = values; *name; name = after_text(after_text(name)))
        if (strcmp(name, columns->names[field - FIRST_EVENT_FIELD]) == 0)
            return (struct cell){ CELL_TEXT, .text = after_text(name),
                                  .other_name =
                                      arena_format(arena, "%s=%s", name, after_text(name)) };
    return (struct cell){ 0 };
}
