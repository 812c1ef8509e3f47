#include "operator/operators.h"

const OperatorClass retain_class = {0};
