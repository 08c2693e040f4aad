/* A .diagsession's members: first how their bytes are packed, then how they are named. */
#include "io/archives/diagsession.h"

#include "base/cursor.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/text.h"
#include "io/archives/compound.h"
#include "io/compression/xca.h"
#include "io/filters.h"
#include "io/xml.h"

#include <ctype.h>
#include <zlib.h>

/*
 * A packed stream of a .diagsession is a run of segments. A segment is its unpacked and packed
 * sizes, and then chunks. A chunk is the CRC-32 and the size of its unpacked bytes, the same of its
 * packed bytes, and those: one block of XPRESS Huffman, or plain bytes when the sizes are equal.
 */

enum { SEGMENT_HEADER_SIZE = 8, CHUNK_HEADER_SIZE = 16, CHUNK_LIMIT = 65536 };

/* What is left of the current segment. */
struct segment {
    uint32_t size, packed_size;
};

struct chunk {
    uint32_t checksum, size, packed_size;
};

struct chunk_reader {
    struct stream *stored;
    struct segment segment;
    struct bytes pending; /* unpacked, but not handed out */
    uint64_t unpacked, blank, first_blank; /* counted in unpacked bytes */
    uint8_t packed[2 * CHUNK_LIMIT], plain[CHUNK_LIMIT + XCA_SLACK];
};

static struct segment read_segment(struct cursor *c)
{
    uint32_t size = cursor_u32(c);
    return (struct segment){ size, cursor_u32(c) };
}

/* Takes the chunk off its segment; false unless it fits there. */
static bool read_chunk(struct cursor *c, struct segment *segment, struct chunk *chunk)
{
    chunk->checksum = cursor_u32(c);
    chunk->size = cursor_u32(c);
    cursor_skip(c, 4);
    chunk->packed_size = cursor_u32(c);
    if (!cursor_ok(c) || chunk->size == 0 || chunk->size > MIN(CHUNK_LIMIT, segment->size) ||
        chunk->packed_size == 0 || chunk->packed_size > 2 * CHUNK_LIMIT ||
        CHUNK_HEADER_SIZE + chunk->packed_size > segment->packed_size)
        return false;
    segment->size -= chunk->size;
    segment->packed_size -= CHUNK_HEADER_SIZE + chunk->packed_size;
    return (segment->size == 0) == (segment->packed_size == 0);
}

/* An empty segment may end the stream. */
static bool is_at_end(struct chunk_reader *reader)
{
    static const uint8_t empty[SEGMENT_HEADER_SIZE] = { 0 };
    struct bytes rest = stream_peek(reader->stored, sizeof empty + 1);
    return reader->segment.size == 0 &&
           (rest.size == 0 || bytes_equal(rest, bytes_of(empty, sizeof empty)));
}

static bool take_chunk(struct chunk_reader *reader, struct chunk *chunk)
{
    uint8_t room[SEGMENT_HEADER_SIZE + CHUNK_HEADER_SIZE];
    bool starts_segment = reader->segment.size == 0;
    size_t size = starts_segment ? sizeof room : CHUNK_HEADER_SIZE;
    struct cursor c = cursor_over(bytes_of(room, stream_read(reader->stored, room, size)));
    if (starts_segment)
        reader->segment = read_segment(&c);
    return read_chunk(&c, &reader->segment, chunk) &&
           stream_read(reader->stored, reader->packed, chunk->packed_size) == chunk->packed_size;
}

static bool expand_chunk(struct chunk_reader *reader, const struct chunk *chunk)
{
    struct bytes packed = bytes_of(reader->packed, chunk->packed_size);
    reader->pending = packed;
    if (chunk->packed_size != chunk->size)
        reader->pending =
            bytes_of(reader->plain, xpress_huffman_expand(packed, reader->plain, chunk->size));
    return reader->pending.size == chunk->size &&
           crc32(0, reader->pending.data, chunk->size) == chunk->checksum;
}

static void report_end(const struct chunk_reader *reader, struct error *damage)
{
    if (reader->blank)
        error_set(damage, ERROR_INPUT, "damaged at byte %s; skipped %s bytes that fail a checksum",
                  number_grouped((double)reader->first_blank, 0).text,
                  number_grouped((double)reader->blank, 0).text);
    stream_pass_damage(reader->stored, damage);
}

/*
 * A chunk that fails its checksum becomes zeros, which the reader of a trace skips, since the names
 * that it needs come last. Without its first chunk, a member cannot be recognised.
 */
static bool unpack_chunk(struct chunk_reader *reader, struct error *damage)
{
    if (is_at_end(reader)) {
        report_end(reader, damage);
        return false;
    }
    struct chunk chunk;
    bool is_framed = take_chunk(reader, &chunk),
         is_good = is_framed && expand_chunk(reader, &chunk);
    if (!is_framed || (!is_good && reader->unpacked == 0)) {
        reader->pending.size = 0;
        error_set(damage, ERROR_INPUT, "a packed chunk is truncated or damaged at byte %s",
                  number_grouped((double)reader->unpacked, 0).text);
        stream_pass_damage(reader->stored, damage);
        return false;
    }
    if (!is_good) {
        reader->pending = bytes_of(memset(reader->plain, 0, chunk.size), chunk.size);
        reader->first_blank = reader->blank ? reader->first_blank : reader->unpacked;
        reader->blank += chunk.size;
    }
    reader->unpacked += chunk.size;
    return true;
}

static size_t read_chunks(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct chunk_reader *reader = state;
    if (reader->pending.size == 0 && !unpack_chunk(reader, damage))
        return 0;
    size = MIN(size, reader->pending.size);
    memcpy(into, reader->pending.data, size);
    reader->pending = bytes_of(reader->pending.data + size, reader->pending.size - size);
    return size;
}

static uint64_t chunks_consumed(const void *state)
{
    return stream_consumed(((const struct chunk_reader *)state)->stored);
}

static void close_chunks(void *state)
{
    stream_close(((struct chunk_reader *)state)->stored);
    free(state);
}

/* Takes over `stored`, and unpacks it if it is in chunks. */
static struct stream *stream_of_chunks(struct stream *stored)
{
    static const struct stream_source source = { read_chunks, chunks_consumed, close_chunks, NULL };
    struct cursor c = cursor_over(stream_peek(stored, SEGMENT_HEADER_SIZE + CHUNK_HEADER_SIZE));
    struct segment segment = read_segment(&c);
    struct chunk chunk;
    if (!read_chunk(&c, &segment, &chunk))
        return stored;

    struct chunk_reader *reader = allocate(1, sizeof *reader);
    reader->stored = stored;
    return stream_new(&source, reader, stream_total(stored));
}

/*
 * An entry of the compound file has a short name, such as E1. In each storage a property set maps
 * those to long ones. Below the root these are the names of files and folders; in the root they are
 * prefixes, for which metadata.xml gives the names. An entry that lacks a name keeps its short one.
 */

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
