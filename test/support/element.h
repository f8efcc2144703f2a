/* The datatypes, and their elements in host buffers. */
#ifndef TEST_ELEMENT_H
#define TEST_ELEMENT_H

#include <complex.h>
#include <flag.h>

#define FOR_EACH_TYPE(type)                                                                        \
    for (FLAG_Datatype type = FLAG_FLOAT; (type) <= FLAG_DOUBLE_COMPLEX; (type)++)
#define FOR_EACH_REAL_TYPE(type)                                                                   \
    for (FLAG_Datatype type = FLAG_FLOAT; (type) <= FLAG_DOUBLE; (type)++)
#define FOR_EACH_DOUBLE_TYPE(type)                                                                 \
    for (FLAG_Datatype type = FLAG_DOUBLE; (type) <= FLAG_DOUBLE_COMPLEX;                          \
         (type) += FLAG_DOUBLE_COMPLEX - FLAG_DOUBLE)

/* One of the four floating types, by chance. */
FLAG_Datatype any_type(void);

const char *type_name(FLAG_Datatype type);
size_t type_size(FLAG_Datatype type);
bool is_complex(FLAG_Datatype type);
bool is_single(FLAG_Datatype type);
FLAG_Datatype real_type(FLAG_Datatype type);

/* The gap between 1 and the next number. */
double epsilon(FLAG_Datatype type);

/* A NaN is stored as the poison: a signalling NaN, whose bits change in any arithmetic. So even
   adding zero to an element that a call must not touch shows. FLAG_INT has a poison too. */
void store(FLAG_Datatype type, void *buffer, FLAG_Dim index, double complex value);
double complex load(FLAG_Datatype type, const void *buffer, FLAG_Dim index);
bool is_poison(FLAG_Datatype type, const void *buffer, FLAG_Dim index);

/* A buffer of poison, in scratch memory. */
void *poisoned_buffer(FLAG_Datatype type, FLAG_Dim count);

#endif
