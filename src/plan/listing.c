#include "plan/listing.h"

#include "plan/builder.h"

Status listing_add(Listing *listing, Value value) {
    Planner *planner = listing->planner;
    size_t at = listing->cell_count;
    listing->cells = arena_extend(planner->arena, listing->cells, at, sizeof(Expr *));
    if (!listing->cells) return fail_memory(planner->error);
    listing->cell_count++;
    Type type = listing->schema.fields[at % listing->schema.count].type;
    return expr_constant(&planner->exprs, type, value, &listing->cells[at]);
}

Status listing_add_text(Listing *listing, const char *text) {
    return listing_add(listing, text ? value_text(bytes_of(text)) : value_null());
}

Status listing_finish(const Listing *listing, const Plan **out) {
    uint32_t width = listing->schema.count;
    ValueList list = {listing->cells, width, (uint32_t)(listing->cell_count / width)};
    return plan_values(listing->planner, listing->schema, list, out);
}
