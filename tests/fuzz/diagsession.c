/* Any bytes as a compound file: every member's name and content. */
#include "io/archives/diagsession.h"
#include "io/stream.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = { 0 };
    struct stream *bytes = stream_of_bytes(bytes_of(data, size));
    struct file *file = stream_to_file(bytes, NULL, &error);
    stream_close(bytes);
    if (!file)
        abort();

    struct diagsession *session = diagsession_open(file, &error);
    struct buffer name = { 0 };
    for (size_t i = 0; session && i < diagsession_member_count(session); i++) {
        diagsession_add_member_name(session, i, &name);
        struct stream *member = diagsession_stream(session, i);
        while (stream_next(member).size)
            continue;
        stream_close(member);
    }
    buffer_free(&name);
    diagsession_close(session);
    file_close(file);
    return 0;
}
