/* The names of instances. */
#include "wpa/regions/search.h"

#include "base/text.h"
#include "model/command_line.h"

/* Of a whole command line only the program may be told, and of a part of one nothing. */
static void add_program(struct buffer *out, const char *field_name, const struct field *field)
{
    struct buffer line = { 0 };
    if (text_ends_with_any_case(field_name, "Line"))
        field_add_text(field, SPELL_PLAIN, &line);
    struct bytes program = command_line_split(buffer_text(&line), "").program;
    buffer_add(out, program.data, program.size);
    buffer_free(&line);
}

static bool add_field(struct region_search *search, const struct name_field *wanted,
                      const struct mark *mark)
{
    struct event event = mark_as_event(mark);
    struct field field;
    uint64_t pid;
    if (!payload_field_named(&event, wanted->name, &field))
        return false;
    if (search->scratch.size)
        buffer_add_char(&search->scratch, '.');
    if (!search->shows_arguments && is_command_line_field(wanted->name)) {
        add_program(&search->scratch, wanted->name, &field);
        return true;
    }

    uint32_t process = NONE;
    if (wanted->is_pid && field_integer(&field, &pid))
        process = process_table_find(&search->recording->process_table,
                                     (struct subject){ (int64_t)pid, NO_ID }, mark->time_ms)
                      .process;
    const char *name =
        process == NONE ? "" : search->recording->trace->processes.items[process].name;
    if (*name)
        buffer_format(&search->scratch, "%s (", name);
    field_add_text(&field, SPELL_PLAIN, &search->scratch);
    if (*name)
        buffer_add_char(&search->scratch, ')');
    return true;
}

const char *region_search_name(struct region_search *search, uint32_t definition, struct pair pair)
{
    const struct naming_rule *naming = &search->definitions->list.items[definition].naming;
    if (naming->region.node && naming->fields.count == 0) {
        uint32_t other = naming->region.definition;
        bool is_present = other != NONE && search->findings[other].pairs.count > 0;
        const char *name = is_present ? naming->if_present : naming->if_absent;
        return name ? name : "";
    }

    buffer_truncate(&search->scratch, 0);
    for (size_t i = 0; i < naming->fields.count; i++) {
        const struct name_field *field = &naming->fields.items[i];
        if ((field->from_start && add_field(search, field, pair.start)) || pair.is_unmatched)
            continue;
        if (!field->from_stop || !add_field(search, field, pair.stop))
            search->findings[definition].missing_name_field = field->name;
    }
    return buffer_text(&search->scratch);
}
