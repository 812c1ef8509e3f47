#include "plan/node_rules.h"

const NodeRules RATE_RULES = {0};
