/* MIN and MAX. Integers, times and doubles have a method of their own, which compares plain words:
 * each value is mapped to an unsigned rank that is greater the better the value is. The zeroed
 * state then loses to every row, and the loop has no branch on the data. */
#include "aggregate/pick.h"

#define SIGN_BIT (UINT64_C(1) << 63)

typedef struct {
    uint64_t rank;
    uint64_t has_rows;
} Extreme;

/* What turns a rank for MAX into one for MIN, and back. */
static uint64_t inversion_of(const MethodContext *context) {
    return context->aggregate->function == &AGGREGATE_MIN ? UINT64_MAX : 0;
}

static ALWAYS_INLINE uint64_t rank_of_integer(const void *values, uint32_t row) {
    return (uint64_t)((const int64_t *)values)[row] ^ SIGN_BIT;
}

/* The bits of a double order as a sign and a magnitude. NaN is made positive, to sort last. */
static ALWAYS_INLINE uint64_t rank_of_real(const void *values, uint32_t row) {
    double real = ((const double *)values)[row];
    if (UNLIKELY(isnan(real))) return UINT64_MAX;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits ^ (-(bits >> 63) | SIGN_BIT);
}

static double real_of_rank(uint64_t rank) {
    uint64_t bits = rank & SIGN_BIT ? rank ^ SIGN_BIT : ~rank;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static ALWAYS_INLINE void add_rows(MethodRows rows, uint64_t inversion,
                                   uint64_t rank_of(const void *, uint32_t)) {
    const void *values = rows.columns[0].values;
    for (uint32_t row = 0; row < rows.count; row++) {
        Extreme *extreme = method_state(&rows, row);
        if (!extreme) continue;
        uint64_t rank = rank_of(values, row) ^ inversion;
        extreme->rank = rank > extreme->rank ? rank : extreme->rank;
        extreme->has_rows = 1;
    }
}

static Status extreme_add(const MethodContext *context, const MethodRows *rows, Error *error) {
    (void)error;
    if (rows->columns[0].physical == PHYSICAL_F64)
        add_rows(*rows, inversion_of(context), rank_of_real);
    else
        add_rows(*rows, inversion_of(context), rank_of_integer);
    return STATUS_OK;
}

static Status extreme_merge(const MethodContext *context, void *target, const void *source,
                            Error *error) {
    (void)context;
    (void)error;
    Extreme *extreme = target;
    const Extreme *other = source;
    if (other->rank > extreme->rank) extreme->rank = other->rank;
    extreme->has_rows |= other->has_rows;
    return STATUS_OK;
}

static Status extreme_value(const MethodContext *context, const void *state, Arena *scratch,
                            Value *out, Error *error) {
    (void)scratch;
    (void)error;
    const Extreme *extreme = state;
    uint64_t rank = extreme->rank ^ inversion_of(context);
    if (!extreme->has_rows)
        *out = value_null();
    else if (context->aggregate->physicals[0] == PHYSICAL_F64)
        *out = value_real(real_of_rank(rank));
    else
        *out = value_integer((int64_t)(rank ^ SIGN_BIT));
    return STATUS_OK;
}

static const Method EXTREME = {
    .state_bytes = sizeof(Extreme),
    .add = extreme_add,
    .value = extreme_value,
    .merge = extreme_merge,
};

static Status bind_extreme(ExprBuilder *builder, const AggregateRequest *request,
                           Aggregate *aggregate) {
    (void)builder;
    aggregate->type = request->arguments[0]->type;
    Physical physical = type_physical(aggregate->type);
    bool is_word = physical == PHYSICAL_I64 || physical == PHYSICAL_F64;
    aggregate->method = is_word ? &EXTREME : &PICK_FROM_ONE;
    aggregate->removing_method = &PICK_FROM_ALL;
    return STATUS_OK;
}

const AggregateFunction AGGREGATE_MIN = {"MIN", 1, 1, bind_extreme, .ignores_repeats = true};
const AggregateFunction AGGREGATE_MAX = {"MAX", 1, 1, bind_extreme, .ignores_repeats = true};
