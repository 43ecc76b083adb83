// The operations that Python can call.
#pragma once

#include <span>

#include "python/invocation.hpp"

namespace lanewise::python {

std::span<const Function> functions();

}  // namespace lanewise::python
