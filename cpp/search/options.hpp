// What a solve is asked, and what it answers.
#pragma once

#include "core/budget.hpp"
#include "include/ugm/ugm.hpp"
#include "model/model.hpp"
