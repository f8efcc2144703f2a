/* A list of small operations, packed so that it fits in the parameters of a kernel. It thus needs
   no memory that outlasts the launch, and a graph keeps a copy of its own. */
#pragma once

#include "backend/list.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

struct PackedView {
    void *data;
    int32_t rs, cs, m;
    uint16_t n; /* the work grows with it */
    uint8_t type;
    bool conj;

    static PackedView of(const flag_view &v)
    {
        return {v.data,       int32_t(v.rs), int32_t(v.cs),
                int32_t(v.m), uint16_t(v.n), uint8_t(v.type - FLAG_FLOAT),
                v.conj};
    }
    FLAG_DEVICE flag_view unpacked() const
    {
        return {data, m, n, rs, cs, FLAG_Datatype(FLAG_FLOAT + type), conj, false, 0, 0};
    }
};

struct PackedScalar {
    union {
        double re;
        void *data;
    };
    double im;
    uint8_t type;
    bool conj, is_stored;

    static PackedScalar of(const flag_scalar &s)
    {
        PackedScalar packed = {{s.re},
                               s.im,
                               uint8_t(s.stored.type - FLAG_FLOAT),
                               s.stored.conj,
                               s.stored.data != nullptr};
        if (packed.is_stored)
            packed.data = s.stored.data;
        return packed;
    }
    FLAG_DEVICE flag_scalar unpacked() const
    {
        const PackedView stored = {is_stored ? data : nullptr, 1, 1, 1, 1, type, conj};
        return {is_stored ? 0.0 : re, im, stored.unpacked()};
    }
};

struct Entry {
    PackedView a, b, c;
    PackedScalar alpha, beta;
    FLAG_Dim first_column;
    uint8_t kind, region;
    bool hermitian, unit_diagonal, pivoting, reversed;

    static Entry of(const flag_op &op)
    {
        return {PackedView::of(op.a),
                PackedView::of(op.b),
                PackedView::of(op.c),
                PackedScalar::of(op.alpha),
                PackedScalar::of(op.beta),
                op.first_column,
                uint8_t(op.kind),
                uint8_t(op.region),
                op.hermitian,
                op.unit_diagonal,
                op.pivoting,
                op.reversed};
    }

    /* The compiler leaves out what the caller does not use. */
    FLAG_DEVICE flag_op unpacked() const
    {
        flag_op op = {};
        op.kind = flag_op_kind(kind);
        op.a = a.unpacked();
        op.b = b.unpacked();
        op.c = c.unpacked();
        op.alpha = alpha.unpacked();
        op.beta = beta.unpacked();
        op.region = flag_region(region);
        op.hermitian = hermitian;
        op.unit_diagonal = unit_diagonal;
        op.pivoting = pivoting;
        op.reversed = reversed;
        op.first_column = first_column;
        return op;
    }
};

struct List {
    Entry entries[MOST_LISTED];
    flag_failure *failure;
    int count;
};

static_assert(sizeof(List) <= 4096, "the most that a kernel's parameters take in CUDA 12.0");
static_assert(MOST_SMALL_WORK / WARP <= UINT16_MAX);

} // namespace flag
