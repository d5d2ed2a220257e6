/* The loops that a formula is made of. Each is one op on one dtype, with the bits of NumPy's.
   They are plain C, which the compiler turns into vector code, once for each kind of processor. */
#ifndef HEADRACE_ITEM_LOOPS_H
#define HEADRACE_ITEM_LOOPS_H

#include "colours.h"
#include "fetching.h"

#if defined(__GNUC__) && !defined(__clang__)
/* Nothing reads the flags of floating-point errors, and to keep them would rule out vectors. */
#pragma GCC push_options
#pragma GCC optimize("no-trapping-math")
#endif

typedef uint8_t hr_bool_, hr_uint8;
typedef int16_t hr_int16;
typedef uint16_t hr_uint16;
typedef int32_t hr_int32;
typedef int64_t hr_int64;
typedef float hr_float32;
typedef double hr_float64;

static inline uint8_t hr_saturated(int32_t number) {
    number = number < 0 ? 0 : number;
    return (uint8_t)(number > 255 ? 255 : number);
}

/* Minimum and then Maximum. */
HR_INLINE float hr_clipped(float a, float high, float low) {
    a = hr_pick_float((a < high) | (a != a), a, high);
    return hr_pick_float((a > low) | (a != a), a, low);
}

/* In doubles the remainder is exact while the quotient is small, and many times as fast. */
static inline float hr_floor_mod(float a, float b) {
    double quotient = (double)a / b;
    float rest = __builtin_fabs(quotient) < 1 << 24 && __builtin_isfinite(b)
                     ? __builtin_copysignf((float)(a - (int32_t)quotient * (double)b), a)
                     : __builtin_fmodf(a, b);
    return (rest != 0) & ((rest < 0) != (b < 0)) ? rest + b : rest;
}

/* A row is ONE, TWO or THREE by its number of operands: the op, the result's type, the operands'
   types, and what it makes of a, b and c. Integers are added as U, which wraps around. */
#define HR_REAL_LOOPS(T, U)                                                                        \
    TWO(AddV2, T, T, (U)a + (U)b) TWO(Sub, T, T, (U)a - (U)b) TWO(Mul, T, T, (U)a * (U)b)          \
    TWO(Maximum, T, T, (a > b) | (a != a) ? a : b) TWO(Minimum, T, T, (a < b) | (a != a) ? a : b)  \
    TWO(Less, bool_, T, a < b) TWO(LessEqual, bool_, T, a <= b) TWO(Equal, bool_, T, a == b)          \
    TWO(Greater, bool_, T, a > b) TWO(GreaterEqual, bool_, T, a >= b) TWO(NotEqual, bool_, T, a != b) \
    THREE(SelectV2, T, bool_, T, a ? b : c)

#define HR_FLOAT_LOOPS(T, f)                                                                       \
    HR_REAL_LOOPS(T, hr_##T)                                                                       \
    TWO(RealDiv, T, T, a / b) TWO(SquaredDifference, T, T, (a - b) * (a - b))                      \
    ONE(Neg, T, T, -a) ONE(Abs, T, T, __builtin_fabs##f(a)) ONE(Square, T, T, a * a)               \
    ONE(Round, T, T, __builtin_rint##f(a)) ONE(Floor, T, T, __builtin_floor##f(a))                 \
    ONE(Ceil, T, T, __builtin_ceil##f(a))

#define HR_INTEGER_LOOPS(T, U)                                                                     \
    HR_REAL_LOOPS(T, U)                                                                            \
    TWO(BitwiseAnd, T, T, a & b) TWO(BitwiseOr, T, T, a | b) TWO(BitwiseXor, T, T, a ^ b)

#define HR_WIDE_CASTS(T, value)                                                                    \
    ONE(Cast_int32, int32, T, value) ONE(Cast_int64, int64, T, value)                              \
    ONE(Cast_float32, float32, T, value) ONE(Cast_float64, float64, T, value)

#define HR_INTEGER_CASTS(T) HR_WIDE_CASTS(T, a) ONE(Cast_uint8, uint8, T, a)

#define HR_LOOPS                                                                                   \
    HR_INTEGER_LOOPS(uint8, uint8_t) HR_INTEGER_LOOPS(int32, uint32_t)                             \
    HR_INTEGER_LOOPS(int64, uint64_t) TWO(FloorMod, float32, float32, hr_floor_mod(a, b))          \
    HR_FLOAT_LOOPS(float32, f) HR_FLOAT_LOOPS(float64, )                                           \
    THREE(Clip, float32, float32, float32, hr_clipped(a, b, c))                                    \
    TWO(LogicalAnd, bool_, bool_, !!a & !!b) TWO(LogicalOr, bool_, bool_, !!a | !!b)                   \
    ONE(LogicalNot, bool_, bool_, !a)                                                                \
    HR_INTEGER_CASTS(uint8) HR_INTEGER_CASTS(int32) HR_INTEGER_CASTS(int64)                        \
    HR_WIDE_CASTS(float32, a) HR_WIDE_CASTS(float64, a) HR_WIDE_CASTS(bool_, a != 0)                \
    ONE(Cast_uint8, uint8, bool_, a != 0)                                                           \
    ONE(Cast_float32, float32, int16, a) ONE(Cast_float32, float32, uint16, a)                     \
    ONE(Cast_uint8, uint8, float32, hr_saturated((int32_t)a))

typedef void (*hr_item_loop)(void *out, const void *a, const void *b, const void *c, int64_t count);

#define HR_STRIP_ITEMS 32
#define HR_ITEMS_AHEAD 512

/* Asks early for the memory of a later strip. A formula reads in its first loops and writes in its
   last, so without this the processor would wait for the one and then for the other. */
HR_INLINE void hr_fetch_strip(const void *items, int64_t at, size_t itemsize) {
    for (size_t line = 0; line < HR_STRIP_ITEMS * itemsize; line += 64)
        hr_fetch_ahead(items, (at + HR_ITEMS_AHEAD) * itemsize + line);
}

#define HR_ITEMS(length, R, A, B, reads, value)                                                    \
    for (int64_t i = 0; i < (length); i++) {                                                       \
        hr_##A a = ((const hr_##A *)as)[at + i];                                                   \
        hr_##B b = reads > 1 ? ((const hr_##B *)bs)[at + i] : 0;                                   \
        hr_##B c = reads > 2 ? ((const hr_##B *)cs)[at + i] : 0;                                   \
        (void)b, (void)c, ((hr_##R *)out)[at + i] = (hr_##R)(value);                               \
    }

#define HR_LOOP(mark, name, R, A, ...)                                                             \
    mark static void name(void *restrict out, const void *restrict as, const void *restrict bs,    \
                          const void *restrict cs, int64_t count) {                                \
        int64_t at = 0;                                                                            \
        for (; at + HR_STRIP_ITEMS <= count; at += HR_STRIP_ITEMS) {                               \
            hr_fetch_strip(as, at, sizeof(hr_##A));                                                \
            hr_fetch_strip(out, at, sizeof(hr_##R));                                               \
            HR_ITEMS(HR_STRIP_ITEMS, R, A, __VA_ARGS__)                                            \
        }                                                                                          \
        HR_ITEMS((count - at) % HR_STRIP_ITEMS, R, A, __VA_ARGS__)                                 \
    }

#ifdef HR_X86
#define HR_BOTH(name, ...) HR_LOOP(, name, __VA_ARGS__) HR_LOOP(HR_VECTOR, name##_vector, __VA_ARGS__)
#define HR_PAIR(name) {name, name##_vector}
#else
#define HR_BOTH(name, ...) HR_LOOP(, name, __VA_ARGS__)
#define HR_PAIR(name) {name, name}
#endif

#define ONE(op, R, A, value) HR_BOTH(hr_##op##_##A, R, A, A, 1, value)
#define TWO(op, R, A, value) HR_BOTH(hr_##op##_##A, R, A, A, 2, value)
#define THREE(op, R, A, B, value) HR_BOTH(hr_##op##_##B, R, A, B, 3, value)
HR_LOOPS
#undef ONE
#undef TWO
#undef THREE

/* `signature` is the op, the result's dtype and the operands'. The vector path is the second. */
typedef struct {
    const char *signature;
    hr_item_loop paths[2];
} hr_named_loop;

#define ONE(op, R, A, value) {#op " " #R " " #A, HR_PAIR(hr_##op##_##A)},
#define TWO(op, R, A, value) {#op " " #R " " #A " " #A, HR_PAIR(hr_##op##_##A)},
#define THREE(op, R, A, B, value) {#op " " #R " " #A " " #B " " #B, HR_PAIR(hr_##op##_##B)},
#define COLOUR(op, T, amount, change) {#op " " #T " " #T amount, {hr_##op##_##T, hr_##op##_##T##_vector}},
static const hr_named_loop hr_loops[] = {HR_LOOPS HR_COLOUR_LOOPS};
#undef COLOUR
#undef ONE
#undef TWO
#undef THREE
#define HR_LOOP_COUNT (sizeof hr_loops / sizeof *hr_loops)

/* TensorFlow makes bytes of floats 32 at a time, which saturates, and the rest singly, which wraps.
   This mends the end of the last block of a tensor that went through the loop above. */
static inline void hr_wrap_last_bytes(uint8_t *out, const float *floats, int64_t count) {
    for (int64_t i = count - count % 32; i < count; i++) out[i] = (uint8_t)(int32_t)floats[i];
}

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC pop_options
#endif

#endif
