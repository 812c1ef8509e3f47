#include "plan/node_rules.h"

const NodeRules CORRELATE_RULES = {0};
