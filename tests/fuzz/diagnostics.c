/*
 * All that a runtime sends: its last words, a greeting, a reply, and the stream after it. The
 * stream must give the same copy whether it comes at once or in pieces.
 */
#include "formats/diagnostics/last_words.h"
#include "formats/diagnostics/messages.h"
#include "formats/nettrace/copier.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct buffer copy_of(struct bytes stream, size_t piece, const struct file *rundown)
{
    struct copier copier = { 0 };
    ARRAY_PUSH(copier.readings, (struct thread_reading){ .time_ms = 2, .tid = 1, .name = "\xFF" });
    for (size_t at = 0; at < stream.size; at += piece) {
        buffer_add(&copier.arrived, stream.data + at, MIN(piece, stream.size - at));
        if (!copier_advance(&copier, 1))
            break;
    }
    if (copier.has_header)
        copier_add_rundown(&copier, rundown);
    copier_finish(&copier, "cut");
    struct buffer copy = copier.output.bytes;
    copier.output.bytes = (struct buffer){ 0 };
    copier_free(&copier);
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    last_words_read(&arena, arena_copy(&arena, bytes_of(data, size)));
    arena_free(&arena);
    uint64_t runtime;
    greeting_read(bytes_of(data, MIN(size, GREETING_SIZE)), &runtime);
    struct reply reply = reply_read(bytes_of(data, size));
    if (reply.size > size)
        abort();

    struct bytes stream = bytes_of(data + reply.size, size - reply.size);
    struct error error;
    struct file *rundown = file_temporary(&error);
    if (!rundown || !file_append(rundown, stream, &error))
        abort();
    struct buffer whole = copy_of(stream, size, rundown), pieced = copy_of(stream, 7, rundown);
    if (!bytes_equal(buffer_bytes(&whole), buffer_bytes(&pieced)))
        abort();
    buffer_free(&whole);
    buffer_free(&pieced);
    file_close(rundown);
    return 0;
}
