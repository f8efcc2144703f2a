/* What a kernel that factors whole members needs of its operation. A launch on tiny ones is quicker
   with few parameters. */
#pragma once

#include "cuda/batch/report.cuh"
#include "pivot.cuh"

namespace flag::ldl
{

struct Job {
    struct Operand {
        void *data;
        FLAG_Dim rs, cs, ms;

        Operand(const flag_view &v) : data(v.data), rs(v.rs), cs(v.cs), ms(v.ms)
        {
        }
    };

    FLAG_Dim first_column;
    int n, count;
    bool hermitian, is_rook, by_rows;
    Operand a, e, p;
    Report report;

    Job(const flag_device *device, const flag_op &op)
        : first_column(op.first_column), n(op.c.n), count(flag_member_count(op.c)),
          hermitian(op.hermitian), is_rook(op.pivoting), by_rows(runs_along_rows(op.c)), a(op.c),
          e(op.b), p(op.a), report(report_of(device, op))
    {
    }

    /* For one thread of a member, with the column of its first failure, or 0 */
    FLAG_DEVICE void conclude(FLAG_Dim member, int failure) const
    {
        report.member(member, failure != 0 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                      first_column + failure);
    }
};

} // namespace flag::ldl
