#include "value/powers.h"

#include <math.h>

const uint64_t powers_of_five[] = {1,
                                   5,
                                   25,
                                   125,
                                   625,
                                   3125,
                                   15625,
                                   78125,
                                   390625,
                                   1953125,
                                   9765625,
                                   48828125,
                                   244140625,
                                   1220703125,
                                   6103515625,
                                   30517578125,
                                   152587890625,
                                   762939453125,
                                   3814697265625,
                                   19073486328125,
                                   95367431640625,
                                   476837158203125,
                                   2384185791015625,
                                   11920928955078125,
                                   59604644775390625,
                                   298023223876953125,
                                   1490116119384765625,
                                   7450580596923828125};

const double double_powers_of_ten[] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

double double_from_long_decimal(uint64_t digits, int exponent) {
    uint64_t fives = powers_of_five[abs(exponent)];
    if (exponent >= 0 || digits == 0) return ldexp((double)((uint128)digits * fives), exponent);

    /* The quotient has 63 or 64 bits, so its lowest is free to record that there is a remainder. */
    int shift = 63 + leading_zeros(digits) - leading_zeros(fives);
    uint128 dividend = (uint128)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / fives);
    quotient |= (uint128)quotient * fives != dividend;
    return ldexp((double)quotient, exponent - shift);
}
