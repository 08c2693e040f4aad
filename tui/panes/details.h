/* All that is known of the frame under the cursor: its names, weights, values and stack. */
#ifndef STACKDIVE_TUI_PANES_DETAILS_H
#define STACKDIVE_TUI_PANES_DETAILS_H

#include "tui/app/app.h"

void details_show(struct app *app);
/* A row of a stack in a pane. `value` and `number` are as in struct entry. */
void details_add_frame(struct page *page, const struct frame *frame, enum name_style names,
                       const char *value, uint32_t number);

#endif
