#include "operator/operators.h"

const OperatorClass revision_class = {0};
