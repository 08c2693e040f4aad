/* Decimal numbers as files of stacks hold them: read from a run of bytes, and written exactly. */
#ifndef STACKDIVE_BASE_DECIMAL_H
#define STACKDIVE_BASE_DECIMAL_H

#include "base/buffer.h"

/* The whole text must be a finite number such as 12, -0.5 or 1e+06. */
bool parse_decimal(struct bytes text, double *value);

/* Appends the fewest digits that read back as `value`, with no exponent. */
void decimal_add(struct buffer *out, double value);
/* The same without the last digits, where a long sum leaves its rounding: 0.1 + 0.2 is 0.3. */
void decimal_add_tidy(struct buffer *out, double value);

#endif
