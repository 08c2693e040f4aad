/*
 * The text of a source file that a trace or a PDB names. Such a path is untrusted, so only regular
 * files of a bounded size are read, and the text is for the screen alone.
 */
#ifndef STACKDIVE_SYMBOLS_SOURCE_CODE_H
#define STACKDIVE_SYMBOLS_SOURCE_CODE_H

#include "base/array.h"
#include "base/texts.h"
#include "symbols/location.h"

struct source_code {
    bool has_text;
    bool is_embedded; /* the text is the PDB's own */
    const char *path; /* of the best copy on this machine, or NULL */
    enum source_match match; /* of that copy */
    bool is_in_folders; /* that copy lies in one of the folders that were given */
    const char *trouble; /* why the first file of the right name was not read, or NULL */
    ARRAY(const char *) lines; /* valid UTF-8, with spaces for tabs, but not yet printable */
    struct arena arena;
};

/*
 * Looks under `folders`, at the recorded path, and under the current folder. Under a folder it
 * tries each tail of the path, the longest first. A copy that has the checksum wins over any other.
 */
struct source_code source_code_find(const struct source_file *file, struct texts folders);
void source_code_free(struct source_code *code);

/* Returns NULL for a line that the text does not have. They count from 1. */
static inline const char *source_code_line(const struct source_code *code, uint32_t line)
{
    return line >= 1 && line <= code->lines.count ? code->lines.items[line - 1] : NULL;
}

#endif
