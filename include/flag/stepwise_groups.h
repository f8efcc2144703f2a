/* Stepwise regression on groups of columns, such as the indicators of a category. */
#ifndef FLAG_STEPWISE_GROUPS_H
#define FLAG_STEPWISE_GROUPS_H

#include "stepwise.h"

/* Like FLAG_Stepwise, but neighbouring columns with equal labels enter or leave together. `labels`
   is in host memory and has an element for each column of X. Those of the kept ones do not count.

   Groups differ in size, so each step takes the one that gives the least FLAG_Stepwise_criterion
   with these `observations` and this `penalty`, as R's step() does. A group costs what it adds to
   the rank, and one that adds nothing leaves first or never enters.

   In the ranking a group's columns are neighbours, but for those that are collinear with the ones
   before them, which come last. FLAG_Stepwise_stop_size never splits a group. If any group has
   several columns, a step takes O(n^3) and waits for the score of each candidate. */
FLAG_API FLAG_Error FLAG_Stepwise_groups(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y,
                                         FLAG_Dim kept, double tolerance, const FLAG_Dim *labels,
                                         FLAG_Dim observations, double penalty,
                                         FLAG_Stepwise_path **path);

#endif
