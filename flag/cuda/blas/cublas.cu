/* Products by cuBLAS. It takes matrices stored by columns, and conjugates only what it transposes.
   A result stored by rows turns the whole operation over; any other misfit goes through a copy. */
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

using Library = flag_cublas_functions;

template <class T>
struct Routines;

#define ROUTINES(T, ELEMENT, REAL, X, HE)                                                          \
    template <>                                                                                    \
    struct Routines<T> {                                                                           \
        using Element = ELEMENT;                                                                   \
        using Real = REAL;                                                                         \
        static constexpr auto gemv = &Library::cublas##X##gemv_v2_64;                              \
        static constexpr auto gemm = &Library::cublas##X##gemm_v2_64;                              \
        static constexpr auto gemm_batch = &Library::cublas##X##gemmStridedBatched_64;             \
        static constexpr auto symv = &Library::cublas##X##symv_v2_64,                              \
                              hemv = &Library::cublas##X##HE##mv_v2_64;                            \
        static constexpr auto symm = &Library::cublas##X##symm_v2_64,                              \
                              hemm = &Library::cublas##X##HE##mm_v2_64;                            \
        static constexpr auto syrk = &Library::cublas##X##syrk_v2_64;                              \
        static constexpr auto herk = &Library::cublas##X##HE##rk_v2_64;                            \
        static constexpr auto syr2k = &Library::cublas##X##syr2k_v2_64;                            \
        static constexpr auto her2k = &Library::cublas##X##HE##r2k_v2_64;                          \
        static constexpr auto trmv = &Library::cublas##X##trmv_v2_64,                              \
                              trsv = &Library::cublas##X##trsv_v2_64;                              \
        static constexpr auto trmm = &Library::cublas##X##trmm_v2_64;                              \
        static constexpr auto trsm = &Library::cublas##X##trsm_v2_64;                              \
    }
ROUTINES(float, float, float, S, sy);
ROUTINES(double, double, double, D, sy);
ROUTINES(Complex<float>, cuComplex, float, C, he);
ROUTINES(Complex<double>, cuDoubleComplex, double, Z, he);
#undef ROUTINES

template <class T>
__global__ void gather_scalars(const flag_scalar alpha, const flag_scalar beta, T *both)
{
    both[0] = narrow<T>(value_of<Wide<T>>(alpha));
    both[1] = narrow<T>(value_of<Wide<T>>(beta));
}

bool is_by_rows(flag_view v)
{
    return flag_is_by_columns(flag_transposed(v));
}

bool is_plain(flag_view v)
{
    return flag_is_by_columns(v) && !v.conj;
}

/* The OP_GEMM that gives the transpose of c */
flag_op turned_over(flag_op op)
{
    const flag_view a = op.a;
    op.a = flag_transposed(op.b);
    op.b = flag_transposed(a);
    op.c = flag_transposed(op.c);
    return op;
}

/* One operation on its way to cuBLAS. After an error, nothing more is queued. */
template <class T>
class Product
{
public:
    Product(flag_device *device, const flag_op &op)
        : device(device), handle(flag_gpu_of(device)->cublas), op(op)
    {
    }

    FLAG_Error run()
    {
        error = flag_gpu_take_cublas(device);
        call(&Library::cublasSetMathMode, MATH_MODE);
        const flag_view result = op.c;
        const bool is_update = op.kind == OP_SYRK || op.kind == OP_SYR2K;
        const flag_region written = is_update ? REGION_LOWER : REGION_ALL;
        if (!flag_is_by_columns(op.c) && !is_by_rows(op.c))
            op.c = packed(op.c, written);
        const flag_view c = op.c;

        place_scalars();
        if (op.kind == OP_GEMM)
            general();
        else if (op.kind == OP_SYMM)
            symmetric();
        else if (is_update)
            rank_update();
        else
            triangular();

        if (c.data != result.data)
            copy(c, result, written);
        while (copies > 0)
            flag_gpu_release(device, MEMORY_SCRATCH, scratch[--copies]);
        return error;
    }

private:
    using Blas = Routines<T>;
    using Element = typename Blas::Element;
    using Real = typename Blas::Real;

    /* In the default mode, NVIDIA_TF32_OVERRIDE=1 would round single precision to ten bits. */
    static constexpr cublasMath_t MATH_MODE =
        std::is_same_v<Real, float> ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;

    /* A matrix as cuBLAS sees it. */
    struct Operand {
        Element *data;
        FLAG_Dim ld;
        cublasOperation_t trans;
    };

    flag_device *device;
    cublasHandle_t handle;
    flag_op op;
    FLAG_Error error = FLAG_SUCCESS;
    T host_scalars[2];
    const Element *alpha, *beta;
    void *scratch[3];
    int copies = 0;

    template <class Routine, class... Arguments>
    void call(Routine routine, Arguments... arguments)
    {
        if (error == FLAG_SUCCESS)
            error = flag_gpu_check_cublas(device, (flag_cublas.*routine)(handle, arguments...));
    }

    /* cuBLAS wants both scalars on the host, or both on the device. */
    void place_scalars()
    {
        const bool on_device = op.alpha.stored.data != nullptr || op.beta.stored.data != nullptr;
        T *both = on_device ? static_cast<T *>(flag_gpu_of(device)->workspace) : host_scalars;
        if (on_device) {
            if (error == FLAG_SUCCESS)
                error = launch_kernel(device, gather_scalars<T>, 1, 1, op.alpha, op.beta, both);
        } else if constexpr (is_complex<T>) {
            both[0] = {Real(op.alpha.re), Real(op.alpha.im)};
            both[1] = {Real(op.beta.re), Real(op.beta.im)};
        } else {
            both[0] = T(op.alpha.re);
            both[1] = T(op.beta.re);
        }
        alpha = reinterpret_cast<const Element *>(both);
        beta = alpha + 1;
        call(&Library::cublasSetPointerMode,
             on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
    }

    void copy(flag_view from, flag_view to, flag_region region)
    {
        flag_op move = {};
        move.kind = OP_COPY;
        move.a = from;
        move.c = to;
        move.region = region;
        if (error == FLAG_SUCCESS)
            error = flag_gpu_map(device, &move);
    }

    /* The values of v, by columns and not conjugated. */
    flag_view packed(flag_view v, flag_region region = REGION_ALL)
    {
        void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(v));
        if (data != nullptr)
            scratch[copies++] = data;
        else
            error = FLAG_ERROR_MEMORY;
        const flag_view dense = flag_dense(data, v.type, v.m, v.n);
        copy(v, dense, region);
        return dense;
    }

    static Operand as_stored(flag_view v)
    {
        return {static_cast<Element *>(v.data), flag_leading_dim(v), CUBLAS_OP_N};
    }

    static Operand as_transpose(flag_view v)
    {
        return {static_cast<Element *>(v.data), flag_leading_dim(flag_transposed(v)),
                v.conj ? CUBLAS_OP_C : CUBLAS_OP_T};
    }

    Operand plain(flag_view v, flag_region region = REGION_ALL)
    {
        return as_stored(is_plain(v) ? v : packed(v, region));
    }

    Operand any(flag_view v, flag_region region = REGION_ALL)
    {
        return !is_plain(v) && is_by_rows(v) ? as_transpose(v) : plain(v, region);
    }

    /* A column, with its stride in place of a leading dimension. */
    Operand column(flag_view v)
    {
        return as_transpose(v.conj ? packed(v) : v);
    }

    static cublasFillMode_t fill(bool lower)
    {
        return lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    }

    void general()
    {
        const bool is_batch = flag_is_batch(op.c);
        if (is_batch ? !flag_is_by_columns(op.c)
                     : op.c.m == 1 || (op.c.n > 1 && !flag_is_by_columns(op.c)))
            op = turned_over(op);
        const Operand a = any(op.a);
        if (is_batch) {
            const Operand b = any(op.b), c = as_stored(op.c);
            call(Blas::gemm_batch, a.trans, b.trans, op.c.m, op.c.n, op.a.n, alpha, a.data, a.ld,
                 op.a.ms, b.data, b.ld, op.b.ms, beta, c.data, c.ld, op.c.ms, op.c.count);
        } else if (op.c.n == 1) {
            const Operand x = column(op.b), y = column(op.c);
            const flag_view stored = a.trans == CUBLAS_OP_N ? op.a : flag_transposed(op.a);
            call(Blas::gemv, a.trans, stored.m, stored.n, alpha, a.data, a.ld, x.data, x.ld, beta,
                 y.data, y.ld);
        } else {
            const Operand b = any(op.b), c = as_stored(op.c);
            call(Blas::gemm, a.trans, b.trans, op.c.m, op.c.n, op.a.n, alpha, a.data, a.ld, b.data,
                 b.ld, beta, c.data, c.ld);
        }
    }

    /* Turns the operation to the right side if c is stored by rows. The caller sees to a. */
    cublasSideMode_t choose_side()
    {
        if (flag_is_by_columns(op.c))
            return CUBLAS_SIDE_LEFT;
        op.b = flag_transposed(op.b);
        op.c = flag_transposed(op.c);
        return CUBLAS_SIDE_RIGHT;
    }

    void symmetric()
    {
        const bool is_vector = op.c.n == 1;
        const cublasSideMode_t side = is_vector ? CUBLAS_SIDE_LEFT : choose_side();
        const flag_view lower = flag_conj_if(op.hermitian && side == CUBLAS_SIDE_RIGHT, op.a);
        const flag_view upper = flag_conj_if(op.hermitian, flag_transposed(lower));
        const bool takes_lower = is_plain(lower) || !is_plain(upper);
        const Operand a = takes_lower ? plain(lower, REGION_LOWER) : as_stored(upper);
        if (is_vector) {
            const Operand x = column(op.b), y = column(op.c);
            call(op.hermitian ? Blas::hemv : Blas::symv, fill(takes_lower), op.c.m, alpha, a.data,
                 a.ld, x.data, x.ld, beta, y.data, y.ld);
        } else {
            const Operand b = plain(op.b), c = as_stored(op.c);
            call(op.hermitian ? Blas::hemm : Blas::symm, side, fill(takes_lower), op.c.m, op.c.n,
                 alpha, a.data, a.ld, b.data, b.ld, beta, c.data, c.ld);
        }
    }

    void rank_update()
    {
        const bool lower = flag_is_by_columns(op.c);
        const Operand c = as_stored(lower ? op.c : flag_transposed(op.c));
        const flag_view second = op.kind == OP_SYR2K ? op.b : op.a;
        const flag_view x = lower ? op.a : flag_conj_if(op.hermitian, second);
        const flag_view y = lower ? second : flag_conj_if(op.hermitian, op.a);

        /* Both factors take one `trans`, which conjugates just if the update is Hermitian. */
        const auto fits_turned = [&](flag_view v) {
            return is_by_rows(v) && v.conj == op.hermitian;
        };
        const bool turned = fits_turned(x) && fits_turned(y);
        const Operand a = turned ? as_transpose(x) : plain(x);
        const Operand b = op.kind == OP_SYRK ? a : turned ? as_transpose(y) : plain(y);
        const auto *real_alpha = reinterpret_cast<const Real *>(alpha);
        const auto *real_beta = reinterpret_cast<const Real *>(beta);

        if (op.kind == OP_SYRK && op.hermitian)
            call(Blas::herk, fill(lower), a.trans, x.m, x.n, real_alpha, a.data, a.ld, real_beta,
                 c.data, c.ld);
        else if (op.kind == OP_SYRK)
            call(Blas::syrk, fill(lower), a.trans, x.m, x.n, alpha, a.data, a.ld, beta, c.data,
                 c.ld);
        else if (op.hermitian)
            call(Blas::her2k, fill(lower), a.trans, x.m, x.n, alpha, a.data, a.ld, b.data, b.ld,
                 real_beta, c.data, c.ld);
        else
            call(Blas::syr2k, fill(lower), a.trans, x.m, x.n, alpha, a.data, a.ld, b.data, b.ld,
                 beta, c.data, c.ld);
    }

    void triangular()
    {
        const bool is_vector = op.c.n == 1 && flag_scalar_is(op.alpha, 1.0);
        const cublasSideMode_t side = is_vector ? CUBLAS_SIDE_LEFT : choose_side();
        if (side == CUBLAS_SIDE_RIGHT) {
            op.a = flag_transposed(op.a);
            op.region = flag_region_transposed(op.region);
        }
        const Operand a = any(op.a, op.region);
        const cublasFillMode_t uplo = fill((op.region == REGION_LOWER) == (a.trans == CUBLAS_OP_N));
        const cublasDiagType_t diag = op.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
        const Operand c = is_vector ? column(op.c) : as_stored(op.c);

        if (is_vector)
            call(op.kind == OP_TRSM ? Blas::trsv : Blas::trmv, uplo, a.trans, diag, op.c.m, a.data,
                 a.ld, c.data, c.ld);
        else if (op.kind == OP_TRSM)
            call(Blas::trsm, side, uplo, a.trans, diag, op.c.m, op.c.n, alpha, a.data, a.ld, c.data,
                 c.ld);
        else
            call(Blas::trmm, side, uplo, a.trans, diag, op.c.m, op.c.n, alpha, a.data, a.ld, c.data,
                 c.ld, c.data, c.ld);
    }
};

} // namespace
} // namespace flag

bool flag_gpu_cublas_takes_batch(const flag_op *op)
{
    using namespace flag;
    const flag_op fit = flag_is_by_columns(op->c) ? *op : turned_over(*op);
    const auto is_taken = [](flag_view v) { return is_plain(v) || is_by_rows(v); };
    return op->kind == OP_GEMM && is_taken(fit.a) && is_taken(fit.b) && is_plain(fit.c) &&
           !flag_is_batch(op->alpha.stored) && !flag_is_batch(op->beta.stored);
}

FLAG_Error flag_gpu_cublas(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type,
                           [&](auto t) { return flag::Product<decltype(t)>(device, *op).run(); });
}
