/* Adds the source line to the findings that blame a function, whatever their kind. */
#ifndef STACKDIVE_FINDINGS_PLACES_H
#define STACKDIVE_FINDINGS_PLACES_H

#include "findings/finding.h"

/*
 * It reads the file again, and so does nothing unless that is quick and the user's code is likely
 * to have lines. A wrong line is worse than none, so one is given only where it clearly stands out.
 */
bool findings_add_places(struct inquiry *inquiry, struct error *error);

#endif
