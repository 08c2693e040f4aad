/* The row filter of a WPA table, as far as options can say the same. */
#ifndef STACKDIVE_OPTIONS_PROFILE_FILTER_H
#define STACKDIVE_OPTIONS_PROFILE_FILTER_H

#include "options/options.h"

/*
 * Understands a filter that keeps rows by comparisons of one column, joined by OR: the process, the
 * thread or the provider. Then it sets that option, unless the user has, and is true.
 */
bool profile_filter_apply(struct arena *arena, const char *filter, bool keeps,
                          struct options *options);

#endif
