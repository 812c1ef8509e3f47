#include "operator/operators.h"

const OperatorClass mutual_join_class = {0};
