/* A block-LU update beside a model of its basis. That is drawn from a pool of columns, whose
   numbers are their labels. */
#ifndef TEST_BASIS_H
#define TEST_BASIS_H

#include "support/dense.h"
#include "support/operand.h"

typedef struct model {
    FLAG_Block_LU *lu;
    const operand *pool;
    FLAG_Obj x;
    dense B;
    FLAG_Dim *labels;
    bool *is_basic, *is_factored; /* by label */
    FLAG_Dim refactorizations;
    int cases[2][2]; /* updates, by whether the columns that entered and left were factored ones */
} model;

void release_block_lu(void *lu);
model model_in_form(bool is_sparse, FLAG_Datatype type, dense pool);
model model_of(FLAG_Datatype type, dense pool);
dense pooled(const model *s, FLAG_Dim label);
FLAG_Error enter(const model *s, FLAG_Dim label);

/* Follows a replacement that has succeeded. C has a row for each column that was not factored. */
void follow(model *s, FLAG_Dim position, FLAG_Dim label);

void replace(model *s, FLAG_Dim position, FLAG_Dim label);
FLAG_Dim any_nonbasic(const model *s);
void replace_by_chance(model *s);

/* FTRAN and BTRAN have small residuals, and agree with a fresh LU as far as the condition
   allows. */
void check_solves(const model *s, FLAG_Dim n);

void walk(model *s, int steps);

/* Gives the pool's column `label` a new value. */
void set_pooled(const model *s, FLAG_Dim label, dense value);

/* A combination of the basis, in which the column at `position` has that weight. */
dense combination(const model *s, FLAG_Dim position, double weight);

#endif
