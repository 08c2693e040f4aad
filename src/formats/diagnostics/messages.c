#include "formats/diagnostics/messages.h"

#include "base/cursor.h"
#include "formats/put.h"

static const char magic[] = "DOTNET_IPC_V1";
static const char greeting_magic[] = "ADVR_V1";

enum { HEADER_SIZE = sizeof magic + 6, FORMAT_NETTRACE = 1 };

/* The low byte is the set of commands, and the high one the command within it. */
enum message_id {
    MESSAGE_STOP = 0x0102,
    MESSAGE_COLLECT = 0x0302,
    MESSAGE_RESUME = 0x0104,
    MESSAGE_ACCEPTED = 0x00FF,
    MESSAGE_REFUSED = 0xFFFF,
};

/* A rundown that does not fit loses names. The runtime takes the memory only as it needs it. */
enum { BUFFER_MB = 256 };

static void add_header(struct buffer *out, enum message_id id, size_t payload_size)
{
    buffer_add(out, magic, sizeof magic);
    buffer_put_number(out, HEADER_SIZE + payload_size, 2);
    buffer_put_number(out, id, 2);
    buffer_put_number(out, 0, 2);
}

static void add_string(struct buffer *out, const char *text)
{
    struct buffer units = { 0 };
    if (text && *text)
        buffer_put_utf16(&units, text);
    buffer_put_number(out, units.size / 2, 4);
    buffer_add(out, buffer_text(&units), units.size);
    buffer_free(&units);
}

bool command_add_collect(struct buffer *out, struct provider_list providers, bool wants_rundown)
{
    struct buffer payload = { 0 };
    buffer_put_number(&payload, BUFFER_MB, 4);
    buffer_put_number(&payload, FORMAT_NETTRACE, 4);
    buffer_put_number(&payload, wants_rundown, 1);
    buffer_put_number(&payload, providers.count, 4);
    for (size_t i = 0; i < providers.count; i++) {
        buffer_put_number(&payload, providers.items[i].keywords, 8);
        buffer_put_number(&payload, providers.items[i].level, 4);
        add_string(&payload, providers.items[i].name);
        add_string(&payload, providers.items[i].arguments);
    }
    bool fits = HEADER_SIZE + payload.size <= UINT16_MAX;
    add_header(out, MESSAGE_COLLECT, payload.size);
    buffer_add(out, payload.data, payload.size);
    buffer_free(&payload);
    return fits;
}

void command_add_stop(struct buffer *out, uint64_t stream_id)
{
    add_header(out, MESSAGE_STOP, sizeof stream_id);
    buffer_put_number(out, stream_id, sizeof stream_id);
}

void command_add_resume(struct buffer *out)
{
    add_header(out, MESSAGE_RESUME, 0);
}

struct reply reply_read(struct bytes arrived)
{
    size_t known = MIN(arrived.size, sizeof magic);
    if (!bytes_equal(bytes_of(arrived.data, known), bytes_of(magic, known)))
        return (struct reply){ .kind = REPLY_MALFORMED };
    struct cursor c = cursor_over(arrived);
    cursor_skip(&c, sizeof magic);
    size_t size = cursor_u16(&c);
    unsigned id = cursor_u16(&c);
    cursor_skip(&c, 2);
    size_t width = id == MESSAGE_ACCEPTED ? 8 : 4;
    if (cursor_ok(&c) &&
        (size < HEADER_SIZE + width || (id != MESSAGE_ACCEPTED && id != MESSAGE_REFUSED)))
        return (struct reply){ .kind = REPLY_MALFORMED };
    if (!cursor_ok(&c) || arrived.size < size)
        return (struct reply){ .kind = REPLY_SHORT };
    return (struct reply){ id == MESSAGE_ACCEPTED ? REPLY_ACCEPTED : REPLY_REFUSED, size,
                           cursor_unsigned(&c, width) };
}

bool greeting_read(struct bytes greeting, uint64_t *runtime)
{
    struct cursor c = cursor_over(greeting);
    struct bytes start = cursor_take(&c, sizeof greeting_magic);
    *runtime = bytes_hash(cursor_take(&c, sizeof(struct guid)));
    return greeting.size == GREETING_SIZE &&
           bytes_equal(start, bytes_of(greeting_magic, sizeof greeting_magic));
}
