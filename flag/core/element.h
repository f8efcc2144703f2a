/* Reading and writing one element of host memory, whatever its type. FLAME.h undefines `complex`,
   hence the long spelling. */
#ifndef FLAG_ELEMENT_H
#define FLAG_ELEMENT_H

#include <complex.h>
#include <math.h>
#include <string.h>

#include "view.h"

/* CMPLX, which not every compiler has. Unlike re + im * I, it keeps infinities and signed zeros. */
static inline double _Complex flag_complex(double re, double im)
{
    const union {
        double parts[2];
        double _Complex value;
    } number = {{re, im}};
    return number.value;
}

/* A real factor acts on each part alone, so that an infinity in one does not spoil the other. */
static inline double _Complex flag_times(double _Complex alpha, double _Complex x)
{
    return cimag(alpha) == 0.0 ? creal(alpha) * x : alpha * x;
}

/* C's complex division adds the parts of x, so it gets half of a huge one. */
static inline double _Complex flag_quotient(double _Complex x, double _Complex divisor)
{
    if (cimag(divisor) == 0.0)
        return x / creal(divisor);
    return fabs(creal(x)) + fabs(cimag(x)) > 0x1p1023 ? 0.5 * x / divisor * 2.0 : x / divisor;
}

static inline double _Complex flag_load(flag_view v, FLAG_Dim i, FLAG_Dim j)
{
    const void *at = flag_address(v, i, j);
    const float *single = at;
    const double *twice = at;
    switch (v.type) {
    case FLAG_FLOAT:
        return single[0];
    case FLAG_DOUBLE:
        return twice[0];
    case FLAG_COMPLEX:
        return flag_complex(single[0], v.conj ? -single[1] : single[1]);
    case FLAG_DOUBLE_COMPLEX:
        return flag_complex(twice[0], v.conj ? -twice[1] : twice[1]);
    default:
        return *(const int32_t *)at;
    }
}

static inline void flag_store(flag_view v, FLAG_Dim i, FLAG_Dim j, double _Complex value)
{
    void *at = flag_address(v, i, j);
    switch (v.type) {
    case FLAG_FLOAT:
        *(float *)at = (float)creal(value);
        break;
    case FLAG_DOUBLE:
        *(double *)at = creal(value);
        break;
    case FLAG_COMPLEX:
        *(float _Complex *)at = (float _Complex)value;
        break;
    case FLAG_DOUBLE_COMPLEX:
        *(double _Complex *)at = value;
        break;
    default:
        *(int32_t *)at = (int32_t)creal(value);
    }
}

/* Exchanges the bytes of two elements, which may be the same one. */
static inline void flag_exchange(void *p, void *q, FLAG_Datatype type)
{
    for (FLAG_Dim k = 0; k < flag_type_size(type); k += sizeof(uint32_t)) {
        uint32_t words[2];
        memcpy(&words[0], (char *)p + k, sizeof *words);
        memcpy(&words[1], (char *)q + k, sizeof *words);
        memcpy((char *)p + k, &words[1], sizeof *words);
        memcpy((char *)q + k, &words[0], sizeof *words);
    }
}

static inline double _Complex flag_scalar_value(flag_scalar s)
{
    return s.stored.data != NULL ? flag_load(s.stored, 0, 0) : flag_complex(s.re, s.im);
}

#endif
