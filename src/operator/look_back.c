#include "operator/operators.h"

const OperatorClass look_back_class = {0};
