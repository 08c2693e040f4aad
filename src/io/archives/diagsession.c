/*
 * An entry of the compound file has a short name, such as E1. In each storage a property set maps
 * those to long ones. Below the root these are the names of files and folders; in the root they are
 * prefixes, for which metadata.xml gives the names. An entry that lacks a name keeps its short one.
 */
#include "io/archives/diagsession.h"

#include "base/cursor.h"
#include "base/intern.h"
#include "base/text.h"
#include "io/archives/compound.h"
#include "io/filters.h"
#include "io/xml.h"

#include <ctype.h>

enum { NAME_SIZE_LIMIT = 1024, PATH_DEPTH_LIMIT = 8, PROPERTY_SET_LIMIT = 16 << 20 };
enum { SECTION_OFFSET_AT = 44, PROPERTY_DICTIONARY = 0, TYPE_STRING = 8 };

struct diagsession {
    struct compound *compound;
    ARRAY(uint32_t) members; /* entries */

    struct intern texts;
    struct map long_names; /* from a storage and a short name */
    struct map resource_names; /* from a prefix in lower case */
};

/* The first character of its name marks a property set of [MS-OLEPS]. */
static bool is_property_set(const struct compound_entry *entry)
{
    return entry->is_stream && entry->name[0] == '\5';
}

static uint32_t intern_utf16(struct diagsession *session, struct bytes stored)
{
    struct cursor c = cursor_over(bytes_of(stored.data, MIN(stored.size, NAME_SIZE_LIMIT)));
    struct buffer text = { 0 };
    utf8_add_utf16(&text, cursor_text16(&c));
    uint32_t id = text.size ? intern_add(&session->texts, buffer_bytes(&text)) : NONE;
    buffer_free(&text);
    return id;
}

static struct cursor cursor_at(struct bytes bytes, size_t offset)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, offset);
    return cursor_over(cursor_take(&c, cursor_left(&c)));
}

/* From the id of each property to its offset in the section. */
static struct map list_properties(struct bytes section)
{
    struct map offsets = { 0 };
    struct cursor c = cursor_at(section, 4);
    for (uint32_t count = cursor_u32(&c); count > 0 && cursor_ok(&c); count--) {
        uint32_t id = cursor_u32(&c), offset = cursor_u32(&c);
        if (offset < section.size)
            map_put(&offsets, id, offset);
    }
    return offsets;
}

/* The dictionary gives each property a short name, and the property's value is the long one. */
static void take_long_names(struct diagsession *session, uint32_t storage, struct bytes section)
{
    struct map offsets = list_properties(section);
    struct cursor c = cursor_at(section, map_get(&offsets, PROPERTY_DICTIONARY));
    for (uint32_t count = cursor_u32(&c); count > 0 && cursor_ok(&c); count--) {
        struct cursor value = cursor_at(section, map_get(&offsets, cursor_u32(&c)));
        size_t length = cursor_u32(&c);
        uint32_t short_name = intern_utf16(session, cursor_take(&c, 2 * length));
        cursor_skip(&c, length % 2 * 2);
        if (short_name == NONE || cursor_u32(&value) != TYPE_STRING)
            continue;
        uint32_t long_name = intern_utf16(session, cursor_take(&value, cursor_u32(&value)));
        if (long_name != NONE)
            map_put(&session->long_names, key_of_pair(storage, short_name), long_name);
    }
    map_free(&offsets);
}

static void read_property_set(struct diagsession *session, uint32_t index)
{
    struct stream *stream = compound_stream(session->compound, index);
    struct buffer set = { 0 };
    stream_read_all(stream, &set, PROPERTY_SET_LIMIT);
    stream_close(stream);

    struct cursor header = cursor_at(buffer_bytes(&set), SECTION_OFFSET_AT);
    struct cursor section = cursor_at(buffer_bytes(&set), cursor_u32(&header));
    take_long_names(session, compound_entry(session->compound, index)->parent,
                    cursor_take(&section, cursor_left(&section)));
    buffer_free(&set);
}

static struct buffer in_lower_case(struct bytes text)
{
    struct buffer lower = { 0 };
    for (size_t i = 0; i < text.size; i++)
        buffer_add_char(&lower, (char)(text.data[i] < 128 ? tolower(text.data[i]) : text.data[i]));
    return lower;
}

static bool take_resource(void *context, const struct xml_element *element, struct error *error)
{
    (void)error;
    struct diagsession *session = context;
    struct bytes name = xml_attribute(element, "Name");
    if (strcmp(element->name, "Resource") != 0 || !name.size || name.size > NAME_SIZE_LIMIT)
        return true;
    struct buffer prefix = in_lower_case(xml_attribute(element, "ResourcePackageUriPrefix"));
    uint32_t prefix_id = intern_add(&session->texts, buffer_bytes(&prefix));
    map_put(&session->resource_names, prefix_id, intern_add(&session->texts, name));
    buffer_free(&prefix);
    return true;
}

/* Members are recognised by their content, so a fault here costs nothing but their names. */
static void read_metadata(struct diagsession *session, uint32_t index)
{
    struct error ignored = { 0 };
    struct stream *text = stream_as_text(compound_stream(session->compound, index));
    xml_parse(text, &(struct xml_handler){ .open = take_resource }, session, NULL, &ignored);
    stream_close(text);
}

static uint32_t find_metadata(const struct compound *compound)
{
    for (uint32_t i = 0; i < compound_entry_count(compound); i++) {
        const struct compound_entry *entry = compound_entry(compound, i);
        if (entry->is_stream && entry->parent == COMPOUND_ROOT &&
            strcmp(entry->name, "metadata.xml") == 0)
            return i;
    }
    return NONE;
}

struct diagsession *diagsession_open(struct file *file, struct error *damage)
{
    struct compound *compound = compound_open(file, damage);
    uint32_t metadata = find_metadata(compound);
    if (metadata == NONE) {
        compound_close(compound);
        return NULL;
    }

    struct diagsession *session = allocate(1, sizeof *session);
    session->compound = compound;
    read_metadata(session, metadata);
    for (uint32_t i = 0; i < compound_entry_count(compound); i++) {
        if (is_property_set(compound_entry(compound, i)))
            read_property_set(session, i);
        else if (compound_entry(compound, i)->is_stream)
            ARRAY_PUSH(session->members, i);
    }
    return session;
}

void diagsession_close(struct diagsession *session)
{
    if (!session)
        return;
    compound_close(session->compound);
    ARRAY_FREE(session->members);
    intern_free(&session->texts);
    map_free(&session->long_names);
    map_free(&session->resource_names);
    free(session);
}

size_t diagsession_member_count(const struct diagsession *session)
{
    return session->members.count;
}

static const char *real_name(const struct diagsession *session, const struct compound_entry *entry)
{
    uint32_t id = intern_find(&session->texts, bytes_of_text(entry->name));
    id = map_get(&session->long_names, key_of_pair(entry->parent, id));
    if (id != NONE && entry->parent == COMPOUND_ROOT) {
        struct buffer prefix = in_lower_case(intern_bytes(&session->texts, id));
        id = map_get(&session->resource_names, intern_find(&session->texts, buffer_bytes(&prefix)));
        buffer_free(&prefix);
    }
    return id == NONE ? entry->name : intern_text(&session->texts, id);
}

/* A deeper path loses its first folders, which tell nothing about the file. */
void diagsession_add_member_name(const struct diagsession *session, size_t index,
                                 struct buffer *name)
{
    const char *parts[PATH_DEPTH_LIMIT];
    size_t count = 0;
    for (uint32_t at = session->members.items[index];
         at != COMPOUND_ROOT && count < COUNT_OF(parts);
         at = compound_entry(session->compound, at)->parent)
        parts[count++] = real_name(session, compound_entry(session->compound, at));
    while (count-- > 0)
        buffer_format(name, "%s%s", parts[count], count ? "/" : "");
}

struct stream *diagsession_stream(const struct diagsession *session, size_t index)
{
    return stream_of_chunks(compound_stream(session->compound, session->members.items[index]));
}
