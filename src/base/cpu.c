#include "base/cpu.h"

#include <stdlib.h>

#include "base/name.h"

static SimdLevel supported_level(void) {
#if defined(__x86_64__)
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vbmi2");
    if (!has_avx2) return SIMD_PORTABLE;
    return has_avx512 ? SIMD_AVX512 : SIMD_AVX2;
#elif defined(__aarch64__)
    return SIMD_NEON;
#else
    return SIMD_PORTABLE;
#endif
}

SimdLevel cpu_simd_level(void) {
    SimdLevel level = supported_level();
    const char *cap = getenv("WEIR_SIMD");
    if (cap && name_equal(cap, "portable")) return SIMD_PORTABLE;
    if (cap && name_equal(cap, "avx2") && level == SIMD_AVX512) return SIMD_AVX2;
    return level;
}
