/* The units that files name, as ours. Every time is kept in ms, and every size in bytes. */
#ifndef STACKDIVE_FORMATS_STACKS_UNITS_H
#define STACKDIVE_FORMATS_STACKS_UNITS_H

struct unit {
    const char *name;
    double multiplier, divisor; /* apart, since a thousandth is not exact */
};

/* For a file's name of a unit, which the result may borrow. */
struct unit unit_named(const char *name);

static inline double unit_convert(struct unit unit, double value)
{
    return value * unit.multiplier / unit.divisor;
}

#endif
