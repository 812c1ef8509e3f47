#include "operator/operators.h"

const OperatorClass correlate_class = {0};
