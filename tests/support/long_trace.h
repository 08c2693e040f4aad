/*
 * An ETL file of 5 MB that has excerpts. Shop.Main spends the first fifth of its samples in
 * Shop.Warm. After that it spends three quarters in Shop.Price, and the rest in Shop.Read below
 * Shop.Load on a second thread. One sample is in Shop.Rare, and it throws once. All names come
 * last.
 */
#ifndef STACKDIVE_TESTS_SUPPORT_LONG_TRACE_H
#define STACKDIVE_TESTS_SUPPORT_LONG_TRACE_H

#include "tests/support/etl_builder.h"

enum { LONG_TRACE_SAMPLES = 50000 };

/* Returns its path in the scratch folder. With keys, Shop.Price reuses the key of Shop.Warm. */
const char *long_trace(const char *name, enum xca_kind compressed, bool has_stack_keys);

#endif
