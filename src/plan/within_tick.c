#include "plan/node_rules.h"

const NodeRules WITHIN_TICK_RULES = {0};
