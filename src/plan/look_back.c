#include "plan/node_rules.h"

const NodeRules LOOK_BACK_RULES = {0};
