/* A small nettrace with IL maps, its PDB and its source, for the tests of source lines. */
#ifndef STACKDIVE_TESTS_SUPPORT_LINED_TRACE_H
#define STACKDIVE_TESTS_SUPPORT_LINED_TRACE_H

#include <stdbool.h>

extern const char lined_source[];

/* Zero means the default. */
struct lined_plan {
    const char *source_path; /* as the PDB has it: /build/shop/Cart.cs */
    int more_throws;
    bool embeds_source, lacks_checksum, lacks_maps, lacks_pdb, has_other_pdb;
};

/*
 * Writes the scratch files cart.nettrace, whose path it returns, and Shop.pdb, but not the source.
 * Cart.Main calls Cart.Total from line 5 and Cart.Save from line 6. Cart.Total has 6 samples on
 * line 10 and 3 on line 11, in two versions of its code, and 1 without a line. Cart.Save has 2 in
 * the framework's String.Concat from line 15, and throws twice from line 16.
 */
const char *lined_trace(struct lined_plan plan);
/* Writes cart.etl and Shop.pdb. Below line 5, it has a sample on line 11 and a throw on line 10. */
const char *lined_etl(void);

#endif
