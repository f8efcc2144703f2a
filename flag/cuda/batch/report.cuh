/* How a kernel says what became of a member. Success costs no more than the launch itself.

   The members that fail race for the device's record. The first of them claims it for its step,
   which is one operation on a batch, and all of that step leave their numbers by an atomic maximum.
   The host reads the outcome when it waits, so it does not depend on the order of the blocks. */
#pragma once

#include "batch.h"
#include "cuda/common/kernel.cuh"

/* It starts as zeros. The last two have the member in their high bits, and are stored inverted. */
struct flag_race {
    unsigned long long step, column, code;
};

namespace flag
{

constexpr int RACE_LOW_BITS = 33;
constexpr unsigned long long RACE_LOW_MASK = (1ULL << RACE_LOW_BITS) - 1;

/* The first member of a quiet leaf, whose members stay out of the race */
constexpr FLAG_Dim UNNUMBERED = INT64_MIN / 2;

struct Report {
    flag_failure *kept, *first;
    flag_race *race;
    unsigned long long step;
    FLAG_Dim first_member;
    bool quiet, restarts;

    /* For one thread of member k, whether that has failed or not. */
    FLAG_DEVICE void member(FLAG_Dim k, FLAG_Error code, FLAG_Dim column) const
    {
        if (restarts)
            *reinterpret_cast<int4 *>(kept + k) = {};
        if (code == FLAG_SUCCESS)
            return;
        if (first_member == NO_MEMBER)
            return record(first, code, column);
        const bool failed_before = kept != nullptr && kept[k].code != FLAG_SUCCESS;
        if (kept != nullptr && !failed_before)
            kept[k] = {code, 0, column};
        if ((!quiet || !failed_before) && first_member >= 0)
            enter(first_member + k, code, column);
    }

private:
    /* Within a member the least column wins, but 0 comes last. */
    FLAG_DEVICE void enter(unsigned long long k, FLAG_Error code, FLAG_Dim column) const
    {
        const unsigned long long claimant = atomicCAS(&race->step, 0, step);
        if (claimant != 0 && claimant != step)
            return;
        atomicMax(&race->column, ~(k << RACE_LOW_BITS | ((column - 1) & RACE_LOW_MASK)));
        atomicMax(&race->code, ~(k << RACE_LOW_BITS | code));
        if (claimant == 0 && first->code == FLAG_SUCCESS) {
            first->member = 1;
            record(first, code, column);
        }
    }
};

/* Of the launches of one operation, that with the first column restarts the members' status. */
inline Report report_of(const flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_root(device);
    const bool restarts = op.restarts && op.first_column == 0 && op.failures != nullptr;
    const FLAG_Dim first_member = flag_is_batch(op.c) ? op.first_member : FLAG_Dim(NO_MEMBER);
    return {op.failures,  gpu->failure, gpu->race, gpu->batch_steps,
            first_member, op.quiet,     restarts};
}

} // namespace flag
