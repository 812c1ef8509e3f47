#include "operator/operators.h"

const OperatorClass within_tick_class = {0};
