/* Which vector instructions exist. A function marked HR_VECTOR is compiled for them, whatever the
   build machine has, and may be called only where has_vector() in _cpu.pxd is true. */
#ifndef HEADRACE_CPU_H
#define HEADRACE_CPU_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "headrace needs a little-endian processor"
#endif

/* For code that is compiled anew in each caller: for its instructions, or with its constants. */
#define HR_INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__) && defined(__GNUC__)
#define HR_X86 1
#include <immintrin.h>
#define HR_VECTOR __attribute__((target("sse4.2,pclmul,avx2,bmi,bmi2,lzcnt,f16c,popcnt")))

static inline int hr_cpu_has_vector(void) {
    /* Every processor with AVX2 also has SSE4.2, F16C, LZCNT and POPCNT. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
}

#elif defined(__aarch64__) && defined(__GNUC__) && (defined(__linux__) || defined(__APPLE__))
#define HR_ARM 1
#ifdef __clang__
#define HR_VECTOR __attribute__((target("crc")))
#else
#define HR_VECTOR __attribute__((target("+crc")))
#endif

#ifdef __linux__
#include <asm/hwcap.h>
#include <sys/auxv.h>
static inline int hr_cpu_has_vector(void) { return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0; }
#else
static inline int hr_cpu_has_vector(void) { return 1; }
#endif

#else
static inline int hr_cpu_has_vector(void) { return 0; }
#endif

#endif
