/* What the kernels for a flag_sweeps share. */
#pragma once

#include "report.cuh"
#include "staging.cuh"

namespace flag
{

/* A pass as one with a lower triangle, which is what an upper one is when read backwards. Element
   (i, j) is at corner + i rs + j cs, and row i of the columns is their row top + i step. */
template <class Index>
struct Lower {
    Index corner = 0, rs, cs;
    int top = 0, step = 1;
    bool conjugate, unit;

    FLAG_DEVICE Lower(flag_sweep_pass pass, int n, Index rs, Index cs, bool conjugate)
        : rs(pass.adjoint ? cs : rs), cs(pass.adjoint ? rs : cs),
          conjugate(conjugate != pass.adjoint), unit(pass.unit)
    {
        if (pass.upper) {
            corner = (n - 1) * (rs + cs);
            this->rs = -this->rs, this->cs = -this->cs;
            top = n - 1, step = -1;
        }
    }

    FLAG_DEVICE Index at(int i, int j) const
    {
        return corner + i * rs + j * cs;
    }
    FLAG_DEVICE int row(int i) const
    {
        return top + i * step;
    }
};

/* Division by d. At the ends of the range d has no reciprocal, but its product with `shift` has. */
template <class T>
struct Reciprocal {
    using R = Real<T>;
    T inverse;
    R shift;

    FLAG_DEVICE static Reciprocal of(T d)
    {
        constexpr R LEAST = sizeof(R) < sizeof(double) ? 0x1p-100 : 0x1p-960, UP = 0x1p50;
        const R size = fabs(real(d)) + fabs(imag(d));
        const R shift = size < LEAST ? UP * UP : size > 1 / LEAST ? 1 / (UP * UP) : 1;
        d = d * shift;
        if constexpr (is_complex<T>) { /* Smith's */
            const bool is_flat = fabs(d.re) >= fabs(d.im);
            const R large = is_flat ? d.re : d.im, small = is_flat ? d.im : d.re;
            const R ratio = small == 0 ? 0 : small / large, scale = 1 / fma(small, ratio, large);
            return {(is_flat ? T{1, -ratio} : T{ratio, -1}) * scale, shift};
        } else {
            return {1 / d, shift};
        }
    }

    FLAG_DEVICE T divide(T x) const
    {
        return scaled(inverse, x * shift);
    }
};

/* What is wrong with a member, as a word in which the least counts. One that is SHARED lies in
 * shared memory. */
template <bool SHARED>
struct FaultWord {
    enum : int { PLACES = 1 << 24, PIVOT = 0, INFINITE = PLACES, STRAY = 2 * PLACES };
    enum : int { RESULT = 3 * PLACES, NONE = INT_MAX };
    int word;

    FLAG_DEVICE void note(int fault)
    {
        if constexpr (SHARED)
            atomicMin(&word, fault);
        else
            word = min(word, fault);
    }

    template <class T>
    FLAG_DEVICE void check_diagonal(const flag_sweep_rules &rules, T d, int i)
    {
        if (rules.checks != CHECKS_NOTHING && is_bad_pivot(d))
            note(PIVOT + i);
        else if (rules.checks == CHECKS_ALL && !is_finite(d))
            note(INFINITE);
    }

    /* The row that exchange i names, or i itself if that is out of range */
    FLAG_DEVICE int partner(const flag_sweep_rules &rules, int n, int i, int offset)
    {
        if (offset >= 0 && offset < n - i)
            return i + offset;
        note(STRAY + (rules.reversed ? PLACES - 1 - i : i));
        return i;
    }

    template <class T>
    FLAG_DEVICE void check_results(const T *x, int first, int end)
    {
        bool are_finite = true;
#pragma unroll 2
        for (int i = first; i < end; i++)
            are_finite &= is_finite(x[i]);
        if (!are_finite)
            note(RESULT);
    }

    FLAG_DEVICE void tell(const flag_sweep_rules &rules, Report report, FLAG_Dim member) const
    {
        const int place = word % PLACES, kind = word - place;
        const FLAG_Error code = kind == STRAY ? FLAG_ERROR_ARGUMENT : FLAG_ERROR_SINGULAR;
        const FLAG_Dim column = kind == PIVOT    ? rules.first_column + place + 1
                                : kind != STRAY  ? 0
                                : rules.reversed ? PLACES - place
                                                 : place + 1;
        report.quiet &= !(rules.repeats && kind == PIVOT);
        report.member(member, word == NONE ? FLAG_SUCCESS : code, column);
    }
};

using Fault = FaultWord<true>;

/* The row that the exchanges bring to row i. The later ones leave it there. */
FLAG_DEVICE int origin_of(int i, const int *partners)
{
    int origin = partners[i];
#pragma unroll 8
    for (int j = i - 1; j >= 0; j--)
        origin = partners[j] == origin ? j : origin;
    return origin;
}

inline bool divides(const flag_sweep_rules &rules)
{
    return rules.passes > 0 && !rules.multiplies && !(rules.pass[0].unit && rules.passes == 1);
}

} // namespace flag
