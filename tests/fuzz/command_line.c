/* A command line, alone and as the arguments in the name of a process's frame. */
#include "model/command_line.h"

#include "model/names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer line = { 0 }, name = { 0 };
    struct frames frames = { 0 };

    buffer_add(&line, data, size);
    process_name_add(&name, bytes_of_text("dotnet"),
                     command_line_split(buffer_text(&line), "").arguments);
    command_line_split(buffer_text(&line), "dotnet.exe");

    struct frame frame = frames_get(&frames, frames_add_name(&frames, buffer_bytes(&line), false));
    name_add(&name, &frame, NAME_SHORT);
    frames_free(&frames);
    buffer_free(&line);
    buffer_free(&name);
    return 0;
}
