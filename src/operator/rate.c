#include "operator/operators.h"

const OperatorClass rate_class = {0};
