#include "element.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "chance.h"
#include "scratch.h"

static const uint32_t poison32[2] = {0x7fa0dead, 0x7fa0beef};
static const uint64_t poison64[2] = {0x7ff40000dead0001, 0x7ff40000beef0001};

typedef struct traits {
    const char *name;
    size_t size;
    FLAG_Datatype real;
    double epsilon;
    const void *poison;
} traits;

static const traits *traits_of(FLAG_Datatype type)
{
    static const traits table[] = {
        {"float", sizeof(float), FLAG_FLOAT, FLT_EPSILON, poison32},
        {"double", sizeof(double), FLAG_DOUBLE, DBL_EPSILON, poison64},
        {"complex", sizeof(float complex), FLAG_FLOAT, FLT_EPSILON, poison32},
        {"double complex", sizeof(double complex), FLAG_DOUBLE, DBL_EPSILON, poison64},
        {"int", sizeof(int32_t), FLAG_INT, 0, poison32},
    };
    return &table[type - FLAG_FLOAT];
}

FLAG_Datatype any_type(void)
{
    return (FLAG_Datatype)chance_between(FLAG_FLOAT, FLAG_DOUBLE_COMPLEX);
}

const char *type_name(FLAG_Datatype type)
{
    return traits_of(type)->name;
}

size_t type_size(FLAG_Datatype type)
{
    return traits_of(type)->size;
}

bool is_single(FLAG_Datatype type)
{
    return real_type(type) == FLAG_FLOAT;
}

FLAG_Datatype real_type(FLAG_Datatype type)
{
    return traits_of(type)->real;
}

bool is_complex(FLAG_Datatype type)
{
    return real_type(type) != type;
}

double epsilon(FLAG_Datatype type)
{
    return traits_of(type)->epsilon;
}

void store(FLAG_Datatype type, void *buffer, FLAG_Dim index, double complex value)
{
    const size_t size = type_size(type);
    if (isnan(creal(value)))
        memcpy((char *)buffer + (size_t)index * size, traits_of(type)->poison, size);
    else if (type == FLAG_FLOAT)
        ((float *)buffer)[index] = (float)creal(value);
    else if (type == FLAG_DOUBLE)
        ((double *)buffer)[index] = creal(value);
    else if (type == FLAG_COMPLEX)
        ((float complex *)buffer)[index] = (float complex)value;
    else if (type == FLAG_DOUBLE_COMPLEX)
        ((double complex *)buffer)[index] = value;
    else
        ((int32_t *)buffer)[index] = (int32_t)creal(value);
}

double complex load(FLAG_Datatype type, const void *buffer, FLAG_Dim index)
{
    switch (type) {
    case FLAG_FLOAT:
        return ((const float *)buffer)[index];
    case FLAG_DOUBLE:
        return ((const double *)buffer)[index];
    case FLAG_COMPLEX:
        return ((const float complex *)buffer)[index];
    case FLAG_DOUBLE_COMPLEX:
        return ((const double complex *)buffer)[index];
    default:
        return is_poison(type, buffer, index) ? (double)NAN : ((const int32_t *)buffer)[index];
    }
}

bool is_poison(FLAG_Datatype type, const void *buffer, FLAG_Dim index)
{
    const size_t size = type_size(type);
    return memcmp((const char *)buffer + (size_t)index * size, traits_of(type)->poison, size) == 0;
}

void *poisoned_buffer(FLAG_Datatype type, FLAG_Dim count)
{
    void *buffer = scratch_memory((size_t)count * type_size(type));
    for (FLAG_Dim i = 0; i < count; i++)
        store(type, buffer, i, NAN);
    return buffer;
}
