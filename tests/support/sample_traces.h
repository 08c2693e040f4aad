/* The ETL and nettrace files of samples.h. Each has events for most sources. */
#ifndef STACKDIVE_TESTS_SUPPORT_SAMPLE_TRACES_H
#define STACKDIVE_TESTS_SUPPORT_SAMPLE_TRACES_H

#include "base/buffer.h"

struct buffer sample_etl(void);
struct buffer sample_compressed_etl(void); /* of a 32-bit machine */
struct buffer sample_huffman_etl(void);
struct buffer sample_lznt1_etl(void);
/* These two differ in the version of their compound file. */
struct buffer sample_diagsession_3(void);
struct buffer sample_diagsession_4(void);
struct buffer sample_nettrace(void);
struct buffer sample_nettrace_6(void);

#endif
