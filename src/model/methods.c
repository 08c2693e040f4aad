#include "model/methods.h"

#include "base/text.h"

bool frame_is_method(const struct frame *frame, const char *name)
{
    size_t length = strlen(frame->type);

    return length > 0 && strncmp(name, frame->type, length) == 0 && name[length] == '.' &&
           strcmp(name + length + 1, frame->method) == 0;
}

/* Its type is "Type+<Method>d__3", or for a lambda or a local function "Type+<Method>d". */
bool frame_is_state_machine_of(const struct frame *frame, const struct frame *method)
{
    const char *const parts[] = { method->type, "+<", method->method, ">d" };
    const char *rest = frame->type;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!text_starts_with(rest, parts[i]))
            return false;
        rest += strlen(parts[i]);
    }
    return strcmp(frame->method, "MoveNext") == 0;
}

bool frame_is_dispatch(const struct frame *frame)
{
    return strcmp(frame->type, "System.Runtime.EH") == 0 ||
           text_starts_with(frame->type, "System.Runtime.ExceptionServices.") ||
           (text_starts_with(frame->type, "System.Runtime.CompilerServices.") &&
            strstr(frame->type, "Await"));
}
