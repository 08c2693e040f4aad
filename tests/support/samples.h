/* Small whole files of every input format, for tests that damage them and as seeds for fuzzing. */
#ifndef STACKDIVE_TESTS_SUPPORT_SAMPLES_H
#define STACKDIVE_TESTS_SUPPORT_SAMPLES_H

#include "base/buffer.h"

struct sample_file {
    const char *name; /* fit to be a file's name */
    const char *format; /* its row in the table of formats */
    /* Whether every shorter start of it can be told from a whole file. Lines of text cannot. */
    bool shows_cuts;
    /* One of these two; use sample_file_content(). */
    const char *text;
    struct buffer (*build)(void);
    bool is_gzipped;
};

size_t sample_file_count(void);
const struct sample_file *sample_file_at(size_t index);
/* The caller frees it. Needs no running test. */
struct buffer sample_file_content(const struct sample_file *sample);

#endif
