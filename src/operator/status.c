#include "operator/operators.h"

const OperatorClass status_class = {0};
