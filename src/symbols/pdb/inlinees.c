#include "symbols/pdb/inlinees.h"

#include "base/bisect.h"

/* Linkers set a mark every 8 KiB, so a longer walk means that the index is damaged. */
enum { TYPE_HEADER_SIZE = 56, WALK_LIMIT = 256 * 1024 };

enum type_record {
    TYPE_CLASS = 0x1504,
    TYPE_STRUCTURE = 0x1505,
    TYPE_UNION = 0x1506,
    TYPE_ENUM = 0x1507,
    TYPE_INTERFACE = 0x1519,
    TYPE_FUNCTION_ID = 0x1601,
    TYPE_MEMBER_FUNCTION_ID = 0x1602,
    TYPE_STRING_ID = 0x1605,
    TYPE_CLASS_2 = 0x1608,
    TYPE_STRUCTURE_2 = 0x1609,
};

struct type_mark {
    uint32_t id, offset;
};

static void open_stream(struct type_stream *stream, struct msf *msf, uint32_t number)
{
    struct cursor c = msf_read(msf, msf_whole(msf, number), TYPE_HEADER_SIZE);
    cursor_skip(&c, 4);
    stream->records = msf_after(msf_whole(msf, number), cursor_u32(&c));
    stream->first_id = cursor_u32(&c);
    stream->end_id = cursor_u32(&c);
    cursor_skip(&c, 4);
    struct msf_span index = msf_whole(msf, cursor_u16(&c));
    cursor_seek(&c, 40);
    index.start = cursor_u32(&c);
    index.end = index.start + cursor_u32(&c);

    stream->is_open = true;
    ARRAY_PUSH(stream->marks, (struct type_mark){ stream->first_id, 0 });
    for (; cursor_ok(&c); index.start += 8) {
        c = msf_read(msf, index, 8);
        uint32_t id = cursor_u32(&c), offset = cursor_u32(&c);
        if (cursor_ok(&c) && id > ARRAY_LAST(stream->marks).id)
            ARRAY_PUSH(stream->marks, (struct type_mark){ id, offset });
    }
}

/* Empty for a record that cannot be found. */
static struct cursor find_record(struct type_stream *stream, struct msf *msf, uint32_t number,
                                 uint32_t id)
{
    if (!stream->is_open)
        open_stream(stream, msf, number);
    if (id < stream->first_id || id >= stream->end_id)
        return (struct cursor){ 0 };
    size_t after = 0;
    BISECT(after, stream->marks.count, middle, stream->marks.items[middle].id <= id);
    struct type_mark mark = stream->marks.items[after - 1];
    struct msf_span records = msf_after(stream->records, mark.offset);
    records.end = MIN(records.end, records.start + WALK_LIMIT);
    for (;; mark.id++) {
        struct cursor c = msf_next_record(msf, &records);
        if (mark.id == id || !cursor_ok(&c))
            return c;
    }
}

/* A number below 0x8000 stands for itself; any other tells the type of the one that follows. */
static void skip_number(struct cursor *c)
{
    unsigned kind = cursor_u16(c);
    if (kind >= 0x8000)
        cursor_skip(c, kind == 0x8000 ? 1 : kind <= 0x8002 ? 2 : kind <= 0x8004 ? 4 : 8);
}

/* Returns the name of a namespace or a class; empty for any other record. */
static struct bytes scope_name(struct cursor c)
{
    switch (cursor_u16(&c)) {
    case TYPE_STRING_ID:
        cursor_skip(&c, 4);
        break;
    case TYPE_ENUM:
        cursor_skip(&c, 12);
        break;
    case TYPE_UNION:
        cursor_skip(&c, 8);
        skip_number(&c);
        break;
    case TYPE_CLASS:
    case TYPE_STRUCTURE:
    case TYPE_INTERFACE:
        cursor_skip(&c, 16);
        skip_number(&c);
        break;
    case TYPE_CLASS_2:
    case TYPE_STRUCTURE_2:
        cursor_skip(&c, 16);
        skip_number(&c);
        skip_number(&c);
        break;
    default:
        return (struct bytes){ 0 };
    }
    return cursor_text8(&c);
}

/* Returns what follows the last "::" that is outside a template's arguments. */
static const char *unqualified(const char *name)
{
    const char *start = name;
    long depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0 && at[0] == ':' && at[1] == ':')
            start = at + 2;
    }
    return start;
}

/* Microsoft's compiler calls a constructor "{ctor}" here, but after its class as a procedure. */
static const char *qualified(struct arena *arena, const char *scope, const char *name)
{
    if (!*scope)
        return arena_text(arena, name);
    if (strcmp(name, "{ctor}") == 0)
        return arena_format(arena, "%s::%s", scope, unqualified(scope));
    if (strcmp(name, "{dtor}") == 0)
        return arena_format(arena, "%s::~%s", scope, unqualified(scope));
    return arena_format(arena, "%s::%s", scope, name);
}

static const char *read_name(struct inlinees *inlinees, struct msf *msf, uint32_t id)
{
    struct cursor c = find_record(&inlinees->ids, msf, STREAM_IDS, id);
    unsigned kind = cursor_u16(&c);
    uint32_t scope = cursor_u32(&c);
    cursor_skip(&c, 4);
    struct bytes stored = cursor_text8(&c);
    if (stored.size == 0 || (kind != TYPE_FUNCTION_ID && kind != TYPE_MEMBER_FUNCTION_ID))
        return NULL;

    struct arena scratch = { 0 };
    const char *name = arena_copy(&scratch, stored);
    c = kind == TYPE_FUNCTION_ID ? find_record(&inlinees->ids, msf, STREAM_IDS, scope)
                                 : find_record(&inlinees->types, msf, STREAM_TYPES, scope);
    name = qualified(&inlinees->arena, arena_copy(&scratch, scope_name(c)), name);
    arena_free(&scratch);
    return name;
}

const struct function *inlinees_find(struct inlinees *inlinees, struct msf *msf, uint32_t id)
{
    uint32_t index = map_get_or_put(&inlinees->by_id, id, (uint32_t)inlinees->list.count);
    if (index == inlinees->list.count) {
        struct function *function = arena_allocate(&inlinees->arena, 1, sizeof *function);
        function->start = id;
        function->name = read_name(inlinees, msf, id);
        ARRAY_PUSH(inlinees->list, function);
    }
    return inlinees->list.items[index]->name ? inlinees->list.items[index] : NULL;
}

void inlinees_free(struct inlinees *inlinees)
{
    ARRAY_FREE(inlinees->ids.marks);
    ARRAY_FREE(inlinees->types.marks);
    map_free(&inlinees->by_id);
    ARRAY_FREE(inlinees->list);
    arena_free(&inlinees->arena);
}
