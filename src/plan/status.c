#include "plan/node_rules.h"

const NodeRules STATUS_RULES = {0};
