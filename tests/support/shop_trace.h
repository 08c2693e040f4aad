/* A small nettrace with known answers, for the tests of reports. */
#ifndef STACKDIVE_TESTS_SUPPORT_SHOP_TRACE_H
#define STACKDIVE_TESTS_SUPPORT_SHOP_TRACE_H

#include <stdbool.h>

/*
 * Writes it to the scratch file `name`. In process 100, thread 101 runs Cart.Total for 30 ms, then
 * sleeps under Cart.Save for 20. Thread 102 throws Shop.EmptyException from Cart.Total at 10 and 20
 * ms, caught in Cart.Main. Thread 101 ends with a Shop.FatalException from Cart.Save, not caught.
 */
const char *shop_trace(const char *name, bool killed);

#endif
