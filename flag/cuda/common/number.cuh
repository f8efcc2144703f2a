/* Real and complex arithmetic under one set of names. Most kernels compute in the wide type of
   their element, which is double or its complex form, and round once when they store. Single
   precision loses no speed by that: on an H100 the double-precision tensor cores are as fast as its
   own arithmetic. Those that stay in single precision find the same names for it. */
#pragma once

#include <climits>
#include <type_traits>

#define FLAG_DEVICE __device__ __forceinline__

namespace flag
{

template <class R>
struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

using Z = Complex<double>;

template <class T>
constexpr bool is_complex = false;
template <class R>
constexpr bool is_complex<Complex<R>> = true;

template <class T>
constexpr int PARTS = is_complex<T> ? 2 : 1;

template <class T>
using Wide = std::conditional_t<is_complex<T>, Z, double>;

template <class T>
using Real = std::conditional_t<std::is_same_v<T, Complex<float>>, float,
                                std::conditional_t<is_complex<T>, double, T>>;

/* -x by its sign bit, which keeps the floating-point units free for the tensor cores. */
FLAG_DEVICE double negated(double x, bool wanted = true)
{
    return __hiloint2double(__double2hiint(x) ^ (wanted ? INT_MIN : 0), __double2loint(x));
}

/* clang-format off */
FLAG_DEVICE float negated(float x, bool wanted = true) { return wanted ? -x : x; }
FLAG_DEVICE float real(float x) { return x; }
FLAG_DEVICE double real(double x) { return x; }
FLAG_DEVICE float imag(float) { return 0.0F; }
FLAG_DEVICE double imag(double) { return 0.0; }
FLAG_DEVICE float conj_if(bool, float x) { return x; }
FLAG_DEVICE double conj_if(bool, double x) { return x; }

template <class R> FLAG_DEVICE R real(Complex<R> x) { return x.re; }
template <class R> FLAG_DEVICE R imag(Complex<R> x) { return x.im; }
template <class R> FLAG_DEVICE Complex<R> negated(Complex<R> x) { return {negated(x.re), negated(x.im)}; }
template <class R> FLAG_DEVICE Complex<R> conj_if(bool conjugate, Complex<R> x) { return {x.re, negated(x.im, conjugate)}; }

template <class R> FLAG_DEVICE Complex<R> operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
template <class R> FLAG_DEVICE Complex<R> operator-(Complex<R> a, Complex<R> b) { return {a.re - b.re, a.im - b.im}; }
template <class R> FLAG_DEVICE Complex<R> operator*(Complex<R> a, Real<Complex<R>> b) { return {a.re * b, a.im * b}; }
template <class R> FLAG_DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
/* clang-format on */

template <class W>
FLAG_DEVICE bool is_zero(W x)
{
    return real(x) == 0 && imag(x) == 0;
}

template <class W>
FLAG_DEVICE bool is_finite(W x)
{
    return isfinite(real(x)) && isfinite(imag(x));
}

template <class W>
FLAG_DEVICE bool is_bad_pivot(W x)
{
    return is_zero(x) || isnan(real(x)) || isnan(imag(x));
}

/* The T with these parts; a real T drops the second. */
template <class T>
FLAG_DEVICE T make(Real<T> re, Real<T> im = 0)
{
    if constexpr (is_complex<T>)
        return {re, im};
    else
        return re;
}

template <class T>
FLAG_DEVICE Wide<T> widen(T x)
{
    if constexpr (is_complex<T>)
        return {x.re, x.im};
    else
        return x;
}

template <class T>
FLAG_DEVICE T narrow(Wide<T> x)
{
    return make<T>(real(x), imag(x));
}

/* alpha x. A real alpha acts on each part alone, so an infinity in one does not spoil the other. */
template <class W>
FLAG_DEVICE W scaled(W alpha, W x)
{
    return imag(alpha) == 0 ? x * real(alpha) : alpha * x;
}

/* c - a conj(b) */
FLAG_DEVICE double less_product(double c, double a, double b)
{
    return fma(-a, b, c);
}

FLAG_DEVICE float less_product(float c, float a, float b)
{
    return fma(-a, b, c);
}

template <class R>
FLAG_DEVICE Complex<R> less_product(Complex<R> c, Complex<R> a, Complex<R> b)
{
    return {fma(-a.im, b.im, fma(-a.re, b.re, c.re)), fma(a.re, b.im, fma(-a.im, b.re, c.im))};
}

/* c - a b */
template <class W>
FLAG_DEVICE W less_multiple(W c, W a, W b)
{
    if constexpr (is_complex<W>)
        b.im = -b.im;
    return less_product(c, a, b);
}

/* c + a b */
template <class W>
FLAG_DEVICE W plus_multiple(W c, W a, W b)
{
    return less_multiple(c, make<W>(-real(a), -imag(a)), b);
}

/* c + conj(a) b */
template <class W>
FLAG_DEVICE W plus_dot(W c, W a, W b)
{
    return less_product(c, b, make<W>(-real(a), -imag(a)));
}

/* |x|^2 */
template <class W>
FLAG_DEVICE Real<W> square(W x)
{
    return is_complex<W> ? fma(real(x), real(x), imag(x) * imag(x)) : real(x) * real(x);
}

/* At the ends of the range a number has no reciprocal. Its product with this power of two has one,
   so x / d is (x shift) (1 / (d shift)). Single precision, once widened, is far from the ends. */
template <class T>
FLAG_DEVICE double range_shift(Wide<T> d)
{
    const double size = fabs(real(d)) + fabs(imag(d));
    return sizeof(T) < sizeof(d) ? 1.0
           : size < 0x1p-960     ? 0x1p100
           : size > 0x1p960      ? 0x1p-100
                                 : 1.0;
}

/* Smith's division, which forms no square and so does not overflow before the quotient does. */
FLAG_DEVICE Z operator/(Z a, Z b)
{
    if (b.im == 0.0)
        return {a.re / b.re, a.im / b.re};
    if (fabs(b.re) < fabs(b.im)) { /* multiply both by -i */
        a = {a.im, -a.re};
        b = {b.im, -b.re};
    }
    const double ratio = b.im / b.re, shift = range_shift<Z>(b);
    const double room = fabs(a.re) + fabs(a.im) > 0x1p1023 ? 0.5 : 1.0; /* for the sums of parts */
    a = a * (shift * room);
    b = b * shift;
    const double divisor = (b.re + b.im * ratio) * room;
    return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

/* About 20 bits of 1 / sqrt(x), for a normal x. */
FLAG_DEVICE double estimated_reciprocal_root(double x)
{
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}

/* 1 / sqrt(x) to within an ulp. It has no branch, unlike rsqrt, so the compiler can fill its
   latency with the rest of a column's work. */
FLAG_DEVICE double reciprocal_root(double x)
{
    const double normal = estimated_reciprocal_root(x);
    const double subnormal = estimated_reciprocal_root(x * 0x1p128) * 0x1p64;
    const double y = x < 0x1p-1000 ? subnormal : normal;
    const double error = fma(-x * y, y, 1.0);
    return isinf(x) ? y : fma(fma(0.375, error, 0.5), error * y, y);
}

FLAG_DEVICE float reciprocal_root(float x)
{
    const float y = rsqrtf(x), error = fma(-x * y, y, 1.0F);
    return isinf(x) ? y : fma(0.5F * error, y, y);
}

/* 1 / x in the same way, for an x far from the ends of the range. */
FLAG_DEVICE double reciprocal(double x)
{
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);
    return fma(fma(error, error, error), y, y);
}

FLAG_DEVICE float reciprocal(float x)
{
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return fma(fma(-x, y, 1.0F), y, y);
}

FLAG_DEVICE float from_lane(float x, int lane)
{
    return __shfl_sync(~0U, x, lane);
}

FLAG_DEVICE double from_lane(double x, int lane)
{
    return __shfl_sync(~0U, x, lane);
}

template <class R>
FLAG_DEVICE Complex<R> from_lane(Complex<R> x, int lane)
{
    return {from_lane(x.re, lane), from_lane(x.im, lane)};
}

} // namespace flag
