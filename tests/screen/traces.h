/* The traces that the screen tests open. Each function writes a file to the scratch folder. */
#ifndef STACKDIVE_TESTS_SCREEN_TRACES_H
#define STACKDIVE_TESTS_SCREEN_TRACES_H

/* shop.folded: 1,000 samples, of which Cart.Price has 600, under Cart.Total and Report.Print. */
void write_shop_stacks(void);
/* deep.folded: a stack of Deep.LevelN, with a Side.StepN beside each level if it is `forked`. */
void write_deep_stacks(int depth, int forked);
/* calls.xml: a call trace, where Evaluate takes "1+1" and an array that holds 77. */
void write_calls(void);
/*
 * shop.nettrace: 100 ms in Store.Load, then 300 in Cart.Price, with exceptions, `orders` events of
 * the name Order, and the steps that mark the region Loading in regions.xml.
 */
void write_shop_events(int orders);

#endif
