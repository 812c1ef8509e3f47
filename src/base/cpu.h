/* Which vector instructions this processor has. */
#pragma once

typedef enum {
    SIMD_PORTABLE,
    SIMD_NEON,
    SIMD_AVX2,   /* with BMI1, BMI2 and POPCNT */
    SIMD_AVX512, /* also F, BW, DQ, VL and VBMI2 */
} SimdLevel;

/* The best level that the processor has and the environment allows: WEIR_SIMD may name a lower one
 * as `portable`, `avx2` or `avx512`. It is worked out on each call, so keep the result. */
SimdLevel cpu_simd_level(void);

/* A function so marked may use a level's instructions, and may be called only at that level. */
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TARGET_AVX512                                                                              \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,avx2,bmi,bmi2,popcnt")))
