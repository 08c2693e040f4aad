/*
 * What may be told of a process's command line. Arguments often hold secrets, so wherever it is in
 * doubt whether a word belongs to the program's path, it counts as an argument.
 */
#ifndef STACKDIVE_MODEL_COMMAND_LINE_H
#define STACKDIVE_MODEL_COMMAND_LINE_H

#include "base/buffer.h"

struct command_line {
    struct bytes program; /* without quotes */
    const char *arguments; /* the rest of the line */
};

/*
 * Splits a command line. `image` is the program's file name if the trace gives it separately, or
 * else "".
 */
struct command_line command_line_split(const char *line, const char *image);

/* Appends a process's name: "dotnet app.dll" if `program` is dotnet, and otherwise `program`. */
void process_name_add(struct buffer *out, struct bytes program, const char *arguments);
/* Returns the "app.dll" of such a name, or NULL. */
const char *process_name_assembly(const char *name);
/* Returns such a name without its assembly. */
const char *process_name_program(const char *name);

/* Returns whether an event's field of this name holds a command line or a part of one. */
bool is_command_line_field(const char *name);

#endif
